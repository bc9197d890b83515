"""Recurrent layers, attention and the Transformer."""

from tests.parity.table import Raises

PACKED = "nn.utils.rnn.pack_padded_sequence(x(4, 3, 2), [2, 4, 3], enforce_sorted=False)"
TABLE = {}
for name in ("RNN", "GRU", "LSTM"):

    def state(*shape, name=name):
        return f"(x{shape}, x{shape})" if name == "LSTM" else f"x{shape}"

    deep = f"nn.{name}(2, 5, 2, dropout=0.3, bidirectional=True, batch_first=True)"
    TABLE[f"nn.{name}"] = [
        f"run(nn.{name}(2, 5), x(4, 3, 2))",
        f"run(nn.{name}(input_size=2, hidden_size=5, bias=False), x(4, 2), {state(1, 5)})",
        f"run({deep}, x(3, 4, 2), {state(4, 3, 5)})",
        f"run({deep}, {PACKED}, {state(4, 3, 5)})",
        f"run({deep}.eval(), {PACKED})",
        f"F.dropout({deep}(x(3, 4, 2))[0])",
        f"m = {deep}; m.flatten_parameters(), m.all_weights",
        Raises(RuntimeError, f"nn.{name}(2, 5)(x(4, 3, 7))"),
        Raises(RuntimeError, f"nn.{name}(2, 5)(x(4, 3, 2), {state(1, 4, 5)})"),
        Raises(RuntimeError, f"nn.{name}(2, 5)(x(4, 2), {state(1, 1, 5)})"),
        Raises(ValueError, f"nn.{name}(2, 5)(x(4, 3, 1, 2))"),
        Raises(ValueError, f"nn.{name}(2, 5)(x(4, 3, 2).double())"),
        Raises(ValueError, f"nn.{name}(2, 0)"),
    ]
    TABLE[f"nn.{name}Cell"] = [
        f"run(nn.{name}Cell(2, 5), x(3, 2)), run(nn.{name}Cell(2, 5), x(3, 2), {state(3, 5)})",
        f"run(nn.{name}Cell(2, 5, bias=False), x(2), {state(5)})",
        Raises(RuntimeError, f"nn.{name}Cell(2, 5)(x(3, 4))"),
        Raises(RuntimeError, f"nn.{name}Cell(2, 5)(x(3, 2), {state(4, 5)})"),
        Raises(ValueError, f"nn.{name}Cell(2, 5)(x(4, 3, 2))"),
    ]
TABLE["nn.RNN"] += [
    "run(nn.RNN(2, 5, 2, 'relu', False, True), x(3, 4, 2))",
    Raises(ValueError, "nn.RNN(2, 5, nonlinearity='sigmoid')"),
]
TABLE["nn.GRU"] += [
    "nn.GRU(2, 5)(x(4, 3, 2))[1].detach_()",
    Raises(AttributeError, "nn.GRU(2, 5)(x(4, 3, 2), (x(1, 3, 5), x(1, 3, 5)))"),
]
TABLE["nn.LSTM"] += [
    "run(nn.LSTM(2, 5, 2, proj_size=3, bidirectional=True), x(9, 3, 2))",
    "[part.detach_() for part in nn.LSTM(2, 5)(x(4, 3, 2))[1]]",
    Raises(RuntimeError, "nn.LSTM(2, 5, 2)(x(4, 3, 2), x(2, 3, 5))"),
]
TABLE["nn.RNNCell"] += ["run(nn.RNNCell(2, 5, nonlinearity='relu'), x(3, 2))"]
TABLE["nn.LSTMCell"] += ["[part.detach_() for part in nn.LSTMCell(2, 5)(x(3, 2))]"]

CAUSAL = "nn.Transformer.generate_square_subsequent_mask(3)"
PADDING = "torch.tensor([[False, False, False, True], [False, False, True, True]])"
QKV = "x(3, 2, 6), x(4, 2, 6), x(4, 2, 6)"
HEADS = "x(2, 2, 3, 5), x(2, 2, 4, 5), x(2, 2, 4, 5)"
LAYERS = [
    "",
    "activation='gelu', norm_first=True, bias=False",
    "activation=nn.Tanh(), layer_norm_eps=0.1, dropout=0.0",
]

TABLE |= {
    "nn.RNNBase": ["nn.RNNBase('GRU', 2, 3), isinstance(nn.LSTM(2, 3), nn.RNNBase)"],
    "nn.functional.scaled_dot_product_attention": [
        *(
            f"F.scaled_dot_product_attention({HEADS}, {options})"
            for options in [
                "",
                "is_causal=True, scale=0.3",
                "x(3, 4), dropout_p=0.3",
                "mask(2, 1, 3, 4)",
                "torch.tensor([[True], [False], [True]]).expand(3, 4)",
            ]
        ),
        "F.scaled_dot_product_attention(x(3, 5), x(4, 5), x(4, 2))",
        "F.scaled_dot_product_attention(x(4, 3, 5), x(2, 3, 5), x(2, 3, 5), enable_gqa=True)",
        Raises(RuntimeError, f"F.scaled_dot_product_attention({HEADS}, ints(2, 3, 4))"),
    ],
    "nn.MultiheadAttention": [
        *(
            f"run(nn.MultiheadAttention(6, 2, {made}), {QKV}, {called})"
            for made in ["", "0.3, bias=False", "add_bias_kv=True, add_zero_attn=True"]
            for called in [
                "",
                f"{PADDING}, attn_mask=torch.eye(3, 4).bool(), average_attn_weights=False",
                "attn_mask=x(4, 3, 4), need_weights=False",
            ]
        ),
        "run(nn.MultiheadAttention(6, 3, kdim=2, vdim=5), x(3, 6), x(4, 2), x(4, 5), x(4))",
        f"""
        m, v = nn.MultiheadAttention(6, 2, batch_first=True), x(2, 3, 6)
        run(m, v, v, v, attn_mask={CAUSAL}, is_causal=True)
        """,
        Raises(AssertionError, "nn.MultiheadAttention(6, 4)"),
        Raises(AssertionError, f"nn.MultiheadAttention(4, 2)({QKV})"),
        Raises(AssertionError, f"nn.MultiheadAttention(6, 2)({QKV}, {PADDING}.T)"),
        Raises(AssertionError, f"nn.MultiheadAttention(6, 2)({QKV}, {PADDING}.long())"),
        Raises(RuntimeError, f"nn.MultiheadAttention(6, 2)({QKV}, attn_mask={CAUSAL})"),
        Raises(RuntimeError, f"nn.MultiheadAttention(6, 2)({QKV}, is_causal=True)"),
        Raises(RuntimeError, f"nn.MultiheadAttention(6, 2, batch_first=True)({QKV})"),
    ],
    "nn.TransformerEncoderLayer": [
        *(f"run(nn.TransformerEncoderLayer(6, 2, 8, {o}), x(3, 2, 6), {CAUSAL})" for o in LAYERS),
        f"run(nn.TransformerEncoderLayer(6, 2, 8, batch_first=True), x(2, 4, 6), None, {PADDING})",
        Raises(RuntimeError, "nn.TransformerEncoderLayer(6, 2, activation='tanh')"),
    ],
    "nn.TransformerDecoderLayer": [
        f"run(nn.TransformerDecoderLayer(6, 2, 8, {o}), x(3, 2, 6), x(4, 2, 6), {CAUSAL}, x(3, 4))"
        for o in LAYERS
    ],
    "nn.TransformerEncoder": [
        f"""
        m = nn.TransformerEncoder(nn.TransformerEncoderLayer(6, 2, 8), 2, nn.LayerNorm(6))
        run(m, x(3, 2, 6), mask={CAUSAL}), m.eval()(x(4, 6))
        """
    ],
    "nn.TransformerDecoder": [
        f"""
        m = nn.TransformerDecoder(nn.TransformerDecoderLayer(6, 2, 8), num_layers=2)
        run(m, x(3, 2, 6), x(4, 2, 6), memory_key_padding_mask={PADDING})
        """
    ],
    "nn.Transformer": [
        f"""
        m, padding = nn.Transformer(6, 2, 2, 1, 8, batch_first=True), {PADDING}
        run(m, x(2, 4, 6), x(2, 3, 6), None, {CAUSAL}, None, padding, None, padding)
        """,
        Raises(RuntimeError, "nn.Transformer(6, 2, 1, 1, 8)(x(4, 2, 5), x(3, 2, 5))"),
        Raises(RuntimeError, "nn.Transformer(6, 2, 1, 1, 8)(x(2, 4, 6), x(2, 3, 6))"),
    ],
}
