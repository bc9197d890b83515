"""What a name that we lack says."""

import traceback

import pytest

import tinygrad_edu as tg
from tinygrad_edu.compat import vision


def said(source):
    """All that Python prints about the error, with any guess of its own."""
    with pytest.raises((AttributeError, ImportError, NotImplementedError)) as caught:
        exec(source, {"tg": tg, "nn": tg.nn, "F": tg.nn.functional, "vision": vision})
    return "".join(traceback.format_exception_only(caught.value))


@pytest.mark.parametrize(
    ("typo", "meant"),
    {
        "tg.zeors": "zeros",
        "tg.arrange": "arange",
        "tg.nograd": "no_grad",
        "nn.Conv2D": "Conv2d",
        "nn.Sequencial": "Sequential",
        "nn.CrossEntropy": "CrossEntropyLoss",
        "tg.optim.SDG": "SGD",
        "from tinygrad_edu.nn import Relu": "ReLU",
        "tg.fft": None,
        "tg.cfloat": None,
        "tg.uint16": None,
        "tg.sparse": None,
        "tg.histogramdd_edges": None,
        "vision.datasets.QMNIST": None,
        "vision.datasets.CIFAR1000": None,
    }.items(),
)
def test_only_a_likely_typo_gets_a_suggestion(typo, meant):
    message = said(typo)
    assert message.endswith(f"nearest name here is `{meant}`.\n" if meant else "covers.\n")


@pytest.mark.parametrize(
    ("subject", "sources"),
    {
        "TorchScript": [
            "tg.jit.script",
            "tg.jit.ScriptModule()",
            "from tinygrad_edu.jit import load",
        ],
        "distributed training": [
            "tg.distributed.init_process_group",
            "from tinygrad_edu.nn.parallel import DistributedDataParallel",
            "tg.utils.data.DistributedSampler",
        ],
        "bfloat16 arithmetic": [
            "tg.ones(1, dtype=tg.bfloat16)",
            "tg.ones(1).bfloat16()",
            "nn.Linear(1, 1).bfloat16()",
            "tg.BFloat16Tensor",
        ],
        "3-d layers": ["nn.Conv3d", "nn.BatchNorm3d", "F.max_pool3d", "nn.ConvTranspose3d"],
        "`grid_sample`": ["F.grid_sample", "F.affine_grid"],
        "large data sets": ["vision.datasets.Food101", "vision.datasets.CelebA"],
    }.items(),
)
def test_what_stays_out_says_so(subject, sources):
    for message in map(said, sources):
        assert f"tinygrad_edu has no {subject}" in message
        assert "nearest" not in message and "Did you mean" not in message
