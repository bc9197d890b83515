"""Grad mode belongs to a block of code, in one thread."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest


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
