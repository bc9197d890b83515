"""Write an operation's arguments once, and try them on its function, method and in-place forms."""

import ast

import tinygrad_edu as tg
from tests.parity.names import look_up
from tests.parity.table import Raises


def forms(names, *calls):
    """Table entries for each form that we have of each of the space-separated `names`.

    A call is what stands between the function's brackets, or a `Raises` of that. The in-place
    form gets the first call only, so that one must keep its first argument's shape and dtype.
    """
    table = {}
    for name in names.split():
        owner, _, last = name.rpartition(".")
        as_method = not owner and hasattr(tg.Tensor, name)
        if not as_method or name in tg.__all__:
            look_up(tg, name)
            table[name] = [_spell(_function, name, call) for call in calls]
        if as_method:
            table[f"Tensor.{last}"] = [_spell(_method, name, call) for call in calls]
        if not owner and hasattr(tg.Tensor, f"{name}_") and isinstance(calls[0], str):
            table[f"Tensor.{name}_"] = [_in_place(name, calls[0])]
    return table


def merged(*tables):
    """One table, in which a name has the snippets that any of `tables` gives it."""
    whole = {}
    for table in tables:
        for name, snippets in table.items():
            whole.setdefault(name, []).extend(snippets)
    return whole


def _spell(form, name, call):
    if isinstance(call, Raises):
        return Raises(call.error, form(name, call.source))
    return form(name, call)


def _function(name, call):
    return f"torch.{name}({call})"


def _method(name, call):
    first, rest = _split(call)
    return f"({first}).{name}({rest})"


def _in_place(name, call):
    first, rest = _split(call)
    return f"y = {first}; y.{name}_({rest}) is y, y"


def _split(call):
    parsed = ast.parse(f"f({call})", mode="eval").body
    first, *rest = map(ast.unparse, [*parsed.args, *parsed.keywords])
    return first, ", ".join(rest)
