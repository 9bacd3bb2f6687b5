import math
from itertools import combinations_with_replacement, product

import numpy as np
import pytest

import latticescope as ls
from latticescope.convolution.arithmetic import products
from latticescope.convolution.detail import kept_detail
from latticescope.convolution.gridding import hdc_rule, is_hole_free, suggest_rates
from latticescope.convolution.stacks import Layer, apply_layer, convolutions, costs, fields
from latticescope.convolution.usage import coverage, trace, usage_counts
from latticescope.convolution.windows import windows

POOLINGS = [Layer("max", 2, 1, 2)] * 4


def test_field_sizes_and_jumps_are_the_known_ones(known):
    case = known["receptive_fields"]
    for rates, sides in zip(case["input"]["rates"], case["expected"]["sides"], strict=True):
        assert [side for side, _ in fields(convolutions(rates))] == sides
    assert fields(POOLINGS)[-1] == (16, known["four_poolings"]["expected"]["jump"])


def test_every_known_list_of_rates(known):
    cases = [case for name, case in known.items() if name.startswith("hdc_")]
    assert len(cases) == 11
    for case in cases:
        rates, expected = case["input"]["rates"], case["expected"]
        rule, counts = hdc_rule(rates), usage_counts(convolutions(rates))
        assert (rule.gap, rule.gap_fits, rule.common_factor) == tuple(
            expected[key] for key in ("M2", "rule_passes", "gcd")
        )
        assert rule.passes == (expected["rule_passes"] and expected["gcd"] == 1)
        assert is_hole_free(rates) == expected["hole_free"]
        assert coverage(counts, counts)[:2] == (expected["side"] ** 2, expected["covered_2d"])
        assert np.array_equal(ls.receptive_field(rates), np.outer(expected["usage_1d"], expected["usage_1d"]))


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_the_exact_test_agrees_with_counting(size):
    for rates in product(range(1, 10), repeat=3):
        assert is_hole_free(rates, size) == usage_counts(convolutions(rates, size)).all()


def test_the_rule_is_exact_for_3x3_kernels_with_rising_rates_from_1():
    for depth in 0, 1, 2, 3:
        for rest in combinations_with_replacement(range(1, 30), depth):
            assert hdc_rule([1, *rest]).passes == is_hole_free([1, *rest])
    assert is_hole_free([1, 1, 9], 5) and not hdc_rule([1, 1, 9], 5).passes


@pytest.mark.parametrize(("depth", "size"), [(12, 7), (21, 3), (45, 3)])
def test_counts_never_overflow(depth, size):
    counts = ls.receptive_field([1] * depth, size)
    assert sum(counts.ravel().tolist()) == size ** (2 * depth) > 2**63
    assert counts.min() == 1


def test_a_deep_strided_stack_is_traced_within_the_picture():
    layers = [Layer("convolution", 7, 64, 4)] * 12
    assert fields(layers)[-1][0] == 1 + 6 * 64 * (4**12 - 1) // 3
    assert [len(level.counts) for level in trace(layers, 512, 100)] == [512, 128, 32, 8, 2, *[1] * 8]


def test_traced_counts_are_the_stacks_own_weights(rng):
    """Under mean kernels an impulse at a pixel gives the output that pixel's share of the paths."""
    for _ in range(40):
        layers = [Layer("convolution", *rng.integers(1, [6, 5, 4]).tolist()) for _ in range(rng.integers(1, 5))]
        size = int(rng.integers(1, 40))
        levels = trace(layers, size, int(rng.integers(size)))
        output, maps = levels[-1].field.start, np.zeros((size, size, size, 1), np.float32)
        maps[np.arange(size), :, np.arange(size)] = 1  # each column in turn
        for layer in layers:
            maps = apply_layer(maps, layer)
        counts, paths = levels[0].counts, math.prod(each.kernel_size for each in layers)
        np.testing.assert_allclose(maps[:, output, output, 0], counts * counts.sum() / paths**2, atol=1e-6)
        assert len(levels[0].field) == fields(layers)[-1][0]
        assert levels[-1].centres(output) == (levels[0].field.start + levels[0].field.stop - 1) / 2


def test_four_poolings_read_the_block_that_holds_the_pixel():
    for pixel in range(64):
        assert trace(POOLINGS, 64, pixel)[0].field == range(pixel // 16 * 16, pixel // 16 * 16 + 16)


@pytest.mark.parametrize(("depth", "size"), [(1, 3), (2, 5), (3, 2), (3, 3), (3, 4)])
def test_no_hole_free_stack_beats_the_suggested_one(depth, size):
    stacks = combinations_with_replacement(range(1, size ** (depth - 1) + 2), depth)
    merits = sorted((1 + (size - 1) * sum(rates), max(rates)) for rates in stacks if is_hole_free(rates, size))
    for field in range(1, size**depth + 1):
        rates = suggest_rates(depth, field, size)
        counts = usage_counts(convolutions(rates, size))
        assert len(rates) == depth and counts.all()
        assert (len(counts), max(rates)) == next(each for each in merits if each[0] >= field)
    with pytest.raises(ValueError, match=f"at most {size**depth} pixels.*needs a depth of {depth + 1}"):
        suggest_rates(depth, size**depth + 1, size)


def test_costs_follow_sizes_and_channels():
    found = costs([Layer(rate=2), Layer("max", 2, 1, 2), Layer(kernel_size=5, stride=2)], (30, 41, 3), 8)
    assert [(each.down.length, each.across.length, each.outputs) for each in found] == [
        (30, 41, 8),
        (15, 21, 8),
        (8, 11, 8),
    ]
    assert [each.parameters for each in found] == [9 * 3 * 8 + 8, 0, 25 * 8 * 8 + 8]
    assert [each.operations for each in found] == [9 * 3 * 8 * 30 * 41, 4 * 8 * 15 * 21, 25 * 8 * 8 * 8 * 11]


def test_products_add_up_to_the_convolution(rng):
    image, kernel = rng.normal(size=(6, 7, 2)), rng.normal(size=(3, 3, 2))
    for rate, stride, padding in product((1, 2), (1, 2, 3), ("same", "valid")):
        terms = products(image, kernel, *windows(image.shape[:2], 3, rate, stride, padding))
        expected = ls.dilated_conv2d(image, kernel[..., None], rate, padding, stride=stride)[..., 0]
        np.testing.assert_allclose(terms.sum(axis=(2, 3, 4)), expected, atol=1e-5)


def test_pooling_cannot_tell_small_objects_apart_and_dilation_can():
    objects = np.zeros((3, 48, 48), bool)
    objects[0, 16:20, 16:28] = objects[1, 16:28, 16:20] = objects[2, 27:31, 20:32] = True
    pooled, dilated = kept_detail(objects, POOLINGS), kept_detail(objects, convolutions([1, 2, 4]), 0.85)
    assert (pooled.outputs == pooled.outputs[0]).all()
    assert pooled.overlaps.tolist() == [48 / 256] * 3
    assert pooled.displacements[0] == pytest.approx(math.hypot(2, 6))
    assert dilated.overlaps.tolist() == [1] * 3 and not dilated.displacements.any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 0],), "Layer 2's rate must be a whole number from 1 up, not 0"),
        (([1.5],), "not 1.5"),
        (([],), "at least one layer"),
        ((3,), "a rate for each layer"),
        (([1], 0), "kernel_size must be"),
    ],
)
def test_bad_rates_are_refused(arguments, message):
    for function in ls.receptive_field, hdc_rule, is_hole_free:
        with pytest.raises(ValueError, match=message):
            function(*arguments)


def test_a_field_too_large_to_hold_is_refused_with_its_size():
    with pytest.raises((ValueError, MemoryError), match="2000000001×2000000001"):
        ls.receptive_field([10**9])
