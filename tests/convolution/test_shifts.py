import numpy as np
import pytest
import torch
from torch.nn import functional

from latticescope.convolution.shifts import compare_shifts, on_blank_ground
from latticescope.convolution.stacks import Layer, convolutions

POOLINGS = (Layer("max", 2, stride=2),) * 3
SHIFTS = np.array([(down, across) for down in (-12, -8, 0, 3, 8, 12) for across in range(-12, 13)])


@pytest.mark.parametrize("layers", [POOLINGS, (Layer(stride=2),) * 3, convolutions([1, 2, 4])])
def test_layers_are_equivariant_exactly_at_multiples_of_their_jumps(rng, layers):
    found = compare_shifts(on_blank_ground(rng.random((21, 30)), layers, 12)[0], layers, SHIFTS)
    for layer in found.layers:
        is_multiple = (SHIFTS % layer.jump == 0).all(axis=1)
        assert (layer.error[is_multiple] == 0).all() and (layer.error[~is_multiple] > 0.01).all()
    assert np.abs(found.pooled_change[is_multiple]).max() < 1e-12
    assert np.abs(found.pooled_change[~is_multiple]).min(initial=1) > 1e-6


def test_the_error_is_that_of_pytorchs_layers(rng):
    image = on_blank_ground(rng.random((21, 30)), POOLINGS, 12)[0]
    sobel = torch.tensor([[-1.0, 0, 1], [-2, 0, 2], [-1, 0, 1]]).double() / 4

    def network(given):
        edges = functional.conv2d(given[None], torch.stack([sobel, -sobel, sobel.T, -sobel.T])[:, None], padding=1)
        return functional.max_pool2d(edges.relu().sum(0, keepdim=True), 8)[0]

    still, moved = network(torch.tensor(image)), network(torch.tensor(image).roll((-7, 3), (0, 1)))
    found = compare_shifts(image, POOLINGS, np.array([[-7, 3]]))
    assert found.layers[-1].error[0] == pytest.approx(float((moved - still.roll(-1, 0)).norm() / still.norm()), 1e-5)
    assert found.pooled_change[0] == pytest.approx(float(moved.mean() / still.mean() - 1), abs=1e-6)
