import numpy as np
import pytest
import torch

import latticescope as ls
from latticescope.backend.devices import is_on_gpu, to_host
from latticescope.convolution import direct, panels
from latticescope.convolution.windows import window


@pytest.fixture(params=["panels", "blas"])
def wide_layers(request, monkeypatch):
    """Both ways of summing them, whichever this processor would take."""
    monkeypatch.setattr(panels, "FITS_THE_REGISTERS", request.param == "panels")


def by_torch(batch, kernel, rate, stride, padding):
    """In float64. SAME is padded here, from its definition, as PyTorch refuses it with a stride."""
    sides = []
    for axis in 1, 0:
        size, covered = batch.shape[1 + axis], rate[axis] * (kernel.shape[axis] - 1) + 1
        total = max((int(np.ceil(size / stride[axis])) - 1) * stride[axis] + covered - size, 0)
        sides += {"same": [total // 2, total - total // 2], "valid": [0, 0]}.get(padding, [padding] * 2)
    padded = torch.nn.functional.pad(torch.tensor(batch).double().permute(0, 3, 1, 2), sides)
    weights = torch.tensor(kernel).double().permute(3, 2, 0, 1)
    return torch.nn.functional.conv2d(padded, weights, stride=stride, dilation=rate).permute(0, 2, 3, 1).numpy()


def test_the_worked_example(known, device):
    case = known["conv_4x4x2"]
    image, kernel = np.array(case["input"]["image_hwc"]), np.ones((3, 3, 2, 5))
    for name, expected in case["expected"].items():
        rate, padding = int(name[4]), name[6:]
        if expected == "error":
            with pytest.raises(ValueError, match=r"3×3 kernel .* 4×4 pixels.* rate 2 spans 5 .* only 4"):
                ls.dilated_conv2d(image, kernel, rate, padding)
        else:
            assert np.array_equal(ls.dilated_conv2d(image, kernel, rate, padding.upper()), np.dstack([expected] * 5))


def test_known_lengths_and_padding(known):
    case = known["conv_sizes"]
    for sizes, valid, same, padding in zip(case["input"]["n_k_rate_stride"], *case["expected"].values(), strict=True):
        found = window(*sizes, "same")
        assert (found.length, [found.before, found.after]) == (same, padding)
        if valid is None:
            with pytest.raises(ValueError, match="spans"):
                window(*sizes, "valid")
        else:
            assert window(*sizes, "valid").length == valid


def test_random_shapes_rates_and_strides_match_pytorch(rng, device, wide_layers):
    refused = 0
    for _ in range(120):
        channels = rng.choice([1, 2, 3, 5, 16, 19, 40, 70], 2)
        batch = rng.normal(size=(rng.integers(1, 4), *rng.integers(1, 45, 2), channels[0])).astype(np.float32)
        kernel = rng.normal(size=(*rng.integers(1, 6, 2), *channels)).astype(np.float32)
        rate = tuple(rng.choice([1, 2, 3, 6, 24], 2).tolist())
        stride = (1, 1) if rng.random() < 0.6 else tuple(rng.integers(1, 5, 2).tolist())
        padding = ["same", "same", "valid", 1, 7][rng.integers(5)]
        try:
            expected = by_torch(batch, kernel, rate, stride, padding)
        except RuntimeError:
            refused += 1
            with pytest.raises(ValueError, match="spans"):
                ls.dilated_conv2d(batch, kernel, rate, padding, stride=stride)
            continue
        found = ls.dilated_conv2d(batch, kernel, rate, padding, stride=stride)
        assert found.dtype == np.float32
        np.testing.assert_allclose(found, expected, atol=2e-4)
    assert 10 < refused < 60


@pytest.mark.parametrize(("channels", "outputs"), [(1, 1), (3, 3), (2, 6)])
@pytest.mark.parametrize("padding", ["same", "valid", 7])
def test_bands_of_rows_that_lie_the_rate_apart_match_pytorch(rng, monkeypatch, channels, outputs, padding):
    monkeypatch.setattr(direct, "_BAND_NUMBERS", 1)
    monkeypatch.setattr(direct, "_LEAST_BAND_ROWS", 1)
    batch = rng.normal(size=(2, 83, 37, channels)).astype(np.float32)
    for size, rate in (3, (1, 2)), (3, (5, 1)), (2, (3, 3)), (4, (24, 2)), (1, (2, 2)):
        kernel = rng.normal(size=(size, size, channels, outputs)).astype(np.float32)
        found = ls.dilated_conv2d(batch, kernel, rate, padding)
        np.testing.assert_allclose(found, by_torch(batch, kernel, rate, (1, 1), padding), atol=2e-4)


@pytest.mark.parametrize(("shape", "outputs"), [((2, 301, 403, 3), 3), ((2, 30, 41, 150), 70)])
def test_inputs_that_are_split_among_threads_and_bands(rng, device, wide_layers, shape, outputs):
    batch, kernel = rng.normal(size=shape), rng.normal(size=(3, 3, shape[3], outputs))
    expected = by_torch(batch, kernel, (5, 5), (1, 1), "same")
    np.testing.assert_allclose(ls.dilated_conv2d(batch, kernel, 5), expected, atol=3e-6 * np.abs(expected).max())


def test_layouts_single_images_and_bias(rng, device):
    batch, kernel, bias = rng.random((2, 9, 11, 3)), rng.normal(size=(3, 2, 3, 4)), rng.normal(size=4)
    expected = by_torch(batch, kernel, (2, 2), (1, 1), "same") + bias
    first, turned = batch.transpose(0, 3, 1, 2), kernel.transpose(3, 2, 0, 1)
    for found, wanted in [
        (ls.dilated_conv2d(batch[1], kernel, 2, bias=bias), expected[1]),
        (ls.dilated_conv2d(first, turned, 2, bias=bias, layout="NCHW"), expected.transpose(0, 3, 1, 2)),
        (ls.dilated_conv2d(first[1], turned, 2, bias=bias, layout="nchw"), expected[1].transpose(2, 0, 1)),
    ]:
        np.testing.assert_allclose(found, wanted, atol=1e-5)


def test_a_plain_kernel_filters_each_channel_and_bytes_are_scaled(rng, device):
    image, kernel = rng.integers(0, 256, (8, 21, 3), np.uint8)[::-1], rng.normal(size=(3, 3))
    untouched = image.copy()
    expected = by_torch(image[None] / 255, kernel[:, :, None, None] * np.eye(3), (2, 2), (1, 1), "same")[0]
    np.testing.assert_allclose(ls.dilated_conv2d(image, kernel, 2), expected, atol=1e-5)
    np.testing.assert_allclose(ls.dilated_conv2d(image[..., 0], kernel, 2), expected[..., 0], atol=1e-5)
    assert np.array_equal(image, untouched)


def test_an_enormous_rate_leaves_the_centre_tap(rng, device):
    image, kernel = rng.random((6, 7, 2)), rng.normal(size=(3, 3, 2, 2))
    np.testing.assert_allclose(ls.dilated_conv2d(image, kernel, 10**12), image @ kernel[1, 1], atol=1e-6)
    assert not ls.dilated_conv2d(image, kernel[:2, :2], 100).any()


def test_a_nan_reaches_only_the_outputs_that_read_it():
    image = np.ones((20, 20, 3))
    image[10, 19, 1] = np.nan
    spoilt = np.isnan(ls.dilated_conv2d(image, np.ones((3, 3, 3, 3)), 4)).any(axis=2)
    assert np.argwhere(spoilt).tolist() == [[y, x] for y in (6, 10, 14) for x in (15, 19)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rate": 0}, r"3×3 kernel .* 8×9 pixels. rate must be a whole number from 1 up, not 0"),
        ({"rate": 1.5}, "rate must be a whole number"),
        ({"rate": (1, 2, 3)}, "or two for rows and columns"),
        ({"stride": -1}, "stride must be a whole number"),
        ({"padding": "full"}, "'same', 'valid' or a number"),
        ({"padding": "valid", "rate": 4}, "spans 9 pixels, and the input has only 8"),
        ({"kernel": np.ones((3, 3, 4, 2))}, r"\(8, 9, 3\) has 3 channels.*\(3, 3, 4, 2\) takes 4"),
        ({"kernel": np.ones((3, 3, 3))}, r"\(k, k, in, out\).*\(3, 3, 3\)"),
        ({"kernel": np.full((3, 3), np.nan)}, r"kernel\[0, 0\] is NaN"),
        ({"image": np.ones((0, 9, 3))}, r"not empty, not \(0, 9, 3\)"),
        ({"bias": np.ones(3)}, r"bias must be \(2,\)"),
        ({"layout": "HWCN"}, "layout must be"),
        ({"padding": 10**6}, "GB of memory"),
    ],
)
def test_bad_input_is_refused_with_the_sizes(changes, message):
    with pytest.raises(ValueError, match=message):
        ls.dilated_conv2d(**{"image": np.ones((8, 9, 3)), "kernel": np.ones((3, 3, 3, 2))} | changes)


@pytest.mark.parametrize(("outputs", "stride"), [(1, 1), (3, 1), (5, 1), (2, 2), (30, 1)])
def test_cuda_answers_on_the_gpu_and_downloads_nothing(gpu, rng, outputs, stride):
    batch, kernel, bias = rng.random((2, 5, 7, 3)), rng.normal(size=(3, 3, 3, outputs)), rng.normal(size=outputs)
    found = ls.dilated_conv2d(gpu.put(batch), kernel, 2, stride=stride, bias=bias)
    assert is_on_gpu(found) and not getattr(gpu.xp, "downloaded", [])
    expected = by_torch(batch, kernel, (2, 2), (stride, stride), "same") + bias
    np.testing.assert_allclose(to_host(found), expected, atol=1e-5)
