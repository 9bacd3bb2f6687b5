from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.special import softmax

from latticescope.mean_field import Pairwise, mean_field, unary_from_labels, unary_from_probabilities
from tests import reference

pytestmark = pytest.mark.usefixtures("device")


def message_matrix(positions):
    """ν K ν in float64."""
    matrix = reference.Lattice(positions).apply(np.eye(len(positions)))
    scale = matrix.sum(axis=1) ** -0.5
    return scale[:, None] * matrix * scale


def reference_beliefs(unary, terms, iterations):
    coupling, beliefs = sum(weight * message_matrix(each) for each, weight in terms), softmax(-unary, axis=1)
    for _ in range(iterations):
        beliefs = softmax(coupling @ beliefs - unary, axis=1)
    return beliefs


@pytest.mark.parametrize("iterations", [1, 5])
def test_known_answer(known, iterations):
    given, expected = known["crf_d2"]["input"], known["crf_d2"]["expected"][f"Q{iterations}_lattice"]
    terms = [(Pairwise(given["features"]), given["weight"])]
    np.testing.assert_allclose(
        mean_field(unary_from_probabilities(given["probabilities"]), terms, iterations), expected, atol=1e-6
    )


def test_known_unary_from_labels(known):
    given, expected = known["unary_from_labels"]["input"], known["unary_from_labels"]["expected"]
    unary = unary_from_labels(given["labels"], given["n_labels"], given["gt_prob"])
    np.testing.assert_allclose(unary, expected["unary"], atol=1e-9)


@pytest.mark.parametrize("labels", [1, 2, 4, 5, 31, 200])
def test_two_kernels_match_the_reference(rng, labels):
    unary, terms = rng.random((150, labels)) * 6, [(rng.normal(size=(150, 2)), 1.5), (rng.normal(size=(150, 5)), 3)]
    beliefs = mean_field(unary, [(Pairwise(positions), weight) for positions, weight in terms], 4)
    np.testing.assert_allclose(beliefs, reference_beliefs(unary, terms, 4), atol=5e-5)


def test_far_from_the_origin_it_is_as_accurate(rng):
    unary, positions = rng.random((100, 3)) * 3, rng.normal(size=(100, 3)) + 1e8
    beliefs = mean_field(unary, [(Pairwise(positions), 3)], 3)
    np.testing.assert_allclose(beliefs, reference_beliefs(unary, [(positions, 3)], 3), atol=5e-5)


def test_without_messages_it_is_an_accurate_softmax(rng):
    unary = rng.uniform(-15, 15, (3000, 7)).astype(np.float32)
    np.testing.assert_allclose(mean_field(unary, []), softmax(-unary.astype(float), axis=1), rtol=1e-5)


def test_an_all_infinite_unary_is_one_with_no_preference(rng):
    unary, terms = rng.random((60, 3)), [(Pairwise(rng.normal(size=(60, 2))), 4)]
    unary[7] = 0
    expected = mean_field(unary, terms)
    unary[7] = np.inf
    np.testing.assert_array_equal(mean_field(unary, terms), expected)


def test_an_infinite_cost_rules_a_label_out_against_all_votes():
    beliefs = mean_field([[0, 9]] * 9 + [[np.inf, 5]], [(Pairwise(np.zeros((10, 1))), 100)])
    assert beliefs[9].tolist() == [0, 1]
    assert beliefs[0, 0] > 0.99


def test_probabilities_of_zero_are_clipped():
    np.testing.assert_allclose(unary_from_probabilities([[0, 1], [0, 0]]), -np.log([[1e-5, 1], [1e-5, 1e-5]]))


@pytest.mark.parametrize("foreground", [[0.2, 0.6], [[0.2], [0.6]], np.uint8([51, 153])])
def test_one_channel_is_two_classes(foreground):
    np.testing.assert_allclose(np.exp(-unary_from_probabilities(foreground)), [[0.8, 0.2], [0.4, 0.6]], rtol=1e-6)


def test_a_kernel_serves_many_calls_layouts_and_threads(rng):
    unary, kernel = rng.integers(0, 5, (20_000, 3)).astype(np.float32), Pairwise(rng.normal(size=(20_000, 3)))
    before, expected = unary.copy(), mean_field(unary, [(kernel, 3)])
    variants = [unary.astype(float), unary.astype(np.uint16), np.asfortranarray(unary), unary.repeat(2, 1)[:, ::2]]
    with ThreadPoolExecutor(2) as threads:
        for beliefs in threads.map(lambda each: mean_field(each, [(kernel, 3)]), variants):
            np.testing.assert_allclose(beliefs, expected, atol=1e-6)
    np.testing.assert_array_equal(unary, before)


def test_a_point_s_weights_are_its_row_of_the_message(rng):
    positions = rng.normal(size=(80, 4))
    row = message_matrix(positions)[11]
    np.testing.assert_allclose(Pairwise(positions).weights_of(11), row / row.sum(), atol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda kernel: mean_field([[np.inf, 1], [np.nan, 0]], [(kernel, 1)]), r"unary\[1, 0\] is NaN"),
        (lambda kernel: mean_field(np.zeros((3, 2)), [(kernel, 1)]), "2 positions, and unary 3 rows"),
        (lambda kernel: mean_field([0, 1], [(kernel, 1)]), r"must be \(n, L\)"),
        (lambda kernel: mean_field(np.eye(2), [(kernel, np.nan)]), "weight must be a finite"),
        (lambda kernel: mean_field(np.eye(2), [(kernel, 1)], -1), "iterations"),
        (lambda kernel: Pairwise([[0], [np.nan]]), r"positions\[1, 0\] is NaN"),
        (lambda kernel: unary_from_probabilities([0.5, np.nan]), r"probabilities\[1\] is NaN"),
        (lambda kernel: unary_from_probabilities([[-3.0, 2.0]]), "logits"),
        (lambda kernel: unary_from_probabilities(np.zeros((4, 3))), "all 0"),
        (lambda kernel: unary_from_labels([4], 3), "from 0 to 3"),
        (lambda kernel: unary_from_labels([1], 3, 1.0), "confidence"),
    ],
)
def test_refuses_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call(Pairwise([[0], [1]]))
