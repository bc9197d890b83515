"""Data sets, samplers and the loader."""

from tests.parity.table import Raises

_SET_UP = """
D = torch.utils.data
pairs = D.TensorDataset(torch.arange(14.0).reshape(7, 2), torch.arange(7))
seeded = torch.Generator().manual_seed(5)
forked = {"multiprocessing_context": "fork"}  # other workers cannot import a snippet's classes

class Noisy(D.Dataset):
    def __len__(self):
        return 5
    def __getitem__(self, i):
        return {"x": np.full(2, i, np.float32), "noise": torch.rand(()), "name": str(i)}

class Stream(D.IterableDataset):
    def __len__(self):
        return 5
    def __iter__(self):
        return ((i, np.ones(2) * i) for i in range(5))
"""


def _gives(*sources):
    return [_SET_UP + source for source in sources]


def _yields(*makes):
    """Two epochs, the length, and where the random streams stand afterwards."""
    after = "torch.rand(1), torch.rand(1, generator=seeded)"
    return _gives(*(f"it = {make}\nlist(it), list(it), len(it), {after}" for make in makes))


def _fails(error, *sources):
    return [Raises(error, source) for source in _gives(*sources)]


_TABLE = {
    "Dataset": [
        *_yields("D.DataLoader(Noisy(), 2)"),
        *_fails(NotImplementedError, "D.Dataset()[0]"),
    ],
    "TensorDataset": [
        *_gives("pairs[2], pairs[1:3], len(pairs), pairs.tensors"),
        *_gives("next(iter(D.DataLoader(D.TensorDataset(x(4, 2)), 3, shuffle=True)))"),
        *_fails(AssertionError, "D.TensorDataset(x(2), x(3))"),
    ],
    "IterableDataset": [
        *_yields("D.DataLoader(Stream(), 2)", "D.DataLoader(Stream(), 2, drop_last=True)"),
        *_yields("D.DataLoader(Stream(), None)"),
        *_fails(ValueError, "D.DataLoader(Stream(), shuffle=True)"),
    ],
    "ChainDataset": _yields("D.ChainDataset([Stream(), Stream()])", "Stream() + Stream()"),
    "ConcatDataset": [
        *_yields("D.DataLoader(pairs + pairs, 4, True)", "D.ConcatDataset(['ab', '', 'cde'])"),
        *_gives("D.ConcatDataset(['ab', 'cde'])[-4], (pairs + pairs).cumulative_sizes"),
        *_fails(IndexError, "(pairs + pairs)[14]"),
        *_fails(ValueError, "(pairs + pairs)[-15]"),
        *_fails(AssertionError, "D.ConcatDataset([])", "D.ConcatDataset([Stream()])"),
    ],
    "Subset": [
        *_gives("part = D.Subset(pairs, [5, 1, 3]); part[0], part[[2, 1]], part[:2], len(part)"),
        *_yields(
            "D.DataLoader(D.Subset(D.Subset(pairs, range(1, 7)), np.array([4, 0, -1])), 2, True)",
            "D.DataLoader(D.Subset(pairs, torch.tensor([6, 2, 3])), 2, True)",
            "D.DataLoader(D.Subset(Noisy(), [4, 2, 3]), 2, True)",
        ),
    ],
    "random_split": [
        *_gives(
            "[part.indices for part in D.random_split(pairs, [4, 3])]",
            "[list(part) for part in D.dataset.random_split(pairs, [0.3, 0.3, 0.4], seeded)]",
        ),
        *_fails(ValueError, "D.random_split(pairs, [4, 4])", "D.random_split(pairs, [1.5, -0.5])"),
    ],
    "Sampler": [
        *_yields(
            "D.DataLoader(pairs, None, sampler=type('Own', (D.Sampler,), {'__len__': lambda _: 3, "
            "'__iter__': lambda _: iter(torch.randperm(3).tolist())})())"
        ),
        *_fails(NotImplementedError, "iter(D.Sampler())"),
    ],
    "SequentialSampler": _yields("D.SequentialSampler(pairs)"),
    "RandomSampler": [
        *_yields(
            "D.RandomSampler(pairs)",
            "D.RandomSampler(pairs, generator=seeded)",
            "D.RandomSampler(pairs, num_samples=17)",
            "D.RandomSampler(pairs, True, 40, seeded)",
        ),
        *_fails(ValueError, "D.RandomSampler([])", "D.RandomSampler(pairs, num_samples=1.5)"),
    ],
    "SubsetRandomSampler": _yields(
        "D.SubsetRandomSampler([9, 4, 6, 1], seeded)",
        "D.DataLoader(pairs, 2, sampler=D.sampler.SubsetRandomSampler(np.arange(2, 7)))",
        "D.DataLoader(pairs, 2, sampler=D.SubsetRandomSampler(torch.arange(2, 7)))",
    ),
    "WeightedRandomSampler": [
        *_yields(
            "D.WeightedRandomSampler([0.1, 3, 1, 0, 2], 20)",
            "D.WeightedRandomSampler(np.arange(1, 8), 5, replacement=False, generator=seeded)",
            "D.DataLoader(pairs, 4, sampler=D.WeightedRandomSampler(torch.arange(7.0), 9))",
        ),
        *_fails(ValueError, "D.WeightedRandomSampler([1], 0)", "D.WeightedRandomSampler([[1]], 1)"),
    ],
    "BatchSampler": [
        *_yields("D.BatchSampler(range(7), 3, False)", "D.BatchSampler(range(7), 3, True)"),
        *_fails(ValueError, "D.BatchSampler(range(7), 0, True)"),
    ],
    "DataLoader": [
        *_yields(
            "D.DataLoader(pairs)",
            "D.DataLoader(pairs, 3, shuffle=True, drop_last=True)",
            "D.DataLoader(pairs, 3, shuffle=True, generator=seeded)",
            "D.DataLoader(pairs, 3, shuffle=True, collate_fn=lambda batch: batch[::-1])",
            "D.DataLoader(pairs, batch_sampler=[[0, 3], [6]])",
            "D.DataLoader(Noisy(), None, shuffle=True)",
            "D.DataLoader(Noisy(), 1, shuffle=True, num_workers=2, **forked)",
            "D.DataLoader(Noisy(), 2, shuffle=True, num_workers=1, persistent_workers=True, "
            "**forked)",
            "D.DataLoader(list(zip(np.eye(3), [0.5, 1.5, 2.5])), 2, shuffle=True)",
            "D.DataLoader(torch.eye(3), 2, shuffle=True)",
        ),
        *_fails(
            ValueError,
            "D.DataLoader(pairs, shuffle=True, sampler=range(3))",
            "D.DataLoader(pairs, 2, batch_sampler=[[0]])",
            "D.DataLoader(pairs, None, drop_last=True)",
            "D.DataLoader(pairs, num_workers=-1)",
        ),
    ],
    "default_collate": [
        *_gives(
            "D.default_collate([(1, 2.0, True, 'a', np.int32(3), np.float64(2))] * 2)",
            "D.dataloader.default_collate([{'a': [x(2), (1, {'b': np.eye(2)})]}] * 3)",
            "import collections\nPoint = collections.namedtuple('Point', 'u v')\n"
            "D.default_collate([Point(1, x(2))] * 2).v",
            "import collections\ntype(D.default_collate([collections.OrderedDict(a=1)])).__name__",
        ),
        *_fails(
            RuntimeError, "D.default_collate([x(2), x(3)])", "D.default_collate([[1], [1, 2]])"
        ),
        *_fails(TypeError, "D.default_collate([None])", "D.default_collate([np.array(['a'])])"),
    ],
    "default_convert": _gives("D.default_convert((1, 'a', {'b': np.ones(2)}, np.int32(3), None))"),
    "get_worker_info": _gives("D.get_worker_info()"),
}

TABLE = {f"utils.data.{name}": snippets for name, snippets in _TABLE.items()}
