"""A checkpoint with every kind of value, and an exact comparison.

format_1.safetensors holds `checkpoint()`, and must open in every later release: never rewrite it.
"""

import io
import struct
from collections import Counter, OrderedDict

import numpy as np

import tinygrad_edu as tg


def checkpoint():
    weight = tg.nn.Parameter(tg.tensor([[1.5, -2.0], [0.25, 8.0]]))
    tagged = tg.tensor([1, 2], dtype=tg.int16)
    tagged.unit = "metres"
    return {
        "model": OrderedDict(z=weight.detach(), a=weight.detach(), steps=tg.tensor(7)),
        "parameters": [weight, tg.nn.Parameter(tg.ones(1), requires_grad=False)],
        "twice": (tagged, tagged),
        "optimizer": {"state": {1: {"step": 3}, 0: {}}, "betas": (0.9, 0.999)},
        "numbers": [None, True, 1, 1.0, -0.0, float("nan"), float("-inf"), 2**80, 1 - 2j],
        "text": ["", '权重 "\\\n', b"\x00\xff", bytearray(b"ab")],
        "numpy": [np.arange(3, dtype=np.uint32), np.array(["cat", "狗"]), np.float32(0.1)],
        "ours": [tg.float16, tg.device("cuda:1"), tg.zeros(2, 0).shape],
        "collections": [{2, 1}, frozenset("a"), Counter([30, 80, 80]), {(1, "a"): []}],
    }


def exactly(value):
    """A form of `value` that is equal only for the same types, order and bits."""
    kind = type(value)
    if isinstance(value, tg.Tensor):
        own = {name: item for name, item in vars(value).items() if not name.startswith("_")}
        return kind, value.requires_grad, exactly(value.detach().numpy()), exactly(own)
    if isinstance(value, np.ndarray | np.generic):
        return kind, value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, dict):
        return kind, [(exactly(key), exactly(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return kind, [exactly(item) for item in value]
    return kind, struct.pack("d", value) if kind is float else value


def saved(value, **options):
    file = io.BytesIO()
    tg.save(value, file, **options)
    return file.getvalue()


def loaded(data, **options):
    return tg.load(io.BytesIO(data), **options)
