"""Convolution, pooling, padding and resizing."""

from tests.parity.table import Raises

SIGNAL, IMAGE = "x(2, 4, 9)", "x(2, 4, 7, 6)"
INPUTS = {1: [SIGNAL, "x(4, 8)"], 2: [IMAGE, "x(4, 6, 9)"]}
TABLE = {}


def layers(name, options, dims=(1, 2)):
    for n in dims:
        TABLE[f"nn.{name}{n}d"] = [
            f"run(nn.{name}{n}d({option}), {given})" for option in options for given in INPUTS[n]
        ]


CONV = [
    "6, 3",
    "6, 3, stride=2, padding=2, dilation=2, bias=False",
    "8, 2, groups=4, padding='same'",
    "2, 1, groups=2, padding='valid'",
    "2, 3, padding=2, padding_mode='reflect'",
    "2, 4, padding='same', padding_mode='circular'",
]
TRANSPOSED = [
    "3, 3",
    "6, 4, stride=2, padding=1, output_padding=1, groups=2, bias=False",
    "2, 2, dilation=3, output_padding=2",
    "2, 1, stride=3",
]
layers("Conv", [f"4, {option}" for option in CONV])
layers("ConvTranspose", [f"4, {option}" for option in TRANSPOSED])
layers("LazyConv", CONV[:3])
layers("LazyConvTranspose", TRANSPOSED[:2])
layers(
    "MaxPool",
    [
        "2",
        "3, 2, 1",
        "2, 1, dilation=2, return_indices=True",
        "3, 2, 1, ceil_mode=True",
        "4, ceil_mode=True",
    ],
)
layers(
    "AvgPool",
    ["2", "3, 2, 1", "3, 2, 1, True", "4, 3, 2, True, False", "2, 2, 1, count_include_pad=False"],
)
layers("AdaptiveAvgPool", ["1", "4", "11"])
layers("AdaptiveMaxPool", ["1", "4, return_indices=True", "11"])
layers("ZeroPad", ["2"])
layers("ConstantPad", ["1, 3.5"])
for name in ("ReflectionPad", "ReplicationPad", "CircularPad"):
    layers(name, ["2"])

TABLE["nn.Conv2d"] += [
    f"run(nn.Conv2d(4, 3, (3, 2), (2, 1), (0, 1), (1, 2), padding_mode='replicate'), {IMAGE})",
    f"nn.Conv2d(4, 3, 3)({IMAGE}).relu_().view(2, -1)",
    "nn.Conv2d(4, 3, 3)(x(0, 4, 5, 5))",
    Raises(RuntimeError, f"nn.Conv2d(3, 3, 3)({IMAGE})"),
    Raises(RuntimeError, f"nn.Conv2d(4, 3, 7)({IMAGE})"),
    Raises(RuntimeError, f"nn.Conv2d(4, 3, 3)({IMAGE}.double())"),
    Raises(RuntimeError, f"nn.Conv2d(4, 3, 3, stride=0)({IMAGE})"),
    Raises(RuntimeError, "nn.Conv2d(4, 3, 3)(x(2, 4))"),
    Raises(TypeError, f"nn.Conv2d(4, 3, 3, padding=3 / 2)({IMAGE})"),
    Raises(TypeError, "nn.Conv2d(1, 3, 3)(np.ones((2, 1, 5, 5)))"),
    Raises(ValueError, "nn.Conv2d(4, 3, 3, groups=2)"),
    Raises(ValueError, "nn.Conv2d(4, 3, 3, stride=2, padding='same')"),
]
TABLE["nn.ConvTranspose2d"] += [
    f"nn.ConvTranspose2d(4, 2, (3, 2), (2, 3), (1, 0))({IMAGE}, output_size=[2, 2, 14, 19])",
    Raises(ValueError, f"nn.ConvTranspose2d(4, 2, 3)({IMAGE}, output_size=[20, 20])"),
    Raises(RuntimeError, f"nn.ConvTranspose2d(4, 2, 3, output_padding=1)({IMAGE})"),
    Raises(RuntimeError, f"nn.ConvTranspose2d(3, 4, 3)({IMAGE})"),
]
TABLE["nn.LazyConv2d"] += ["repr(nn.LazyConv2d(3, kernel_size=2))"]
TABLE["nn.MaxPool2d"] += [
    f"nn.MaxPool2d((3, 2), (1, 2), return_indices=True)({IMAGE} * 0 + 1)",
    f"nn.MaxPool2d(2)({IMAGE}).relu_().view(2, -1)",
    "nn.MaxPool2d(2, padding=1)(ints(9, 1, 4, 4) - 9)",
    Raises(RuntimeError, f"nn.MaxPool2d(8)({IMAGE})"),
    Raises(RuntimeError, f"nn.MaxPool2d(2, padding=2)({IMAGE})"),
]
TABLE["nn.AvgPool2d"] += [f"nn.AvgPool2d((3, 2), divisor_override=5)({IMAGE}).view(2, -1)"]
TABLE["nn.AdaptiveAvgPool2d"] += [f"run(nn.AdaptiveAvgPool2d((None, 4)), {IMAGE})"]

RESIZES = [
    "scale_factor=2",
    "scale_factor=(1.7, 0.5)",
    "scale_factor=1.7, recompute_scale_factor=True",
    "size=(3, 11)",
]
MODES = [f"mode='{mode}'" for mode in ("nearest", "nearest-exact", "area")] + [
    f"mode='{mode}', align_corners={corners}, antialias={antialias}"
    for mode in ("bilinear", "bicubic")
    for corners in (False, True)
    for antialias in (False, True)
]
WINDOW = "(3, 2), dilation=(1, 2), padding=1, stride=2"

TABLE |= {
    "nn.functional.conv1d": [f"F.conv1d({SIGNAL}, x(2, 2, 3), x(2), 2, (1,), groups=2)"],
    "nn.functional.conv2d": [
        f"F.conv2d({IMAGE}, x(3, 4, 2, 3), x(3), [2, 1], [1], (1, 2))",
        "F.conv2d(ints(5, 1, 1, 4, 4), ints(3, 1, 1, 2, 2), padding='same')",
        Raises(RuntimeError, f"F.conv2d({IMAGE}, x(3, 3))"),
        Raises(RuntimeError, f"F.conv2d({IMAGE}, x(3, 4, 2, 2), x(2))"),
    ],
    "nn.functional.conv_transpose1d": [f"F.conv_transpose1d({SIGNAL}, x(4, 2, 3), x(2), 2, 1, 1)"],
    "nn.functional.conv_transpose2d": [f"F.conv_transpose2d({IMAGE}, x(4, 1, 2, 3), groups=2)"],
    "nn.functional.max_pool1d": [f"F.max_pool1d({SIGNAL}, 9), F.max_pool1d({SIGNAL}, (2,), 1)"],
    "nn.functional.max_pool2d": [f"F.max_pool2d({IMAGE}, (2, 2)), F.max_pool2d({IMAGE}, 3, 1, 1)"],
    "nn.functional.avg_pool1d": [f"F.avg_pool1d({SIGNAL}, 2, ceil_mode=True)"],
    "nn.functional.avg_pool2d": [f"v = {IMAGE}; F.avg_pool2d(v, v.size()[2:])"],
    "nn.functional.adaptive_avg_pool1d": [f"F.adaptive_avg_pool1d({SIGNAL}, 2)"],
    "nn.functional.adaptive_avg_pool2d": [f"F.adaptive_avg_pool2d({IMAGE}, (2, 3)).view(2, -1)"],
    "nn.functional.adaptive_max_pool1d": [f"F.adaptive_max_pool1d({SIGNAL}, 2)"],
    "nn.functional.adaptive_max_pool2d": [f"F.adaptive_max_pool2d({IMAGE}, (2, 3), True)"],
    "nn.MaxUnpool1d": [f"run(nn.MaxUnpool1d(2), *nn.MaxPool1d(2, return_indices=True)({SIGNAL}))"],
    "nn.functional.max_unpool1d": [
        f"F.max_unpool1d(*F.max_pool1d({SIGNAL}, 2, return_indices=True), 2, output_size=(9,))"
    ],
    "nn.MaxUnpool2d": [f"run(nn.MaxUnpool2d(2), *nn.MaxPool2d(2, return_indices=True)({IMAGE}))"],
    "nn.functional.max_unpool2d": [
        f"F.max_unpool2d(*F.max_pool2d({IMAGE}, 2, return_indices=True), 2, output_size=(7, 6))"
    ],
    "nn.functional.pad": [
        "F.pad(x(3), (1, 2)), F.pad(ints(5, 2, 3), (0, 1, 2, 0), value=7)",
        "F.pad(x(2, 5), (-1, -2))",
        *(
            f"F.pad({IMAGE}, (3, 0, -1, 2), '{mode}')"
            for mode in ("constant", "reflect", "replicate")
        ),
        f"F.pad({IMAGE}, (6, 1, 0, 2), 'circular')",
        Raises(RuntimeError, f"F.pad({IMAGE}, (6, 0, 0, 0), 'reflect')"),
        Raises(RuntimeError, f"F.pad({IMAGE}, (1, 1, 1))"),
        Raises(NotImplementedError, f"F.pad({IMAGE}, (1, 1), 'mirror')"),
    ],
    "nn.Unfold": [f"run(nn.Unfold({WINDOW}), {IMAGE})"],
    "nn.functional.unfold": ["F.unfold(x(2, 4, 4), 2)"],
    "nn.Fold": [f"run(nn.Fold((7, 6), {WINDOW}), x(2, 12, 12))"],
    "nn.functional.fold": ["F.fold(x(8, 9), 4, 2)", Raises(RuntimeError, "F.fold(x(8, 8), 4, 2)")],
    "nn.functional.interpolate": [
        *(f"F.interpolate(x(1, 2, 7, 6), {size}, {mode})" for size in RESIZES for mode in MODES),
        "F.interpolate(x(1, 1, 4, 6).detach(), scale_factor=(1.12, 2.15))",
        f"F.interpolate({SIGNAL}, 4, mode='linear')",
        f"F.interpolate({SIGNAL}, 1, None, 'linear', True)",
        "F.interpolate(x(1, 2, 2, 3, 2), scale_factor=2, mode='trilinear').view(-1)",
        Raises(ValueError, f"F.interpolate({IMAGE})"),
        Raises(ValueError, f"F.interpolate({SIGNAL}, (2, 2))"),
        Raises(ValueError, f"F.interpolate({IMAGE}, 2, align_corners=True)"),
        Raises(NotImplementedError, f"F.interpolate({SIGNAL}, 2, mode='bilinear')"),
    ],
    "nn.functional.upsample": [f"F.upsample({IMAGE}, scale_factor=2, mode='bilinear')"],
    "nn.Upsample": [f"run(nn.Upsample({size}), {IMAGE})" for size in RESIZES],
    "nn.UpsamplingNearest2d": [f"run(nn.UpsamplingNearest2d(scale_factor=3), {IMAGE})"],
    "nn.UpsamplingBilinear2d": [f"run(nn.UpsamplingBilinear2d(9), {IMAGE})"],
    "nn.PixelShuffle": ["run(nn.PixelShuffle(2), x(2, 8, 2, 3))"],
    "nn.PixelUnshuffle": ["run(nn.PixelUnshuffle(2), x(2, 3, 4, 6))"],
    "nn.functional.pixel_shuffle": [
        "F.pixel_shuffle(x(9, 1, 2), 3)",
        Raises(RuntimeError, "F.pixel_shuffle(x(8, 1, 2), 3)"),
    ],
    "nn.functional.pixel_unshuffle": ["F.pixel_unshuffle(x(2, 3, 6), 3)"],
}
