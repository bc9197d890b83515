import pytest

from tests.mistakes.programs import run

CLEARING = [
    "sgd.zero_grad(set_to_none=False)",
    "model.zero_grad()",
    "for p in model.parameters(): p.grad = None",
    "for p in model.parameters(): p.grad.data.zero_()",
    "for p in model.parameters(): p.grad *= 0",
    "for p in model.parameters(): p.grad.numpy()[...] = 0",
    "for p in model.parameters(): p.grad = tg.zeros_like(p)",
    "for p in model.parameters(): p.grad.data = tg.zeros_like(p)",
]

CORRECT = {
    **{
        f"accumulation, cleared by {clear}": f"""
model = nn.Linear(4, 1)
sgd = optim.SGD(model.parameters(), lr=0.1)
for step in range(1, 260):
    (mse(model(X)) / 64).backward()
    if step % 64 == 0:
        sgd.step()
        {clear}
"""
        for clear in CLEARING
    },
    **{
        f"a GAN, set_to_none={none}": f"""
G, D = tg.models.MLP(2, [5], 4), tg.models.MLP(4, [5], 1, dropout=0.2)
for_G, for_D = optim.Adam(G.parameters()), optim.Adam(D.parameters())
for step in range(40):
    fake = G(tg.randn(20, 2))
    for_D.zero_grad({none})
    F.softplus(-D(X)).mean().backward()
    F.softplus(D(fake.detach())).mean().backward()
    for_D.step()
    for p in D.parameters():
        p.data.clamp_(-1, 1)
    if step > 25 or step % 5 == 4:
        for_G.zero_grad({none})
        F.softplus(-D(fake)).mean().backward()
        for_G.step()
"""
        for none in (True, False)
    },
    "two optimizers on one loss": """
model = tg.models.MLP(4, [5], 1)
both = [optim.SGD(model[0].parameters(), lr=0.1), optim.Adam(model[2].parameters())]
for _ in range(6):
    model.zero_grad()
    mse(model(X)).backward()
    for optimizer in both:
        optimizer.step()
""",
    "frozen layers, and a head trained alone": """
model = tg.models.MLP(4, [5, 5], 1)
model[0].requires_grad_(False)
train(model, mse)
model[4] = nn.Linear(5, 1)
train(model, mse, optim.SGD(model[4].parameters(), lr=0.1), steps=30)
""",
    "a target network": """
online, target = tg.models.MLP(4, [5], 3, dropout=0.1), tg.models.MLP(4, [5], 3, dropout=0.1)
adam = optim.Adam(online.parameters())
for step in range(30):
    with tg.no_grad():
        action = online(X).argmax(1, keepdim=True)
        goal = target(X).max(1, keepdim=True).values
    goal = goal + target(X).detach().mean() + target(X).mean()
    adam.zero_grad()
    F.mse_loss(online(X).gather(1, action), goal).backward()
    adam.step()
    target.load_state_dict(online.state_dict())
""",
    "a branch that is unused on some steps": """
trunk, heads = nn.Linear(4, 4), [nn.Linear(4, 1), nn.Linear(4, 1)]
optimizers = [optim.Adam(part.parameters()) for part in (trunk, *heads)]
for step in range(12):
    for optimizer in optimizers:
        optimizer.zero_grad()
    mse(heads[step // 6](trunk(X))).backward()
    for optimizer in optimizers:
        optimizer.step()
""",
    "truncated backprop through time": """
rnn, h = nn.GRU(4, 1), None
adam = optim.Adam(rnn.parameters())
for _ in range(6):
    out, h = rnn(X, h)
    h = h.detach()
    loss = mse(out)
    logged = loss.item(), out.argmax()
    adam.zero_grad()
    loss.backward()
    adam.step()
""",
    "masks of -inf, and attention over any axis": """
def attend(out):
    scores = (out @ out.T).masked_fill(tg.ones(20, 20).triu(1) > 0, -np.inf)
    single = out[:, :1].softmax(1)
    return mse(scores.softmax(0) @ out[:, :1] * single + out[:, :1].softmax(0) * y)
train(nn.Linear(4, 3), attend)
train(nn.Linear(4, 3), lambda out: F.cross_entropy(out.masked_fill(tg.arange(3) == 2, -np.inf), labels % 2))
""",
    "nll_loss on logarithms made by hand": """
train(nn.Linear(4, 3), lambda out: F.nll_loss(out.softmax(1).log(), labels))
train(nn.Linear(4, 3), lambda out: F.nll_loss(out - out.logsumexp(1, True), labels))
train(nn.Linear(4, 3), lambda out: F.nll_loss((1 - out.softmax(1)) ** 2 * out.log_softmax(1), labels))
""",
    "pairwise differences": """
train(nn.Linear(4, 1), lambda out: ((out - out.squeeze()) ** 2).mean())
train(nn.Linear(4, 1), lambda out: ((out - out.detach().squeeze()) ** 2).mean())
train(nn.Linear(4, 1), lambda out: ((out[:, 0][:, None] - y[:, 0]) ** 2).mean())
train(nn.Linear(4, 1), lambda out: (out - y[:, 0]).abs().min(1).values.mean())
train(nn.Linear(4, 1), lambda out: (-((out - y[:, 0]) ** 2)).exp().mean())
""",
    "zeros that are fine": """
single, deep = nn.Linear(4, 3), tg.models.MLP(4, [5], 3, activation=nn.Tanh)
for tensor in (single.weight, single.bias, deep[0].bias, deep[2].weight, deep[2].bias):
    nn.init.zeros_(tensor)
train(single, cross_entropy), train(deep, cross_entropy)
nn.init.zeros_(deep[0].weight), nn.init.zeros_(deep[0].bias), nn.init.normal_(deep[2].weight)
train(deep, cross_entropy)
""",
    "Monte Carlo dropout": """
model = tg.models.MLP(4, [5], 3, dropout=0.5)
train(model, cross_entropy)
with tg.no_grad():
    mean = tg.stack([model(X).softmax(1) for _ in range(10)]).mean(0)
    total = sum(model(X) for _ in range(10))
    (mean.argmax(1) == labels).sum(), cross_entropy(total / 10)
""",
    "frozen batch norm": """
def made():
    return nn.Sequential(nn.Linear(4, 5), nn.BatchNorm1d(5), nn.Dropout(), nn.Linear(5, 1))
model = made()
model[1].eval()
train(model, mse), train(made().eval(), mse)
""",
    "an evaluation without no_grad, and a saliency map": """
model = tg.models.MLP(4, [5], 1, dropout=0.5)
sgd = optim.SGD(model.parameters(), lr=0.1)
for _ in range(4):
    train(model.train(), mse, sgd)
    mse(model.eval()(X)).item()
    model(X.clone().requires_grad_()).sum().backward()
""",
    "a schedule's rates, and a study of gradient noise": """
model = nn.Linear(4, 1)
sgd = optim.SGD(model.parameters(), lr=0.1)
schedule = optim.lr_scheduler.StepLR(sgd, 2)
for _ in range(5):
    sgd.step(), schedule.step()
sgd = optim.SGD(model.parameters(), lr=0.1)
for i in range(120):
    sgd.zero_grad()
    model(X[i % 20]).sum().backward()
    noise = model.weight.grad.norm()
""",
    "gradients set by hand, and L-BFGS": """
model = nn.Linear(4, 1)
sgd = optim.SGD(model.parameters(), lr=0.1)
for _ in range(5):
    grads = tg.autograd.grad(mse(model(X)), list(model.parameters()))
    model.weight.grad, model.bias.grad = grads
    sgd.step()
lbfgs = optim.LBFGS(model.parameters(), max_iter=50, tolerance_grad=0, tolerance_change=0)
def closure():
    lbfgs.zero_grad()
    loss = mse(model(X))
    loss.backward()
    return loss
for _ in range(30):
    lbfgs.step(closure)
""",
    "a wobble near zero, and a sum of losses for one backward": """
model = nn.Linear(4, 1)
goal = model(X).detach() + 1e-6
train(model, lambda out: F.mse_loss(out, goal), optim.Adam(model.parameters(), 0.1), 20)
def summed(out):
    total = 0
    for row in out:
        total += row.sum() ** 2
    return total / 20
train(model, summed, steps=10)
""",
    "a target network that the optimizer holds too": """
class Agent(nn.Module):
    def __init__(self):
        super().__init__()
        self.online, self.target = nn.Linear(4, 1), nn.Linear(4, 1)
    def forward(self, x):
        return F.mse_loss(self.online(x), y + self.target(x).detach())
train(Agent(), lambda loss: loss)
""",
    "a head that is only logged": """
model = nn.ModuleList([nn.Linear(4, 1), nn.Linear(4, 3)])
def loss(out):
    logged = cross_entropy(model[1](X)).item(), model[1](X).argmax(1) == labels
    return mse(out)
train(model[0], loss, optim.Adam(model.parameters()))
""",
    "heads that take turns, on a body that is not trained": """
body, heads = nn.Linear(4, 4), [nn.Linear(4, 1), nn.Linear(4, 1)]
both = [optim.SGD(head.parameters(), lr=0.1) for head in heads]
for step in range(12):
    for sgd in both:
        sgd.zero_grad()
    mse(heads[step // 6](body(X))).backward()
    for sgd in both:
        sgd.step()
""",
    "gradients from copies of a model": """
import copy
model = nn.Linear(4, 1)
sgd, worker = optim.SGD(model.parameters(), lr=0.1), copy.deepcopy(model)
train(model, mse, sgd)
for step in range(10):
    worker.load_state_dict(model.state_dict())
    worker.zero_grad()
    mse(worker(X)).backward()
    model.weight.grad, model.bias.grad = worker.weight.grad, worker.bias.grad
    sgd.step()
""",
    "a contrastive loss along both axes": """
def both_ways(out):
    pairs = out @ X.T
    return sum(F.nll_loss(pairs.log_softmax(dim), tg.arange(20)) for dim in (0, 1))
train(nn.Linear(4, 4), both_ways)
""",
    **{
        f"a contrastive loss of {pairs}, as {loss}": f"""
a, b, rows = nn.Linear(4, 4)(X), nn.Linear(4, 4)(X), tg.arange(20)
pairs = {pairs}
({loss}).backward()
"""
        for pairs in ["F.linear(a, b)", "F.linear(a, X)", "F.linear(X, b)", "tg.inner(a, b) / 0.1"]
        for loss in [
            "F.nll_loss(pairs.log_softmax(0), rows)",
            "F.nll_loss(pairs.softmax(0).log(), rows) + F.cross_entropy(pairs, rows)",
        ]
    },
    **{
        f"a contrastive loss of {pairs}, with {by_rows}": f"""
a, rows = nn.Linear(4, 4)(X), tg.arange(20) % 5
pairs = {pairs}
(F.nll_loss(pairs.log_softmax(0), rows) + {by_rows}).backward()
"""
        for pairs in ["a @ a[:5].T", "F.linear(a, nn.Embedding(20, 4).weight)"]
        for by_rows in ["F.nll_loss(pairs.log_softmax(-1), rows)", "F.cross_entropy(pairs, rows)"]
    },
    **{
        f"a score in eval mode {when}, with {layer}": f"""
model = nn.Sequential(nn.Linear(4, 8), {layer}, nn.Linear(8, 3))
sgd = optim.SGD(model.parameters(), lr=0.1)
score = lambda: (model.eval()(X).argmax(1) == labels).float().mean().item()
forward = lambda: cross_entropy(model.train()(X))
for _ in range(5):
    sgd.zero_grad()
    {steps}
    sgd.step()
"""
        for layer in ["nn.Dropout()", "nn.BatchNorm1d(8)"]
        for when, steps in {
            "after backward": "forward().backward(); score()",
            "before backward": "loss = forward(); score(); loss.backward()",
            "on both sides": "score(); forward().backward(); score()",
            "between two passes": "forward().backward(); score(); forward().backward(); score()",
            "after a saliency map": "model.eval()(X).sum().backward(); sgd.zero_grad(); forward().backward(); score()",
        }.items()
    },
    "an empty state_dict for a model with no state": """
nn.ReLU().load_state_dict({}, strict=False)
""",
    "a ranker that picks one row": """
train(nn.Linear(4, 1), lambda out: F.binary_cross_entropy(out.softmax(0), (y == y.max()).float()))
""",
    "nll_loss as one term of cross-entropy": """
train(nn.Linear(4, 3), lambda out: F.nll_loss(out, labels) + out.logsumexp(1).mean())
""",
    "accumulation, with weights that are clipped in between": """
model = nn.Linear(4, 1)
sgd = optim.SGD(model.parameters(), lr=0.01)
for step in range(9):
    mse(model(X)).backward()
    model.weight.data.clamp_(-1, 1)
    if step % 3 == 2:
        sgd.step(), sgd.zero_grad()
""",
    "a list of one step's losses": """
model = nn.Linear(4, 1)
losses = [mse(model(X + shift)) for shift in range(6)]
for loss in losses:
    loss.backward()
""",
    "examples in columns": """
W = tg.randn(3, 4, requires_grad=True)
F.mse_loss((W @ X.T).softmax(0), F.one_hot(labels).T.float()).backward()
""",
    "a head trained alone, on a body in eval mode": """
model = tg.models.MLP(4, [5], 1, dropout=0.5).eval()
train(model, mse, optim.SGD(model.fc2.parameters(), lr=0.1))
""",
    "quantile regression": """
def pinball(out):
    error = y - out[:, 0]
    return (error * (tg.linspace(0, 1, 20) - (error < 0).float())).mean()
train(nn.Linear(4, 1), pinball)
""",
    "a range test for the rate": """
model = nn.Linear(4, 1)
sgd = optim.SGD(model.parameters(), lr=0.1)
for _ in range(14):
    train(model, mse, sgd, steps=1)
    sgd.param_groups[0]["lr"] *= 1.5
assert mse(model(X)) > 1e6
""",
    "a critic whose rewards grow": """
model = nn.Linear(4, 1)
adam = optim.Adam(model.parameters())
for step in range(100):
    train(model, lambda out: F.mse_loss(out, y + step * (1 + step % 5 / 9)), adam, steps=1)
""",
    "squared gradients, read in a comprehension": """
model = nn.Linear(4, 1)
sgd = optim.SGD(model.parameters(), lr=0.1)
for i in range(30):
    model.zero_grad()
    model(X[i % 20]).sum().backward()
    fisher = [p.grad**2 for p in model.parameters()]
""",
}


@pytest.mark.parametrize("name", CORRECT)
def test_correct_code_is_quiet(name):
    assert run(CORRECT[name]) == []
