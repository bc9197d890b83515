"""Compare every PyTorch name that we have with PyTorch's."""

import pytest

import tinygrad_edu as tg
from tests.parity.names import CLASSES, NAMESPACES, look_up, parameters, shared_names
from tests.parity.table import Raises, assert_same, load_table, outcome

TABLE = load_table()
UNSEEN_SIGNATURES = {
    **dict.fromkeys(["dtype", "layout", "memory_format"], "PyTorch's cannot be called"),
    **dict.fromkeys(
        ["enable_grad", "autograd.enable_grad"],
        "its optional function is taken by __new__, where `inspect` does not look",
    ),
}


@pytest.mark.parametrize("owner", NAMESPACES + CLASSES)
def test_every_name_has_an_entry(torch, owner):
    assert [name for name in shared_names(tg, torch, owner) if not TABLE.get(name)] == []


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", TABLE)
def test_behaves_as_in_pytorch(torch, name):
    for snippet in TABLE[name]:
        try:
            if isinstance(snippet, Raises):
                for framework in (torch, tg):
                    with pytest.raises(snippet.error):
                        outcome(framework, snippet.source)
            else:
                assert_same(outcome(tg, snippet), outcome(torch, snippet))
        except BaseException as error:
            error.add_note(f"in the snippet: {snippet}")
            raise
    assert any(name.split(".")[-1] in str(snippet) for snippet in TABLE[name]), "it is never used"


@pytest.mark.parametrize("owner", NAMESPACES + CLASSES)
def test_signatures_are_pytorchs(torch, owner):
    differing = {}
    for name in shared_names(tg, torch, owner):
        ours, theirs = parameters(look_up(tg, name)), parameters(look_up(torch, name))
        if ours is None or theirs is None or name in UNSEEN_SIGNATURES:
            continue
        if owner == "Tensor":  # each method is a function too, so its `self` has another name
            ours, theirs = ours[1:], theirs[1:]
        if owner == "":  # `function_form` adds this one
            theirs = [parameter for parameter in theirs if parameter != ("out", None)]
        if name == "save":  # PyTorch's own format is a choice here
            theirs.append(("format", "safetensors"))
        if ours != theirs:
            differing[name] = ours, theirs
    assert differing == {}
