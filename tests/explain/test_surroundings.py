"""Drawing and stepping in a process whose locale, console or paths are unusual."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tinygrad_edu.explain.draw import layout

ROOT = Path(__file__).parents[2]
START = """
import sys
import tinygrad_edu as tg
权重 = tg.ones(2, requires_grad=True)
loss = (权重 * 权重).sum()  # 损失
"""
C_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0"}


def run(folder, code, paths=(), **environment):
    script = folder / "脚本 1.py"
    script.write_text(START + code, encoding="utf-8")
    environment["PYTHONPATH"] = os.pathsep.join(map(str, [ROOT, *paths]))
    command = [sys.executable, script, folder]
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout


def test_chinese_paths_and_names_in_the_c_locale(tmp_path):
    folder = tmp_path / "我的 文件"
    packages = folder / "包"
    (packages / "matplotlib").mkdir(parents=True)  # drawing only asks where its fonts are
    (packages / "matplotlib" / "__init__.py").touch()
    code = """
for kind in ("svg", "png", "pdf", "dot"):
    tg.draw(loss).save(f"{sys.argv[1]}/a b.{kind}")
tg.Backprop(loss).save(f"{sys.argv[1]}/a b.html")
print(tg.Backprop(loss).next())
"""
    run(folder, code, paths=[packages], TMPDIR=str(folder), **C_LOCALE)
    for kind in ("svg", "dot", "html"):
        assert "权重" in (folder / f"a b.{kind}").read_text(encoding="utf-8")
    assert (folder / "a b.png").read_bytes().startswith(b"\x89PNG")
    assert (folder / "a b.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "gbk"])
def test_a_walk_prints_on_a_console_that_is_not_utf8(tmp_path, encoding):
    code = "walk = tg.Backprop(loss)\nprint(walk, *walk, walk.current.edges)"
    text = run(tmp_path, code, PYTHONIOENCODING=encoding).decode(encoding)
    assert ("dloss/d权重" if encoding == "gbk" else r"dloss/d\u6743\u91cd") in text


def test_what_python_prints_as_it_starts_stays_out_of_the_picture(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('Welcome')")
    run(tmp_path, "tg.draw(loss).save('a.png')", paths=[tmp_path])
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_packages_that_a_script_puts_on_its_own_path_are_found(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    python = tmp_path / "bare" / ("Scripts" if os.name == "nt" else "bin") / "python"
    paths = [str(ROOT), *sys.path]
    code = f"import sys; sys.path += {paths!a}; import tinygrad_edu as tg\n"
    code += "tg.draw(tg.ones(1, requires_grad=True) * 2).save('a.svg')"
    subprocess.run([python, "-c", code], cwd=tmp_path, check=True)
    assert b"<svg" in (tmp_path / "a.svg").read_bytes()


WITHOUT_PYGRAPHVIZ = "sys.modules['pygraphviz'] = None\n"


def test_without_graphviz_a_walk_prints_and_a_drawing_says_what_to_install(tmp_path):
    code = "print(*tg.Backprop(loss))\ntry: tg.draw(loss)\nexcept ImportError as e: print(e)"
    text = run(tmp_path, WITHOUT_PYGRAPHVIZ + code, PATH="").decode()
    assert "Step 2 of 2" in text and "pip install pygraphviz" in text and "`dot`" in text


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz's dot on the PATH")
def test_the_dot_on_the_path_draws_in_place_of_pygraphviz(tmp_path):
    code = """
drawing = tg.draw(loss)
drawing.save("a.png"), drawing.save("a.pdf"), tg.Backprop(loss).save("a.html")
drawing.digraph.graph_attr["dpi"] = "288"
drawing.save("fine.png"), drawing.save("a.svg")
"""
    run(tmp_path, WITHOUT_PYGRAPHVIZ + code)
    svg = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert "权重" in svg and (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    for name, scale in (("a.png", 2), ("fine.png", 4)):
        with Image.open(tmp_path / name) as picture:
            assert picture.width == pytest.approx(scale * layout.size_of(svg)[0], abs=4)
