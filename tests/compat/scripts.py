"""Running source in a process of its own, since the alias lasts as long as the process."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import tinygrad_edu as tg

RUNNER = (
    "import sys; from tinygrad_edu.compat.runner import run_script; "
    "sys.exit(run_script(sys.argv[1], sys.argv[2:]))"
)


def python(*args, cwd=None):
    """(exit code, output, errors)"""
    env = os.environ | {"PYTHONPATH": str(Path(tg.__file__).parents[1]), "PYTHONUTF8": "1"}
    command = [sys.executable, *map(str, args)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=cwd, env=env)
    return done.returncode, done.stdout, done.stderr


def under_alias(folder, source):
    """The lines that a script prints. It must end well."""
    script = folder / "script.py"
    script.write_text(textwrap.dedent(source), encoding="utf-8")
    code, output, errors = python("-c", RUNNER, script, cwd=folder)
    assert code == 0, errors
    return output.splitlines()
