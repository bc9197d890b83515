"""Schedules resume exactly. Their rates are compared with PyTorch's in tests/parity."""

import io

import pytest

import tinygrad_edu as tg
from tests.parity.table_optim import SCHEDULES
from tinygrad_edu import optim
from tinygrad_edu.optim import lr_scheduler


class Countdown:
    def __init__(self):
        self.left = 20

    def __call__(self, epoch):
        self.left -= 1
        return self.left / 20


MAKES = [make for makes in SCHEDULES.values() for make in makes] + [
    "L.ReduceLROnPlateau(opt, patience=2, cooldown=1)",
    "L.LambdaLR(opt, Countdown())",
    "L.CyclicLR(opt, 0.1, 1, 3, scale_fn=Countdown())",
]


def start(make):
    sgd = optim.SGD([{"params": [tg.ones(1)]}, {"params": [tg.ones(1)], "lr": 0.3}], lr=0.1)
    return sgd, eval(make, {"L": lr_scheduler, "opt": sgd, "Countdown": Countdown})


def follow(sgd, schedule, steps):
    seen = []
    for _ in range(steps):
        schedule.step(*[1.0] * isinstance(schedule, lr_scheduler.ReduceLROnPlateau))
        seen.append((repr(sgd), schedule.get_last_lr()))
    return seen


@pytest.mark.parametrize("make", MAKES)
def test_resumes_exactly_from_a_file(make):
    sgd, schedule = start(make)
    follow(sgd, schedule, 4)
    file = io.BytesIO()
    tg.save([sgd.state_dict(), schedule.state_dict()], file)
    expected = follow(sgd, schedule, 7)

    sgd, schedule = start(make)
    for owner, saved in zip((sgd, schedule), tg.load(io.BytesIO(file.getvalue())), strict=True):
        owner.load_state_dict(saved)
    assert follow(sgd, schedule, 7) == expected


def test_a_missing_name_suggests_the_nearest():
    with pytest.raises(AttributeError, match="`CosineAnnealingLR`"):
        _ = lr_scheduler.CosineAnealingLR
