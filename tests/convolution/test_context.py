import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from latticescope.backend.devices import to_host
from latticescope.convolution import dilated_conv2d
from latticescope.convolution.context import aspp, pooled_footprint, pyramid_pooling, summed_aspp, tap_shares
from latticescope.convolution.units import Unit


@pytest.fixture
def features(rng):
    torch.manual_seed(0)
    return rng.normal(size=(2, 29, 31, 8)).astype(np.float32)


def both_units(inputs, outputs, size=1, rate=1):
    """Convolution, batch normalisation and ReLU, as PyTorch's modules and as ours."""
    convolution = nn.Conv2d(inputs, outputs, size, padding="same", dilation=rate, bias=False)
    norm = nn.BatchNorm2d(outputs)
    theirs = nn.Sequential(convolution, norm, nn.ReLU()).eval().requires_grad_(False)
    statistics = [
        each.uniform_(0.5, 1.5).numpy() for each in (norm.weight, norm.bias, norm.running_mean, norm.running_var)
    ]
    return theirs, Unit.normalised(convolution.weight.permute(2, 3, 1, 0).numpy(), *statistics)


def first(features):
    return torch.tensor(features).permute(0, 3, 1, 2)


def pooled(maps, bins, unit):
    small = unit(functional.adaptive_avg_pool2d(maps, bins))
    return functional.interpolate(small, maps.shape[2:], mode="bilinear", align_corners=True)


def assert_same(ours, theirs):
    np.testing.assert_allclose(to_host(ours), theirs.permute(0, 2, 3, 1), atol=2e-5)


def test_summed_aspp_matches_pytorch(features, device):
    theirs, ours = zip(*(both_units(8, 5, 3, rate) for rate in (6, 12, 18, 24)), strict=True)
    assert_same(summed_aspp(device.put(features), ours).output, sum(each(first(features)) for each in theirs))


def test_aspp_matches_pytorch(features, device):
    pairs = [
        both_units(8, 6),
        *(both_units(8, 6, 3, rate) for rate in (6, 12, 18)),
        both_units(8, 6),
        both_units(30, 4),
    ]
    theirs, ours = zip(*pairs, strict=True)
    branches = [*(each(first(features)) for each in theirs[:4]), pooled(first(features), 1, theirs[4])]
    found = aspp(device.put(features), ours[:5], ours[5])
    for pair in zip([*found.branches, found.output], [*branches, theirs[5](torch.cat(branches, 1))], strict=True):
        assert_same(*pair)


def test_pyramid_pooling_matches_pytorch_and_doubles_the_channels(features, device):
    theirs, ours = zip(*(both_units(8, 2) for _ in range(4)), strict=True)
    branches = [pooled(first(features), bins, unit) for bins, unit in zip((1, 2, 3, 6), theirs, strict=True)]
    found = pyramid_pooling(device.put(features), ours).output
    assert found.shape[3] == 16
    assert_same(found, torch.cat([first(features), *branches], 1))


def test_a_pooled_footprint_is_the_branchs_weights(features):
    for bins, branch in zip((1, 2, 3, 6), pyramid_pooling(features[0]).branches, strict=True):
        weights = pooled_footprint((29, 31), bins, (7, 22))
        np.testing.assert_allclose(np.einsum("ij,ijk->k", weights, features[0]), branch[7, 22], atol=1e-6)


@pytest.mark.parametrize("rate", [1, 6, 24, 40, 65, 200])
def test_tap_shares_agree_with_counting(rate):
    counts = dilated_conv2d(np.ones((65, 49)), np.ones((3, 3)), rate).astype(int)
    assert tap_shares((65, 49), rate) == pytest.approx(
        (1 - counts.mean() / 9, (counts == 9).mean(), (counts == 1).mean())
    )


def test_the_wrong_units_are_refused(features):
    unit = Unit(np.ones((3, 3, 8, 2)))
    with pytest.raises(ValueError, match=r"4 units, one for each of the rates \[6, 12, 18, 24\], not 1"):
        summed_aspp(features, [unit])
    with pytest.raises(ValueError, match=r"equally many channels, not \[1, 2\]"):
        summed_aspp(features, [unit, Unit(np.ones((3, 3, 8, 1)))], [1, 2])
    with pytest.raises(ValueError, match="at least one branch"):
        pyramid_pooling(features, bins=[])
