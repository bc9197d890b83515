"""Time each feature beside its peer, and print the ratios worst first.

    python benchmarks/run.py [--memory] [--seed N] [WORD ...]

Only the cases whose names hold one of the words are run. It needs the `bench` extra.
"""

import argparse
import math
import statistics
import subprocess
import sys
import time

import numpy as np
from cases import all_cases

SECONDS_FOR_A_ROUND = 0.08


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def seconds_for(work, repeats):
    start = time.perf_counter()
    for _ in range(repeats):
        work()
    return (time.perf_counter() - start) / repeats


def measure(case):
    """The median time of each side. Taking turns spreads the machine's noise over both."""
    sides = [make() for make in (case.ours, case.theirs) if make]
    for _ in range(case.checked):
        results, times = zip(*map(timed, sides), strict=True)
        if not np.allclose(results[0], results[-1], rtol=case.tolerance, atol=1e-4):
            raise SystemExit(f"{case.name}: the two sides computed different things: {results}")
    if not case.rounds:  # its first run is what counts
        return times
    repeats = [math.ceil(SECONDS_FOR_A_ROUND / seconds) for seconds in times]
    rounds = []
    for _ in range(case.rounds):
        rounds.append([])
        for work, count in zip(sides, repeats, strict=True):
            time.sleep(case.pause)
            rounds[-1].append(seconds_for(work, count))
    return [statistics.median(times) / case.steps for times in zip(*rounds, strict=True)]


def peak_megabytes(case, side, seed):
    """Of a process that does nothing else, with its imports."""
    command = [sys.executable, __file__, "--seed", str(seed), "--alone", side, case.name]
    return float(
        subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-1]
    )


def run_alone(case, side):
    work = getattr(case, side)()
    for _ in range(case.checked):
        work()
    with open("/proc/self/status") as status:  # ru_maxrss would start from the parent's
        print(next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024)


def duration(seconds):
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seed", type=int, default=0, help="draws the shapes marked with *")
    parser.add_argument("--memory", action="store_true", help="also find peak memory (Linux)")
    parser.add_argument("--alone", help=argparse.SUPPRESS)
    given = parser.parse_args()
    cases = list(all_cases(given.seed))
    if given.alone:
        return run_alone(next(case for case in cases if [case.name] == given.words), given.alone)

    rows = []
    for case in cases:
        if not given.words or any(word in case.name for word in given.words):
            ours, *theirs = measure(case)
            ratio = theirs[0] / ours if theirs else math.inf
            peer = [f"{duration(theirs[0])}, {case.peer}", f"{ratio:.2f}×"] if theirs else ["", ""]
            cells = [case.name, duration(ours), *peer, f"{case.target}×" if case.target else ""]
            if given.memory:
                sides = [side for side in ("ours", "theirs") if getattr(case, side)]
                cells.append(
                    " / ".join(f"{peak_megabytes(case, s, given.seed):.0f}" for s in sides)
                )
            rows.append((ratio, cells))
            print(".", end="", file=sys.stderr, flush=True)
    heading = ["Work", "Ours", "Peer", "Ratio", "Target"] + ["Peak MB"] * given.memory
    print(file=sys.stderr)
    for cells in [heading, ["---"] * len(heading), *(cells for _, cells in sorted(rows))]:
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
