"""The `tinygrad-edu` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from tinygrad_edu import __version__


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="tinygrad-edu", description="Train models as in PyTorch, and see how that works."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    demo = commands.add_parser("demo", help="train a network on Iris, and draw its backward pass")
    demo.add_argument(
        "--folder",
        type=Path,
        default=Path("tinygrad_edu_demo"),
        help="where the pictures go (default: %(default)s)",
    )
    run = commands.add_parser("run", help="run a PyTorch script on tinygrad_edu")
    run.add_argument(
        "--explain",
        type=_page_path,
        metavar="OUT.html",
        help="write the step-through page of the script's first backward()",
    )
    # As one argument, since argparse would drop a `--` that stands between two.
    run.add_argument("script", nargs=argparse.PARSER, help="the script, and its own arguments")
    given = parser.parse_args(argv)

    if given.command == "run":
        from tinygrad_edu.cli.running import run_and_explain

        return run_and_explain(given.script[0], given.script[1:], given.explain)

    from tinygrad_edu.cli.demo import run_demo

    try:
        run_demo(given.folder)
    except OSError as error:
        print(f"The demo could not write its files: {error}. Try --folder.", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


def _page_path(text: str) -> Path:
    path = Path(text).absolute()  # the script may change the current folder
    if path.suffix.lower() not in (".html", ".htm"):
        raise argparse.ArgumentTypeError(f"name the .html file to write, not {text!r}")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"the folder {path.parent} does not exist")
    return path
