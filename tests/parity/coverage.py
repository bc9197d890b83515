"""Write the table in docs/coverage.md from the parity table: `python -m tests.parity.coverage`."""

from collections import defaultdict
from pathlib import Path

from tests.parity.table import load_table

PAGE = Path(__file__).parents[2] / "docs" / "coverage.md"
MARKER = "<!-- The rest is written by `python -m tests.parity.coverage`. -->\n"


def rows(names):
    """The names under each heading. An operation on tensors stands once, for all its forms."""
    by_owner = defaultdict(set)
    for name in names:
        owner, _, last = name.rpartition(".")
        if not last.startswith("_"):
            by_owner[owner].add(last)
    functions, methods = by_owner.pop("", set()), by_owner.pop("Tensor", set())
    both = functions & methods
    in_place = {name for name in both if f"{name}_" in methods}
    return {
        "`torch.f`, `Tensor.f` and `Tensor.f_`": in_place,
        "`torch.f` and `Tensor.f`": both - in_place,
        "Rest of `torch`": functions - both,
        "Rest of `Tensor`": methods - both - {f"{name}_" for name in in_place},
        **{f"`{owner}`": by_owner[owner] for owner in sorted(by_owner)},
    }


def up_to_date_page():
    names = [name for name in load_table() if not name.split(".")[-1].startswith("_")]
    lines = ["", f"The table has {len(names):,} names.", "", "| Where | Names |", "| --- | --- |"]
    for heading, members in rows(names).items():
        listed = " ".join(f"`{name}`" for name in sorted(members, key=lambda n: (n.lower(), n)))
        lines.append(f"| {heading} | {listed} |")
    return PAGE.read_text(encoding="utf-8").split(MARKER)[0] + MARKER + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(up_to_date_page(), encoding="utf-8")
