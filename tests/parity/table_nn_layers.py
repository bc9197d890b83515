"""Fully connected layers, activations and dropout."""

from tests.parity.table import Raises

# Whole numbers land on the corners, and large ones overflow a careless exp.
POINTS = "p = torch.cat([x(10), x(8) * 0 + torch.tensor([-90, -3, -1, 0, 0.5, 1, 6, 90])]); "

ACTIVATIONS = {
    ("ReLU", "relu"): ["", "inplace=True"],
    ("ReLU6", "relu6"): ["", "inplace=True"],
    ("LeakyReLU", "leaky_relu"): ["", "0.2, inplace=True"],
    ("RReLU", "rrelu"): ["", "0.1, 0.9, inplace=True"],
    ("ELU", "elu"): ["", "0.5, inplace=True"],
    ("CELU", "celu"): ["", "0.5, inplace=True"],
    ("SELU", "selu"): ["", "inplace=True"],
    ("SiLU", "silu"): ["", "inplace=True"],
    ("Mish", "mish"): ["", "inplace=True"],
    ("GELU", "gelu"): ["", "approximate='tanh'"],
    ("Sigmoid", "sigmoid"): [""],
    ("LogSigmoid", "logsigmoid"): [""],
    ("Tanh", "tanh"): [""],
    ("Softplus", "softplus"): ["", "2, 3"],
    ("Softsign", "softsign"): [""],
    ("Tanhshrink", "tanhshrink"): [""],
    ("Hardtanh", "hardtanh"): ["", "-3, 0.5, inplace=True"],
    ("Hardsigmoid", "hardsigmoid"): ["", "inplace=True"],
    ("Hardswish", "hardswish"): ["", "inplace=True"],
    ("Hardshrink", "hardshrink"): ["", "1"],
    ("Softshrink", "softshrink"): ["", "1"],
    ("Threshold", "threshold"): ["0.5, -2", "1, 0.0, inplace=True"],
    ("Softmax", "softmax"): ["", "dim=0"],
    ("Softmin", "softmin"): ["", "dim=0"],
    ("LogSoftmax", "log_softmax"): ["", "dim=-1"],
    ("GLU", "glu"): ["", "dim=1"],
    ("Dropout", "dropout"): ["", "0.2, inplace=True", "0.0", "1.0"],
    ("Dropout1d", "dropout1d"): ["", "0.2, inplace=True"],
    ("Dropout2d", "dropout2d"): ["", "0.2, inplace=True"],
    ("AlphaDropout", "alpha_dropout"): ["", "0.2", "1.0"],
}

TABLE = {}
for (layer, function), options in ACTIVATIONS.items():
    points = POINTS + "p = p.view(3, 6).clone(); "
    TABLE[f"nn.{layer}"] = [f"{points}run(nn.{layer}({given}), p), p" for given in options]
    TABLE[f"nn.functional.{function}"] = [f"{points}F.{function}(p, {o}), p" for o in options]

for layer in ("ReLU", "Tanh", "Sigmoid", "GELU", "Dropout"):
    TABLE[f"nn.{layer}"] += [Raises(TypeError, f"nn.{layer}()(np.ones(3))")]
TABLE["nn.Dropout"] += [
    "nn.Dropout().eval()(x(5))",
    "nn.Dropout()(x(2, 3, 4).permute(2, 0, 1)), nn.Dropout()(x(4, 6).T[::2])",
    Raises(ValueError, "nn.Dropout(50)"),
]
TABLE["nn.Dropout1d"] += ["nn.Dropout1d()(x(3, 4, 2))"]
TABLE["nn.Dropout2d"] += ["nn.Dropout2d()(x(3, 4, 2, 2)), nn.Dropout2d()(x(3, 4, 2))"]
TABLE["nn.functional.glu"] += [Raises(RuntimeError, "F.glu(x(2, 3))")]

TABLE |= {
    "nn.functional.relu_": ["p = x(6); F.relu_(p), p"],
    "nn.PReLU": [
        POINTS + "run(nn.PReLU(), p)",
        "run(nn.PReLU(3, init=0.1), x(2, 3, 4))",
        Raises(RuntimeError, "nn.PReLU(3)(x(2, 4))"),
    ],
    "nn.functional.prelu": ["F.prelu(x(4, 3), x(3)), F.prelu(x(), x(1))"],
    "nn.Softmax2d": ["run(nn.Softmax2d(), x(2, 3, 2, 2))"],
    "nn.functional.gumbel_softmax": [
        "F.gumbel_softmax(x(4, 5), tau=0.5), F.gumbel_softmax(x(2, 3, 4), hard=True, dim=1)"
    ],
    "nn.Linear": [
        "run(nn.Linear(3, 4), x(5, 3)), run(nn.Linear(3, 2, bias=False), x(2, 5, 3))",
        "run(nn.Linear(3, 4, dtype=torch.float64), x(3).double())",
        Raises(RuntimeError, "nn.Linear(3, 4)(x(5, 2))"),
        Raises(RuntimeError, "nn.Linear(3, 4)(x(5, 3).double())"),
        Raises(TypeError, "nn.Linear(3, 4)(np.ones((5, 3)))"),
    ],
    "nn.functional.linear": ["F.linear(x(5, 3), x(4, 3), x(4)), F.linear(x(5, 3), x(3))"],
    "nn.Bilinear": [
        "run(nn.Bilinear(3, 2, 4), x(5, 3), x(5, 2))",
        Raises(RuntimeError, "nn.Bilinear(3, 2, 4)(x(5, 2), x(5, 3))"),
    ],
    "nn.functional.bilinear": ["F.bilinear(x(2, 5, 3), x(2, 5, 2), x(4, 3, 2))"],
    "nn.Identity": ["run(nn.Identity(3, unused=1), x(2))"],
    "nn.Flatten": ["run(nn.Flatten(), x(2, 3, 4)), run(nn.Flatten(0, 1), x(2, 3, 4))"],
    "nn.Unflatten": [
        "run(nn.Unflatten(1, (2, -1)), x(3, 6))",
        Raises(RuntimeError, "nn.Unflatten(1, (2, 2))(x(3, 6))"),
    ],
}
