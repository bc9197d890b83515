"""Single operations, layers, losses and optimizers, small and large, and our own tools."""

import io
import random
import tempfile
from pathlib import Path

from cases.case import Case, mlp, on_both

# Each is run forward and backward on x of [rows, width].
OPERATIONS = {
    "add and mul": lambda t, x: x * x + x,
    "exp": lambda t, x: x.exp(),
    "tanh": lambda t, x: x.tanh(),
    "gelu": lambda t, x: t.nn.functional.gelu(x),
    "softmax": lambda t, x: x.softmax(1)[:, 0],
    "matmul": lambda t, x: x.T @ x / len(x),
    "mean and std": lambda t, x: x.mean(0) + x.std(0),
    "max": lambda t, x: x.max(1).values,
    "cat and slice": lambda t, x: t.cat([x[:, 1:], x[:, :1]], 1),
    "sort": lambda t, x: x.sort(1).values[:, 0],
}

# Each gives (a module, its inputs) for a width.
LAYERS = {
    "Dropout": lambda t, n, w: (t.nn.Dropout(), t.randn(n, w)),
    "BatchNorm1d": lambda t, n, w: (t.nn.BatchNorm1d(w), t.randn(n, w)),
    "LayerNorm": lambda t, n, w: (t.nn.LayerNorm(w), t.randn(n, w)),
    "Embedding": lambda t, n, w: (t.nn.Embedding(1000, w), t.randint(1000, (n,))),
    "Conv2d": lambda t, n, w: (t.nn.Conv2d(w // 8, w // 8, 3), t.randn(n // 8, w // 8, 16, 16)),
    "MaxPool2d": lambda t, n, w: (t.nn.MaxPool2d(2), t.randn(n // 8, w // 8, 16, 16)),
    "RNN": lambda t, n, w: (t.nn.RNN(w, w), t.randn(20, n // 8, w)),
    "MultiheadAttention": lambda t, n, w: (
        t.nn.MultiheadAttention(w, 4),
        *[t.randn(20, n // 8, w)] * 3,
    ),
    "CrossEntropyLoss": lambda t, n, w: (
        t.nn.CrossEntropyLoss(),
        t.randn(n, w),
        t.randint(w, (n,)),
    ),
    "BCEWithLogitsLoss": lambda t, n, w: (t.nn.BCEWithLogitsLoss(), t.randn(n, w), t.rand(n, w)),
}


def operation(framework, function, rows, width):
    x = framework.randn(rows, width, requires_grad=True)

    def work():
        x.grad, total = None, function(framework, x).mean()
        total.backward()
        return total.item()

    return work


def layer(framework, make, rows, width):
    module, *inputs = make(framework, rows, width)
    inputs[0].requires_grad_(inputs[0].is_floating_point())

    def work():
        module.zero_grad()
        inputs[0].grad, output = None, module(*inputs)
        total = (output[0] if isinstance(output, tuple) else output).mean()
        total.backward()
        return total.item()

    return work


def optimizer_step(framework, name, width):
    model = mlp(framework, [width] * 4)
    for parameter in model.parameters():
        parameter.grad = framework.randn(parameter.shape)
    optimizer = getattr(framework.optim, name)(model.parameters(), lr=1e-4)
    return lambda: optimizer.step() or model[0].bias[0].item()


def loading(framework, rows, width):
    data = framework.utils.data
    loader = data.DataLoader(
        data.TensorDataset(framework.randn(20 * rows, width)), rows, shuffle=True
    )
    return lambda: [x for (x,) in loader][-1][0, 0].item()


def save_and_load(framework, width):
    state = mlp(framework, [width] * 4).state_dict()

    def work():
        framework.save(state, file := io.BytesIO())
        return framework.load(io.BytesIO(file.getvalue()))["0.bias"][0].item()

    return work


def explaining(what):
    import tinygrad_edu as tg

    choose = random.Random(0).choice
    w = x = tg.tensor(0.5, requires_grad=True)
    for _ in range(50):
        x = choose([tg.sin, tg.tanh, lambda x: x * w, lambda x: x + 1])(x)
    folder = tempfile.TemporaryDirectory()
    return {
        "draw": lambda: len(tg.draw(x).svg),
        "step through": lambda: sum(len(str(step)) for step in tg.Backprop(x)),
        "write the page of": lambda: (
            tg.Backprop(x).save(Path(folder.name, "a.html")).stat().st_size
        ),
    }[what]


def drawing_a_transformer_block():
    import tinygrad_edu as tg

    block, x = tg.nn.TransformerEncoderLayer(32, 4, 64, batch_first=True), tg.randn(2, 8, 32)
    loss = block(x).pow(2).mean()
    loss.backward()
    return lambda: len(tg.draw(loss).svg)


def opening_a_number():
    """The first kernel of a LeNet, whose elements have the most terms."""
    import tinygrad_edu as tg
    from tinygrad_edu import nn

    features = nn.Conv2d(1, 6, 5), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(6, 16, 5), nn.ReLU()
    model = nn.Sequential(*features, nn.MaxPool2d(2), nn.Flatten(), nn.Linear(256, 10))
    loss = nn.functional.cross_entropy(model(tg.randn(8, 1, 28, 28)), tg.arange(8))
    edge = tg.Backprop(loss).finish().edges[0]
    return lambda: len(edge.terms((0, 0, 2, 2)))


def cases(seed):
    choose = random.Random(seed).randint
    for rows, width in [
        (8 * choose(2, 6), 8 * choose(2, 6)),
        (8 * choose(48, 80), 8 * choose(32, 64)),
    ]:
        size, options = f"{rows}×{width}*", {"rounds": 3, "pause": 0.1 * (rows > 100)}
        for name, function in OPERATIONS.items():
            yield on_both(f"{name}, {size}", operation, function, rows, width, **options)
        for name, make in LAYERS.items():
            yield on_both(f"{name}, {size}", layer, make, rows, width, **options)
        for name in ("SGD", "Adam", "RMSprop"):
            yield on_both(f"{name} update, width {width}*", optimizer_step, name, width, **options)
        yield on_both(f"DataLoader, {size}", loading, rows, width, steps=20, **options)
        yield on_both(f"save and load, width {width}*", save_and_load, width, **options)
    for what in ("draw", "step through", "write the page of"):
        yield Case(f"{what} 50 nodes", lambda what=what: explaining(what), rounds=3, checked=1)
    yield Case("draw a Transformer block", drawing_a_transformer_block, rounds=3, checked=1)
    yield Case("open one number of a LeNet", opening_a_number, rounds=3, checked=1)
