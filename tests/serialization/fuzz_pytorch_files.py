"""Damage PyTorch's files at random, and load them under a cap on memory and time.

    python -m tests.serialization.fuzz_pytorch_files COUNT [SEED]

Each must load, or get one of `load`'s own errors. It prints how many did which.
"""

import io
import pickle
import pickletools
import random
import resource
import signal
import sys
import warnings
import zipfile
from collections import Counter
from pathlib import Path

import tinygrad_edu as tg

MEMORY, SECONDS = 2**28, 5  # more than the process has at the start; CPU time for one file
OLDER = Path(__file__).with_name("pytorch_older.pth").read_bytes()
ZIPPED = Path(__file__).with_name("pytorch_zip.pth").read_bytes()
ODD = [0, -1, 2**31, 2**40, 2**62, 2**64, 0.5, "", "0", "U999999999", b"", (), [], {}, None, True]


def zipped(pickled, method=zipfile.ZIP_STORED, **changed):
    """The sample with another pickle, and checksums that are right."""
    old = zipfile.ZipFile(io.BytesIO(ZIPPED))
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as new:
        for name in old.namelist():
            short = name.split("/", 1)[1]
            new.writestr(name, (changed | {"data.pkl": pickled}).get(short, old.read(name)))
    return file.getvalue()


def steps_of(data, pickles):
    """The steps of the first pickles in `data`, and last whatever follows them."""
    file = io.BytesIO(data)
    starts = [start for _ in range(pickles) for *_, start in pickletools.genops(file)]
    starts.append(file.tell())
    return [data[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def change_bytes(data, choose):
    data = bytearray(data)
    for _ in range(choose.randint(1, 3)):
        at = choose.randrange(len(data))
        new = choose.choice([choose.randbytes(1), choose.randbytes(1), b"\xff" * 4, bytes(2)])
        data[at : at + choose.choice([len(new)] * 4 + [0, 9])] = new
    return bytes(data)


def change_steps(steps, choose):
    steps = list(steps)
    for _ in range(choose.randint(1, 2)):
        at = choose.randrange(len(steps))
        alike = [step for step in steps if step[:1] == steps[at][:1]]
        odd = pickle.dumps(choose.choice(ODD), 2)[2:-1]
        steps[at] = choose.choice([choose.choice(alike), choose.choice(steps), odd, odd, b""])
    return b"".join(steps)


def fuzz(count, seed=0):
    archive = zipfile.ZipFile(io.BytesIO(ZIPPED))
    inner, older = steps_of(archive.read(archive.namelist()[0]), 1), steps_of(OLDER, 5)
    packed = zipped(b"".join(inner), zipfile.ZIP_DEFLATED)
    choose, outcomes = random.Random(seed), Counter()
    makers = [
        lambda: change_bytes(choose.choice([ZIPPED, packed, OLDER]), choose),
        lambda: change_steps(older, choose),
        lambda: zipped(change_steps(inner, choose)),
    ]
    for _ in range(count):
        data = choose.choice(makers)()
        signal.setitimer(signal.ITIMER_PROF, SECONDS)  # its signal ends the process
        try:
            tg.load(io.BytesIO(data))
            outcomes["loaded"] += 1
        except (RuntimeError, pickle.UnpicklingError) as error:
            assert str(error).startswith(("Cannot load the file: ", "Weights only load failed"))
            outcomes["refused"] += 1
    return outcomes


if __name__ == "__main__":
    warnings.filterwarnings("ignore", ".*invalid.*escape")
    tg.load(io.BytesIO(ZIPPED))
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + MEMORY, in_use + MEMORY))
    outcomes = fuzz(*map(int, sys.argv[1:]))
    print(outcomes["loaded"], "loaded", outcomes["refused"], "refused")
