"""The names that other packages, such as torchinfo and torchmetrics, ask of PyTorch."""

_NET = "m = nn.Sequential(nn.Linear(2, 3), nn.ReLU(), nn.Tanh()); "
_VERSION = "v = torch.torch_version.TorchVersion('2.16.0'); "
# We answer as a build for the CPU and for one process does.
_IS_PYTORCH = "torch.__name__ == 'torch'"

TABLE = {
    **{f"jit.{name}": [f"torch.jit.{name}()"] for name in ["is_scripting", "is_tracing"]},
    **{
        f"jit.{name}": [f"torch.jit.{name}(lambda a: a * 2)(x(2))"] for name in ["export", "unused"]
    },
    "jit.ignore": ["torch.jit.ignore(lambda: 1)(), torch.jit.ignore()(lambda: 2)()"],
    "jit.ScriptModule": ["isinstance(nn.ReLU(), torch.jit.ScriptModule)"],
    "distributed.is_available": [f"not torch.distributed.is_available() or {_IS_PYTORCH}"],
    "distributed.is_initialized": ["torch.distributed.is_initialized()"],
    "_C._log_api_usage_once": ["torch._C._log_api_usage_once('a')"],
    "version.__version__": ["torch.version.__version__.split('+')[0]"],
    "version.cuda": [f"torch.version.cuda is None or {_IS_PYTORCH}"],
    **{f"version.{name}": [f"torch.version.{name}"] for name in ["debug", "hip", "rocm", "xpu"]},
    "torch_version.TorchVersion": [
        _VERSION + "v > '2.2', v <= (2, 9), v == '2.16', v < '10', v == 'x', v[:3]",
    ],
    "utils.hooks.RemovableHandle": [
        "isinstance(nn.ReLU().register_forward_hook(print), torch.utils.hooks.RemovableHandle)"
    ],
    "nn.modules.container": [
        "nn.modules.container.Sequential is nn.Sequential, nn.modules.Linear is nn.Linear"
    ],
    "nn.parameter.is_lazy": [
        "[nn.parameter.is_lazy(m.weight) for m in (nn.LazyLinear(2), nn.Linear(1, 2))]"
    ],
    "Tensor.untyped_storage": [
        "a = torch.ones(10); s = a[2:4].untyped_storage(); "
        "s.nbytes(), s.size(), len(s), s.data_ptr() == a.data_ptr()"
    ],
    "nn.Module._modules": [
        _NET + "d = m._modules; isinstance(d, dict), [*reversed(d.items())], [*reversed(d)]",
        _NET + "d = m._modules; m.extra = nn.ReLU(); d.copy(), {**d}, d | {}, {} | d, d != dict(d)",
        _NET + "import copy; copy.deepcopy(m._modules), m._modules.popitem(), m",
        _NET + "m._modules = dict(list(m._modules.items())[:2]); run(m, x(2))",
    ],
    **{
        f"{owner}.bfloat16": [  # a known difference: PyTorch converts, and we say that we cannot
            f"""
            try:
                refused = {value}.bfloat16() is None
            except NotImplementedError:
                refused = True
            refused != ({_IS_PYTORCH})
            """
        ]
        for owner, value in [("Tensor", "x(2)"), ("nn.Module", "nn.Linear(1, 1)")]
    },
    "nn.Module._apply": [_NET + "m._apply(lambda t: t * 2)"],
    "nn.Module._load_from_state_dict": [
        """
        class Renamed(nn.Linear):
            def _load_from_state_dict(self, state, prefix, *rest):
                state[prefix + "weight"] = state.pop(prefix + "old")
                super()._load_from_state_dict(state, prefix, *rest)
        m, state = nn.Sequential(Renamed(2, 1, bias=False)), {"0.old": torch.ones(1, 2)}
        m.load_state_dict(state), m.state_dict(), list(state)
        """
    ],
}
TABLE["utils.tensorboard.SummaryWriter"] = [  # tests/compat/test_tools.py has its other methods
    """
    import importlib, tempfile
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
    board = importlib.import_module(f"{torch.__name__}.utils.tensorboard")
    with tempfile.TemporaryDirectory() as folder:
        with board.SummaryWriter(folder) as writer:
            writer.add_scalar("training loss", x(2).sum(), 7)
        points = EventAccumulator(folder).Reload().Scalars("training loss")
    [(point.step, point.value) for point in points]
    """
]
