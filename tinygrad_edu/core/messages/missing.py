"""What to say when a script asks for a name that we lack."""

import difflib
from collections.abc import Iterable


def no_such_name(owner: str, name: str, known: Iterable[str]) -> AttributeError:
    """The error for `owner.name`, with the nearest of the `known` names."""
    by_lowercase = {other.lower(): other for other in known if not other.startswith("_")}
    nearest = difflib.get_close_matches(name.lower(), by_lowercase, n=1, cutoff=0.5)
    advice = f" The nearest name here is `{by_lowercase[nearest[0]]}`." if nearest else ""
    return AttributeError(
        f"{owner} has no attribute {name!r}. If PyTorch has it, it is outside the part that "
        f"tinygrad_edu covers.{advice}"
    )
