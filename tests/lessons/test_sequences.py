import tinygrad_edu as tg


def test_the_gradient_vanishes_or_explodes_on_its_way_back(lesson):
    run = lesson("13_sequences/1_backprop_through_time.py")
    small, middle, large = (sizes[0] / sizes[-1] for sizes in run.sizes.values())
    assert small < 1e-5 and 0.05 < middle < 20 and large > 1e4
    assert tg.allclose(run.rnn.weight_hh_l0.grad, run.grad_W, rtol=1e-3)


def test_only_the_gated_network_remembers(lesson):
    run = lesson("13_sequences/2_gates.py")
    assert run.agrees
    plain, gated = (sizes[0] / sizes[-1] for sizes in run.influence.values())
    assert plain < 1e-5 and gated > 0.01
    assert run.accuracy["plain RNN"] < 0.65 and run.accuracy["LSTM"] > 0.95


def test_the_translator_handles_phrases_that_it_never_saw(lesson):
    run = lesson("13_sequences/3_translator.py")
    assert not {run.pairs[i] for i in run.train} & {run.pairs[i] for i in run.test}
    assert run.accuracy[-1] > 0.9


def test_strips_of_digits_are_read_without_their_places(lesson):
    run = lesson("13_sequences/4_digit_strips.py")
    assert run.accuracy > 0.85 and tg.allclose(run.by_hand, run.ours)
