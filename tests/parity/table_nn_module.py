"""Module itself, its containers and its hooks."""

from tests.parity.table import Raises

NET = """
from collections import OrderedDict
net = nn.Sequential(OrderedDict(a=nn.Linear(3, 4), act=nn.Tanh(), b=nn.Sequential(nn.Linear(4, 2))))
net.a.register_buffer("seen", torch.ones(2))
net.b.register_buffer("scratch", torch.ones(1), persistent=False)
net.again = net.act
log = []
"""


def on_net(*lines):
    return NET + "\n".join(lines)


METHODS = {
    "add_module": [
        on_net("net.add_module('c', nn.ReLU())", "net"),
        Raises(KeyError, on_net("net.add_module('c.d', nn.ReLU())")),
        Raises(TypeError, on_net("net.add_module('c', nn.ReLU)")),
    ],
    "register_module": [on_net("net.register_module('c', None)", "net")],
    "register_parameter": [
        on_net("net.register_parameter('w', nn.Parameter(torch.ones(2)))", "net"),
        Raises(TypeError, on_net("net.register_parameter('w', torch.ones(2))")),
        Raises(TypeError, on_net("net.a.weight = torch.ones(2)", "net")),
    ],
    "register_buffer": [
        on_net("net.a.seen = torch.zeros(3)", "net"),
        Raises(KeyError, on_net("net.register_buffer('a', torch.ones(1))")),
    ],
    "apply": [on_net("net.apply(lambda m: log.append(type(m).__name__))", "log")],
    "buffers": [on_net("list(net.buffers()), list(net.buffers(recurse=False))")],
    "children": [on_net("list(net.children())")],
    "modules": [on_net("list(net.modules()), list(net.modules(remove_duplicate=False))")],
    "parameters": [on_net("list(net.parameters()), list(net.parameters(recurse=False))")],
    "named_buffers": [on_net("list(net.named_buffers(prefix='p'))")],
    "named_children": [on_net("list(net.named_children())")],
    "named_modules": [on_net("list(net.named_modules(prefix='p'))")],
    "named_parameters": [
        on_net(
            "net.twin = net.a",
            "[list(net.named_parameters(remove_duplicate=once)) for once in (True, False)]",
        )
    ],
    "get_submodule": [
        on_net("net.get_submodule('b.0'), net.get_submodule('')"),
        Raises(AttributeError, on_net("net.get_submodule('a.weight')")),
    ],
    "get_parameter": [
        on_net("net.get_parameter('b.0.bias')"),
        Raises(AttributeError, on_net("net.get_parameter('a.seen')")),
    ],
    "get_buffer": [on_net("net.get_buffer('a.seen')")],
    "train": [
        on_net("net.eval().a.train()", "[m.training for m in net.modules()]"),
        Raises(ValueError, on_net("net.train(x(2, 3))")),
    ],
    "eval": [on_net("[m.training for m in net.eval().modules()]")],
    "requires_grad_": [on_net("net.a.requires_grad_(False)", "run(net, x(5, 3))")],
    "zero_grad": [
        on_net(
            "net(x(5, 3)).sum().backward()",
            "net.a.zero_grad(), net.b.zero_grad(set_to_none=False)",
            "[p.grad for p in net.parameters()]",
        )
    ],
    "to": [
        on_net("net.to('cpu').to(torch.float64).to(device=torch.device('cpu'))"),
        Raises(TypeError, on_net("net.to(torch.int64)")),
    ],
    "float": [on_net("net.double().float()")],
    "double": [on_net("run(net.double(), x(2, 3).double())")],
    "half": [on_net("net.half()")],
    "type": [on_net(f"net.type(torch.{kind})") for kind in ("float64", "DoubleTensor")],
    "cpu": [on_net("net.cpu() is net")],
    "cuda": ["nn.ReLU().cuda()", Raises(Exception, on_net("net.cuda()"))],
    "extra_repr": [on_net("net.extra_repr(), net.a.extra_repr()")],
    "forward": [
        on_net("net.forward(x(2, 3))"),
        Raises(NotImplementedError, "nn.Module()(x(2))"),
    ],
    "state_dict": [on_net("net.state_dict(prefix='p.'), net.a.state_dict(keep_vars=True)")],
    "load_state_dict": [
        on_net("repr(net.load_state_dict({k: v + 1 for k, v in net.state_dict().items()})), net"),
        on_net("tuple(net.load_state_dict({'a.bias': torch.ones(4), 'z': 1}, strict=False)), net"),
        on_net(
            "doubled = {k: v.double() for k, v in net.state_dict().items()}",
            "net.load_state_dict(doubled, assign=True)",
            "list(net.parameters()), net",
        ),
        Raises(RuntimeError, on_net("net.load_state_dict({})")),
        Raises(RuntimeError, on_net("net.load_state_dict({'a.bias': torch.ones(3)}, False)")),
        Raises(TypeError, on_net("net.load_state_dict('model.pt')")),
    ],
    "register_forward_pre_hook": [
        on_net(
            "net.a.register_forward_pre_hook(lambda m, args: args[0] * 2)",
            "net.a.register_forward_pre_hook(lambda m, args: (args[0] + 1,), prepend=True)",
            "net.b.register_forward_pre_hook(lambda m, a, k: ((-a[0],), k), with_kwargs=True)",
            "run(net, x(2, 3))",
        )
    ],
    "register_forward_hook": [
        on_net(
            "net.a.register_forward_hook(lambda m, args, out: log.append((args, out)))",
            "net.a.register_forward_hook(lambda m, a, k, y: y * 2, with_kwargs=True, prepend=True)",
            "net.b.register_forward_hook(lambda m, args, out: out * 0).remove()",
            "run(net, x(2, 3)), log",
        ),
        on_net(
            "net.a.register_forward_hook(lambda m, args, out: log.append(out), always_call=True)",
            "try: net(x(2, 7))",
            "except RuntimeError: log.append('raised')",
            "log",
        ),
    ],
    "register_full_backward_hook": [
        on_net(
            "for m in (net.a, net.act, net):",
            "    m.register_full_backward_hook(lambda m, gi, go: log.append((gi, go)))",
            "net.b.register_full_backward_hook(lambda m, gi, go: (gi[0] * 3,))",
            f"net({given}).sum().backward()",
            "sorted(log, key=lambda entry: entry[1][0].sum().item()), net.a.weight.grad",
        )
        for given in ("x(2, 3)", "torch.ones(2, 3)")
    ]
    + [
        on_net(
            "net.act.register_full_backward_hook(lambda m, gi, go: (gi[0] * 3,))",
            "given = x(2, 3)",
            "torch.autograd.grad(net(given).sum(), given, create_graph=True)",
        )
    ],
    "register_full_backward_pre_hook": [
        on_net(
            "net.a.register_full_backward_pre_hook(lambda m, go: (-go[0],))", "run(net, x(2, 3))"
        )
    ],
    "register_backward_hook": [
        on_net(
            "net.act.register_backward_hook(lambda m, gi, go: log.append((gi, go)))",
            "net(x(2, 3)).sum().backward()",
            "log",
        )
    ],
}

TABLE = {f"nn.Module.{name}": snippets for name, snippets in METHODS.items()} | {
    "nn.Module": [
        "nn.Module()",
        Raises(TypeError, "nn.Sigmoid(x(2))"),
        Raises(
            AttributeError,
            """
            class Net(nn.Module):
                def __init__(self):
                    self.layer = nn.Linear(2, 2)
            Net()
            """,
        ),
    ],
    "nn.Parameter": [
        "p = nn.Parameter(x(2, 3)); p, p.is_leaf, repr(p), type(p * 2).__name__",
        "nn.Parameter(ints(3, 2), requires_grad=False), nn.Parameter()",
        Raises(RuntimeError, "nn.Parameter(ints(3, 2))"),
    ],
    "nn.Buffer": [
        """
        net = nn.Module()
        net.a, net.b = nn.Buffer(torch.ones(2)), nn.Buffer(torch.ones(3), persistent=False)
        net, list(net.named_buffers())
        """
    ],
    "nn.UninitializedParameter": [
        "p = nn.UninitializedParameter(); r = repr(p); p.materialize((2, 3)); r, p.shape, p.dtype",
        Raises(ValueError, "nn.UninitializedParameter().numel()"),
    ],
    "nn.UninitializedBuffer": [
        "b = nn.UninitializedBuffer(); r = repr(b); b.materialize((2,)); r, type(b).__name__",
        Raises(RuntimeError, "nn.UninitializedBuffer().shape"),
    ],
    "nn.Sequential": [
        on_net("run(net, x(2, 3)), net[1:], net[-2], len(net)"),
        """
        net = nn.Sequential(nn.ReLU(), nn.Tanh()) + nn.Sequential(nn.Sigmoid())
        net.append(nn.GELU()).insert(1, nn.ELU()).extend([nn.SiLU()])
        net[0] = nn.Identity()
        del net[2]
        net.pop(-2), net
        """,
        Raises(IndexError, "nn.Sequential(nn.ReLU())[1]"),
        Raises(TypeError, "nn.Sequential([nn.ReLU()])"),
    ],
    "nn.ModuleList": [
        """
        layers = nn.ModuleList(nn.Sequential(nn.Linear(2, 2)) for _ in range(3))
        layers += [nn.ReLU(), nn.Tanh(), nn.Tanh()]
        layers.insert(1, nn.ELU())
        del layers[0]
        layers, layers[1:4], layers[::-1], layers.pop(1), layers + layers, nn.ModuleList()
        """,
        Raises(NotImplementedError, "nn.ModuleList([nn.ReLU()])(x(2))"),
        Raises(TypeError, "nn.ModuleList(nn.ReLU())"),
    ],
    "nn.ModuleDict": [
        """
        d = nn.ModuleDict({'b': nn.Linear(2, 2), 'a': nn.ReLU()})
        d.update([('c', nn.Tanh()), ['d', nn.ELU()]])
        del d['d']
        d.pop('a'), d, 'b' in d, 'a' in d, list(d.items()), list(d.keys()), len(d), d.b is d['b']
        """,
        Raises(KeyError, "nn.ModuleDict()['a']"),
    ],
    "nn.ParameterList": [
        """
        p = nn.ParameterList([torch.ones(2, 3), 3]).append(nn.Parameter(torch.zeros(1)))
        p[0] = torch.ones(4)
        p, p[1:], list(p), len(p), p[-1]
        """,
        Raises(IndexError, "nn.ParameterList()[0]"),
    ],
    "nn.ParameterDict": [
        """
        p = nn.ParameterDict({'b': torch.ones(2, 3), 'a': 1, 'c': torch.ones(2)})
        p.update([('z', torch.ones(1)), ('y', torch.ones(1))])
        p.pop('c'), p, list(p.items()), 'b' in p, p.get('q', 4), len(p)
        """
    ],
    "nn.DataParallel": ["run(nn.DataParallel(nn.Linear(3, 2), device_ids=[0, 1]), x(4, 3))"],
}
