"""Compare any number of random programs with PyTorch: `python -m tests.fuzz 200000`."""

import argparse
import sys
from collections import Counter

import torch

from tests.fuzz.running import disagreements

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("count", type=int, help="how many programs")
parser.add_argument("--first", type=int, default=0, help="the seed of the first")
options = parser.parse_args()

torch.set_num_threads(1)
tally, failures = Counter(), 0
for script in disagreements(torch, range(options.first, options.first + options.count), tally):
    failures += 1
    print(script, end="\n\n", flush=True)
print(f"{options.count:,} programs, {failures:,} disagreements. Programs that met each of these:")
for what, count in tally.most_common():
    print(f"{count:9,}  {what}")
sys.exit(failures > 0)
