"""A bad file of PyTorch's gets a clear error, and runs nothing.

PyTorch 2.16.0 saved the two samples, `pytorch_zip.pth` and `pytorch_older.pth`.
"""

import io
import pickle
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

import tinygrad_edu as tg
from tests.serialization.values import loaded, saved
from tinygrad_edu.serialization import pickles, torch_reader

OLDER = Path(__file__).with_name("pytorch_older.pth").read_bytes()
ZIPPED = Path(__file__).with_name("pytorch_zip.pth").read_bytes()


def archive(files, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as new:
        for name, data in files.items():
            new.writestr(name, data)
    return file.getvalue()


def holding(pickled, **options):
    return archive({"a/data.pkl": pickled, "a/data/0": bytes(24)}, **options)


def plain(value):
    return pickle.dumps(value, 2)[2:-1]


def tensor(size=6, offset=0, shape=(2, 3), strides=(3, 1)):
    storage = b"(" + plain("storage") + b"ctorch\nFloatStorage\n" + plain("0") + plain("cpu")
    view = b"".join(map(plain, (offset, shape, strides)))
    return holding(
        b"ctorch._utils\n_rebuild_tensor\n(" + storage + plain(size) + b"tQ" + view + b"tR."
    )


def tar():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as new:
        new.addfile(tarfile.TarInfo("storages"))
    return file.getvalue()


@pytest.mark.parametrize("data", [ZIPPED, OLDER], ids=["zip", "older"])
def test_the_samples_open_without_pytorch(data):
    state = loaded(data)
    assert state["model"]["weight"].tolist() == [[0, 1, 2], [3, 4, 5]]
    assert state["views"][0].tolist() == [[1, 4], [2, 5]] and state["best"] == 0.5
    assert loaded(tensor()).tolist() == [[0] * 3] * 2


BAD_FILES = {
    "zip archive has no end": ZIPPED[:-30],
    "Bad CRC": ZIPPED.replace(np.float32(5).tobytes(), np.float32(6).tobytes()),
    "not all there": OLDER[:-1],
    "damaged or cut short": OLDER[:400],
    "unpack it first": archive({"model.pth": ZIPPED}),
    "TorchScript": archive({"a/data.pkl": b"", "a/constants.pkl": b""}),
    "tar archive": tar(),
    "packed by a method": holding(b"N.", method=zipfile.ZIP_BZIP2),
    "more numbers than it has room for": tensor(size=2**40),
    "past the end of its storage": tensor(offset=1),
    "impossible shape or strides": tensor(offset=5, strides=(-3, -1)),
    "past the limit of 100,000,000": tensor(shape=(2**20, 2**20), strides=(0, 0)),
    "nested more than 100": holding(b"})" + b"\x85" * 10**4 + b"Ns."),
    "100 deep": holding(b"]q\x00h\x00a."),
    "int stands where": holding(b"c__builtin__\nbytearray\n" + plain((2**40,)) + b"R."),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause(tmp_path, cause):
    (tmp_path / "bad.pth").write_bytes(BAD_FILES[cause])
    with pytest.raises(RuntimeError, match=rf"Cannot load .*bad\.pth: .*{cause}"):
        tg.load(tmp_path / "bad.pth")


def test_a_small_file_cannot_make_much_work(monkeypatch):
    monkeypatch.setattr(pickles, "MAX_STEPS", 1000)
    monkeypatch.setattr(torch_reader, "MAX_GROWTH", 1000)
    doubling = holding(b"})" + b"q\x00h\x00\x86" * 60 + b"Ns.")  # a key with 2**60 leaves
    same_text = holding(pickle.dumps(["a" * 6400] * 20))
    long = holding(pickle.dumps([0.5] * 1001))
    for data in (doubling, same_text, long):
        with pytest.raises(RuntimeError, match="limit of 1,000 steps"):
            loaded(data)
    assert loaded(long, weights_only=False) == [0.5] * 1001
    with pytest.raises(RuntimeError, match="unpacks to 100,024 bytes"):
        loaded(holding(bytes(100_000), method=zipfile.ZIP_DEFLATED))


def test_a_pickle_past_the_limit_is_refused_before_any_step(monkeypatch):
    monkeypatch.setattr(pickles, "MAX_STEPS", 1000)
    monkeypatch.delattr(pickles, "_write_down")
    with pytest.raises(RuntimeError, match="limit of 1,000 steps"):
        loaded(holding(pickle.dumps([str(number) for number in range(1000)])))


def test_a_vast_tree_is_measured_without_walking_it(monkeypatch):
    monkeypatch.setattr(pickles, "MAX_STEPS", 2**50)
    with pytest.raises(RuntimeError, match="repeats its values"):
        loaded(holding(b")" + b"q\x00h\x00\x86" * 60 + b"."))


def test_a_value_that_holds_itself_is_not_written():
    loop = []
    loop.append(loop)
    with pytest.raises(ValueError, match="holds itself"):
        saved(loop, format="torch")


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("protocol", range(6))
def test_code_runs_only_when_asked(tmp_path, protocol):
    data = holding(pickle.dumps({"extra": Trap(tmp_path / "ran")}, protocol))
    for options in ({}, {"weights_only": True}, {"pickle_module": pickle}):
        with pytest.raises(pickle.UnpicklingError, match="weights_only=False"):
            loaded(data, **options)
    assert not (tmp_path / "ran").exists()
    loaded(data, weights_only=False)
    assert (tmp_path / "ran").exists()


def test_an_array_of_objects_needs_trust():
    with pytest.raises(pickle.UnpicklingError, match="dtype O8"):
        loaded(holding(pickle.dumps(np.array([None]))))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")
def test_fuzzed_files_load_or_get_a_clear_error_within_the_caps():
    command = [sys.executable, "-m", "tests.serialization.fuzz_pytorch_files", "1500"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert done.returncode == 0, done.stderr
    opened, _, refused, _ = done.stdout.split()
    assert int(opened) > 100 and int(refused) > 750
