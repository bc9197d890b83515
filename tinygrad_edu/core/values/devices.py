"""Everything runs on the CPU. Device code behaves as on a machine that has no GPU."""

_KINDS = ("cpu", "cuda", "mps", "xpu", "meta")


class device:
    """Names a place for tensors. Any may be named, but only ``"cpu"`` can be used."""

    def __init__(self, type: str | int | device, index: int | None = None) -> None:
        kind, _, number = (f"cuda:{type}" if isinstance(type, int) else str(type)).partition(":")
        if kind not in _KINDS or not (number.isdigit() or not number):
            raise RuntimeError(f"Unknown device {type!r}. Expected one of {', '.join(_KINDS)}.")
        self.type = kind
        self.index = int(number) if number else index

    def __str__(self) -> str:
        return self.type if self.index is None else f"{self.type}:{self.index}"

    def __repr__(self) -> str:
        index = "" if self.index is None else f", index={self.index}"
        return f"device(type={self.type!r}{index})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, device) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __enter__(self) -> device:
        require_cpu(self)
        return self

    def __exit__(self, *_: object) -> None:
        """New tensors were on the CPU before the block too."""


type Device = device | str | int | None
CPU = device("cpu")


class NoGPUError(AssertionError, RuntimeError):
    """PyTorch raises the first kind if it was built without CUDA, and else the second."""


def require_cpu(wanted: Device) -> None:
    if wanted is not None and device(wanted).type != "cpu":
        raise NoGPUError(
            f"tinygrad_edu runs on the CPU only, so it cannot use {str(wanted)!r}. Choose with "
            '`device = "cuda" if torch.cuda.is_available() else "cpu"`.'
        )
