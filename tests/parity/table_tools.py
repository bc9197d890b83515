"""Mixed precision and GPU bookkeeping with no GPU, `testing`, `special` and histograms."""

from tests.parity.forms import forms
from tests.parity.table import NO_GPU, Raises

_TRAINING = """
model = nn.Linear(3, 2)
sgd, scaler, scales = optim.SGD(model.parameters(), 0.1), torch.{}, []
for step in range(7):
    sgd.zero_grad()
    overflow = 1e38 if step == 3 and scaler.is_enabled() else 1
    scaler.scale(model(x(4, 3).detach()).square().sum() * overflow).backward()
    if step % 2:
        scaler.unscale_(sgd)
        nn.utils.clip_grad_norm_(model.parameters(), 1)
    scaler.step(sgd)
    scaler.update()
    scaler.load_state_dict(scaler.state_dict())
    scales.append(scaler.get_scale())
model, scales, scaler.state_dict()
"""
_SCALED = """
w = nn.Parameter(torch.ones(2)); sgd, scaler = optim.SGD([w]), torch.amp.GradScaler('cpu')
scaler.scale(w.sum()).backward()
"""


def _product_under(context):
    return [
        f"with torch.{context}:\n    y = x(2, 3) @ x(3, 2), torch.is_autocast_enabled()\ny",
        f"torch.{context}(torch.mm)(x(2, 3), x(3, 2))",
    ]


def _close(*pairs, error=None):
    calls = [f"one = torch.ones(2); torch.testing.assert_close({pair})" for pair in pairs]
    return [Raises(error, call) for call in calls] if error else calls


_SPECIAL = "digamma erf erfc erfinv exp2 expit expm1 gammaln log1p logit sinc"
_OLD_INITS = "kaiming_normal kaiming_uniform normal orthogonal uniform xavier_normal xavier_uniform"
_ON_A_GPU = "ipc_collect mem_get_info reset_max_memory_allocated reset_peak_memory_stats"

TABLE = {
    "autocast": [
        *_product_under("autocast('cuda', torch.float16)"),
        *_product_under("autocast(device_type='cpu', enabled=False)"),
        Raises(RuntimeError, "torch.autocast('gpu')"),
        Raises(ValueError, "torch.autocast(torch.device('cpu'))"),
    ],
    "amp.autocast": _product_under("amp.autocast('cuda', dtype=torch.bfloat16)"),
    "cuda.amp.autocast": _product_under("cuda.amp.autocast(True)"),
    "is_autocast_enabled": ["torch.is_autocast_enabled(), torch.is_autocast_enabled('cpu')"],
    "bfloat16": ["t = torch.bfloat16; t, t.itemsize, t.is_floating_point, t == torch.float16"],
    "GradScaler": [_TRAINING.format("GradScaler('cpu', enabled=False)")],
    "amp.GradScaler": [
        _TRAINING.format("amp.GradScaler()"),
        _TRAINING.format("amp.GradScaler('cpu', growth_interval=2)"),
        Raises(RuntimeError, _SCALED + "scaler.unscale_(sgd), scaler.unscale_(sgd)"),
        Raises(RuntimeError, _SCALED + "scaler.step(sgd), scaler.step(sgd)"),
        Raises(RuntimeError, _SCALED + "scaler.step(sgd, closure=w.sum)"),
    ],
    "cuda.amp.GradScaler": [_TRAINING.format("cuda.amp.GradScaler(8.0)")],
    **{f"cuda.{name}": [Raises(NO_GPU, f"torch.cuda.{name}()")] for name in _ON_A_GPU.split()},
    "cuda.memory_summary": [Raises((*NO_GPU, KeyError), "torch.cuda.memory_summary()")],
    "cuda.memory_stats": ["torch.cuda.memory_stats()"],
    "cuda.Event": [Raises(NO_GPU, "torch.cuda.Event(enable_timing=True).record()")],
    "cuda.OutOfMemoryError": ["issubclass(torch.cuda.OutOfMemoryError, RuntimeError)"],
    **{
        f"cuda.{name}": [
            f"isinstance(x(2), torch.cuda.{name})",
            Raises((*NO_GPU, TypeError), f"torch.cuda.{name}(2)"),
            Raises(NO_GPU, f"x(2).type(torch.cuda.{name})"),
        ]
        for name in ["FloatTensor", "LongTensor"]
    },
    **{
        f"{owner}.{name}": [f"torch.{owner}.{name}()"]
        for owner in ["accelerator", "mps", "xpu"]
        for name in ["is_available", "device_count"]
    },
    **{
        f"{owner}.synchronize": [Raises(NO_GPU, f"torch.{owner}.synchronize()")]
        for owner in ["accelerator", "mps", "xpu"]
    },
    **{
        f"{owner}.manual_seed": [f"torch.{owner}.manual_seed(5), torch.rand(2)"]
        for owner in ["mps", "xpu"]
    },
    "accelerator.current_accelerator": ["torch.accelerator.current_accelerator(True)"],
    "accelerator.empty_cache": ["torch.accelerator.empty_cache()"],
    **{
        name: [Raises(RuntimeError, f"torch.{name}(torch.eye(2))")]
        for name in ["cholesky", "qr", "symeig"]
    },
    "Tensor.pin_memory": [Raises(NO_GPU, "x(2).pin_memory()")],
    "Tensor.get_device": ["x(2).get_device()"],
    "Tensor.is_mps": ["x(2).is_mps"],
    "testing.assert_close": [
        *_close("one, one + 1e-5", "one, nn.Parameter(one)", "one / 0, one / 0", "0.1 + 0.2, 0.3"),
        *_close("one, one + 0.1, rtol=0.1, atol=0", "one, one.double() + 1e-6, check_dtype=False"),
        *_close("{'a': [one, None]}, {'a': (one, None)}", "np.ones(2), np.ones(2)", "True, True"),
        *_close("one * np.nan, one * np.nan, equal_nan=True", "one[:0], one[:0]"),
        *_close("np.float32(0.5), 0.5", "one.half(), one.half() + 0.001"),
        *_close(
            *["one, one + 2e-5", "one.double(), one.double() + 1e-6", "one, one[:1]", "1, 2"],
            *["one, one.double()", "one * np.nan, one * np.nan", "[one], [one, one]"],
            *["{'a': 1}, {'b': 1}", "one.long() << 60, (one.long() << 60) + 1"],
            *["one, one * 2, msg=str.upper", "one[0], one[0] * 2", "one, one / 0"],
            "one, None",
            "1, 1.0",
            "torch.eye(2), torch.eye(2).T, check_stride=True",
            error=AssertionError,
        ),
        *_close("one[0], 1.0", "one, np.ones(2)", "'a', 'a'", error=TypeError),
        *_close("one, nn.Parameter(one), allow_subclasses=False", error=TypeError),
        *_close("one, one, rtol=0.1", error=ValueError),
    ],
    **{f"special.{n}": [f"torch.special.{n}(between(0.1, 0.9, 4))"] for n in _SPECIAL.split()},
    **{
        f"special.{name}": [f"torch.special.{name}(x(2, 3), dim=1)"]
        for name in ["log_softmax", "logsumexp", "softmax"]
    },
    "special.xlogy": ["torch.special.xlogy(x(3), positive(3))"],
    **{f"nn.init.{n}": [f"nn.init.{n}(torch.empty(3, 4))"] for n in [*_OLD_INITS.split(), "eye"]},
    **{f"nn.init.{n}": [f"nn.init.{n}(torch.empty(4, 3), 0.5)"] for n in ["constant", "sparse"]},
    "nn.init.dirac": ["nn.init.dirac(torch.empty(2, 2, 3))"],
    **forms(
        "histogram",
        "x(40, 30).detach(), density=True",
        "x(50).detach().double(), 4, range=(-1, 1), weight=positive(50).detach().double()",
        "x(50).detach(), bins=torch.tensor([-1, 0, 0.5, 3]), density=True",
        "torch.arange(11.0), 5",
        "torch.ones(3), 2",
        "torch.ones(0), 2",
        Raises(NotImplementedError, "ints(5, 4)"),
        Raises(RuntimeError, "x(4), 0"),
        Raises(RuntimeError, "x(4) / 0"),
        Raises(RuntimeError, "x(4), range=(1, 0)"),
        Raises(RuntimeError, "x(4), weight=x(3)"),
    ),
}
