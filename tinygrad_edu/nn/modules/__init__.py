"""The layers, one family to a file. Users find them all in `nn`."""

import sys
from typing import Any

from tinygrad_edu.core.messages.missing import no_such_name

# Scripts reach a layer through one of PyTorch's files, as in `nn.modules.container.Sequential`.
PYTORCHS_FILES = (
    "activation batchnorm container conv flatten loss normalization padding pooling rnn sparse "
    "transformer upsampling"
)


def __getattr__(name: str) -> Any:
    nn = sys.modules["tinygrad_edu.nn"]
    layers = vars(nn).get("__all__", [])  # none while `nn` itself is being imported
    if layers and name in PYTORCHS_FILES.split():
        return nn
    if name in layers:
        return getattr(nn, name)
    raise no_such_name(__name__, name, layers)
