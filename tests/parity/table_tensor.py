"""What a tensor is: its dtype, its place in the graph, and its dealings with Python and NumPy."""

from tests.parity.forms import forms, merged
from tests.parity.table import NO_GPU, Raises

DTYPES = (
    "bool uint8 int8 int16 int32 int64 float16 float32 float64 short int long half float double"
)
ATTRIBUTES = "shape ndim dtype device is_cpu is_cuda is_sparse is_leaf requires_grad"
ATTRIBUTES += " retains_grad itemsize nbytes"
KINDS = ["Half", "Float", "Double", "Byte", "Char", "Short", "Int", "Long", "Bool"]
LEAF = "w = torch.ones(2, requires_grad=True)"

TABLE = merged(
    {
        name: [
            f"d = torch.{name}; d, d.is_floating_point, d.itemsize, repr(torch.ones(2, dtype=d))"
        ]
        for name in DTYPES.split()
    },
    {
        f"Tensor.{name}": [f"positive(3).{name}(), ints(3, 3).{name}()"]
        for name in ["half", "float", "double", "byte", "char", "short", "int", "long", "bool"]
    },
    {f"Tensor.{name}": [f"x(2, 3).{name}, ints(2).{name}"] for name in ATTRIBUTES.split()},
    forms(
        "dim ndimension numel nelement element_size is_floating_point is_complex",
        "x(2, 3)",
        "ints(3)",
    ),
    forms("size", "x(2, 3)", "x(2, 3), -1", "x(2, 3), dim=0", Raises(IndexError, "x(2), 1")),
    forms("item", "x(1, 1)", "ints(5)", "mask()", Raises(RuntimeError, "x(2)")),
    forms("numpy", "x(2).detach()", "x(2), force=True", Raises(RuntimeError, "x(2)")),
    forms("type_as", "ints(3, 2), x(1)"),
    forms(
        "to",
        "x(2), torch.float64",
        "x(2), 'cpu', torch.int64",
        "x(2), ints(2)",
        "x(2), device=torch.device('cpu'), non_blocking=True, copy=True",
        Raises(NO_GPU, "x(2), 'cuda'"),
    ),
    {
        "Tensor": [
            "torch.Tensor([1, 2]), torch.Tensor(2, 3).shape",
            "torch.Tensor(), torch.Tensor(np.ones(2))",
            "a = x(3, 2); len(a), list(a), list(reversed(a)), 5 in a, bool(a[0, 0]), int(a[0, 0])",
            "a = torch.tensor(1.23456); f'{a:.2f} {a} {a[None]}', float(a), [1, 2][a.long()]",
            "import copy, pickle; a = x(2).detach().requires_grad_()\n"
            "copy.copy(a), copy.deepcopy(a), pickle.loads(pickle.dumps(a))",
            "a = x(2, 3).detach(); np.asarray(a), np.exp(a), np.array([a[0], a[1]]), np.stack([a])",
            Raises(RuntimeError, "bool(x(2))"),
            Raises(TypeError, "len(x())"),
            Raises(TypeError, "list(x())"),
            Raises(TypeError, "f'{x(2):.2f}'"),
            Raises(RuntimeError, "import copy; copy.deepcopy(x(2))"),
        ],
        "Tensor.__repr__": [
            "x(2, 3).detach().__repr__(), repr(ints(99, 2, 2, 30))",
            "repr(mask(3)), repr(ints(2, 0, 3))",
            "repr(x(40, 40).detach() * 1e5), repr(torch.tensor([1.0, np.nan, np.inf]))",
        ],
        "Size": [
            "s = torch.Size([2, 3]); repr(s), repr(s[1:]), s.numel(), repr(s + (1,))",
            "s = torch.Size([2, 3]); repr(s * 2), repr(2 * s), repr((1,) + s)",
        ],
        "dtype": ["isinstance(torch.float32, torch.dtype)"],
        "device": [
            "d = torch.device('cuda:1'); d, d.type, d.index, str(d), d == torch.device('cuda', 1)",
            Raises(RuntimeError, "torch.device('gpu')"),
        ],
        "get_default_dtype": ["torch.get_default_dtype()"],
        "set_default_dtype": [
            "torch.set_default_dtype(torch.float64); a = torch.tensor([1.0]), ints(3, 2) / 2\n"
            "torch.set_default_dtype(torch.float32); a",
            Raises(TypeError, "torch.set_default_dtype(torch.int64)"),
        ],
        "set_printoptions": [
            "torch.set_printoptions(precision=2, threshold=5, edgeitems=2, sci_mode=False)\n"
            "text = repr(x(9).detach()); torch.set_printoptions(profile='default'); text"
        ],
        "no_grad": ["a = x(2)\nwith torch.no_grad(): b = a * 2\nb"],
        "enable_grad": ["a = x(2)\nwith torch.no_grad(), torch.enable_grad(): b = a * 2\nb"],
        "inference_mode": ["a = x(2)\nwith torch.inference_mode(): b = a * 2\nb"],
        "set_grad_enabled": ["a = x(2)\nwith torch.set_grad_enabled(False): b = a * 2\nb"],
        "is_grad_enabled": ["torch.is_grad_enabled(), torch.no_grad()(torch.is_grad_enabled)()"],
        "Tensor.backward": [
            f"{LEAF}; y = w * w; y.backward(x(2).detach(), retain_graph=True)\n"
            "y.sum().backward(); w.grad",
            Raises(RuntimeError, "x(2).backward()"),
            Raises(RuntimeError, "y = x().exp(); y.backward(); y.backward()"),
        ],
        "Tensor.grad": [f"{LEAF}; before = w.grad; w.grad = torch.ones(2); before, w.grad"],
        "Tensor.grad_fn": ["x(2).grad_fn is None, ints(2).grad_fn is None"],
        "Tensor.data": [f"{LEAF}; w.data -= 3; w.data[0] = 5; w, w.data"],
        "Tensor.requires_grad_": [
            "torch.ones(2).requires_grad_()",
            Raises(RuntimeError, "x(2).requires_grad_(False)"),
        ],
        "Tensor.retain_grad": [f"{LEAF}; y = w * 2; y.retain_grad(); y.sum().backward(); y.grad"],
        "Tensor.register_hook": ["a = x(2); a.register_hook(lambda grad: grad * 2); a"],
    },
    forms("cpu tolist detach", "x(2, 3)", "ints(3)"),
    forms("stride", "x(2, 3).T", "x(2, 3), 0", "x(3).expand(2, 3)"),
    forms("cuda", Raises(NO_GPU, "x(2)")),
    forms("is_tensor", "x(2)", "np.ones(2)"),
    forms(
        "type",
        "x(2)",
        "ints(3, 2), torch.FloatTensor",
        "x(2), 'torch.LongTensor'",
        "x(2), dtype=torch.float64",
        "ints(3, 2), torch.Tensor",
        Raises(ValueError, "x(2), 'float'"),
    ),
    forms("new", "ints(3, 2), [1, 2]", "x(2)"),
    forms("promote_types", "torch.uint8, torch.int8", "torch.int64, torch.float16"),
    forms("result_type", "ints(3, 2), 1.5", "x(2), x().double()"),
    {
        f"{kind}Tensor": [
            f"T = torch.{kind}Tensor; a = T([[1, 0]]); a, a.type(), T(2, 3).shape, T()",
            f"torch.{kind}Tensor(np.ones(2))",
            f"T = torch.{kind}Tensor; isinstance(x(2), T), isinstance(T(1), T), repr(T), T.dtype",
        ]
        for kind in KINDS
    },
    {name: [f"torch.{name}"] for name in ["e", "pi", "inf", "nan", "newaxis"]},
    {name: [f"repr(torch.{name})"] for name in ["strided", "preserve_format", "contiguous_format"]},
    {
        "Tensor": [
            "torch.Tensor(x(2)), torch.Tensor(ints(3, 2))",
            Raises(TypeError, "torch.Tensor(1.5)"),
        ],
        "Tensor.data_ptr": [
            "a = x(2, 3); a.data_ptr() == a.T.data_ptr(), a[1].data_ptr() - a.data_ptr()"
        ],
        "Tensor.layout": ["x(2).layout == torch.zeros(2, layout=torch.strided).layout"],
        "layout": ["isinstance(torch.strided, torch.layout)"],
        "memory_format": ["x(2, 3).T.clone(memory_format=torch.contiguous_format).stride()"],
        "finfo": [
            "f = torch.finfo(); f.eps, f.tiny, f.min, f.bits, repr(f)",
            "repr(torch.finfo(torch.half))",
            Raises(TypeError, "torch.finfo(torch.int32)"),
        ],
        "iinfo": [
            "torch.iinfo(torch.int64).max, torch.iinfo(torch.uint8).min",
            "repr(torch.iinfo(torch.int8))",
            Raises(TypeError, "torch.iinfo(torch.float32)"),
        ],
        "set_default_tensor_type": [
            "torch.set_default_tensor_type(torch.DoubleTensor); a = torch.ones(1)\n"
            "torch.set_default_tensor_type('torch.FloatTensor'); a, torch.ones(1)"
        ],
        "set_default_device": ["torch.set_default_device(None)"],
        "get_default_device": ["torch.get_default_device()"],
    },
    {
        name: [
            f"torch.{setter}({value!r}); seen = torch.{getter}(); torch.{setter}({usual!r}); seen"
        ]
        for setter, getter, value, usual in [
            ("set_num_threads", "get_num_threads", 2, 1),
            ("use_deterministic_algorithms", "are_deterministic_algorithms_enabled", True, False),
            ("set_float32_matmul_precision", "get_float32_matmul_precision", "high", "highest"),
        ]
        for name in (setter, getter)
    },
)
