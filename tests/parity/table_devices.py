"""Device code on a machine with no GPU, and saving and loading."""

import pickle

from tests.parity.table import NO_GPU, Raises

_SAVED = "import io; file = io.BytesIO(); torch.save({}, file); file.seek(0); "


def _round_trip(value, options=""):
    return _SAVED.format(value) + f"torch.load(file, {options})"


_ANSWER = [
    "device_count",
    "empty_cache",
    "get_rng_state_all",
    "is_available",
    "is_bf16_supported",
    "is_initialized",
    "max_memory_allocated",
    "max_memory_reserved",
    "memory_allocated",
    "memory_reserved",
]
_NEED_A_GPU = [
    "current_device",
    "get_device_capability",
    "get_device_name",
    "get_device_properties",
    "synchronize",
]
_QUESTIONS = ["mps.is_available", "mps.is_built"]
# We answer as PyTorch's CPU build does. Its CUDA build has these libraries even with no GPU.
_CPU_BUILDS_ANSWERS = {"cuda.is_built": False, "cudnn.is_available": False, "cudnn.version": None}
_HAS_CUDA = "torch.__name__ == 'torch' and torch.version.cuda is not None"
_SWITCHES = [
    "cuda.matmul.allow_tf32",
    "cudnn.allow_tf32",
    "cudnn.benchmark",
    "cudnn.deterministic",
    "cudnn.enabled",
]

TABLE = {
    **{f"cuda.{name}": [f"torch.cuda.{name}()"] for name in _ANSWER},
    **{f"cuda.{name}": [Raises(NO_GPU, f"torch.cuda.{name}()")] for name in _NEED_A_GPU},
    "device": ["with torch.device('cpu') as place:\n    a = torch.ones(1)\na, place"],
    "cuda.manual_seed": ["torch.cuda.manual_seed(5), torch.rand(2)"],
    "cuda.manual_seed_all": ["torch.cuda.manual_seed_all(5), torch.rand(2)"],
    "cuda.set_device": ["torch.cuda.set_device(-1)"],
    "cuda.set_rng_state_all": ["torch.cuda.set_rng_state_all(torch.cuda.get_rng_state_all())"],
    **{f"backends.{name}": [f"torch.backends.{name}()"] for name in _QUESTIONS},
    **{
        f"backends.{name}": [f"(torch.backends.{name}() is {answer}) != ({_HAS_CUDA})"]
        for name, answer in _CPU_BUILDS_ANSWERS.items()
    },
    **{
        f"backends.{name}": [
            f"""
            before = torch.backends.{name}
            torch.backends.{name} = not before
            after = torch.backends.{name}
            torch.backends.{name} = before
            before, after
            """
        ]
        for name in _SWITCHES
    },
    "save": [
        _round_trip("{'a': [x(2, 3).detach().T, (1, 2.5, None)], 3: ints(5, 4), 't': torch.int8}"),
        _round_trip("nn.Linear(2, 3).state_dict()"),
        _round_trip("nn.Linear(2, 3).weight"),
        _round_trip("torch.ones(2, requires_grad=True) * 2") + ".is_leaf",
        Raises(RuntimeError, "torch.save(1, 'no such folder/model.pt')"),
        Raises(AttributeError, "torch.save('model.pt', {})"),
    ],
    "load": [
        _round_trip("mask(3)", "map_location='cpu'"),
        _round_trip("mask(3)", "torch.device('cpu'), weights_only=True"),
        _round_trip("mask(3)", "map_location=lambda storage, place: storage"),
        _round_trip("mask(3)", "map_location={'cuda:0': 'cpu'}"),
        _round_trip("nn.Sequential(nn.Linear(2, 3), nn.ReLU())", "weights_only=False"),
        Raises(pickle.UnpicklingError, _round_trip("nn.Linear(2, 3)")),
        Raises(RuntimeError, _round_trip("mask(3)", "map_location='cuda'")),
        Raises(RuntimeError, _SAVED.format("mask(3)") + "file.truncate(60); torch.load(file)"),
        Raises(FileNotFoundError, "torch.load('no such file.pt')"),
    ],
}
