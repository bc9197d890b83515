"""torchvision's image files, its effects, and augmentation by a policy."""

from tests.parity.table import Raises

_SET_UP = """
import importlib, io, pathlib, random, tempfile
from PIL import Image
root = "torchvision" if torch.__name__ == "torch" else "tinygrad_edu.compat.vision"
T, v2 = (importlib.import_module(f"{root}.transforms{inner}") for inner in ["", ".v2"])
tv_io = importlib.import_module(f"{root}.io")
TF = T.functional
random.seed(0)
pixels = np.random.RandomState(0).randint(20, 230, (37, 44, 3), np.uint8)
photo, levels = Image.fromarray(pixels), torch.tensor(pixels.transpose(2, 0, 1).copy())
grey, floats = photo.convert("L"), levels / 255

def shown(image):
    return image if torch.is_tensor(image) else (image.mode, np.array(image))

def tries(transform, image, count=3):
    return [shown(transform(image)) for _ in range(count)], torch.rand(1)

def encoded(mode, format, **options):
    photo.convert(mode).save(file := io.BytesIO(), format, **options)
    return torch.tensor(list(file.getvalue()), dtype=torch.uint8)

def through_file(write, read):
    with tempfile.TemporaryDirectory() as folder:
        write(path := pathlib.Path(folder, "my photo"))
        return read(path)

sideways = Image.Exif()
sideways[274] = 6
"""


def _gives(*sources):
    return [_SET_UP + source for source in sources]


def _fails(error, *sources):
    return [Raises(error, source) for source in _gives(*sources)]


def _on(images, *transforms, count=3):
    return _gives(*(f"tries({t}, {x}, {count})" for t in transforms for x in images.split()))


def _both(call, images="photo grey floats", count=3):
    """The entries of a class that `transforms` and `v2` both have."""
    name = call.partition("(")[0]
    return {
        f"transforms.{name}": _on(images, f"T.{call}", count=count),
        f"transforms.v2.{name}": _on(images, f"v2.{call}", count=count),
    }


def _function(name, arguments="", images="photo grey floats levels"):
    calls = (f"shown(TF.{name}({image}, {arguments}))" for image in images.split())
    return {f"transforms.functional.{name}": _gives(*calls)}


_FILES = "RGB PNG, RGBA PNG, LA PNG, P PNG, 1 PNG, RGB JPEG, L JPEG, P GIF, RGB WEBP"
_CORNERS = "[[0, 0], [43, 0], [43, 36], [0, 36]], [[3, 2], [40, 5], [35, 30], [1, 33]]"
_BATCH = "x(4, 3, 9, 7).detach(), ints(5, 4)"

_TABLE = {
    "io.decode_image": [
        *_gives(*(f"tv_io.decode_image(encoded(*{x.split()}))" for x in _FILES.split(","))),
        *_gives("tv_io.decode_image(encoded('RGB', 'JPEG', exif=sideways), 'rgb', True)"),
        *_gives("tv_io.decode_image(encoded('RGB', 'JPEG', exif=sideways))"),
        *_gives("through_file(lambda path: photo.save(path, 'PNG'), tv_io.decode_image)"),
        *_fails(RuntimeError, "tv_io.decode_image(levels[0, 0])", "tv_io.decode_image(levels)"),
        *_fails(RuntimeError, "tv_io.decode_image(encoded('RGB', 'JPEG')[:900])"),
    ],
    "io.ImageReadMode": _gives(
        "[tv_io.decode_image(encoded('L', 'PNG'), mode) for mode in tv_io.ImageReadMode]",
        "tv_io.decode_image(encoded('P', 'PNG'), tv_io.ImageReadMode.RGB)",
        "tv_io.decode_image(encoded('RGBA', 'PNG'), tv_io.ImageReadMode.RGB)",
    ),
    "io.read_image": [
        *_gives("through_file(lambda path: photo.save(path, 'JPEG'), tv_io.read_image)"),
        *_fails(RuntimeError, "tv_io.read_image('no such file.png')"),
    ],
    "io.read_file": _gives("through_file(lambda path: path.write_text('é'), tv_io.read_file)"),
    "io.decode_png": _gives("tv_io.image.decode_png(encoded('RGB', 'PNG'))"),
    "io.decode_jpeg": _gives("tv_io.decode_jpeg(encoded('RGB', 'JPEG'))"),
    **_function("invert"),
    **_function("solarize", "0.6", "floats"),
    **_function("posterize", "3", "photo levels"),
    **_function("autocontrast", images="photo floats levels levels*0"),
    **_function("equalize", images="photo levels levels[None]//9"),
    **_function("adjust_sharpness", "1.7"),
    **_function("gaussian_blur", "[3, 7]", "photo grey floats floats[None].requires_grad_()"),
    **_function("perspective", _CORNERS, "photo floats"),
    **_both("GaussianBlur((5, 3))", "floats"),
    **_both("RandomErasing(0.9, value='random')", "floats floats[None]"),
    **_both("RandomPerspective(0.6, 0.9, fill=1)", "photo floats"),
    **_both("RandomChoice([TF.hflip, TF.vflip, TF.invert], [1, 2, 3])", "photo", 9),
    **_both("RandomInvert()", "photo floats"),
    **_both("RandomAutocontrast(0.7)", "photo floats"),
    **_both("RandomEqualize()", "photo levels"),
    **_both("RandomPosterize(2, 0.7)", "photo levels"),
    **_both("RandomSolarize(128)", "photo levels"),
    **_both("RandomAdjustSharpness(2)", "photo floats"),
    **_both("TrivialAugmentWide()", "photo grey", 80),
    **_both("RandAugment(3, 17, fill=9)", "photo", 30),
    "transforms.v2.Identity": _on("photo", "v2.Identity()"),
    "transforms.v2.ToPureTensor": _on("floats", "v2.ToPureTensor()"),
    **{
        f"transforms.v2.{name}": [
            *_gives(f"[v2.{name}(alpha=a, num_classes=5)({_BATCH}) for a in (0.2, 1.0, 9.0)]"),
            *_gives(f"v2.RandomChoice([v2.{name}()])(x(2, 3, 9, 7).detach(), torch.eye(2))"),
            *_fails(ValueError, f"v2.{name}()({_BATCH})", f"v2.{name}(num_classes=5)(floats, 2)"),
        ]
        for name in ["MixUp", "CutMix"]
    },
}
_TABLE["transforms.RandomErasing"] += _on("levels", "T.RandomErasing(1, value=(1, 2, 3))")
_TABLE["transforms.v2.RandAugment"] += _on("floats", "v2.RandAugment(1, 17, fill=0.5)", count=50)

TABLE = {f"torchvision.{name}": snippets for name, snippets in _TABLE.items()}
