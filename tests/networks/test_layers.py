"""The plain layers against the formulas, and the engine's kernels against the plain layers."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import correlate

import latticescope as ls
from latticescope.backend.devices import is_on_gpu, to_host
from latticescope.networks import Inspection, Perturbation, point_transformer
from latticescope.networks.fused import FusedLayers
from latticescope.networks.links import Links, joined
from latticescope.networks.network import forward
from latticescope.networks.pixels import pixel_taps
from latticescope.networks.plain import PlainLayers
from latticescope.networks.pyramid import interpolation, sampling_ranks, stage_members, stage_sizes
from latticescope.networks.settings import PAPER_TRANSFORMER, Description, TransformerSettings
from latticescope.networks.stencils import stencil_of
from tests.networks.untrained import CLASSES, SMALL, Inventing, corner_of, inputs_for, untrained

PERTURBATIONS = [
    Perturbation(k=1),
    Perturbation(k=37),
    Perturbation(position_in_attention=False),
    Perturbation(position_in_values=False),
    Perturbation(bandwidth=0.7),
    Perturbation(bandwidth=1e-30),
]


@pytest.fixture(scope="module")
def patch(town):
    return corner_of(town, 900)


def learned(weights, prefix=""):
    return sum(
        each.size
        for name, each in weights.items()
        if name.startswith(prefix) and not name.endswith(("mean", "variance"))
    )


@pytest.mark.parametrize("blocks", [(1, 1, 1, 1, 1), (1, 2, 3, 5, 2)])
def test_the_papers_settings_give_its_parameter_count(known, rng, blocks):
    settings, layers, expected = (
        replace(PAPER_TRANSFORMER, blocks=blocks),
        Inventing(),
        known["pt_parameters"]["expected"],
    )
    graph = inputs_for(ls.Cloud(rng.random((30, 3)) * 9), Description(settings, CLASSES)).graph
    point_transformer.segment(layers, np.zeros((len(graph.stages[0].xyz), 6), np.float32), graph, settings, 13)
    assert learned(layers._weights) == expected["encoder_blocks_" + "_".join(map(str, blocks))]
    assert learned(layers._weights, "encoder1.block1.") == expected["block_width32"]
    assert learned(layers._weights, "encoder1.block1.attention.") == expected["layer_width32"] + 2 * 32  # and its norm


def test_stages_are_farthest_points_of_the_stage_before(known, rng):
    case = known["stage_sizes"]
    assert [stage_sizes(count, 5) for count in case["input"]["N"]] == case["expected"]["sizes"]
    xyz, rows = rng.random((1000, 3), np.float32), np.arange(1000)
    for members in stage_members(sampling_ranks(xyz), 1000, 5)[1:]:
        rows = np.sort(rows[ls.farthest_points(xyz[rows], len(rows) // 4)])
        assert_array_equal(members, rows)


def test_interpolation_gives_the_known_weights(known):
    case = known["interpolate_3nn"]
    links = interpolation(np.diag(np.float32(case["input"]["distances"])), np.zeros((1, 3), np.float32))
    assert_allclose(links.weights[0], case["expected"]["weights"], atol=1e-6)


class Given(PlainLayers):
    """Values are the features themselves, there is no position encoding, and γ gives these logits."""

    def __init__(self, logits=None, **perturbation):
        super().__init__({}, Perturbation(**perturbation))
        self.logits = logits

    def linear(self, name, x, width, *, bias=True):
        return x if name.endswith("value") else np.zeros((*x.shape[:-1], width))

    def normalise(self, name, x, *, affine=True):
        return x

    def _gamma(self, name, relation, groups):
        return np.array([self.logits])


def test_channels_share_weights_as_in_the_known_answer(known):
    given, expected = known["vector_attention"]["input"], known["vector_attention"]["expected"]
    arguments = np.array(given["values"]), np.zeros((2, 3)), np.array([[0, 1]]), 0, TransformerSettings()
    steps = Given(given["logits"]).attention("", *arguments)
    assert_allclose(steps.weights[0], expected["weights"], atol=1e-9)
    assert_allclose(steps.output[0], expected["output"], atol=1e-9)


def test_nadaraya_watson_gives_the_known_answer(known):
    given = known["nadaraya_watson"]["input"]
    xyz, values = np.outer([given["query"], *given["x"]], [1, 0, 0]), np.array([[0.0, *given["y"]]]).T
    steps = Given(bandwidth=given["bandwidth"]).attention(
        "", values, xyz, np.array([[1, 2, 3]]), 0, TransformerSettings()
    )
    assert steps.output.item() == pytest.approx(known["nadaraya_watson"]["expected"]["estimate"], abs=1e-9)


def test_a_stencil_gives_the_known_bcl(known):
    given = known["bcl_forward"]["input"]
    stencil, layers = (
        stencil_of(ls.LatticeConvolution(given["positions"])),
        PlainLayers({"bcl.weight": np.c_[given["tap_weights"]]}),
    )
    grid = layers.convolve("bcl", layers.scatter(np.c_[given["values"]], stencil.inputs), stencil.taps, 1)
    assert_allclose(layers.mix(grid, stencil.outputs)[:, 0], known["bcl_forward"]["expected"]["output"], atol=1e-5)


def test_pixel_taps_make_a_dilated_convolution(rng):
    there, kernel = rng.random((9, 11)) < 0.7, rng.normal(size=(3, 3))
    image, places, dilated = rng.random((9, 11)) * there, rng.permutation(np.argwhere(there)), np.zeros((5, 5))
    dilated[::2, ::2] = kernel
    taps, layers = Links(pixel_taps(places, [2])[0], len(places)), PlainLayers({"image.weight": kernel.reshape(9, 1)})
    found = layers.convolve("image", image[tuple(places.T)][:, None], taps, 1)
    assert_allclose(found[:, 0], correlate(image, dilated, mode="constant")[tuple(places.T)], atol=1e-12)


def assert_fused_is_plain(model, cloud, perturbation):
    inputs = inputs_for(cloud, model.description, perturbation.k or 16)
    fused, plain = (
        forward(each(model.weights, perturbation), inputs, model.description) for each in (FusedLayers, PlainLayers)
    )
    assert np.ptp(plain.points) > 0.1
    for ours, theirs in zip(fused, plain, strict=True):
        if theirs is not None:
            assert_allclose(ours, theirs, atol=1e-4)
    return plain.points


@pytest.mark.parametrize("name", SMALL)
def test_kernels_match_the_plain_layers(patch, name):
    assert_fused_is_plain(untrained(SMALL[name]), patch, Perturbation())


def test_kernels_match_at_the_papers_widths_and_in_a_classifier(patch):
    assert_fused_is_plain(untrained(PAPER_TRANSFORMER), patch, Perturbation())
    assert assert_fused_is_plain(untrained(SMALL["scalar"], "classification"), patch, Perturbation()).shape == (1, 3)


@pytest.mark.parametrize("perturbation", PERTURBATIONS, ids=str)
@pytest.mark.parametrize("name", ["vector", "scalar"])
def test_each_perturbation_has_the_same_effect_in_both(patch, name, perturbation):
    model = untrained(SMALL[name])
    changed, usual = (assert_fused_is_plain(model, patch, each) for each in (perturbation, Perturbation()))
    assert np.abs(changed - usual).max() > 1e-3


@pytest.mark.parametrize("name", SMALL)
def test_clouds_in_one_batch_do_not_meet(town, name):
    model, layers = untrained(SMALL[name]), PlainLayers(untrained(SMALL[name]).weights)
    inputs = [inputs_for(corner_of(town, count), model.description) for count in (300, 500)]
    apart = np.vstack([forward(layers, each, model.description).points for each in inputs])
    assert_allclose(forward(layers, joined(inputs), model.description).points, apart, atol=1e-4)


@pytest.mark.parametrize("name", ["vector", "scalar", "2d3d"])
def test_cuda_networks_match_the_cpu(gpu, rng, name):
    model, cloud = untrained(SMALL[name]), ls.Cloud(rng.random((14, 3)) * 2)
    on_gpu, on_cpu = (model.run(cloud, device=device, smoothing=0.5, keep=True) for device in ("cuda", "cpu"))
    assert is_on_gpu(on_gpu.kept.logits.points)
    assert_allclose(to_host(on_gpu.kept.logits.points), on_cpu.kept.logits.points, atol=1e-4)
    assert_allclose(on_gpu.probabilities, on_cpu.probabilities, atol=1e-4)
    assert_allclose(Inspection(on_gpu).features("head")[1], Inspection(on_cpu).features("head")[1], atol=1e-4)
    if name == "vector":
        ours, theirs = (Inspection(each).attention(3, "encoder2.block2") for each in (on_gpu, on_cpu))
        assert_allclose(ours.steps.weights, theirs.steps.weights, atol=1e-4)
        assert_array_equal(Inspection(on_gpu).receptive_field(3)[0], Inspection(on_cpu).receptive_field(3)[0])


@pytest.mark.parametrize("name", ["point-transformer", "splatnet-2d3d"])
def test_cuda_kernels_label_a_block_as_the_cpu_does(stand_in, shipped, block, name):
    on_gpu, on_cpu = (shipped(name).run(block, device=device) for device in ("cuda", "cpu"))
    assert np.quantile(np.abs(on_gpu.beliefs - on_cpu.beliefs), 0.99) < 1e-3  # neighbours may tie
    assert (on_gpu.labels == on_cpu.labels).mean() > 0.999
