"""Checks on whole families of the operations that PyTorch writes in C++."""

import inspect
import pickle

import numpy as np
import pytest

import tinygrad_edu as tg
from tests.parity.names import look_up, shared_names
from tests.parity.schemas import OWNERS, Argument, differences, our_arguments, overloads

# Arguments in PyTorch's schemas that we do not take by name. Passing one is a TypeError.
LEFT_OUT = {
    "cov": {"aweights", "fweights"},
    "fill_diagonal_": {"wrap"},
    "gather": {"sparse_grad"},
    "searchsorted": {"sorter"},
    "svd": {"compute_uv"},
    "linalg.svd": {"driver"},
    "linalg.svdvals": {"driver"},
    **{name: {"out_dtype"} for name in ["addmm", "baddbmm", "bmm", "mm"]},
    **{name: {"memory_format"} for name in ["is_contiguous", "resize_", "resize_as_"]},
    "expand": {"implicit"},
    "to": {"layout", "other", "pin_memory"},
    "view": {"dtype"},
    # These we take, but only by place.
    **{name: {"from"} for name in ["random_", "uniform_"]},
    **{name: {"indices", "sections"} for name in ["hsplit", "vsplit"]},
    "tensor_split": {"indices", "sections", "tensor_indices_or_sections"},
    "isin": {"element", "test_element"},
    "result_type": {"scalar", "scalar1", "scalar2"},
}


@pytest.mark.parametrize("owner", OWNERS)
def test_keywords_their_order_and_defaults_are_pytorchs(torch, owner):
    found, expected = {}, {}
    for name in shared_names(tg, torch, owner):
        if inspect.isbuiltin(theirs := look_up(torch, name)) or inspect.ismethoddescriptor(theirs):
            forms = overloads(torch, owner, name.split(".")[-1])
            if forms and (ours := our_arguments(look_up(tg, name))) is not None:
                found[name] = differences(ours, forms)
                expected[name] = LEFT_OUT.get(name.removeprefix("Tensor."), set())
    assert len(found) > 5
    assert found == expected


def test_a_wrong_keyword_order_or_default_is_noticed(torch):
    def topk(input, dim=0, k=1, largest=True):
        pass

    ours = our_arguments(topk)
    assert ours[1] == Argument("dim", 0, True)
    assert differences(ours, overloads(torch, "", "topk")) == {"dim", "k", "sorted"}
    ours = our_arguments(lambda input, k, dim=-1, largest=False, sorted=True: None)
    assert differences(ours, overloads(torch, "", "topk")) == {"largest"}


def test_each_function_has_the_method_and_in_place_form_that_pytorch_has(torch):
    functions = [name for name in tg.__all__ if inspect.isfunction(getattr(tg, name))]
    forms = [form for name in functions for form in (name, f"{name}_")]
    lacking = {f for f in forms if hasattr(torch.Tensor, f) and not hasattr(tg.Tensor, f)}
    assert lacking == {"float_power_"}  # it works on float64 only, where it is pow_


@pytest.mark.parametrize("data", [np.ones((2, 2)), [1.0, 2.0], 2.0])
@pytest.mark.parametrize(
    ("function", "rest"),
    [(tg.exp, ()), (tg.tile, ((2,),)), (tg.deg2rad, ()), (tg.squeeze, ()), (tg.linalg.norm, ())],
)
def test_a_function_given_no_tensor_says_so(function, rest, data):
    with pytest.raises(TypeError, match=f"{function.__name__} expects a tensor"):
        function(data, *rest)


def test_a_later_argument_that_is_no_tensor_is_named_too():
    with pytest.raises(TypeError, match="gather expects a tensor, but got list"):
        tg.gather(tg.ones(2), 0, [0])


def test_out_is_refused_where_there_are_several_results():
    with pytest.raises(TypeError, match="takes no `out=`"):
        tg.sort(tg.ones(2), out=(tg.ones(2), tg.ones(2).long()))


def test_functions_can_be_pickled_as_part_of_a_model():
    for function in [tg.tanh, tg.multiply, tg.linalg.norm, tg.FloatTensor]:
        assert pickle.loads(pickle.dumps(function)) is function


def test_a_leaf_that_requires_grad_refuses_to_change_its_own_shape():
    with pytest.raises(RuntimeError, match=r"Write `x = x.unsqueeze\(\.\.\.\)`"):
        tg.ones(2, requires_grad=True).unsqueeze_(0)


def test_matplotlib_plots_tensors():
    from matplotlib.figure import Figure

    axes, x = Figure().subplots(), tg.linspace(0, 1, 5)
    (line,) = axes.plot(x, x**2)
    (losses,) = axes.plot(list(x))
    np.testing.assert_allclose(line.get_xydata(), tg.stack([x, x**2], 1))
    np.testing.assert_allclose(losses.get_ydata(), x)
    assert axes.imshow(tg.eye(3)).get_array().trace() == 3
    assert axes.hist(x, bins=2)[0].sum() == 5
    assert len(axes.scatter(x, x, c=(x > 0.5).long()).get_offsets()) == 5
