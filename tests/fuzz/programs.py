"""Write a random program: a list of lines of Python, over variables v0, v1 and so on.

Each line is run on PyTorch as it is written, so that the next can suit the shapes that exist.
A line that fails is mostly thrown away. If it is kept, it ends the program.
"""

import functools
import math
import random
import re

import numpy as np

import tinygrad_edu as tg
from tests.fuzz.operations import FAMILIES

DTYPES = ["float32"] * 10 + ["float64"] * 5 + ["int64"] * 2 + ["bool", "int32", "uint8"]
ROUND_VALUES = [0.0, 0.0, 1.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5, 3.0]
EXTREME_VALUES = [math.inf, -math.inf, math.nan, -0.0]
NUMBERS = [0, 1, 2, 3, -1, -2, 0.0, 0.5, -0.5, 1.5, 2.0, 0.3, True]
LARGEST = 200  # elements in one variable

compiled = functools.lru_cache(4096)(lambda line: compile(line, "<program>", "exec"))


def namespace(lib):
    return {"torch": lib, "F": lib.nn.functional, "inf": math.inf, "nan": math.nan}


def array_of(tensor):
    return tensor.numpy(force=True)


def variables_in(line):
    return re.findall(r"\bv\d+\b", line)


def made_by(line):
    """The variable that a line makes, or None if it is a write."""
    made = re.match(r"(with torch.no_grad\(\): )?(v\d+) = ", line)
    return made and made[2]


def write_program(torch, seed, longest=7):
    writer = Writer(torch, seed)
    length = writer.random.randint(1, longest)
    for _ in range(4 * length):
        length -= writer.try_a_line()
        if length == 0 or writer.has_ended:
            break
    return writer.lines


class Writer:
    def __init__(self, torch, seed):
        self.torch, self.random, self.values = torch, random.Random(seed), namespace(torch)
        self.lines, self.names, self.has_ended = [], [], False
        self.sources = {}  # the variables that each one was computed from
        self.is_extreme = self.chance(0.25)

    def chance(self, p):
        return self.random.random() < p

    def try_a_line(self):
        before = len(self.lines), len(self.names)
        ((_, kind, templates),) = self.random.choices(FAMILIES, [often for often, *_ in FAMILIES])
        template = self.random.choice(templates)
        in_place = re.fullmatch(r"(\{a\}\.(\w+))(\(.*\))", template)
        if in_place and hasattr(tg.Tensor, f"{in_place[2]}_") and self.chance(0.25):
            template = f"{in_place[1]}_{in_place[3]}" if in_place[2] != "detach" else template
        try:
            line = template.format_map(Blanks(self, self.operand(kind)))
        except LookupError:  # nothing suits the blanks yet
            return self.forget(*before)
        name = None if is_write(line) else f"v{len(self.names)}"
        line = f"{name} = {line}" if name else line
        if self.chance(0.06) and not re.search(r"autograd|(squeeze|\bt|transpose)_", line):
            line = f"with torch.no_grad(): {line}"
        try:
            exec(compiled(line), self.values)
        except Exception:
            if not self.chance(0.15):
                return self.forget(*before)
            self.has_ended = True
        else:
            if name and self.values[name].numel() > LARGEST:
                return self.forget(*before)
        self.lines.append(line)
        first, *others = variables_in(line)
        self.sources.setdefault(first, set()).update(others, *(self.sources[v] for v in others))
        self.names += [name] if name else []
        return True

    def forget(self, lines, names):
        for name in self.names[names:]:
            del self.sources[name]
        del self.lines[lines:], self.names[names:]
        return False

    def operand(self, kind):
        """Mostly a recent variable, so that programs are deep as well as wide."""
        suits = {
            "any": lambda x: True,
            "floats": lambda x: x.is_floating_point(),
            "batch": lambda x: x.is_floating_point() and x.ndim == 2 and x.shape[1] > 0,
            "vector": lambda x: x.ndim == 1,
            "matrix": lambda x: x.ndim == 2,
            "untied": lambda x: len(np.unique(array_of(x))) == x.numel(),
            "invertible": is_well_conditioned,
        }[kind]
        found = [name for name in self.names if suits(self.values[name])]
        if found and self.chance(0.95):
            return found[-1] if self.chance(0.5) else self.random.choice(found)
        ndim = {"vector": 1, "matrix": 2, "batch": 2}.get(
            kind, self.random.choice([0, 1, 1, 2, 2, 2, 3])
        )
        shape = [self.size() for _ in range(ndim)]
        name = self.leaf([self.size()] * 2 if kind == "invertible" else shape)
        if not suits(self.values[name]):
            raise LookupError(kind)
        return name

    def size(self):
        return self.random.choices([0, 1, 2, 3, 4, 9], [4, 18, 40, 30, 7, 1])[0]

    def leaf(self, shape, dtype=None, numbers=None, tracked=None):
        """Add a line that makes a tensor, and give its name."""
        dtype = dtype or self.random.choice(DTYPES)
        numbers = self.numbers(math.prod(shape), dtype) if numbers is None else numbers
        data = np.array(numbers, object).reshape(shape)
        is_float = dtype.startswith("float")
        tracked = is_float and (self.chance(0.75) if tracked is None else tracked)
        options = f"dtype=torch.{dtype}" + ", requires_grad=True" * tracked
        made = f"tensor({data.tolist()}" if data.size else f"zeros({tuple(shape)}"
        name = f"v{len(self.names)}"
        self.lines.append(f"{name} = torch.{made}, {options})")
        exec(compiled(self.lines[-1]), self.values)
        self.names.append(name)
        self.sources[name] = set()
        if tracked and self.chance(0.35):  # a copy can be written to, which a leaf cannot
            leaf, name = name, f"v{len(self.names)}"
            self.lines.append(f"{name} = {leaf}.clone()")
            exec(compiled(self.lines[-1]), self.values)
            self.names.append(name)
            self.sources[name] = {leaf}
        return name

    def numbers(self, count, dtype):
        draw = self.random
        if dtype == "bool":
            return [self.chance(0.5) for _ in range(count)]
        if not dtype.startswith("float"):
            return [draw.randint(0 if dtype == "uint8" else -3, 4) for _ in range(count)]
        low, share_round = draw.choice([-3, -3, 0.1]), draw.choice([0, 0.3, 1])
        return [
            draw.choice(EXTREME_VALUES)
            if self.is_extreme and self.chance(0.2)
            else draw.choice(ROUND_VALUES)
            if self.chance(share_round)
            else round(draw.uniform(low, 3), 2)
            for _ in range(count)
        ]


def is_write(line):
    return not made_by(line) and bool(re.search(r" [-+*/]*= |_\(|inplace=True", line))


def is_well_conditioned(x):
    if x.ndim != 2 or not 0 < x.shape[0] == x.shape[1] or not np.isfinite(array_of(x)).all():
        return False
    sizes = np.linalg.svd(array_of(x).astype(float), compute_uv=False)
    return sizes[0] < 20 and (-np.diff(sizes, append=0) > sizes[0] / 10 + 0.05).all()


class Blanks(dict):
    """What goes in each blank of a template: the method of that name, called once."""

    def __init__(self, writer, a):
        super().__init__(a=a)
        self.writer, self.random, self.chance = writer, writer.random, writer.chance
        self.shape = tuple(writer.values[a].shape)
        self.dtype = str(writer.values[a].dtype).removeprefix("torch.")

    def __missing__(self, blank):
        self[blank] = getattr(self, blank.removeprefix("other_"))()
        return self[blank]

    # Plain values

    def number(self):
        extreme = self.writer.is_extreme and self.chance(0.15)
        number = self.random.choice(EXTREME_VALUES if extreme else NUMBERS)
        return f"({number})" if str(number).startswith("-") else str(number)

    def flag(self):
        return self.chance(0.5)

    def seldom(self):
        return self.chance(0.2)

    def pick(self):
        return self.random.randint(0, 1)

    def count(self):
        return self.random.choice([0, 1, 1, 1, 2, 2, 2, 3])

    def counts(self):
        return tuple(self.count() for _ in range(len(self.shape) + self.pick()))

    def offset(self):
        return self.random.choice([-2, -1, 0, 0, 1, 2])

    def order(self):
        return self.random.choice([0, 1, 2, 3, 0.5, -1, "inf", "-inf"])

    def share(self):
        return self.random.choice([0, 0.25, 0.5, 1])

    def reduction(self):
        return self.random.choice(['"mean"', '"sum"', '"none"'])

    # Dimensions and shapes

    def dim(self):
        ndim = max(len(self.shape), 1) + self.chance(0.03)
        return self.random.randrange(-ndim, ndim)

    def dims(self):
        return self.dim() if self.flag() else (self.dim(), self.dim())[: 1 + self.pick()]

    def length(self):
        """The size of the dimension `dim`."""
        return (self.shape or (1,))[self["dim"]]

    def permutation(self):
        return tuple(self.random.sample(range(len(self.shape)), len(self.shape)))

    def new_shape(self):
        sizes = self.random.sample(self.shape, len(self.shape))
        options = [[-1], sizes, [1, *sizes], [*sizes[:1], -1], [math.prod(sizes[:2]), *sizes[2:]]]
        return tuple(self.random.choice(options))

    def wider(self):
        sizes = [self.writer.size() if size == 1 else size for size in self.shape]
        return (*[self.writer.size()] * (len(sizes) < 4 and self.chance(0.3)), *sizes)

    def narrower_shape(self):
        sizes = [1 if self.chance(0.2) else size for size in self.shape]
        return tuple(sizes[self.random.randint(0, len(sizes)) :] if self.chance(0.4) else sizes)

    # Other tensors

    def tensor(self, shape, dtype=None):
        """A variable of this shape: often one that is there already, so that values are shared."""
        values = self.writer.values
        found = [
            name
            for name in self.writer.names
            if values[name].shape == shape and (not dtype or str(values[name].dtype)[6:] == dtype)
        ]
        if found and self.chance(0.6):
            return self.random.choice(found)
        return self.writer.leaf(shape, dtype or (self.dtype if self.flag() else None))

    def b(self):
        if self.chance(0.15):
            return self.random.choice(self.writer.names)
        return self.tensor(self.wider() if self.chance(0.2) else self.narrower_shape())

    c = b

    def narrower(self):
        return self.tensor(self.narrower_shape())

    def peer(self):
        return self.tensor(self.shape)

    def twin(self):
        return self.tensor(self.shape, self.dtype)

    def scalar(self):
        return self.tensor((), self.dtype)

    def mask(self):
        return self.tensor(self.shape if self.chance(0.7) else self.narrower_shape(), "bool")

    def factor(self):
        rows, columns = self.shape[-1:], self.writer.size()
        shapes = [rows, (*rows, columns), (*(self.shape[:-2] or [2]), *rows, columns)]
        return self.tensor(self.random.choice(shapes), self.dtype)

    def outputs(self):
        return self.writer.size()

    def weight(self):
        return self.tensor((self["outputs"], *self.shape[-1:]), self.dtype)

    def bias(self):
        return self.tensor((self["outputs"],), self.dtype)

    # Indices

    def indices(self, shape, size):
        """Now and then one is out of range."""
        size = max(size, 1) + self.chance(0.03)
        return self.index_tensor(shape, self.random.choices(range(size), k=math.prod(shape)))

    def index_tensor(self, shape, numbers):
        """It is no variable, so that no other line can put repeats into it."""
        if not math.prod(shape):
            return f"torch.zeros({tuple(shape)}, dtype=torch.int64)"
        return f"torch.tensor({np.reshape(numbers, shape).tolist()})"

    def positions(self):
        return self.indices((self.writer.size(),), self.length())

    def labels(self):
        return self.indices(self.shape[:1], self.shape[1])

    def places(self):
        return self.indices(self.shape, self.length())

    def shuffle(self):
        length = self.length()
        return self.index_tensor((length,), self.random.sample(range(length), length))

    def distinct_places(self):
        self.length()
        keys = np.reshape([self.random.random() for _ in range(math.prod(self.shape))], self.shape)
        return self.index_tensor(self.shape, keys.argsort(self["dim"]) if self.shape else 0)

    def slice_of(self, size):
        if size and self.chance(0.35):
            return str(self.random.randrange(-size, size + self.chance(0.05)))
        return self.random.choice([":", ":", "1:", ":-1", ":1", "::2", "1:3", "-2:"])

    def joined(self, items):
        if self.chance(0.15):
            items.insert(self.random.randint(0, len(items)), "None")
        if not items or self.chance(0.1):
            items.append("...")
        return ", ".join(items)

    def slices(self):
        if self.shape and self.chance(0.15):
            return f"..., {self.slice_of(self.shape[-1])}"
        return self.joined([self.slice_of(size) for size in self.shape[: self.count() or 1]])

    def subscript(self):
        """Slices mixed with lists of positions. Unlike in `positions`, no place repeats."""
        items = []
        for size in self.shape[: self.count() or 1]:
            places = self.random.sample(range(size), min(size, 2))
            listed = [place - size * self.pick() for place in places]
            items.append(str(listed) if self.chance(0.6) else self.slice_of(size))
        return self.joined(items)

    # Gradients as values. Their own gradients are second derivatives.

    def tracked_among(self, names):
        return [name for name in names if self.writer.values[name].requires_grad]

    def tracked(self):
        computed = [name for name in self.writer.names if self.writer.sources[name]]
        return self.random.choice(self.tracked_among(computed)[-2:])

    def ancestor(self):
        names = sorted(self.writer.sources[self["tracked"]])
        if any("autograd" in line for line in self.writer.lines):
            # Whether a gradient was computed from an operation's input or its result is free.
            names = [name for name in names if not self.writer.sources[name]]
        return self.random.choice(self.tracked_among(names))

    def upstream(self):
        output = self.writer.values[self["tracked"]]
        numbers = [round(self.random.uniform(0.5, 2), 2) for _ in range(output.numel())]
        return self.writer.leaf(output.shape, str(output.dtype)[6:], numbers)

    def zero(self):
        """Adding it gives a gradient memory and a history of its own, even if it is constant."""
        return self.writer.leaf((), "float32", [0.0], tracked=True)
