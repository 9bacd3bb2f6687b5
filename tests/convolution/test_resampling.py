import numpy as np
import pytest
import torch

from latticescope.convolution import (
    adaptive_average_pool,
    average_pool,
    dilated_conv2d,
    max_pool,
    max_pool_with_indices,
    max_unpool,
    resize,
    transposed_conv2d,
)
from latticescope.convolution.resizing import resizing_matrix
from latticescope.convolution.transposed import convolution_matrix, transposed_window

functional = torch.nn.functional
FIRST = {"layout": "NCHW"}


def random_batch(rng, least=1):
    return rng.normal(size=(*rng.integers(1, 4, 2), *rng.integers(least, 20, 2))).astype(np.float32)


def test_known_resizings(known, device):
    case = known["resize"]
    for name, expected in case["expected"].items():
        method, aligned = name.split("_")[0], name.endswith("aligned")
        found = resize(np.array(case["input"]["x"]), 4, method, align_corners=aligned)
        np.testing.assert_allclose(found, expected, rtol=0, atol=case["abs_tol"])
        matrix = resizing_matrix(2, 4, method, aligned)
        np.testing.assert_allclose(matrix @ case["input"]["x"] @ matrix.T, expected, rtol=0, atol=case["abs_tol"])


def test_known_poolings(known, device):
    case = known["max_unpool"]
    pooled, indices = max_pool_with_indices(np.array(case["input"]["x"]))
    found = {"pooled": pooled, "indices": indices, "unpooled": max_unpool(pooled, indices, (4, 4))}
    assert {name: each.tolist() for name, each in found.items()} == case["expected"]
    case = known["adaptive_pool"]
    means = adaptive_average_pool(np.array([case["input"]["x"]]), (1, case["input"]["bins"]))
    assert means.tolist() == [case["expected"]["output"]]


def test_known_transposed_convolution(known, device):
    given, expected = known["transposed_conv"]["input"], known["transposed_conv"]["expected"]
    matrix = convolution_matrix(given["kernel"], transposed_window(2, 3, stride=2))
    assert matrix.tolist() == expected["forward_matrix"]
    assert transposed_conv2d(np.array([given["x"]]), np.array([given["kernel"]]), 2).tolist() == [expected["output"]]


def test_poolings_match_pytorch(rng, device):
    for _ in range(60):
        batch = random_batch(rng, least=7).round(1)  # with ties
        size, stride, rate = rng.integers(1, 5).item(), rng.integers(1, 4).item(), rng.integers(1, 3).item()
        padding, given = rng.integers(size // 2 + 1).item(), torch.tensor(batch)
        values, places = functional.max_pool2d(given, size, stride, padding, rate, return_indices=True)
        assert np.array_equal(max_pool(batch, size, stride, padding, rate=rate, **FIRST), values)
        pooled, indices = max_pool_with_indices(batch, size, stride, padding, rate=rate, **FIRST)
        assert np.array_equal(pooled, values) and np.array_equal(indices, places)
        unpooled = torch.zeros_like(given).flatten(2).scatter(2, places.flatten(2), values.flatten(2))
        assert np.array_equal(max_unpool(pooled, indices, batch.shape[2:], **FIRST), unpooled.reshape(batch.shape))
        means = functional.avg_pool2d(given, size, stride, padding, count_include_pad=False)
        np.testing.assert_allclose(average_pool(batch, size, stride, padding, **FIRST), means, atol=1e-6)
        bins = tuple(rng.integers(1, 10, 2).tolist())
        means = functional.adaptive_avg_pool2d(given, bins)
        np.testing.assert_allclose(adaptive_average_pool(batch, bins, **FIRST), means, atol=1e-6)


@pytest.mark.parametrize("method", ["bilinear", "bicubic"])
@pytest.mark.parametrize("aligned", [False, True])
def test_interpolation_matches_pytorch(rng, device, method, aligned):
    for _ in range(30):
        batch, shape = random_batch(rng), tuple(rng.integers(1, 40, 2).tolist())
        expected = functional.interpolate(torch.tensor(batch).double(), shape, mode=method, align_corners=aligned)
        np.testing.assert_allclose(resize(batch, shape, method, align_corners=aligned, **FIRST), expected, atol=1e-5)


def test_nearest_matches_pytorch(rng, device):
    for _ in range(30):
        batch, shape = random_batch(rng), tuple((2 ** rng.integers(6, size=2)).tolist())  # PyTorch rounds other scales
        assert np.array_equal(
            resize(batch, shape, "nearest", **FIRST), functional.interpolate(torch.tensor(batch), shape)
        )


def test_transposed_convolution_matches_pytorch(rng, device):
    for _ in range(60):
        batch = random_batch(rng, least=5)
        kernel = rng.normal(size=(batch.shape[1], *rng.integers(1, 5, 3))).astype(np.float32)
        stride, rate, padding = rng.integers(1, 4).item(), rng.integers(1, 4).item(), rng.integers(3).item()
        extra = rng.integers(stride).item()
        expected = functional.conv_transpose2d(
            torch.tensor(batch), torch.tensor(kernel), None, stride, padding, extra, dilation=rate
        )
        found = transposed_conv2d(batch, kernel, stride, padding, rate=rate, output_padding=extra, **FIRST)
        np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("shape", [(3, 3, 3, 3), (3, 3)])
def test_transposed_convolution_is_the_adjoint(rng, shape):
    image, kernel, other = rng.random((13, 13, 3)), rng.normal(size=shape), rng.random((6, 6, 3))
    forward = dilated_conv2d(image, kernel, 2, 1, stride=2)
    assert np.vdot(forward, other) == pytest.approx(
        np.vdot(image, transposed_conv2d(other, kernel, 2, 1, rate=2)), 1e-4
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda image: max_pool(image, 5), "spans 5 pixels, and the input has only 4"),
        (lambda image: average_pool(image, 2, 1, 2), "only padding"),
        (lambda image: adaptive_average_pool(image, 0), "bins must be a whole number"),
        (lambda image: max_unpool(image, np.full((4, 4), 64), (8, 8)), "64 to 64, and 8×8 pixels have 0 to 63"),
        (lambda image: max_unpool(image, np.zeros((2, 2), int), (8, 8)), r"\(4, 4\), not int64 of \(2, 2\)"),
        (lambda image: resize(image, 8, "lanczos"), "nearest, bilinear, bicubic"),
        (lambda image: resize(image, 10**7), "GB of memory"),
        (lambda image: transposed_conv2d(image, np.ones((3, 3)), 2, 5), "cover 9, and a padding of 5"),
        (lambda image: transposed_conv2d(image, np.ones((3, 3)), output_padding=2), "under the stride 2"),
        (lambda image: transposed_conv2d(image, np.ones((3, 3, 1, 2))), "has 1 channel,.* takes 2"),
    ],
)
def test_bad_input_is_refused_with_the_sizes(call, message):
    with pytest.raises(ValueError, match=message):
        call(np.ones((4, 4)))
