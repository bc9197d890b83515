"""Set-up shared by the tests and the doctests."""

import os
from importlib.util import find_spec

os.environ.setdefault("MPLBACKEND", "Agg")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the test processes already fill the cores
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, settings

import tinygrad_edu as tg

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Importing the first turns the alias on, and the second imports PyTorch if it is installed.
collect_ignore = ["tinygrad_edu/compat/stand_ins", "tinygrad_edu/compat/tools/tensorboard.py"]
collect_ignore += ["tests/compat/course_tools.py"]  # a script, which a test runs

HAS_NUMBA = find_spec("numba") is not None  # some platforms have no wheel of it
if not HAS_NUMBA:
    collect_ignore += ["tests/compiler", "tinygrad_edu/compiler"]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


def _fail_if_skipped(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped under --no-skips: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and not HAS_NUMBA and "needs Numba" in report.longreprtext + report.capstderr:
        report.outcome, report.longrepr = "skipped", (*item.location[:2], "needs Numba")
    return _fail_if_skipped(report, item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped((yield), collector.config)


@pytest.fixture(autouse=True)
def _fresh_start(doctest_namespace):
    doctest_namespace.update(tg=tg, nn=tg.nn, F=tg.nn.functional, optim=tg.optim)
    tg.manual_seed(0)


@pytest.fixture(scope="session", autouse=True)
def _cache_of_its_own(tmp_path_factory):
    os.environ["TINYGRAD_EDU_CACHE"] = str(tmp_path_factory.mktemp("compiled"))


@pytest.fixture(scope="session")
def torch():
    """PyTorch, as the oracle."""
    module = pytest.importorskip("torch", reason="needs PyTorch: pip install '.[parity]'")
    module.set_num_threads(1)
    return module
