"""Functions that older books call. PyTorch keeps their names, only to say where they went."""

from collections.abc import Callable
from typing import Any, NoReturn


def _moved(old: str, new: str) -> Callable[..., NoReturn]:
    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise RuntimeError(f"PyTorch has removed `torch.{old}`. Use `torch.linalg.{new}`.")

    return refuse


cholesky, qr, symeig = _moved("cholesky", "cholesky"), _moved("qr", "qr"), _moved("symeig", "eigh")
