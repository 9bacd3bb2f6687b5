import numpy as np
import pytest
from numpy.testing import assert_allclose

import latticescope as ls
import latticescope.torch as lt
from latticescope.io import CLOUDS
from latticescope.networks import MODELS
from latticescope.networks.fused import FusedLayers
from latticescope.networks.network import forward
from tests.networks.untrained import SMALL, corner_of, inputs_for, untrained

torch = pytest.importorskip("torch")


def tensors(rng, *shapes):
    return [torch.tensor(rng.normal(size=shape)) for shape in shapes]


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize("dimensions", [1, 2, 5])
def test_the_filter_is_the_engines_and_its_gradients_are_right(rng, dimensions, normalize):
    (values, positions), module = tensors(rng, (25, 2), (25, dimensions)), lt.LatticeFilter(normalize=normalize)
    expected = ls.Lattice(positions.numpy()).filter(values.numpy(), normalize)
    assert_allclose(module(values, positions), expected, atol=1e-5)
    assert torch.autograd.gradcheck(lambda each: module(each, positions), values.requires_grad_())
    assert torch.autograd.gradgradcheck(lambda each: module(each, positions) ** 2, values, fast_mode=True)


@pytest.mark.parametrize(("reach", "elsewhere", "normalize"), [(1, False, True), (2, True, False), (0, True, True)])
def test_the_bcl_is_the_engines_and_its_gradients_are_right(rng, reach, elsewhere, normalize):
    module = lt.BCL(2, 3, 2, reach=reach, normalize=normalize).double()
    values, positions, at, bias = tensors(rng, (20, 2), (20, 2), (6, 2), (3,))
    at, weight = at if elsewhere else None, module.weight.detach()

    def run(values, weight, bias):
        return torch.func.functional_call(module, {"weight": weight, "bias": bias}, (values, positions, at))

    layer = ls.LatticeConvolution(positions.numpy(), at=None if at is None else at.numpy(), reach=reach)
    expected = layer(values.numpy(), weight.numpy(), bias=bias.numpy(), normalize=normalize)
    assert_allclose(run(values, weight, bias), expected, atol=1e-4)
    assert torch.autograd.gradcheck(run, [each.requires_grad_() for each in (values, weight, bias)])


def test_both_take_batches(rng):
    values, positions = (each.float() for each in tensors(rng, (3, 20, 2), (3, 20, 4)))
    for module in lt.LatticeFilter(), lt.BCL(2, 5, 4):
        assert torch.equal(module(values, positions)[1], module(values[1], positions[1]))


def test_bad_input_is_named():
    values, positions = torch.zeros(4, 2), torch.zeros(4, 3)
    with pytest.raises(ValueError, match="no gradient with respect to positions"):
        lt.LatticeFilter()(values, positions.clone().requires_grad_())
    with pytest.raises(ValueError, match=r"must be \(n, c\) floats"):
        lt.LatticeFilter()(values[:3], positions)
    with pytest.raises(ValueError, match=r"\(n, 5\) positions"):
        lt.BCL(2, 2, 5)(values, positions)


@pytest.mark.parametrize("name", [*MODELS, *SMALL, "classifier"])
def test_the_engine_and_pytorch_agree(name):
    from latticescope.torch.layers import TorchLayers
    from latticescope.torch.sums import as_tensors

    task = "segmentation" if name in SMALL else "classification"
    model = ls.load_model(name) if name in MODELS else untrained(SMALL.get(name, SMALL["vector"]), task)
    inputs, layers = inputs_for(corner_of(CLOUDS["town"](), 6000), model.description), TorchLayers(model.weights)
    with torch.no_grad():
        theirs = forward(layers, as_tensors(inputs), model.description)
    assert layers.tensors.keys() == model.weights.keys()
    for ours, expected in zip(forward(FusedLayers(model.weights), inputs, model.description), theirs, strict=True):
        if expected is not None:
            assert np.abs(ours - expected.numpy()).max() < 1e-4
