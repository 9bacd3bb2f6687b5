"""What the pictures show is what the network computed."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import latticescope as ls
from latticescope.lattice.convolution import density_kernel
from latticescope.networks import Inspection, Perturbation
from latticescope.networks.fused import FusedLayers
from latticescope.networks.network import forward
from latticescope.networks.plain import PlainLayers
from latticescope.networks.settings import TransformerSettings
from tests.networks.untrained import corner_of, untrained

POINT = 4321


def look_at(model, cloud, **options):
    return Inspection(model.run(cloud, keep=True, **options))


@pytest.mark.parametrize("perturbation", [Perturbation(), Perturbation(k=21, position_in_values=False, bandwidth=2)])
@pytest.mark.parametrize("name", ["point-transformer", "point-transformer-scalar"])
def test_every_blocks_arithmetic_ends_in_its_output(shipped, block, name, perturbation):
    model = shipped(name)
    look, plain = look_at(model, block, perturbation=perturbation), PlainLayers(model.weights)
    blocks = [layer for layer in look.layers.values() if layer.attends]
    assert [layer.stage for layer in blocks] == [0, 1, 2, 3, 4, 4, 3, 2, 1, 0]
    for layer in blocks:
        seen, (nodes, outputs) = look.attention(POINT, layer.name), look.features(layer.name)
        row, gaps = (
            nodes.searchsorted(seen.node),
            cdist(look.positions([look.node_of(POINT), seen.node]), look.positions(nodes)),
        )
        assert gaps[0].argmin() == row
        assert_allclose(cdist(seen.xyz[:1], seen.xyz)[0], np.sort(gaps[1])[: len(seen.neighbours)], atol=1e-4)
        assert_allclose(seen.channel_weights.sum(axis=0), 1, atol=1e-5)
        assert_allclose((seen.channel_weights * seen.steps.values).sum(axis=0), seen.steps.output, atol=1e-4)
        attended = plain.relu(plain.normalise(f"{layer.name}.attention", seen.steps.output[None]))
        given = look.prediction.kept.noted[layer.name].given[row]
        assert_allclose(
            plain.dense(f"{layer.name}.leave", [attended], layer.width, bias=False, skip=given)[0],
            outputs[row],
            atol=1e-3,
        )
        columns = layer.width // 8 if name == "point-transformer" and perturbation.bandwidth is None else 1
        assert seen.steps.weights.shape == (perturbation.k or (16 if layer.stage else 8), columns)


def test_stages_come_in_the_order_of_sampling(shipped, block):
    look = look_at(shipped("point-transformer"), block)
    xyz = look.survey.nodes.xyz
    for stage in range(1, 5):
        assert_array_equal(look.stage_nodes(stage), ls.farthest_points(xyz, len(xyz) // 4**stage))


def test_the_receptive_field_is_just_what_can_change_the_output(town):
    model = untrained(TransformerSettings((16, 16), (2, 1), (3, 3)))
    look = look_at(model, corner_of(town, 3000))
    inputs, node, field = look.prediction.kept.inputs, look.node_of(1500), look.receptive_field(1500)[0]

    def change_from(nodes):
        features = inputs.features.copy()
        features[nodes] += 30
        logits = forward(FusedLayers(model.weights), inputs._replace(features=features), model.description)
        return np.abs(logits.points[node] - look.prediction.kept.logits.points[node]).max()

    assert 20 < len(field) < 600
    assert change_from(np.setdiff1d(np.arange(len(inputs.features)), field)) == 0
    assert np.mean([change_from([each]) > 0 for each in field]) > 0.9  # a ReLU or a maximum may hide a few


def test_the_latent_colours_are_principal_components(shipped, block):
    look = look_at(shipped("splatnet"), block)
    features, colours = look.features("head")[1], look.latent("head")
    components = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)[0]
    assert all(abs(np.corrcoef(colours[:, axis], components[:, axis])[0, 1]) > 0.9 for axis in range(3))
    coarse = look_at(shipped("point-transformer"), block).latent("encoder3.block1")
    assert coarse.shape == colours.shape and len(np.unique(coarse, axis=0)) <= len(coarse) // 16


def test_a_tiled_cloud_shows_what_a_whole_one_does(shipped, town):
    whole, tiled = (look_at(shipped("point-transformer"), town, tile_nodes=most) for most in (10**6, 50_000))
    for point in town.xyz[:, 0].argmin(), town.xyz[:, 0].argmax():
        ours, theirs = (each.attention(point, "encoder2.block1") for each in (tiled, whole))
        assert_array_equal(ours.neighbours, theirs.neighbours)
        assert_allclose(ours.steps.weights, theirs.steps.weights, atol=1e-4)
    (nodes, features), expected = tiled.features("encoder2.block1"), whole.features("encoder2.block1")
    assert_array_equal(np.sort(nodes), expected[0])
    assert np.quantile(np.abs(features[nodes.argsort()] - expected[1]), 0.999) < 1e-4


def test_the_encoders_attention_needs_only_a_patch(shipped, town, monkeypatch):
    whole, tiled = (look_at(shipped("point-transformer"), town, tile_nodes=most) for most in (10**6, 50_000))
    early = [f"encoder{stage}.block1" for stage in (1, 2, 3)]
    later = [(point, f"encoder{stage}.block1") for point in (5, 50_000, 100_000) for stage in (4, 5)]
    by_tile = []
    for point, layer in later:
        tiled.receptive_field(point)
        by_tile.append(tiled.attention(point, layer).steps.weights)
    tiled.release()
    monkeypatch.setattr(tiled, "_pass_of", lambda tile: pytest.fail("It ran a whole tile"))
    for (point, layer), expected in zip(later, by_tile, strict=True):
        assert_allclose(tiled.attention(point, layer).steps.weights, expected, atol=1e-4)
    for point in np.random.default_rng(0).choice(len(town), 12):
        for layer in early:
            ours, theirs = (each.attention(point, layer) for each in (tiled, whole))
            assert_array_equal(ours.neighbours, theirs.neighbours)
            assert_allclose(ours.steps.weights, theirs.steps.weights, atol=1e-4)


@pytest.mark.parametrize("number", [0, 3])
def test_a_node_stands_in_its_simplex_among_its_taps(shipped, block, number):
    look = look_at(shipped("splatnet"), block)
    scale, node = look.scale(number, POINT), look.node_of(POINT)
    footing = scale.footing(node)
    assert scale.sigma == 0.75 * 2**number
    assert_allclose(footing.weights @ footing.corners, look.positions(node), atol=1e-3)
    assert_array_equal(cdist(footing.taps.reshape(-1, 3), scale.vertices).min(axis=1) < 1e-6, footing.present.ravel())
    lengths = np.linalg.norm(np.subtract(*scale.vertices[scale.edges.T]), axis=1)
    assert_allclose(lengths, scale.sigma * (9 / 8) ** 0.5)
    (nodes, shares), xyz = scale.reach(node), look.survey.nodes.xyz
    blurred = ls.LatticeConvolution(xyz / np.float32(1.5 * 2**number))(xyz, density_kernel(3))
    assert_allclose(shares @ xyz[nodes], blurred[node], atol=1e-3)


def test_the_raster_is_the_view_from_above_and_is_labelled(shipped, block):
    look = look_at(shipped("splatnet-2d3d"), block)
    raster, xyz = look.raster, look.positions()
    rows, columns = np.nonzero(raster.nodes >= 0)
    shown = raster.nodes[rows, columns]
    assert np.corrcoef(columns, xyz[shown, 0])[0, 1] > 0.999 and np.corrcoef(rows, xyz[shown, 1])[0, 1] < -0.999
    assert_array_equal(raster.pixels[shown], np.column_stack([rows, columns]))
    assert (xyz[raster.nodes[tuple(raster.pixels.T)], 2] >= xyz[:, 2]).all()
    assert (
        raster.labels[rows, columns] == look.prediction.codes[look.prediction.beliefs[shown].argmax(axis=1)]
    ).mean() > 0.95


def test_names_questions_that_have_no_answer(shipped):
    cloud = ls.Cloud([[0, 0, 0], [np.nan, 0, 0]])
    transformer, splatnet = (look_at(shipped(name), cloud) for name in ("point-transformer", "splatnet"))
    assert transformer.attention(0, "decoder5.block1").channel_weights.tolist() == [[1] * 128]
    assert transformer.latent("head").shape == (1, 3)
    questions = {
        "not finite": lambda: transformer.attention(1, "encoder1.block1"),
        "no point 2": lambda: transformer.receptive_field(2),
        "no layer 'x'": lambda: transformer.latent("x"),
        "no attention": lambda: transformer.attention(0, "head"),
        "Only SPLATNet has": lambda: transformer.scale(0, 0),
        "Only a Point Transformer": lambda: splatnet.stage_nodes(1),
        "Only SPLATNet 2D-3D": lambda: splatnet.raster,
    }
    for message, ask in questions.items():
        with pytest.raises(ValueError, match=message):
            ask()
