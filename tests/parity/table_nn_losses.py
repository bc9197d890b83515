"""The losses, each as a layer and as a function."""

from tests.parity.table import Raises

REDUCTIONS = ["", "reduction='sum'", "reduction='none'"]
OLD_SPELLINGS = ["size_average=False", "reduce=False"]
PAIR = "x(4, 3), x(4, 3)"
LABELS = "x(5, 3), ints(3, 5)"
WEIGHT = "weight=torch.tensor([1.0, 2.0, 0.5])"

# (layer, function): (inputs, options)
LOSSES = {
    ("MSELoss", "mse_loss"): ([PAIR, "x(4, 1), x(4)"], OLD_SPELLINGS),
    ("L1Loss", "l1_loss"): ([PAIR], OLD_SPELLINGS),
    ("BCELoss", "binary_cross_entropy"): (
        ["x(4, 3).sigmoid(), mask(4, 3).float()"],
        [WEIGHT, *OLD_SPELLINGS],
    ),
    ("BCEWithLogitsLoss", "binary_cross_entropy_with_logits"): (
        ["x(4, 3) * 30, between(0, 1, 4, 3)"],
        [WEIGHT, f"pos_{WEIGHT}", *OLD_SPELLINGS],
    ),
    ("NLLLoss", "nll_loss"): (
        [LABELS, "x(2, 3, 4), ints(3, 2, 4)"],
        [WEIGHT, "ignore_index=1", *OLD_SPELLINGS],
    ),
    ("CrossEntropyLoss", "cross_entropy"): (
        [LABELS, "x(2, 3, 4), ints(3, 2, 4)", "x(3), ints(3)", "x(5, 3), x(5, 3).softmax(1)"],
        [WEIGHT, f"{WEIGHT}, label_smoothing=0.1", *OLD_SPELLINGS],
    ),
}

TABLE = {}
for (layer, function), (inputs, options) in LOSSES.items():
    cases = [(given, option) for given in inputs for option in REDUCTIONS + options]
    TABLE[f"nn.{layer}"] = [f"run(nn.{layer}({option}), {given})" for given, option in cases]
    TABLE[f"nn.functional.{function}"] = [
        f"F.{function}({inputs[0]}, {option})" for option in ["", *options]
    ]

TABLE["nn.MSELoss"] += [
    Raises(RuntimeError, f"nn.MSELoss({PAIR})"),
    Raises(ValueError, f"nn.MSELoss(reduction='avg')({PAIR})"),
]
TABLE["nn.functional.mse_loss"] += [f"F.mse_loss({PAIR}, weight=positive(4, 3))"]
TABLE["nn.BCELoss"] += [
    Raises(RuntimeError, "nn.BCELoss()(x(4) + 4, torch.ones(4))"),
    Raises(RuntimeError, "nn.BCELoss()(x(4).sigmoid(), ints(2, 4))"),
    Raises(ValueError, "nn.BCELoss()(x(4, 1).sigmoid(), torch.ones(4))"),
]
TABLE["nn.CrossEntropyLoss"] += [
    f"nn.CrossEntropyLoss(ignore_index=0, label_smoothing=0.2)({LABELS})",
    "nn.CrossEntropyLoss()(x(3, 4), torch.tensor([1, -100, 3]))",
    Raises(IndexError, "nn.CrossEntropyLoss()(x(2, 3), torch.tensor([1, 3]))"),
    Raises(RuntimeError, "nn.CrossEntropyLoss()(x(2, 3), torch.ones(2))"),
    Raises(RuntimeError, "nn.CrossEntropyLoss()(x(2, 3), ints(3, 2, 1))"),
    Raises(ValueError, "nn.CrossEntropyLoss()(x(2, 3), ints(3, 4))"),
    Raises(RuntimeError, f"nn.CrossEntropyLoss({LABELS})"),
]
