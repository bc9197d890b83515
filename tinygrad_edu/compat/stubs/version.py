"""The release of PyTorch that we match, as a build for the CPU reports it."""

import operator
from collections.abc import Callable
from typing import Any

__version__ = "2.16.0"
cuda = hip = rocm = xpu = None
debug = False


def _by_number(compare: Callable[[Any, Any], bool]) -> Callable[[str, Any], bool]:
    def method(self: str, other: Any) -> bool:
        from packaging.version import InvalidVersion, Version

        text = ".".join(map(str, other)) if isinstance(other, tuple) else str(other)
        try:
            return compare(Version(self), Version(text))
        except InvalidVersion:
            return compare(str(self), other)

    return method


class TorchVersion(str):
    """A string that compares as a version. As plain text, "2.16" would come before "2.2".

    >>> TorchVersion("2.16.0") > "2.2", TorchVersion("2.16.0") >= (2, 17)
    (True, False)
    """

    __lt__, __le__ = _by_number(operator.lt), _by_number(operator.le)
    __gt__, __ge__ = _by_number(operator.gt), _by_number(operator.ge)
    __eq__, __ne__ = _by_number(operator.eq), _by_number(operator.ne)
    __hash__ = str.__hash__
