"""The signatures of PyTorch's C++ functions, which `inspect` cannot see but their schemas give."""

import inspect
from typing import NamedTuple

from tinygrad_edu.operations.making.creation import Options

OWNERS = {"": "", "Tensor": "", "linalg": "linalg_", "nn.functional": ""}


class Argument(NamedTuple):
    name: str
    default: object  # None where there is none, or where PyTorch works it out later
    positional: bool


def overloads(torch, owner, name):
    """The arguments of each form of an operation. The first tensor is left out: it has no name."""
    packet = getattr(torch.ops.aten, OWNERS[owner] + name, None)
    found = []
    for overload in packet.overloads() if packet else []:
        schema = getattr(packet, overload)._schema
        is_real = torch._C._dispatch_has_kernel(f"{schema.name}.{schema.overload_name}".rstrip("."))
        if is_real and not any(argument.is_out for argument in schema.arguments):
            arguments = [
                Argument(a.name, a.default_value, not a.kwarg_only) for a in schema.arguments
            ]
            found.append([argument for argument in arguments if argument.name != "self"])
    return found


def our_arguments(function):
    """Ours, with the keywords of a ``**options`` spelled out. None, if it takes any keyword."""
    found = []
    for p in inspect.signature(function).parameters.values():
        if p.kind is p.VAR_KEYWORD:
            if "Options" not in str(p.annotation):
                return None
            found += [Argument(name, None, False) for name in Options.__annotations__]
        else:
            default = None if p.default is p.empty else p.default
            found.append(Argument(p.name, default, p.kind is not p.KEYWORD_ONLY))
    return found


def _kind(default):
    """Only like defaults compare: one form of conv2d pads by 0, and another by "valid"."""
    return {bool: "number", int: "number", float: "number", str: "text"}.get(type(default))


def differences(ours, forms):
    """The names of the arguments that we lack, take in another order, or give another default."""
    mine = {argument.name: argument for argument in ours}
    differing = set()
    for form in forms:
        differing |= {argument.name for argument in form if argument.name not in mine}
        shared = [argument for argument in form if argument.name in mine]
        for name, default, _ in shared:
            own = mine[name].default
            if _kind(default) and _kind(default) == _kind(own) and own != default:
                differing.add(name)
        by_place = [a.name for a in shared if a.positional and mine[a.name].positional]
        our_order = [name for name in mine if name in by_place]
        differing |= {a for a, b in zip(by_place, our_order, strict=True) if a != b}
    return differing
