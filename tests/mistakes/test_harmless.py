"""The checks never raise, keep nothing alive, and do not grow."""

import warnings
import weakref

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.mistakes import warning


def search_the_callers_variables():
    optim.SGD([tg.ones(1, requires_grad=True)], lr=0.1).step()


def test_a_search_runs_no_code_of_the_users_objects():
    class Settings:
        __slots__ = ()

        def __getattr__(self, name):
            raise KeyError(name)

        def run(self):
            dead = weakref.proxy(nn.ReLU())
            search_the_callers_variables()
            return type(dead)

    assert Settings().run() is weakref.CallableProxyType


def test_a_search_keeps_no_variable_alive():
    tensor = tg.zeros(5)
    ref = weakref.ref(tensor)
    search_the_callers_variables()
    del tensor
    assert ref() is None


def test_a_search_leaves_the_users_own_locals_whole(rate=0.1):
    settings = locals()
    search_the_callers_variables()
    assert settings["rate"] == rate


def test_a_model_and_its_graph_are_freed():
    def train():
        model = tg.models.MLP(4, [3], 1, dropout=0.5)
        adam = optim.Adam(model.parameters())
        for _ in range(5):
            adam.zero_grad()
            loss = model(tg.randn(8, 4)).sum()
            loss.backward()
            adam.step()
        return [weakref.ref(x) for x in (model, adam, model.fc1.weight, loss.grad_fn)]

    assert [ref() for ref in train()] == [None] * 4


def test_a_warning_that_repeats_with_new_numbers_takes_no_more_memory():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        for value in range(1, 50):
            tg.tensor(-float(value), requires_grad=True).sqrt().backward()
    assert len(caught) == 1 and max(map(len, warning._registries.values())) <= 3
