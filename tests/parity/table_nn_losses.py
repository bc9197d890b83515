"""The losses, each as a layer and as a function."""

from tests.parity.table import Raises

REDUCTIONS = ["", "reduction='sum'", "reduction='none'"]
OLD_SPELLINGS = ["size_average=False", "reduce=False"]
PAIR = "x(4, 3), x(4, 3)"
LABELS = "x(5, 3), ints(3, 5)"
SIGNS = "ints(2, 6) * 2.0 - 1"
SPEECH = "x(6, 3, 4).log_softmax(2)"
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
    ("HuberLoss", "huber_loss"): ([PAIR], ["delta=0.5"]),
    ("SmoothL1Loss", "smooth_l1_loss"): ([PAIR], ["beta=0.5", "beta=0", *OLD_SPELLINGS]),
    ("KLDivLoss", "kl_div"): (
        ["x(4, 3), x(4, 3).softmax(1)", "x(4, 3), mask(4, 3).float()"],
        ["reduction='batchmean'", "log_target=True", *OLD_SPELLINGS],
    ),
    ("PoissonNLLLoss", "poisson_nll_loss"): (
        ["positive(4, 3), ints(5, 4, 3).float()"],
        ["log_input=False, eps=0.1", "full=True"],
    ),
    ("GaussianNLLLoss", "gaussian_nll_loss"): (
        [f"{PAIR}, positive(4, 3)", f"{PAIR}, positive(4)", f"{PAIR}, 0.5"],
        ["full=True, eps=1.0"],
    ),
    ("CTCLoss", "ctc_loss"): (
        [
            f"{SPEECH}, torch.tensor([[1, 1, 2], [2, 1, 0], [0, 0, 0]]), [6, 4, 5], [3, 2, 0]",
            f"{SPEECH}, torch.tensor([1, 2, 2, 2]), (6, 6, 3), (1, 2, 1)",
            "x(5, 4).log_softmax(1), torch.tensor([1, 2]), torch.tensor(5), torch.tensor(2)",
        ],
        ["blank=3"],
    ),
    ("MarginRankingLoss", "margin_ranking_loss"): ([f"x(6), x(6), {SIGNS}"], ["margin=0.5"]),
    ("HingeEmbeddingLoss", "hinge_embedding_loss"): ([f"x(6), {SIGNS}"], ["margin=0.5"]),
    ("CosineEmbeddingLoss", "cosine_embedding_loss"): (
        [f"x(6, 3), x(6, 3), {SIGNS}", "x(3), x(3), torch.tensor(1)"],
        ["margin=-0.5"],
    ),
    ("TripletMarginLoss", "triplet_margin_loss"): (
        [f"{PAIR}, x(4, 3)"],
        ["margin=2, p=1, swap=True"],
    ),
    ("TripletMarginWithDistanceLoss", "triplet_margin_with_distance_loss"): (
        [f"{PAIR}, x(4, 3)"],
        ["distance_function=nn.CosineSimilarity(), swap=True"],
    ),
    ("MultiMarginLoss", "multi_margin_loss"): (
        [LABELS, "x(3), ints(3)"],
        [f"p=2, margin=0.5, {WEIGHT}"],
    ),
    ("MultiLabelMarginLoss", "multilabel_margin_loss"): (
        ["x(2, 4), torch.tensor([[3, 0, -1, 1], [2, -1, -1, -1]])"],
        [],
    ),
    ("SoftMarginLoss", "soft_margin_loss"): ([f"x(6), {SIGNS}"], []),
    ("MultiLabelSoftMarginLoss", "multilabel_soft_margin_loss"): (
        ["x(4, 3), ints(2, 4, 3)"],
        [WEIGHT],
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
TABLE["nn.functional.huber_loss"] += [
    f"F.huber_loss({PAIR}, weight=positive(4, 3))",
    Raises(RuntimeError, f"F.huber_loss({PAIR}, delta=0)"),
]
TABLE["nn.functional.gaussian_nll_loss"] += [
    Raises(ValueError, f"F.gaussian_nll_loss({PAIR}, -1.0)")
]
TABLE["nn.functional.ctc_loss"] += [
    f"F.ctc_loss({SPEECH}, torch.ones(3, 4).long(), [6] * 3, [4, 3, 1], zero_infinity=True)",
    f"F.ctc_loss({SPEECH}.detach(), torch.ones(3, 4).long(), [6] * 3, [4, 3, 1], 0, 'none')",
    Raises(RuntimeError, f"F.ctc_loss({SPEECH}, torch.ones(3, 4).long(), [7] * 3, [1] * 3)"),
]
TABLE |= {
    "nn.functional.normalize": [
        "F.normalize(x(3, 4)), F.normalize(x(3, 4), 1, 0), F.normalize(x(2, 2) * 0)"
    ],
    "nn.functional.cosine_similarity": [
        f"F.cosine_similarity({PAIR}), F.cosine_similarity(x(2, 1, 3), x(4, 3), -1)"
    ],
    "nn.functional.pairwise_distance": [f"F.pairwise_distance({PAIR})"],
    "nn.CosineSimilarity": [f"run(nn.CosineSimilarity(dim=0), {PAIR})"],
    "nn.PairwiseDistance": [f"run(nn.PairwiseDistance(p=1, keepdim=True), {PAIR})"],
}
