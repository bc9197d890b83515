"""Starting weights, gradient clipping, and batches of sequences."""

from tests.parity.table import Raises

FILLS = {
    "uniform_": ["", "-2, 3"],
    "normal_": ["", "mean=1, std=0.1"],
    "constant_": ["0.3"],
    "zeros_": [""],
    "ones_": [""],
    "xavier_uniform_": ["", "gain=2"],
    "xavier_normal_": ["", "gain=2"],
    "kaiming_uniform_": ["", "a=5 ** 0.5", "mode='fan_out', nonlinearity='relu'"],
    "kaiming_normal_": ["", "nonlinearity='tanh'", "generator=torch.Generator().manual_seed(3)"],
    "trunc_normal_": ["", "std=0.02", "1, 2, 0, 2", "a=1, b=1.5", "a=-3, b=-2"],
    "orthogonal_": ["", "gain=2"],
}
TABLE = {
    f"nn.init.{name}": [
        f"nn.init.{name}(nn.Parameter(torch.empty{shape}), {given}), torch.rand(1)"
        for given in options
        for shape in [(5, 3), (4, 3, 2, 2)]
    ]
    for name, options in FILLS.items()
}
TABLE["nn.init.xavier_normal_"].append(Raises(ValueError, "nn.init.xavier_normal_(torch.ones(3))"))
TABLE["nn.init.orthogonal_"].append(Raises(ValueError, "nn.init.orthogonal_(torch.ones(3))"))

GRADS = "net = nn.Linear(3, 4); (net(x(5, 3)) ** 2).sum().backward(); "
SEQUENCES = "rnn = nn.utils.rnn; s = [x(2, 3), x(4, 3), x(1, 3), x(4, 3)]; "

TABLE |= {
    "nn.init.calculate_gain": [
        "[nn.init.calculate_gain(n) for n in ('linear', 'conv2d', 'tanh', 'relu', 'selu')]",
        "nn.init.calculate_gain('leaky_relu', 0.2)",
        Raises(ValueError, "nn.init.calculate_gain('gelu')"),
    ],
    "nn.init.eye_": [
        "nn.init.eye_(nn.Parameter(torch.ones(2, 3)))",
        Raises(ValueError, "nn.init.eye_(torch.ones(3))"),
    ],
    "nn.init.dirac_": [
        "nn.init.dirac_(torch.ones(4, 3, 3, 2)), nn.init.dirac_(torch.ones(6, 2, 3), groups=2)",
        Raises(ValueError, "nn.init.dirac_(torch.ones(3, 3))"),
    ],
    "nn.init.sparse_": ["nn.init.sparse_(nn.Parameter(torch.empty(7, 3)), 0.4, std=1)"],
    "nn.utils.clip_grad_norm_": [
        GRADS + f"nn.utils.clip_grad_norm_({given}), net.weight.grad, net.bias.grad"
        for given in [
            "net.parameters(), 1",
            "net.parameters(), 1e3",
            "net.weight, 0.5, norm_type='inf'",
            "net.parameters(), 1, norm_type=1",
            "[torch.ones(2)], 1",
        ]
    ]
    + [
        Raises(
            RuntimeError,
            GRADS + "net.bias.grad /= 0; nn.utils.clip_grad_norm_(net.parameters(), 1, 2, True)",
        )
    ],
    "nn.utils.clip_grad_norm": [GRADS + "nn.utils.clip_grad_norm(net.bias, 1), net.bias.grad"],
    "nn.utils.clip_grad_value_": [
        GRADS + "nn.utils.clip_grad_value_(net.parameters(), 2), net.weight.grad"
    ],
    "nn.utils.get_total_norm": [
        "nn.utils.get_total_norm([x(2, 3), x(4)], 3)",
        "nn.utils.get_total_norm([x(2, 3), x(4)], dtype=torch.float64)",
        "nn.utils.get_total_norm([], dtype=torch.float64)",
    ],
    "nn.utils.parameters_to_vector": ["nn.utils.parameters_to_vector([x(2, 3), x(), x(2)])"],
    "nn.utils.vector_to_parameters": [
        GRADS + "nn.utils.vector_to_parameters(torch.arange(16.0), net.parameters()), net",
        Raises(RuntimeError, GRADS + "nn.utils.vector_to_parameters(x(3), net.parameters())"),
    ],
    "nn.utils.rnn.pad_sequence": [
        SEQUENCES + "rnn.pad_sequence(s), rnn.pad_sequence(s, True, -1, 'left')",
        "nn.utils.rnn.pad_sequence((ints(5, 2), ints(5, 3)), padding_value=9)",
        Raises(RuntimeError, "nn.utils.rnn.pad_sequence([x(2, 3), x(2, 4)])"),
        Raises(TypeError, "nn.utils.rnn.pad_sequence([[1], [2]])"),
    ],
    "nn.utils.rnn.unpad_sequence": [
        "nn.utils.rnn.unpad_sequence(x(4, 2, 3), torch.tensor([2, 4]))"
    ],
    "nn.utils.rnn.pack_padded_sequence": [
        "nn.utils.rnn.pack_padded_sequence(x(5, 3, 2), [4, 2, 2])",
        "nn.utils.rnn.pack_padded_sequence(x(3, 5), torch.tensor([2, 5, 2]), True, False)",
        *(
            Raises(RuntimeError, f"nn.utils.rnn.pack_padded_sequence(x(5, 2, 2), {lengths})")
            for lengths in ([2, 4], [4, 0], [4, 3, 2])
        ),
    ],
    "nn.utils.rnn.pad_packed_sequence": [
        SEQUENCES + f"rnn.pad_packed_sequence(rnn.pack_sequence(s, False), {given})"
        for given in ("", "True, 7, total_length=6")
    ]
    + [
        Raises(
            ValueError, SEQUENCES + "rnn.pad_packed_sequence(rnn.pack_sequence(s[1:3]), 0, 0, 2)"
        )
    ],
    "nn.utils.rnn.pack_sequence": [SEQUENCES + "rnn.pack_sequence(s[1:3]).to(torch.float64)"],
    "nn.utils.rnn.unpack_sequence": [
        SEQUENCES + "rnn.unpack_sequence(rnn.pack_sequence(s, enforce_sorted=False))"
    ],
    "nn.utils.rnn.PackedSequence": [
        "repr(nn.utils.rnn.PackedSequence(torch.ones(3), torch.tensor([2, 1])))"
    ],
}
