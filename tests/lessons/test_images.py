import tinygrad_edu as tg


def test_a_feature_map_moves_with_the_image(lesson):
    run = lesson("12_images/1_convolution.py")
    assert tg.allclose(run.ours, run.by_hand) and run.by_hand.abs().max() > 2
    assert tg.equal(run.by_hand[0].roll((3, 3), (1, 2)), run.by_hand[1])
    assert run.walk.grad(run.kernel).flatten().tolist() == [4, 6, 3, 5]  # sums of four pixels


def test_larger_squares_notice_a_shift_less(lesson):
    run = lesson("12_images/2_pooling.py")
    changes = list(run.change.values())
    assert changes == sorted(changes, reverse=True) and changes[0] > 0.8 and changes[-1] < 0.05
    assert tg.equal(run.F.max_pool2d(run.maps, 3), run.max_pool(run.maps, 3))
    assert run.walk.grad(run.x).tolist() == [[[[0, 10, 0, 0], [0, 0, 20, 0]]]]


def test_a_smaller_cnn_beats_a_dense_network_on_moved_digits(lesson):
    run = lesson("12_images/3_cnn_on_digits.py")
    assert run.sizes["CNN"] < run.sizes["dense"] / 2
    assert run.accuracy["CNN"] > max(0.85, run.accuracy["dense"] + 0.15)


def test_only_he_initialisation_keeps_the_size(lesson):
    run = lesson("12_images/4_initialisation.py")
    for sizes, end in [(run.forward, -1), (run.backward, 0)]:
        twice, right, half, ours = (each[end] for each in sizes.values())
        assert twice > 1e5 and half < 1e-5 and 0.2 < right < 5 and 0.2 < ours < 5


def test_batch_norm_learns_from_any_start(lesson):
    run = lesson("12_images/5_batch_norm.py")
    assert run.agrees == [True, True]
    without, with_it = run.accuracy.values()
    assert max(without[0], without[-1]) < 0.3 and without[2] > 0.75
    assert min(with_it) > 0.7


def test_depth_hurts_only_a_plain_network(lesson):
    plain, residual = lesson("12_images/6_residual_connections.py").losses.values()
    assert plain[24][-1] > 2 * plain[2][-1]
    assert residual[24][-1] < min(residual[2][-1], plain[24][-1] / 5)
