"""Worker processes have the alias, however they are started."""

from tests.compat.scripts import python, under_alias

JOBS = """
def vision_first(_):
    from torchvision.transforms import ToTensor
    from torch.nn import Linear
    return ToTensor.__module__.split(".")[0], Linear.__module__.split(".")[0]

def double(x):
    import torch.nn.functional as F
    return F.relu(x) * 2
"""


def test_workers_of_a_script_that_is_run(tmp_path):
    source = """
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor
        import torch, joblib

        def total(x):
            return torch.sum(x), torch.__name__

        if __name__ == "__main__":
            for method in ("spawn", "forkserver"):
                with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
                    print(*pool.submit(total, torch.ones(3)).result(timeout=60))
            print(*joblib.Parallel(2)([joblib.delayed(total)(torch.ones(3))])[0])
    """
    assert under_alias(tmp_path, source) == ["tensor(3.) tinygrad_edu"] * 3


def test_workers_of_a_program_that_asked_for_the_alias(tmp_path):
    (tmp_path / "jobs.py").write_text(JOBS)
    source = """
import jobs, joblib, multiprocessing, tinygrad_edu as tg
from distributed import Client
tg.alias_torch()
with multiprocessing.get_context("forkserver").Pool(1) as pool:
    print(*pool.map(jobs.vision_first, [0])[0], *pool.map(jobs.double, [tg.ones(1)]))
print(*joblib.Parallel(2)([joblib.delayed(jobs.vision_first)(0)])[0])
with Client(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
    print(*client.submit(jobs.vision_first, 0).result())
"""
    code, output, errors = python("-c", source, cwd=tmp_path)
    both = "tinygrad_edu tinygrad_edu"
    assert (code, output.splitlines()) == (0, [f"{both} tensor([2.])", both, both]), errors
