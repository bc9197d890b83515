"""What the benchmark times. Nothing heavy is imported until a case is made."""

from cases import features, loops, training


def all_cases(seed):
    for family in (loops, training, features):
        yield from family.cases(seed)
