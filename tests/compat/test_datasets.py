"""The image data sets, on small files made here and a server on this machine."""

import gzip
import hashlib
import io
import pickle
import random
import struct
import tarfile
import threading
import tracemalloc
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.compat.scripts import under_alias
from tests.parity.names import parameters
from tinygrad_edu.compat.vision import datasets
from tinygrad_edu.compat.vision.datasets import CIFAR10, MNIST, FashionMNIST, ImageFolder, utils
from tinygrad_edu.compat.vision.datasets.cifar import read_batch
from tinygrad_edu.compat.vision.datasets.idx import read_idx

PIXELS = np.random.default_rng(0).integers(0, 256, (2, 3072), np.uint8)
DIGITS = PIXELS[0, :48].reshape(4, 3, 4)
BATCHES = [*(f"data_batch_{n}" for n in range(1, 6)), "test_batch", "batches.meta"]


def idx(array, shape=None):
    shape = shape or array.shape
    return bytes([0, 0, 8, len(shape)]) + np.array(shape, ">u4").tobytes() + array.tobytes()


IDX_FILES = {
    "train-images-idx3-ubyte": idx(DIGITS),
    "train-labels-idx1-ubyte": idx(np.uint8([3, 1, 4, 1])),
    "t10k-images-idx3-ubyte": idx(DIGITS[2:]),
    "t10k-labels-idx1-ubyte": idx(np.uint8([9, 2])),
}

# Laid out as Python 2 wrote the published batches.
PYTHON_2_BATCH = (
    b"\x80\x02}q\x01(U\x0bbatch_labelq\x02U\x03oneq\x03U\x06labelsq\x04]q\x05(K\x06K\x09e"
    b"U\x04dataq\x06cnumpy.core.multiarray\n_reconstruct\nq\x07cnumpy\nndarray\nq\x08K\x00\x85"
    b"U\x01b\x87Rq\t(K\x01K\x02M\x00\x0c\x86cnumpy\ndtype\nq\nU\x02u1K\x00K\x01\x87Rq\x0b"
    b"(K\x03U\x01|NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb\x89T\x00\x18\x00\x00"
    + PIXELS.tobytes()
    + b"tbU\tfilenamesr\x00\x01\x00\x00]q\x0c(U\x05a.pngU\x05b.pngeu."
)


META = pickle.dumps({"label_names": CIFAR10.classes}, 2)


def archive(extra=(), names=BATCHES):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as tar:
        for name in [*extra, *(f"cifar-10-batches-py/{name}" for name in names)]:
            member = tarfile.TarInfo(name)
            data = META if name.endswith("meta") else PYTHON_2_BATCH
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return gzip.compress(file.getvalue(), mtime=0)


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        folder, _, name = self.path[1:].partition("/")
        data = self.server.files.get(name)
        if data is None or folder == "gone":
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", len(data))
        self.end_headers()
        self.wfile.write({"cut": data[:-5], "changed": data[::-1]}.get(folder, data))

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Stands in for every mirror in every test here, so that none can reach a real one."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        server.files = {f"{name}.gz": gzip.compress(data) for name, data in IDX_FILES.items()}
        resources = [(name, hashlib.md5(data).hexdigest()) for name, data in server.files.items()]
        server.files[CIFAR10.filename] = archive()
        monkeypatch.setenv("no_proxy", "*")
        for kind in (MNIST, FashionMNIST):
            monkeypatch.setattr(kind, "mirrors", [f"{server.url}/good/"])
            monkeypatch.setattr(kind, "resources", resources)
        monkeypatch.setattr(CIFAR10, "url", f"{server.url}/good/{CIFAR10.filename}")
        monkeypatch.setattr(CIFAR10, "tgz_md5", hashlib.md5(archive()).hexdigest())
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("kind", [MNIST, FashionMNIST])
def test_mnist_downloads_once_into_torchvisions_layout(tmp_path, server, kind):
    train = kind(tmp_path, download=True, target_transform=str)
    test = kind(str(tmp_path), train=False, download=True)
    assert len(server.requests) == 4
    assert files_in(tmp_path / kind.__name__ / "raw") == sorted(f"{n}.gz" for n in IDX_FILES)
    image, label = train[2]
    assert (image.mode, np.array(image).tolist(), label) == ("L", DIGITS[2].tolist(), "4")
    assert repr(test.targets) == "tensor([9, 2])" and test.data.tolist() == DIGITS[2:].tolist()
    assert [label for _, label in test] == [9, 2] and len(train.class_to_idx) == 10


@pytest.mark.parametrize("fault", ["gone", "cut", "changed"])
def test_a_bad_download_leaves_nothing_and_says_what_to_put_where(tmp_path, server, fault):
    MNIST.mirrors = [f"{server.url}/{fault}/"]
    cause = {"gone": "404", "cut": "connection was cut", "changed": "checksum"}[fault]
    with pytest.raises(RuntimeError, match=cause) as caught:
        MNIST(tmp_path, download=True)
    listed = "".join(f"\n  {name}.gz" for name in IDX_FILES)
    assert str(caught.value).endswith(f"{tmp_path / 'MNIST' / 'raw'}:{listed}")
    assert files_in(tmp_path) == []
    MNIST.mirrors.append(f"{server.url}/good/")
    assert len(MNIST(tmp_path, download=True)) == 4


def test_a_download_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(utils, "MAX_FILE_BYTES", 100)
    with pytest.raises(RuntimeError, match="limit of 100 bytes"):
        CIFAR10(tmp_path, download=True)
    assert files_in(tmp_path) == []


@pytest.mark.parametrize(("kind", "file"), [(MNIST, "t10k-labels"), (CIFAR10, "python.tar.gz")])
def test_nothing_is_downloaded_unless_asked(tmp_path, server, kind, file):
    with pytest.raises(RuntimeError, match=rf"(?s)not found.*download=True.*{file}"):
        kind(tmp_path)
    assert server.requests == []


@pytest.mark.parametrize("rename", [str, "{}.gz".format, lambda n: n.replace("-idx", ".idx")])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_files_put_by_hand_open_however_they_were_unpacked(tmp_path, server, rename, pack):
    write(tmp_path / "MNIST/raw", {rename(name): pack(data) for name, data in IDX_FILES.items()})
    assert MNIST(tmp_path, download=True).data.tolist() == DIGITS.tolist()
    assert server.requests == []


@pytest.mark.parametrize("checked", [True, False])
@pytest.mark.parametrize("name", ["train-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte"])
def test_a_half_written_mnist_file_is_fetched_again(tmp_path, server, name, checked):
    files = {name: data for name, data in server.files.items() if "ubyte" in name}
    whole = files.pop(name.removesuffix(".gz") + ".gz")
    files[name] = IDX_FILES.get(name, whole)[:9]
    write(tmp_path / "MNIST/raw", files)
    if not checked:
        MNIST.resources = [(name, None) for name, _ in MNIST.resources]
    with pytest.raises(RuntimeError, match=rf"Cannot read .*{name}: "):
        MNIST(tmp_path, train="train" in name)
    assert MNIST(tmp_path, download=True).data.tolist() == DIGITS.tolist()
    assert MNIST(tmp_path, train=False).targets.tolist() == [9, 2]
    assert server.requests == [f"/good/{name.removesuffix('.gz')}.gz"]


@pytest.mark.parametrize("cut", [None, "data_batch_3", "batches.meta"])
@pytest.mark.parametrize("is_whole", [True, False])
def test_half_written_cifar_files_are_unpacked_or_fetched_again(tmp_path, server, cut, is_whole):
    if cut:
        CIFAR10(tmp_path, download=True)
        path = tmp_path / CIFAR10.base_folder / cut
        path.write_bytes(path.read_bytes()[:50])
    write(tmp_path, {CIFAR10.filename: archive() if is_whole else archive()[:999]})
    server.requests.clear()
    assert CIFAR10(tmp_path, download=True).targets == [6, 9] * 5
    assert len(server.requests) == (0 if is_whole else 1)


def test_labels_must_be_as_many_as_images(tmp_path):
    write(tmp_path / "MNIST/raw", IDX_FILES | {"train-labels-idx1-ubyte": idx(np.uint8([1]))})
    with pytest.raises(RuntimeError, match="1 labels for the 4"):
        MNIST(tmp_path)


BAD_IDX = {
    "cut short, at 0 bytes": b"",
    "47 of its 48": idx(DIGITS)[:-1],
    "more than the 48": idx(DIGITS) + b"\0",
    "begins b'<html>": b"<html>Not found</html>",
    "past the limit": idx(DIGITS, (2**32 - 1,) * 3),
    r"\[0, 4294967295, 4294967295\]": idx(DIGITS[:0], (0, 2**32 - 1, 2**32 - 1)),
    "ended before": gzip.compress(idx(DIGITS))[:-3],
    "CRC": gzip.compress(idx(DIGITS))[:-8] + bytes(8),
}


@pytest.mark.parametrize("cause", BAD_IDX)
def test_a_bad_idx_file_is_named_with_its_cause(tmp_path, cause):
    write(tmp_path, {"images": BAD_IDX[cause]})
    with pytest.raises(RuntimeError, match=f"Cannot read .*images: .*{cause}"):
        read_idx(tmp_path / "images", ndim=3)


def test_cifar_downloads_once_into_torchvisions_layout(tmp_path, server):
    train, test = CIFAR10(tmp_path, download=True), CIFAR10(tmp_path, False, download=True)
    assert len(server.requests) == 1
    assert files_in(tmp_path / "cifar-10-batches-py") == sorted(BATCHES)
    assert (train.data.shape, test.targets) == ((10, 32, 32, 3), [6, 9])
    image, label = test[1]
    assert image.getpixel((1, 0)) == tuple(PIXELS[1, 1::1024]) and test.classes[label] == "truck"


def test_an_archive_cannot_choose_where_files_go(tmp_path):
    write(tmp_path / "root", {CIFAR10.filename: archive(["../out", "cifar-10-batches-py/../x"])})
    CIFAR10(tmp_path / "root")
    assert files_in(tmp_path) == sorted([*BATCHES, CIFAR10.filename])


def claiming(size, kind=tarfile.REGTYPE):
    member = tarfile.TarInfo("cifar-10-batches-py/test_batch")
    member.size, member.type = size, kind
    return gzip.compress(member.tobuf(tarfile.GNU_FORMAT) + bytes(1024))


BAD_ARCHIVES = {
    "test_batch. not found": archive(names=BATCHES[:5]),
    "ended before": archive()[:-20],
    "CRC": archive()[:-8] + bytes(8),
    "unexpected end": claiming(2**40),
    "header": claiming(2**50, tarfile.GNUTYPE_LONGNAME),
    "past the limit": archive() + gzip.compress(bytes(10**6)),
}


@pytest.mark.parametrize("cause", BAD_ARCHIVES)
def test_a_bad_archive_leaves_no_batches(tmp_path, monkeypatch, cause):
    monkeypatch.setattr(f"{CIFAR10.__module__}.MAX_FILE_BYTES", 10**6)
    write(tmp_path, {CIFAR10.filename: BAD_ARCHIVES[cause]})
    with pytest.raises(RuntimeError, match=rf"Cannot read .*tar\.gz: .*{cause}"):
        CIFAR10(tmp_path)
    assert files_in(tmp_path) == [CIFAR10.filename]


@pytest.mark.filterwarnings("ignore:.*(numpy.core|align)")
def test_the_batch_in_these_tests_is_a_true_pickle():
    assert (pickle.loads(PYTHON_2_BATCH, encoding="latin1")["data"] == PIXELS).all()


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
@pytest.mark.parametrize("order", "CF")
def test_a_batch_that_was_pickled_again_reads_the_same(tmp_path, protocol, order):
    batch = {b"labels": [6, 9], b"data": np.asarray(PIXELS, order=order)}
    write(tmp_path, {"batch": pickle.dumps(batch, protocol)})
    images, labels = read_batch(tmp_path / "batch")
    assert (images.reshape(2, -1) == PIXELS).all() and labels == [6, 9]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_no_code_in_a_batch_runs(tmp_path):
    write(tmp_path, {"batch": pickle.dumps({"labels": [1], "data": Trap(tmp_path / "ran")})})
    with pytest.raises(RuntimeError, match=r"holds a .*, which data has no use for"):
        read_batch(tmp_path / "batch")
    assert files_in(tmp_path) == ["batch"]


BAD_BATCHES = {
    "but only 0 remain": b"\x80\x04\x8e" + struct.pack("<Q", 2**60),
    "numbers from 0 up": pickle.dumps({"labels": [1, -1], "data": PIXELS}),
    "1 labels": pickle.dumps({"labels": [1], "data": PIXELS}),
    "array of uint8": pickle.dumps({"labels": [1, 2], "data": PIXELS.astype(np.int8)}),
    "not a pickle of a dict": pickle.dumps([1]),
    "nested more than 100": b"\x80\x02]r\xff\xff\xff\x7f" + b"\x85" * 20_000 + b".",
}


@pytest.mark.parametrize("cause", BAD_BATCHES)
def test_a_bad_batch_is_named_with_its_cause(tmp_path, cause):
    write(tmp_path, {"batch": BAD_BATCHES[cause]})
    with pytest.raises(RuntimeError, match=f"Cannot read .*batch: .*{cause}"):
        read_batch(tmp_path / "batch")


def read_images(path):
    return read_idx(path, ndim=3)


@pytest.mark.parametrize(
    ("read", "good"),
    [
        (read_images, idx(DIGITS)),
        (read_images, gzip.compress(idx(DIGITS), mtime=0)),
        (read_batch, PYTHON_2_BATCH),
        (read_batch, pickle.dumps({"labels": [6, 9], "data": PIXELS}, 5)),
    ],
    ids=["idx", "gzip", "python 2 batch", "python 3 batch"],
)
@pytest.mark.filterwarnings("ignore:invalid.*escape")
def test_a_fuzzed_file_reads_or_gets_a_clear_error(tmp_path, read, good):
    choose, path, refused = random.Random(0), tmp_path / "file", 0
    tracemalloc.start()
    try:
        for _ in range(400):
            data = bytearray(good)
            for _ in range(choose.randint(1, 3)):
                at = choose.randint(-200, 200) % len(data)  # the pixels lie in the middle
                data[at : at + choose.choice([0, 1, 1, 4])] = choose.randbytes(choose.randint(0, 2))
            path.write_bytes(data)
            try:
                read(path)
            except RuntimeError as error:
                assert str(error).startswith(f"Cannot read {path}: ")
                refused += 1
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
    assert 200 < refused < 400


def png(level):
    file = io.BytesIO()
    Image.new("L", (2, 2), level).save(file, "png")
    return file.getvalue()


def test_image_folder_labels_by_name_and_passes_over_litter(tmp_path):
    images = {"狗/a.png": png(3), "cat/more/a.PNG": png(2), "cat/z.png": png(1)}
    litter = ["cat/notes.txt", "cat/._z.png", ".ipynb_checkpoints/a.png", "__MACOSX/cat/z.png"]
    write(tmp_path, images | dict.fromkeys([*litter, "cat/.ipynb_checkpoints/z.png"], png(9)))
    data = ImageFolder(tmp_path, lambda image: image.getpixel((0, 0)))
    assert data.class_to_idx == {"cat": 0, "狗": 1} and data.targets == [0, 0, 1]
    assert list(data) == [((1, 1, 1), 0), ((2, 2, 2), 0), ((3, 3, 3), 1)]


def test_image_folder_names_what_is_wrong(tmp_path):
    with pytest.raises(FileNotFoundError, match="no class folders"):
        ImageFolder(tmp_path)
    write(tmp_path, {"cat/cut.png": png(1)[:45], "dog/notes.txt": b""})
    with pytest.raises(FileNotFoundError, match="'dog'"):
        ImageFolder(tmp_path)
    with pytest.raises(OSError, match=r"cut\.png"):
        ImageFolder(tmp_path, allow_empty=True)[0]


def test_a_course_script_reads_mnist_under_the_alias(tmp_path):
    write(tmp_path / "data/MNIST/raw", IDX_FILES)
    lines = under_alias(
        tmp_path,
        """
        import torch, torchvision
        import torchvision.transforms.functional as TF
        from torchvision import datasets, transforms
        from torchvision.datasets.mnist import MNIST
        from torchvision.transforms import ToTensor, v2
        from torchvision.utils import save_image

        data = MNIST("data", transform=transforms.Compose([ToTensor(), TF.hflip]))
        images, labels = next(iter(torch.utils.data.DataLoader(data, batch_size=3)))
        save_image(images, "digits.png")
        print(images.shape, labels)
        print(datasets.MNIST("data", train=False, transform=ToTensor()))
        try:
            from torchvision import ops
        except ImportError as error:
            print(error.name)
        """,
    )
    assert lines == [
        "torch.Size([3, 1, 3, 4]) tensor([3, 1, 4])",
        "Dataset MNIST",
        "    Number of datapoints: 2",
        "    Root location: data",
        "    Split: Test",
        "    StandardTransform",
        "Transform: ToTensor()",
        "torchvision.ops",
    ]
    assert Image.open(tmp_path / "digits.png").size == (20, 7)


# Subclasses, each written once and run on torchvision's classes and on ours


@pytest.fixture
def real(torch):
    return pytest.importorskip("torchvision").datasets


def some_classes(datasets, root):
    class Some(datasets.ImageFolder):
        def find_classes(self, directory):
            classes, _ = super().find_classes(directory)
            return classes[:0:-1], {name: int(name) for name in classes[1:]}

        def extra_repr(self):
            return "Some\nclasses"

    return Some(root / "images", target_transform=hex)


def every_other_file(datasets, root):
    class Half(datasets.DatasetFolder):
        @staticmethod
        def make_dataset(directory, class_to_idx, **options):
            return datasets.folder.make_dataset(directory, class_to_idx, **options)[::2]

    return Half(str(root / "images"), datasets.folder.pil_loader, (".png",))


def from_the_base(datasets, root):
    class Pairs(datasets.vision.VisionDataset):
        def __init__(self):
            super().__init__(None, divmod)
            self.classes, self.class_to_idx, self.targets = ["a"], {"a": 7}, [2, 3]

        def __len__(self):
            return 2

        def __getitem__(self, index):
            return self.transforms(7, self.targets[index])

    return Pairs()


def mnist_elsewhere(datasets, root):
    class Letters(datasets.MNIST):
        mirrors, resources = MNIST.mirrors, MNIST.resources  # the server of these tests
        classes = tuple("abcdefghij")
        raw_folder = property(lambda self: str(root / datasets.__name__))

        def _load_data(self):
            images, labels = super()._load_data()
            again = datasets.mnist.read_label_file(f"{self.raw_folder}/train-labels-idx1-ubyte")
            return images[labels == 1], again[labels == 1]

    return Letters(root, download=True, target_transform=hex)


def mnist_from_memory(datasets, root):
    class Made(datasets.FashionMNIST):
        def download(self):
            write(Path(self.raw_folder), IDX_FILES)

    data = Made(root, train=False, download=True)
    data.data, data.targets, data.transform = data.data[1:], data.targets[1:], np.flipud
    return data


def cifar_of_other_files(datasets, root):
    files = {
        "all": pickle.dumps({"data": PIXELS, "fine_labels": [11, 0]}),
        "names": pickle.dumps({"fine_label_names": list("abcdefghijkl")}),
    }
    write(root / "mine", files)
    md5 = {name: hashlib.md5(data).hexdigest() for name, data in files.items()}

    class Mine(datasets.CIFAR100):
        base_folder, url = "mine", CIFAR10.url
        train_list = test_list = [["all", md5["all"]]] * 2
        meta = datasets.CIFAR100.meta | {"filename": "names", "md5": md5["names"]}

    return Mine(root, download=True)


@pytest.mark.parametrize(
    "make",
    [
        some_classes,
        every_other_file,
        from_the_base,
        mnist_elsewhere,
        mnist_from_memory,
        cifar_of_other_files,
    ],
)
def test_a_subclass_acts_as_on_torchvision(tmp_path, real, make):
    write(tmp_path, {f"images/{n}/{m}.png": png(n + m) for n in (1, 2, 10) for m in range(3)})

    def facts(data):
        pairs = [(np.array(image).tolist(), label) for image, label in data]
        targets = list(map(int, data.targets))
        return repr(data), data.root, data.classes, data.class_to_idx, targets, pairs

    assert facts(make(datasets, tmp_path)) == facts(make(real, tmp_path))


@pytest.mark.parametrize("name", datasets.__all__)
def test_signatures_and_class_attributes_are_torchvisions(real, monkeypatch, name):
    monkeypatch.undo()  # to see the real addresses; nothing here opens them
    ours, theirs = getattr(datasets, name), getattr(real, name)
    assert parameters(ours.__init__) == parameters(theirs.__init__)
    public = {key for key in dir(theirs) if not key.startswith("_")}
    assert public - set(dir(ours)) <= {"training_file", "test_file"}
    for key in public & set(dir(ours)):
        if isinstance(getattr(theirs, key), str | list | dict):
            assert getattr(ours, key) == getattr(theirs, key)


def test_helpers_for_subclasses_answer_as_torchvisions(tmp_path, real):
    write(tmp_path, {"a/x.PNG": b"x", "b/y.txt": b""})

    def answers(datasets):
        folder, md5 = datasets.folder, hashlib.md5(b"x").hexdigest()
        for options in ({}, {"class_to_idx": {}}, {"extensions": "", "is_valid_file": bool}):
            with pytest.raises(ValueError):
                folder.make_dataset(tmp_path, **options)
        with pytest.raises(ValueError):
            datasets.VisionDataset(transforms=max, transform=abs)
        checks = [("a/x.PNG", md5), ("b/y.txt", md5), ("b/y.txt", None), ("c", None)]
        return (
            folder.make_dataset(tmp_path, is_valid_file=folder.is_image_file, allow_empty=True),
            [datasets.utils.check_integrity(tmp_path / name, md5) for name, md5 in checks],
        )

    assert answers(datasets) == answers(real)
