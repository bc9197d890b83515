"""Warnings for the mistakes that PyTorch lets pass in silence.

`watching` listens to the engine's events. It looks for a cheap sign at each, and only then asks
one of the other modules to search for the cause. A check that cannot tell stays quiet.
"""

from tinygrad_edu.mistakes.listeners import check_mistakes, start_watching
from tinygrad_edu.mistakes.warning import MistakeWarning

__all__ = ["MistakeWarning", "check_mistakes"]

start_watching()
