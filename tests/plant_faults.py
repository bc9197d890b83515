"""Plant faults in a copy of the package, one at a time, and see that the tests catch each.

python tests/plant_faults.py
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# By the tests that should notice: (the file, what it says, what the fault makes it say).
FAULTS = {
    "primitives": [
        ("primitives/arithmetic.py", "return grad * -sin(x)", "return grad * sin(x)"),
        ("primitives/arithmetic.py", "return grad / (2 * out)", "return grad / out"),
        ("primitives/layers/activations.py", "grad * (1 - out * out)", "grad * (1 - out)"),
        ("primitives/layers/activations.py", "out * (grad - sum(grad * out, axes, True))", "out * grad"),
        ("primitives/matrices.py", "else a.mT @ grad", "else 2 * a.mT @ grad"),
        ("primitives/layers/losses.py", ") / math.prod(shape) if", ") / shape[0] if"),
        ("primitives/indexing.py", "np.add.at(out, _fill_in(key, indices), values)", "out[_fill_in(key, indices)] = values"),
    ],
    "core": [
        ("core/engine.py", "total = totals[source] + part", "total = part"),
        ("core/engine.py", "heappush(queue, (-source.order, source))", "heappush(queue, (source.order, source))"),
        ("core/backward.py", "tensor._grad._array += grad", "tensor._grad._array[...] = grad"),
        ("core/backward.py", "wrap(grad.copy())", "wrap(grad)"),
        ("core/node.py", "raise errors.saved_value_overwritten(self, slot, version)", "pass"),
        ("core/recording/views.py", "if self.base._node is not self.base_node:", "if False:"),
    ],
    "optim parity/test_table.py -k 'optim or SGD or Adam'": [
        ("optim/sgd.py", "grad + momentum * velocity if", "grad + velocity if"),
        ("optim/adam.py", "lr / (1 - beta1**step)", "lr / (1 - beta1 ** (step + 1))"),
        ("optim/optimizer.py", 'param *= 1 - settings["lr"] * decay', "param *= 1 - decay"),
        ("optim/packing.py", 'if getattr(state.get(name), "_array", None) is not piece:', "if False:"),
    ],
    "training": [
        ("training/loop.py", "epochs_waited >= patience", "epochs_waited > patience"),
        ("training/stopping.py", "tensor._array.copy()", "tensor._array"),
        ("training/stopping.py", "self.score_to_beat - min_delta", "self.score_to_beat + min_delta"),
        ("training/descent.py", "(1 if summed else size)", "1"),
        ("training/penalty.py", '["lr"] * self.l1', '["lr"] * self.l1 / 2'),
        ("training/modes.py", "model.eval()", "pass"),
        ("training/resuming/state.py", "generator.set_state(saved)", "pass"),
    ],
    "compiler": [
        ("compiler/cpu/scalars.py", '"sub": "{0} - {1}"', '"sub": "{1} - {0}"'),
        ("compiler/cpu/emitting.py", 'indices))} += {value}"', 'indices))} = {value}"'),
        ("compiler/cpu/products.py", "builder.add(top, INT(row))", "builder.add(top, INT(row // 2 * 2))"),
        ("compiler/passes/generalizing.py", "number(start)", "number(0)"),
        ("compiler/cpu/native.py", "if data[:32] == _checksum(path, data[32:]) else None", "if data else None"),
        ("compiler/passes/two_threads.py", '"add", [mine, theirs]', '"add", [mine, mine]'),
        ("compiler/passes/two_threads.py", "cuts = later, ((0, 1),) * len(shape)", "cuts = later, later"),
        ("compiler/passes/two_threads.py", "(), (), int, overlap)", "(), (), int, overlap - 1)"),
        ("compiler/passes/widening.py", "> LONG_SUM *", "> 1000 * LONG_SUM *"),
        ("compiler/cpu/products.py", "apart(a_row, inner)", "a_row"),
        ("training/compiled/epochs.py", "else range(first, steps):", "else range(steps):"),
    ],
}  # fmt: skip


def status_of(copy, tests):
    command = [sys.executable, "-B", "-m", "pytest", "-xq", *shlex.split(tests)]
    settings = os.environ | {"PYTHONPATH": str(copy)}
    return subprocess.run(command, cwd=copy / "tests", env=settings, capture_output=True).returncode


def is_caught(copy, tests, file, right, wrong):
    path = copy / "tinygrad_edu" / file
    source = path.read_text(encoding="utf-8")
    assert right in source, f"{file} no longer says {right!r}"
    path.write_text(source.replace(right, wrong, 1), encoding="utf-8")
    status = status_of(copy, tests)
    path.write_text(source, encoding="utf-8")
    return status == 1 or status < 0  # a test failed, or the process died


def main():
    with tempfile.TemporaryDirectory() as folder:
        skipped = shutil.ignore_patterns(".*", "__pycache__")
        copy = shutil.copytree(Path(__file__).parents[1], Path(folder, "copy"), ignore=skipped)
        results = []
        for tests, faults in FAULTS.items():
            assert status_of(copy, tests) == 0, f"{tests} fails with no fault planted"
            for fault in faults:
                results.append(is_caught(copy, tests, *fault))
                print(
                    "caught" if results[-1] else "MISSED", fault[0], fault[2], sep="  ", flush=True
                )
    print(f"{sum(results)} of {len(results)} caught")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
