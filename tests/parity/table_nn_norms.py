"""The norms, embeddings and lazy layers."""

from tests.parity.table import Raises


def trained_then_evaluated(layer, given):
    return f"m = {layer}; m({given}), m({given} + 3), run(m.eval(), {given})"


BATCH = ["", "momentum=None, eps=0.1", "affine=False", "track_running_stats=False, bias=False"]
INSTANCE = ["", "affine=True, track_running_stats=True, momentum=0.3"]
TABLE = {
    f"nn.{name}": [
        trained_then_evaluated(f"nn.{name}({size}{option})", given)
        for option in options
        for given in inputs
    ]
    for name, size, options, inputs in [
        ("BatchNorm1d", "3, ", BATCH, ["x(5, 3)", "x(2, 3, 4)"]),
        ("BatchNorm2d", "3, ", BATCH, ["x(2, 3, 4, 2)"]),
        ("LazyBatchNorm1d", "", BATCH, ["x(5, 3)"]),
        ("LazyBatchNorm2d", "", BATCH[:1], ["x(2, 3, 4, 2)"]),
        ("InstanceNorm1d", "3, ", INSTANCE, ["x(2, 3, 4)", "x(3, 4)"]),
        ("InstanceNorm2d", "3, ", INSTANCE, ["x(2, 3, 4, 2)", "x(3, 4, 2)"]),
    ]
}
TABLE["nn.BatchNorm1d"] += [
    "nn.BatchNorm1d(3)(x(2, 4, 3).transpose(1, 2)).view(2, -1)",
    "nn.BatchNorm1d(3, affine=False)(x(5, 3)).relu_()",
    "m = nn.BatchNorm1d(3); m(x(4, 3)); m.reset_running_stats(); m",
    "m = nn.BatchNorm1d(3); m(x(4, 3)); m.track_running_stats = False; run(m, x(4, 3))",
    Raises(ValueError, "nn.BatchNorm1d(3)(x(1, 3))"),
    Raises(ValueError, "nn.BatchNorm1d(3)(x(3))"),
    Raises(RuntimeError, "nn.BatchNorm1d(3)(x(5, 4))"),
    Raises(RuntimeError, "nn.BatchNorm1d(3)(x(5, 3).double())"),
]
TABLE["nn.BatchNorm2d"] += [Raises(ValueError, "nn.BatchNorm2d(3)(x(5, 3))")]
TABLE["nn.LazyBatchNorm2d"] += ["repr(nn.LazyBatchNorm2d())"]
TABLE["nn.InstanceNorm2d"] += [
    Raises(ValueError, "nn.InstanceNorm2d(3)(x(2, 3, 1, 1))"),
    Raises(ValueError, "nn.InstanceNorm2d(3, affine=True)(x(2, 4, 2, 2))"),
]

IDS = "torch.tensor([[1, 0, 1], [4, 1, 0]])"

TABLE |= {
    "nn.functional.batch_norm": [
        "m, v = torch.ones(3), torch.ones(3); F.batch_norm(x(4, 3), m, v, x(3), x(3), True), m, v",
        "F.batch_norm(x(4, 3, 2), torch.ones(3), torch.ones(3) * 2, x(3), x(3))",
        Raises(RuntimeError, "F.batch_norm(x(4, 3), None, None)"),
    ],
    "nn.functional.instance_norm": ["F.instance_norm(x(2, 3, 4), weight=x(3), bias=x(3))"],
    "nn.GroupNorm": [
        "run(nn.GroupNorm(2, 6), x(2, 6, 3, 2)), run(nn.GroupNorm(1, 4, 0.1, False), x(3, 4))",
        Raises(ValueError, "nn.GroupNorm(4, 6)"),
        Raises(RuntimeError, "nn.GroupNorm(2, 6)(x(2, 4, 3))"),
    ],
    "nn.functional.group_norm": ["F.group_norm(x(2, 3, 4).mT, 2, x(4), x(4))"],
    "nn.LayerNorm": [
        "run(nn.LayerNorm(4), x(2, 3, 4)), run(nn.LayerNorm([3, 4], 0.1, bias=False), x(2, 3, 4))",
        "run(nn.LayerNorm(4, elementwise_affine=False), x(4, 3).T)",
        Raises(RuntimeError, "nn.LayerNorm(3)(x(3, 4))"),
    ],
    "nn.functional.layer_norm": ["F.layer_norm(x(2, 3, 4), (3, 4), x(3, 4), x(3, 4)).relu_()"],
    "nn.RMSNorm": ["run(nn.RMSNorm(4), x(3, 4)), run(nn.RMSNorm((2, 4), 0.1, False), x(3, 2, 4))"],
    "nn.functional.rms_norm": ["F.rms_norm(x(3, 4), [4], x(4))"],
    "nn.LocalResponseNorm": ["run(nn.LocalResponseNorm(2, alpha=1, k=2), x(2, 5, 2, 2))"],
    "nn.functional.local_response_norm": ["F.local_response_norm(x(2, 5, 3), 3, 0.5).view(-1)"],
    "nn.Embedding": [
        *(
            f"run(nn.Embedding(5, 4, {option}), {IDS})"
            for option in [
                "",
                "padding_idx=-1",
                "0, scale_grad_by_freq=True",
                "max_norm=2.5, norm_type=1",
            ]
        ),
        f"run(nn.Embedding.from_pretrained(torch.rand(5, 2), padding_idx=1), {IDS}.int())",
        "m = nn.Embedding(5, 4); m(torch.tensor(3)).mul_(2), m",
        Raises(IndexError, f"nn.Embedding(4, 2)({IDS})"),
        Raises(IndexError, f"nn.Embedding(5, 2)(-{IDS})"),
        Raises(RuntimeError, f"nn.Embedding(5, 2)({IDS}.float())"),
        Raises(AssertionError, "nn.Embedding(5, 2, padding_idx=5)"),
    ],
    "nn.functional.embedding": [f"F.embedding({IDS}, x(5, 3), padding_idx=1)"],
    "nn.functional.one_hot": [
        f"F.one_hot({IDS}), F.one_hot(ints(3, 4), num_classes=200), F.one_hot(ints(3), 3)",
        Raises(RuntimeError, f"F.one_hot({IDS}, 4)"),
        Raises(RuntimeError, f"F.one_hot(-{IDS}, 5)"),
        Raises(RuntimeError, f"F.one_hot({IDS}.float(), 5)"),
    ],
    "nn.LazyLinear": [
        "m = nn.LazyLinear(3); repr(m), repr(m.state_dict()), run(m, x(2, 4))",
        """
        m = nn.LazyLinear(out_features=3, bias=False)
        sgd = optim.SGD(m.parameters(), lr=0.1)
        m(x(2, 4)).sum().backward()
        sgd.step(), m
        """,
        """
        m = nn.LazyLinear(3)
        m.load_state_dict(nn.Linear(4, 3).state_dict())
        repr(m), run(m, x(2, 4))
        """,
        Raises(ValueError, "[p.numel() for p in nn.LazyLinear(3).parameters()]"),
    ],
}
