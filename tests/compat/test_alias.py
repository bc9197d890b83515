"""`import torch` gives this package when asked, and only then."""

import tomllib
from pathlib import Path

import pytest

from tests.compat.scripts import RUNNER, python, under_alias


def test_every_spelling_gives_the_one_module(tmp_path):
    assert under_alias(
        tmp_path,
        """
        import importlib, importlib.util, pkgutil, sys
        import torch.nn.functional as F
        import torch.utils.data, torch.backends.cudnn as cudnn
        from torch import nn, optim, cuda
        from torch.autograd.variable import Variable
        from torch.nn.modules.loss import MSELoss
        from torch.nn.parameter import Parameter
        from torch.optim.adamw import AdamW
        from torch.utils.data.dataset import Dataset
        from torch.nn import *
        from torch import *
        import tinygrad_edu as tg

        finders = len(sys.meta_path)
        tg.alias_torch()
        assert len(sys.meta_path) == finders
        assert torch is tg and F is tg.nn.functional and cudnn is tg.backends.cudnn
        assert (Parameter, MSELoss, AdamW) == (tg.nn.Parameter, tg.nn.MSELoss, tg.optim.AdamW)
        assert Linear is tg.nn.Linear and zeros is tg.zeros and Dataset is tg.utils.data.Dataset
        for found in pkgutil.walk_packages(nn.__path__, "nn."):
            ours = importlib.import_module(f"tinygrad_edu.{found.name}")
            assert importlib.import_module(f"torch.{found.name}") is ours
            assert ours.__spec__.name == ours.__name__ == f"tinygrad_edu.{found.name}"
        print(importlib.util.find_spec("torch").name, torch.ones(1))
        """,
    ) == ["tinygrad_edu tensor([1.])"]


def test_an_import_that_we_lack_says_so(tmp_path):
    (tmp_path / "lightning").mkdir()
    (tmp_path / "lightning" / "__init__.py").write_text("from torch.fx import Tracer")
    lines = under_alias(
        tmp_path,
        """
        for line in [
            "import torch.onnx",
            "from torch.utils.cpp_extension import load",
            "from torch import _dynamo",
            "from torch.nn import Linaer",
            "import lightning",
        ]:
            try:
                exec(line)
            except ModuleNotFoundError as error:
                print(error.name, error)
        """,
    )
    names = ["onnx", "utils.cpp_extension", "_dynamo", "nn.Linaer", "fx"]
    assert [line.split()[0] for line in lines] == [f"torch.{name}" for name in names]
    assert all("outside the part that tinygrad_edu covers" in line for line in lines)
    assert lines[-2].endswith("`Linear`.")
    assert ["package" in line for line in lines] == [False] * 4 + [True]
    assert "the package `lightning` asked" in lines[-1]


def test_the_versions_are_those_that_we_match(tmp_path):
    pins = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    pinned = dict(
        pin.split("==") for pin in pins["project"]["optional-dependencies"]["parity"] if "==" in pin
    )
    assert under_alias(
        tmp_path,
        """
        import torch, torchvision
        from importlib import metadata
        from torch.version import __version__
        print(*{torch.__version__, __version__, metadata.version("torch")})
        print(*{torchvision.__version__, metadata.distribution("torchvision").version})
        print(torch.__version__ > "2.2", torch.__version__ >= (2, 3), torch.version.cuda)
        """,
    ) == [pinned["torch"], pinned["torchvision"], "True True None"]


def test_the_real_pytorch_is_never_displaced(torch):
    import tinygrad_edu as tg

    with pytest.raises(RuntimeError, match="already imported"):
        tg.alias_torch()


def test_nothing_is_aliased_unless_asked():
    code = "import sys, tinygrad_edu.compat.runner; print('torch' in sys.modules)"
    assert python("-c", code) == (0, "False\n", "")


def test_other_libraries_keep_working_and_take_tensors(tmp_path):
    assert under_alias(
        tmp_path,
        """
        import torch
        import matplotlib.pyplot as plt, pandas, scipy.special, scipy.stats, tqdm
        from sklearn.linear_model import LogisticRegression
        from sklearn.metrics import accuracy_score
        from sklearn.model_selection import train_test_split

        x, y = torch.arange(8.0).reshape(8, 1), torch.arange(8) // 4
        print(accuracy_score(y, LogisticRegression().fit(x, y).predict(x)))
        print([type(part).__name__ for part in train_test_split(x)])
        print(scipy.special.softmax(torch.zeros(2)), scipy.stats.rankdata(y)[0])
        print(pandas.DataFrame(x).shape, pandas.Series(y).sum())
        print(plt.plot(x, y)[0].get_xydata()[-1], plt.imshow(x).get_array().shape)
        plt.scatter(x[:, 0], y, c=y), plt.hist(y)
        print(len(list(tqdm.tqdm(torch.utils.data.DataLoader(x, batch_size=4)))))
        """,
    ) == ["1.0", "['Tensor', 'Tensor']", "[0.5 0.5] 2.5", "(8, 1) 4", "[7. 1.] (8, 1)", "2"]


SCRIPTS = {
    "surroundings": """
import atexit, pickle, sys, helper
class Mine: pass
def f(a: int): pass
print(__name__, __file__, sys.argv, sys.path[0], __package__, __spec__, f.__annotations__)
atexit.register(lambda: print(type(pickle.loads(pickle.dumps(Mine())))))
""",
    "exception": "def f():\n    1 / 0\ntry:\n    f()\nfinally:\n    {}['权']",
    "syntax error": "x = (1,\n",
    "exit with a number": "import sys; sys.exit(3)",
    "exit with a message": "raise SystemExit('no data')",
    "byte order mark and CRLF": "\ufeffprint('é')\r\nraise SystemExit\r\n",
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_runs_as_with_python(tmp_path, name):
    (tmp_path / "my 课").mkdir()
    (tmp_path / "my 课" / "helper.py").touch()
    (tmp_path / "my 课" / "script.py").write_bytes(SCRIPTS[name].encode())
    command = ["my 课/script.py", "--lr", "a b"]
    assert python("-c", RUNNER, *command, cwd=tmp_path) == python(*command, cwd=tmp_path)


def test_a_missing_script_is_named(tmp_path):
    code, _, errors = python("-c", RUNNER, tmp_path / "gone.py")
    assert code == 2 and "gone.py: No such file" in errors
