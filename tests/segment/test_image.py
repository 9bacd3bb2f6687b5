import numpy as np
import pytest

from latticescope.operators import Stages
from latticescope.segment import SEGMENT_IMAGE, cues, segment_image
from tests.benchmarks.crf import object_iou, stroked_photos

pytestmark = pytest.mark.usefixtures("device")


@pytest.fixture
def discs(rng):
    """Two noisy discs on a background, one stroke on each of the three, and the truth."""
    rows, columns = np.indices((401, 603))
    truth = np.full(rows.shape, 2)
    truth[np.hypot(rows - 200, columns - 160) < 110], truth[np.hypot(rows - 220, columns - 440) < 90] = 5, 64
    colours = np.array([[70, 110, 160], [190, 90, 60], [90, 170, 80]])[np.unique(truth, return_inverse=True)[1]]
    strokes = np.zeros_like(truth)
    strokes[20, 100:500], strokes[200, 130:190], strokes[220, 420:460] = 2, 5, 64
    return (colours + rng.integers(-20, 20, colours.shape)).astype(np.uint8), strokes, truth


def test_follows_edges_more_finely_than_its_blocks(discs):
    image, strokes, truth = discs
    assert np.count_nonzero(segment_image(image, strokes) != truth) < 60  # of some 1,250 along the edges


def test_dtype_layout_and_alpha_change_nothing(discs, rng):
    image, strokes, _ = discs
    expected, alpha = segment_image(image, strokes), rng.integers(0, 255, strokes.shape, np.uint8)
    for variant in image / 255, image.astype(np.uint16) * 257, np.asfortranarray(image), np.dstack([image, alpha]):
        np.testing.assert_array_equal(segment_image(variant, strokes), expected)


def test_a_small_grey_image():
    strokes = np.zeros((4, 8), int)
    strokes[0, 0], strokes[3, 7] = 3, 7
    assert segment_image(np.tile([0.1] * 3 + [0.9] * 5, (4, 1)), strokes).tolist() == [[3] * 3 + [7] * 5] * 4


@pytest.mark.parametrize("classes", [1, 200])
def test_painted_pixels_keep_their_label(rng, classes):
    strokes = np.zeros((30, 40), int)
    strokes.flat[:classes] = np.arange(classes) + 1
    labels = segment_image(rng.random((30, 40, 3)), strokes)
    np.testing.assert_array_equal(labels[strokes > 0], strokes[strokes > 0])
    assert labels.min() == 1


@pytest.mark.parametrize(
    ("image", "strokes", "message"),
    [
        ([[0, 1]], [[0, 0]], "no strokes"),
        ([[0, 1]], [[1], [2]], r"shape \(1, 2\)"),
        ([[0, np.nan]], [[1, 2]], "is NaN"),
        ([[0, 255.0]], [[1, 2]], "0..255 as uint8"),
        (np.zeros((1, 2, 9)), [[1, 2]], "grey or RGB"),
    ],
)
def test_refuses_bad_input(image, strokes, message):
    with pytest.raises(ValueError, match=message):
        segment_image(image, strokes)


def test_probabilities_and_the_probe_belong_to_the_labels(discs, device):
    image, strokes, truth = discs
    solved = SEGMENT_IMAGE.run(image, strokes, device=device.NAME)
    probabilities = solved.probabilities()
    np.testing.assert_array_equal(np.array([2, 5, 64])[probabilities.argmax(axis=2)], solved.labels())
    np.testing.assert_allclose(probabilities.sum(axis=2), 1, atol=1e-4)
    probe = SEGMENT_IMAGE.probe(image, strokes, 200 * 603 + 265, device=device.NAME)  # just inside the first disc
    assert probe.weights[truth.ravel()[probe.sources] == 5].sum() > 0.95


def test_with_stages_a_change_of_iterations_learns_nothing_again(discs, monkeypatch):
    (image, strokes, _), stages = discs, Stages()
    SEGMENT_IMAGE.run(image, strokes, stages=stages)
    expected = SEGMENT_IMAGE.run(image, strokes, iterations=1, temperature=3).probabilities()
    monkeypatch.setattr(cues, "geodesic_distances", None)
    found = SEGMENT_IMAGE.run(image, strokes, stages=stages, iterations=1, temperature=3).probabilities()
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(("scribbles", "target"), [("scribbles1", 0.85), ("scribbles2", 0.94)])
def test_reaches_its_iou_on_real_photos(data, scribbles, target):
    assert np.mean([object_iou(*each) for each in stroked_photos(data, scribbles)]) >= target
