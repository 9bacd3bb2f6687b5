import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import entr, softmax

import latticescope as ls
from latticescope.backend.devices import to_host
from latticescope.io import PHOTOS
from latticescope.io.pydensecrf import pydensecrf_script
from latticescope.operators import OPERATORS, Stages, resolve
from latticescope.segment import DENSE_CRF, crf, fitted
from tests import peers
from tests.benchmarks.crf import EXAMPLE, IGNORED, blotchy, scored_outputs, set_miou
from tests.mean_field.test_mean_field import message_matrix

SETTINGS = {"sigma_smooth": 2, "weight_smooth": 1.5, "sigma_space": 6, "sigma_color": 0.3, "weight": 2.5}


@pytest.fixture
def refine(device):
    """`dense_crf`, through the device."""
    return lambda *arrays, **keywords: to_host(ls.dense_crf(*map(device.put, map(np.asarray, arrays)), **keywords))


@pytest.fixture
def small(rng):
    """Probabilities, an image, and each kernel's weighted matrix in float64."""
    image, (rows, columns) = rng.integers(0, 256, (9, 13, 3), np.uint8), np.indices((9, 13)).reshape(2, -1)
    places = np.column_stack([columns, rows])
    appearance = message_matrix(np.hstack([places / 6, image.reshape(-1, 3) / 255 / 0.3]))
    return rng.dirichlet(np.ones(5), (9, 13)), image, np.array([2.5 * appearance, 1.5 * message_matrix(places / 2)])


def reference_steps(probabilities, kernels, compatibility, temperature=1, iterations=5):
    logits = np.log(probabilities.reshape(-1, len(compatibility))) / temperature
    steps = [softmax(logits, axis=1)]
    for _ in range(iterations):
        steps.append(softmax(logits - kernels.sum(0) @ steps[-1] @ (compatibility + compatibility.T) / 2, axis=1))
    return np.reshape(steps, (-1, *probabilities.shape))


@pytest.mark.parametrize("kind", ["Potts", "matrix", "diagonal"])
def test_it_is_the_mean_field_of_both_kernels(refine, small, rng, kind):
    probabilities, image, kernels = small
    given = {"Potts": None, "matrix": rng.normal(size=(5, 5)), "diagonal": -rng.random(5)}[kind]
    matrix = 1 - np.eye(5) if given is None else given if given.ndim == 2 else np.diag(given)
    found = refine(probabilities, image, compatibility=given, temperature=1.5, **SETTINGS)
    assert found.dtype == np.float32
    assert_allclose(found, reference_steps(probabilities, kernels, matrix, 1.5)[-1], atol=1e-4)


def test_every_step_s_beliefs_messages_and_energies_are_the_reference_s(small, device):
    probabilities, image, kernels = small
    inference = DENSE_CRF.run(probabilities, image, device=device.NAME, iterations=3, **SETTINGS).inference
    steps = reference_steps(probabilities, kernels, 1 - np.eye(5), iterations=3).reshape(4, -1, 5)
    for step, expected in enumerate(steps):
        summary = inference.summary(beliefs := inference.beliefs(step))
        assert_allclose(to_host(beliefs), expected, atol=1e-4)
        assert_array_equal(to_host(summary.best), expected.argmax(axis=1))
        assert_allclose(to_host(summary.entropy), entr(expected).sum(axis=1), atol=1e-3)
        assert_allclose(to_host(summary.cost), -(expected * np.log(probabilities.reshape(-1, 5))).sum(1), atol=1e-3)
        disagreement = (kernels.sum(0) * (1 - expected @ expected.T)).sum() / 2
        assert inference.pairwise_energy(step) == pytest.approx(disagreement, rel=1e-3)
        heard = kernels @ steps[step - 1] if step else np.zeros((2, *expected.shape))
        assert_allclose(inference.messages_to(40, step), heard[:, 40], atol=1e-4)
        assert_allclose(to_host(inference.beliefs(step, unary=False)), softmax(heard.sum(0), axis=1), atol=1e-4)


def test_the_probe_is_a_row_of_each_kernel(small, device):
    probabilities, image, kernels = small
    probe, rows = DENSE_CRF.probe(probabilities, image, 40, device=device.NAME, **SETTINGS), kernels[:, 40]
    expected = np.array([2.5, 1.5]) @ (rows / rows.sum(axis=1, keepdims=True)) / 4
    assert_allclose(np.bincount(probe.sources, probe.weights, len(expected)), expected, atol=1e-6)


@pytest.mark.parametrize("labels", [2, 21])
def test_its_exported_script_makes_pydensecrf_agree(refine, labels):
    if peers.load("pydensecrf.densecrf") is None:
        pytest.skip("pydensecrf2 is not installed")
    image, settings, names = PHOTOS["coffee"]()[:240:2, :320:2], EXAMPLE | {"temperature": 1.3}, {}
    probabilities = blotchy(image.shape[:2], labels)
    exec(pydensecrf_script(resolve(DENSE_CRF.parameters, settings)), names)
    expected = np.moveaxis(names["refine"](np.moveaxis(probabilities, 2, 0), image), 0, 2)
    found = refine(probabilities, image, **settings)
    assert np.mean(found.argmax(2) == expected.argmax(2)) > 0.9995
    assert np.abs(found - expected).mean() < 1e-4


def test_logits_labels_and_one_channel_are_unaries(refine, small, rng):
    probabilities, image, _ = small
    expected = refine(probabilities, image)
    assert_allclose(refine(np.log(probabilities) + 7, image, kind="logits"), expected, atol=1e-4)
    second = probabilities[..., 0]
    expected = refine(np.dstack([1 - second, second]), image)
    for variant in refine(second, image), refine(np.log(second / (1 - second)), image, kind="logits"):
        assert_allclose(variant, expected, atol=1e-4)
    labels = rng.choice([0, 1, 2, 255], second.shape)
    soft = np.where(labels[..., None] == 255, 1 / 3, np.where(labels[..., None] == np.arange(3), 0.8, 0.1))
    assert_allclose(refine(labels, image, kind="labels", confidence=0.8, unknown=255), refine(soft, image), atol=1e-4)


def test_dtype_layout_and_alpha_change_nothing(refine, small):
    probabilities, image, _ = small
    before, expected = probabilities.copy(), refine(probabilities.astype(np.float32), image)
    for photo in (
        image / 255,
        image.astype(np.uint16) * 257,
        np.asfortranarray(image),
        np.dstack([image, image[..., 0]]),
    ):
        assert_allclose(refine(np.asfortranarray(probabilities), photo), expected, atol=2e-3)
    assert_array_equal(probabilities, before)


@pytest.mark.parametrize("labels", [3, 200])
def test_zeros_and_any_number_of_labels_give_a_right_result(refine, labels):
    image = np.repeat([[0, 255]], 6, axis=1).repeat(8, axis=0).astype(np.uint8)
    truth = np.where(image, labels - 1, 1)
    probabilities = np.eye(labels)[truth]
    probabilities[3, 2] = 0  # no opinion at all
    found = refine(probabilities, image)
    assert_array_equal(found.argmax(2), truth)
    assert_allclose(found.sum(2), 1, atol=1e-5)


def test_millions_of_votes_for_one_vertex_are_all_counted():
    probabilities, settings = np.tile(np.float32([0.45, 0.55]), (1200, 1200, 1)), {"weight_smooth": 0, "iterations": 1}
    found = ls.dense_crf(probabilities, np.zeros((1200, 1200), np.uint8), sigma_space=1e7, weight=5, **settings)
    assert found[600, 600, 1] == pytest.approx(softmax(np.add(np.log([0.45, 0.55]), [2.25, 2.75]))[1], abs=2e-3)


def test_a_trial_redoes_only_what_it_changes(small, monkeypatch):
    (probabilities, image, _), stages, built = small, Stages(), []
    for name in "unary_of", "appearance_of", "smoothness_of":
        stage = getattr(crf, name)
        monkeypatch.setattr(crf, name, lambda *given, name=name, stage=stage: built.append(name) or stage(*given))
    trials = {}, {"weight": 9, "temperature": 2, "iterations": 2}, {"sigma_color": 0.1}, {"sigma_smooth": 2}
    found = [OPERATORS["dense_crf"].run(probabilities, image, stages=stages, **each).probabilities() for each in trials]
    assert built == ["unary_of", "appearance_of", "smoothness_of", "appearance_of", "smoothness_of"]
    for trial, beliefs in zip(trials, found, strict=True):
        assert_array_equal(beliefs, ls.dense_crf(probabilities, image, **trial))


def test_fitting_is_bilinear_and_keeps_labels_whole():
    assert_allclose(fitted([[[0.0], [1.0]]], (1, 4))[0, :, 0], [0, 0.25, 0.75, 1])
    assert fitted([[3, 9, 4]], (2, 6), "labels").tolist() == [[3, 3, 9, 9, 4, 4]] * 2
    assert np.isfinite(fitted([[[-np.inf, 0], [0, 0]]], (1, 4), "logits")).all()


EVEN = np.full((2, 3, 2), 0.5)


@pytest.mark.parametrize(
    ("output", "keywords", "message"),
    [
        (EVEN, {"sigma_color": 13}, r"divide it by 255: 0\.051"),
        (EVEN, {"sigma_space": 0}, "sigma_space must be"),
        (EVEN, {"weight": np.nan}, "weight must be"),
        (EVEN, {"iterations": 1.5}, "whole number"),
        (EVEN, {"compatibility": np.eye(3)}, r"must be \(2, 2\)"),
        (EVEN, {"kind": "scores"}, "kind must be"),
        (EVEN[:, :2], {}, r"must be \(2, 3, L\).*fitted"),
        (np.where(np.arange(12).reshape(2, 3, 2) == 8, np.nan, EVEN), {}, r"probabilities\[1, 1, 0\] is NaN"),
        (EVEN * np.nan, {"kind": "logits"}, r"logits\[0, 0, 0\] is NaN"),
        (EVEN * 9, {}, "logits"),
        (np.full((2, 3), 255), {"kind": "labels", "unknown": 255}, "Every label is 255"),
        (np.full((2, 3), -1), {"kind": "labels"}, "count from 0"),
    ],
)
def test_refuses_bad_input(refine, output, keywords, message):
    with pytest.raises(ValueError, match=message):
        refine(output, np.zeros((2, 3), np.uint8), **keywords)


def test_floats_up_to_255_are_refused():
    with pytest.raises(ValueError, match=r"0\.\.255 as uint8"):
        ls.dense_crf(EVEN, [[0.0, 90, 255]] * 2)


@pytest.mark.parametrize("name", IGNORED)
def test_the_defaults_help_on_real_outputs(data, name):
    items = list(scored_outputs(data, name))
    assert set_miou(items, IGNORED[name]) >= {"voc": 0.60, "camvid": 0.317}[name]
