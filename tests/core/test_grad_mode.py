"""Grad mode belongs to a block of code, in one thread."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from threading import Barrier

import pytest

import tinygrad_edu as tg
from tests.compat.scripts import under_alias
from tinygrad_edu.core.observers.events import is_muted


def records(lib):
    return (lib.ones(1, requires_grad=True) * 2).requires_grad


def test_modes_nest_and_outlast_an_error(lib):
    with pytest.raises(KeyError), lib.no_grad():
        with lib.enable_grad():
            assert records(lib)
        assert not records(lib)
        raise KeyError
    assert records(lib)


def test_a_decorated_generator_keeps_its_mode_to_itself(lib):
    @lib.no_grad()
    def evaluations():
        for _ in range(2):
            yield records(lib)

    assert [(inside, records(lib)) for inside in evaluations()] == [(False, True)] * 2


def test_a_new_thread_records(lib):
    with lib.no_grad(), ThreadPoolExecutor(1) as pool:
        assert pool.submit(records, lib).result()
        assert not records(lib)


def test_threads_in_different_modes_at_one_time(lib):
    modes = [True, False, True, False]
    everyone = Barrier(len(modes), timeout=30)

    def work(mode):
        with lib.set_grad_enabled(mode):
            everyone.wait()
            inside = records(lib)
            everyone.wait()
        return inside, records(lib)

    with ThreadPoolExecutor(len(modes)) as pool:
        assert list(pool.map(work, modes)) == [(mode, True) for mode in modes]


def test_one_decorated_function_in_two_threads(lib):
    both = Barrier(2, timeout=30)
    evaluate = lib.no_grad()(both.wait)

    def work(mode):
        with lib.set_grad_enabled(mode):
            evaluate()
            return records(lib)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(work, [True, False])) == [True, False]


def test_a_backward_pass_does_not_stop_another_thread_recording(lib):
    x, seen = lib.ones(1, requires_grad=True), []
    with ThreadPoolExecutor(1) as pool:
        x.register_hook(lambda _: seen.extend([records(lib), pool.submit(records, lib).result()]))
        (x * 2).backward()
    assert seen == [False, True]


def test_a_mode_holds_from_one_notebook_cell_to_the_next():
    """ipykernel runs each cell in a copy of the context."""
    with tg.enable_grad(), tg.check_mistakes(True):
        copy_context().run(tg.set_grad_enabled, False)
        copy_context().run(tg.check_mistakes, False)
        assert not copy_context().run(records, tg) and is_muted.on
    assert records(tg) and not is_muted.on


def test_a_block_can_be_entered_and_left_by_hand_or_by_a_stack():
    block = tg.no_grad()
    block.__enter__()
    assert hasattr(block, "__exit__") and not records(tg)
    block.__exit__(None, None, None)
    with ExitStack() as stack:
        stack.enter_context(block)
        assert not records(tg)
    assert records(tg)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_ctrl_c_at_any_moment_leaves_the_mode_on(tmp_path):
    source = """
import random, signal, torch
from tinygrad_edu.core.observers.provenance import current_scope
signal.signal(signal.SIGALRM, signal.default_int_handler)
w, layer, left_off = torch.ones(1, requires_grad=True), torch.nn.Identity(), 0
for _ in range(3000):
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 1e-4))
        while True:
            with torch.no_grad():
                layer(w)
            w.backward()
    except KeyboardInterrupt as error:
        kept = error  # as a notebook keeps the traceback
    left_off += not torch.is_grad_enabled() or current_scope.get() is not None
    torch.set_grad_enabled(True)
print(left_off)"""
    assert under_alias(tmp_path, source) == ["0"]
