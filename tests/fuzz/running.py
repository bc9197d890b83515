"""Write a program for each seed, and report those on which the frameworks disagree."""

import warnings

from tests.fuzz.comparing import compare
from tests.fuzz.programs import write_program
from tests.fuzz.shrinking import as_script, shrink


def disagreements(torch, seeds, tally):
    """A shrunk script for each. The Counter `tally` gets what each program met."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for seed in seeds:
            lines, seen = write_program(torch, seed), set()
            if compare(torch, lines, seen):
                yield f"# seed {seed}\n{as_script(torch, *shrink(torch, lines))}"
            tally.update(seen)
