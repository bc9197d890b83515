import pytest

from tests.mistakes.programs import run

NET = """
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(4, 3), nn.Linear(5, 1))
    def forward(self, x):
        return self.body(x)
"""


@pytest.mark.parametrize(
    "source, error, words",
    [
        (NET + "Net()(X)", RuntimeError, r"(?s)in_features.*`body\.1`"),
        (NET + "Net(X)", TypeError, "Net is a class"),
        (NET + "optim.SGD(Net.parameters())", TypeError, "Make the model first"),
        (NET + "Net()(X.numpy())", TypeError, r"(?s)ndarray.*`body\.0`"),
        (NET + "Net()(X.double())", RuntimeError, r"(?s)\.float\(\).*`body\.0`"),
        ("nn.NLLLoss()(X, labels - 1)", IndexError, "Target -1"),
        ("nn.MSELoss(X, X)", RuntimeError, "Make the loss first"),
        ("loss = mse(nn.Linear(4, 1)(X))\nloss.backward()\n(loss * 2).backward()", RuntimeError, "running loss"),
        ("with tg.no_grad():\n    out = nn.Linear(4, 1)(X)\nmse(out).backward()", RuntimeError, "`no_grad` at train.py, line 2"),
        ("w = tg.ones(2, requires_grad=True)\nloss = w @ w\nwith tg.no_grad():\n    w -= 1\nloss.backward()", RuntimeError, r"(?s)line 2: loss = w @ w.*line 4: w -= 1"),
    ],
)  # fmt: skip
def test_the_error_names_the_cause(source, error, words):
    with pytest.raises(error, match=words):
        run(source)


def test_an_update_that_replaces_the_leaf_is_explained():
    source = """w = tg.ones(4, 1, requires_grad=True)
for _ in range(2):
    mse(X @ w).backward()
    w = w - 0.1 * w.grad
"""
    with pytest.raises(TypeError) as caught:
        run(source)
    (warning,) = caught.value.warnings
    assert "line 4: w = w - 0.1 * w.grad" in warning and "w -= lr * w.grad" in warning
