"""A failed save keeps the old file, and a bad file gets an error that names it and the cause."""

import errno
import io
import json
import os
import pickle
import random
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import tinygrad_edu as tg
from tests.serialization.values import checkpoint, exactly, loaded, saved
from tinygrad_edu.serialization import container
from tinygrad_edu.serialization.structure import MAX_DEPTH, Encoder

GOOD = saved(checkpoint())


@pytest.fixture
def old(tmp_path):
    tg.save("old", tmp_path / "model.pt")
    return tmp_path / "model.pt"


def failing(code):
    def fail(*args, **kwargs):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.mark.parametrize(
    ("step", "code"),
    [("os.fsync", errno.ENOSPC), ("os.replace", errno.EBUSY), ("builtins.open", errno.EACCES)],
)
def test_a_refusing_disk_keeps_the_old_file(old, monkeypatch, step, code):
    with monkeypatch.context() as patch, pytest.raises(OSError) as caught:
        patch.setattr(step, failing(code))
        tg.save("new", old)
    assert f"{old}: {os.strerror(code)}. The old file is unchanged" in str(caught.value)
    assert caught.value.errno == code
    assert tg.load(old) == "old" and list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize("locked", ["file", "folder"])
def test_what_is_read_only_is_named_and_kept(old, monkeypatch, locked):
    def access(path, mode):  # real permissions do not bind root
        return path.is_dir() != (locked == "folder")

    monkeypatch.setattr(os, "access", access)
    with pytest.raises(OSError, match=f"{locked} is read-only"):
        tg.save("new", old)
    assert tg.load(old) == "old"


def test_a_file_with_no_buffer_gets_every_byte():
    class Trickle(io.RawIOBase):
        taken = b""

        def write(self, data):
            self.taken += bytes(data[:50])
            return len(data[:50])

    tg.save(checkpoint(), file := Trickle())
    assert file.taken == GOOD


def die_while_saving(path):
    """The draft that is left."""
    code = "import os, sys, tinygrad_edu as tg; os.fsync = os._exit; tg.save('new', sys.argv[1])"
    before = set(path.parent.iterdir())
    assert subprocess.run([sys.executable, "-c", code, path]).returncode > 2  # a file's number
    (draft,) = set(path.parent.iterdir()) - before
    return draft


def test_dying_in_the_middle_keeps_the_old_file_and_drafts_do_not_pile_up(old):
    stale, recent, theirs = die_while_saving(old), die_while_saving(old), old.with_name(".a.tmp")
    theirs.touch()
    for path in (old, stale, theirs):
        os.utime(path, (1e9, 1e9))
    latest = die_while_saving(old)
    assert tg.load(old) == "old" and set(old.parent.iterdir()) == {old, recent, latest, theirs}


def test_a_value_that_cannot_be_saved_keeps_the_old_file(old):
    with pytest.raises((pickle.PicklingError, AttributeError)):
        tg.save({"f": lambda: 1}, old)
    assert tg.load(old) == "old"


def test_a_missing_folder_and_a_folder_as_target_are_named(tmp_path):
    with pytest.raises(OSError, match="folder does not exist"):
        tg.save(1, tmp_path / "runs" / "model.pt")
    with pytest.raises(OSError, match="is a folder"):
        tg.save(1, tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_links_and_permissions_survive(old):
    old.chmod(0o600)
    link = old.with_name("latest.pt")
    link.symlink_to(old)
    tg.save("new", link)
    assert link.is_symlink() and tg.load(old) == "new" and old.stat().st_mode & 0o777 == 0o600


def test_a_text_file_object_is_refused(old):
    with open(old) as file, pytest.raises(TypeError, match='"rb"'):
        tg.load(file)


def with_header(text):
    return len(text).to_bytes(8, "little") + text.encode()


def with_record(text):
    return with_header(json.dumps({"__metadata__": {"tinygrad_edu": text}}))


def nested(depth, wrap):
    value = 0
    for _ in range(depth):
        value = wrap(value)
    return value


HUGE = {"w": {"dtype": "F32", "shape": [2**40], "data_offsets": [0, 2**42]}}
BAD_FILES = {
    "it is empty": b"",
    "cut short, at 5 bytes": GOOD[:5],
    "ends inside its header": GOOD[:100],
    f"it has {len(GOOD) - 1:,} of its {len(GOOD):,} bytes": GOOD[:-1],
    "damaged": GOOD + b"\0",
    "checksum": GOOD[:-1] + bytes([GOOD[-1] ^ 1]),
    "format 2.*upgrade": with_record('{"tinygrad_edu_format": 2}'),
    "limit is 100,000,000": (2**62).to_bytes(8, "little") + GOOD[8:],
    "of its 4,398,046,511,": with_header(json.dumps(HUGE)),
    "nested too deep": with_record("[" * 10**6),
    "nested more than 100": container.pack(nested(101, lambda x: ["list", x]), {}),
    "no known kind": container.pack(["ndarray", "a", "|O", [1]], {"a": np.ones(1)}),
    "begins with b'<!DOCTYPE html>": b"<!DOCTYPE html><title>Not found</title>",
    "not a file that `save`": pickle.dumps({"weights": [1.0]}),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause(tmp_path, cause):
    (tmp_path / "bad.pt").write_bytes(BAD_FILES[cause])
    with pytest.raises(RuntimeError, match=rf"Cannot load .*bad\.pt: .*{cause}"):
        tg.load(tmp_path / "bad.pt")


@pytest.mark.parametrize("wrap", [lambda x: [x], lambda x: {"k": x}])
def test_save_and_load_share_the_limit_on_nesting(wrap):
    assert loaded(saved(nested(MAX_DEPTH, wrap))) == nested(MAX_DEPTH, wrap)
    with pytest.raises(ValueError, match="nested more than 100"):
        saved(nested(MAX_DEPTH + 1, wrap))


def test_save_refuses_a_header_that_load_would(monkeypatch):
    monkeypatch.setattr(container, "MAX_HEADER_BYTES", 1000)
    for value in ([0.5] * 300, [tg.ones(1) for _ in range(20)]):
        with pytest.raises(ValueError, match="more than 1,000 bytes"):
            saved(value)


def test_no_changed_or_lost_byte_gives_a_wrong_value():
    choose, expected = random.Random(0), exactly(checkpoint())
    for at in range(len(GOOD)):
        flipped = bytearray(GOOD)
        flipped[at] ^= 1 << choose.randrange(8)
        for data in (flipped, GOOD[:at]):
            try:
                assert exactly(loaded(data)) == expected
            except RuntimeError as error:
                assert str(error).startswith("Cannot load the file: ")


def test_fuzzed_structures_load_or_get_a_clear_error():
    """These carry a right checksum, so they reach the code that builds values."""
    choose, encoder = random.Random(0), Encoder()
    text = json.dumps(encoder.encode(checkpoint()))
    odd = [-1, 10**400, [], {}, [2**62], "<U999999999", "|V8", "pickle", "bytes", "complex", "same"]
    refused = 0
    tracemalloc.start()
    try:
        for _ in range(400):
            lists = [json.loads(text)]
            for node in lists:
                lists += [item for item in node if isinstance(item, list) and item]
            for victim in choose.sample(lists, choose.randint(1, 2)):
                new = choose.choice(choose.choice([odd, choose.choice(lists)]))
                victim[choose.randrange(len(victim))] = json.loads(json.dumps(new))
            try:
                loaded(container.pack(lists[0], encoder.arrays))
            except RuntimeError as error:
                assert str(error).startswith("Cannot load the file: ")
                refused += 1
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
    assert 100 < refused < 400
