"""The faults that frameworks like this one usually have, each under the name of what goes wrong."""

import textwrap

import pytest

from tests.parity.table import outcome

# `at(...)` gives exactly these values, with a gradient that is compared.
AT = "def at(*values):\n    y = x(len(values))\n    return y - y.detach() + torch.tensor(values)\n"

SNIPPETS = {
    "a place picked twice gets one gradient": """
        x(4)[[1, 3, 1, -1]], x(3, 2)[[2, 2], [1, 1]], x(2, 2).gather(0, torch.ones(3, 2).long())
    """,
    "the padding row learns": "F.embedding(torch.tensor([2, 1, 2, 1, 0]), x(3, 4), padding_idx=1)",
    "a 0-d result decays to a number": """
        y = x().max().mean().sum(-1)
        y.mul_(3), y.shape, x(3)[1].add_(1), y.softmax(0)
    """,
    "reduced axes come back in the wrong place": """
        c = x(3, 3, 3)
        c.sum((-1, 0)), c.mean(-2), c.amax((2, 1), keepdim=True), c.std(0), c.cumsum(-3)
    """,
    "a move is repeated instead of undone": """
        c = x(3, 3, 3)
        c.permute(2, 0, 1), c.movedim(0, -1).flatten(), c.repeat(1, 2, 1), c[:1].expand(2, 3, 3)
    """,
    "matmul assumes two matrices": """
        shapes = [(2,), (2, 2), (3, 2, 2), (4, 1, 2, 2)]
        [x(*left) @ x(*right) for left in shapes for right in shapes]
    """,
    "each tied extreme gets the whole gradient": """
        t = at(2.0, 5.0, 5.0, 2.0)
        t.max(), t.min(0), t.amin(), t.minimum(t.roll(1)), t.argmax(), t.median()
    """,
    "a power of 0 has a NaN slope": """
        [at(0.0) ** n for n in (0, 1, 3)], at(0.0, 0.0, 0.0) ** at(2.0, 0.0, 1.0)
    """,
    "a negative base goes through log": "at(-3.0) ** 2, at(-3.0) ** -1, torch.tensor(-3.0) ** 0.5",
    "an epsilon hides a pole": """
        at(0.0).log(), at(0.0).sqrt(), at(0.0).reciprocal(), torch.tensor(99.0).exp()
    """,
    "a product's gradient divides by 0": "at(3.0, 0.0, 2.0).prod(), at(0.0, 4.0, 0.0).prod()",
    "a comparison swallows NaN": """
        t = torch.tensor([-2.0, torch.nan, 2.0])
        t.relu(), t.min(), t.clamp(max=0), t.minimum(t.flip(0).exp()), t.argmin(), F.hardtanh(t)
    """,
    "exp overflows inside an activation": """
        smooth = F.sigmoid, F.tanh, F.softplus, F.logsigmoid, F.elu, F.silu, F.gelu, F.mish
        [f(at(-500.0, 500.0)) for f in smooth]
    """,
    "a mask of -inf leaks NaN": """
        x(4, 4).masked_fill(torch.ones(4, 4).triu(1) > 0, -np.inf).softmax(1)
    """,
    "variance cancels, or divides by n": """
        t = torch.tensor([1.0, 2.0, 4.0, 5.0]) + 10_000
        t.var(), t.std(correction=0), F.layer_norm(t / 8 - 500, [4])
    """,
    "dtypes widen as NumPy's do": """
        whole, truth, wide = ints(5, 3) + 1, mask(3), x().double()
        [x(3) - whole, whole / 2, truth * 3, truth.cumsum(0), whole.log(), x(3) * wide,
         whole * wide, torch.stack([whole, x(3)]), torch.where(truth, 1, x(3)), whole % -2]
    """,
    "a number on the left swaps or takes over": """
        p = positive(2)
        1 - p, 2 / p, 2**p, 5 // p.detach(), np.float64(2) - p, np.int64(2) * p, sum([p, p, p])
    """,
    "a tensor fails as a Python value": """
        a, two = torch.ones(3), torch.tensor(2)
        ({a: 1, a.clone(): 2}[a], [*a], "abc"[two], f"{a.sum():5.1f}", int(two), not a[0], len(a))
    """,
    "cross-entropy's mean counts the wrong rows": """
        options = dict(weight=torch.tensor([2.0, 0.5]), ignore_index=7, label_smoothing=0.1)
        [F.cross_entropy(x(3, 2), torch.tensor(y), **options) for y in ([1, 7, 0], [1, 1, 0])]
    """,
    "cross-entropy takes the last axis for classes": """
        (F.cross_entropy(x(4, 4, 4), ints(4, 4, 4)), F.cross_entropy(x(4), ints(4)),
         F.cross_entropy(x(3, 3), x(3, 3).softmax(1)))
    """,
    "a certain, wrong probability costs infinity": """
        F.binary_cross_entropy(at(150.0, -150.0).sigmoid(), torch.tensor([0.0, 1.0]))
    """,
    "a regression loss averages rows only": """
        [loss(x(2, 5), x(2, 5)) for loss in (F.mse_loss, F.l1_loss, F.huber_loss)]
    """,
    "a tied weight is stepped twice": """
        layer = nn.Linear(3, 3)
        net = nn.Sequential(layer, nn.ReLU(), layer)
        net(torch.ones(3)).sum().backward()
        optim.SGD(net.parameters(), lr=1).step()
        net, len(list(net.parameters()))
    """,
    "a copied model loses ties, or shares weights": """
        import copy, pickle
        net = nn.Sequential(nn.Linear(1, 1), nn.Linear(1, 1).requires_grad_(False))
        net[1].bias = net[0].bias
        copies = copy.deepcopy(net), pickle.loads(pickle.dumps(net))
        nn.init.zeros_(net[0].bias)
        [(c, c[0].bias is c[1].bias, c[1].weight.requires_grad) for c in copies]
    """,
    "running statistics are biased, or move in eval": """
        norm = nn.BatchNorm1d(3)
        norm(x(2, 3)), run(norm.eval(), x(1, 3)), norm.running_mean
    """,
    "a stride's left-over rows misalign backward": """
        F.conv2d(x(1, 2, 7, 6), x(2, 2, 2, 3), stride=(3, 2), padding=(1, 0))
    """,
    "momentum aliases the gradient, or damps its first step": """
        weights = [nn.Parameter(torch.ones(1)) for _ in range(3)]
        options = {"dampening": 0.3}, {"nesterov": True}, {"momentum": 0, "weight_decay": 0.5}
        groups = [{"params": [w], **more} for w, more in zip(weights, options)]
        sgd = optim.SGD(groups, lr=0.2, momentum=0.5)
        for _ in range(4):
            sum(weights).square().backward()
            sgd.step()
            sgd.zero_grad(set_to_none=False)
        weights
    """,
    "a weight with no gradient coasts or decays": """
        weights = [nn.Parameter(torch.ones(1)) for _ in range(3)]
        adam = optim.AdamW(weights, lr=0.3, weight_decay=0.2)
        for turn in (0, 0, 1, 0):
            weights[turn].exp().backward()
            adam.step()
            adam.zero_grad()
        weights
    """,
    "an edited or scheduled rate is ignored": """
        w = nn.Parameter(torch.zeros(1))
        w.grad, sgd = torch.ones(1), optim.SGD([w], lr=1)
        schedule = optim.lr_scheduler.ExponentialLR(sgd, 0.1)
        for factor in (1, 1, 50, 1):
            sgd.param_groups[0]["lr"] *= factor
            sgd.step()
            schedule.step()
        w
    """,
    "a reloaded optimizer starts afresh": """
        import io
        w, file = nn.Parameter(torch.ones(1)), io.BytesIO()
        w.grad, first, second = torch.ones(1), optim.Adam([w], lr=0.5), optim.Adam([w])
        first.step()
        torch.save(first.state_dict(), file)
        file.seek(0)
        second.load_state_dict(torch.load(file))
        w.grad = -3 * w.grad
        second.step()
        w
    """,
    "a loader loses its last rows, or its second pass": """
        rows = torch.utils.data.TensorDataset(torch.arange(7.0)[:, None], -torch.arange(7))
        load = torch.utils.data.DataLoader
        loaders = load(rows, 3), load(rows, 3, shuffle=True, drop_last=True)
        next(iter(loaders[0]))[1].fill_(9)
        [(len(loader), list(loader), list(loader)) for loader in loaders]
    """,
}

REFUSALS = {
    "token -1 wraps round": (IndexError, "F.embedding(torch.tensor([-1]), x(3, 2))"),
    "a vector counts as true": (RuntimeError, "1 if torch.zeros(2) else 0"),
    "a column of labels broadcasts": (RuntimeError, "F.cross_entropy(x(2, 2), ints(2, 2, 1))"),
    "logits pass for probabilities": (
        RuntimeError,
        "F.binary_cross_entropy(positive(2) + 1, torch.ones(2))",
    ),
    "a column of logits broadcasts": (
        ValueError,
        "F.binary_cross_entropy_with_logits(x(2, 1), torch.ones(2))",
    ),
    "a tensor replaces a parameter": (TypeError, "setattr(nn.Linear(1, 1), 'bias', x(1))"),
    "a checkpoint broadcasts": (
        RuntimeError,
        "nn.Linear(2, 2).load_state_dict(nn.Linear(1, 1).state_dict())",
    ),
    "a checkpoint lacks a weight": (RuntimeError, "nn.Linear(1, 1).load_state_dict({})"),
    "batch norm takes a batch of one": (ValueError, "nn.BatchNorm1d(3)(x(1, 3))"),
    "an optimizer has nothing to train": (ValueError, "optim.SGD(iter([]), lr=1)"),
    "rows and labels differ in number": (
        (AssertionError, ValueError),
        "torch.utils.data.TensorDataset(x(3), x(2))",
    ),
}


@pytest.mark.filterwarnings("ignore:The loss is not finite")
@pytest.mark.parametrize("fault", SNIPPETS)
def test_is_absent(same, fault):
    same(AT + textwrap.dedent(SNIPPETS[fault]))


@pytest.mark.parametrize("fault", REFUSALS)
def test_is_refused(lib, fault):
    error, source = REFUSALS[fault]
    with pytest.raises(error):
        outcome(lib, source)
