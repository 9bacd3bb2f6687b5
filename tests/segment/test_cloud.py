from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from latticescope.backend import cpu
from latticescope.backend.linker import KERNELS
from latticescope.io.samples import CLOUDS, example_strokes
from latticescope.metrics import miou
from latticescope.operators import OPERATORS, Cancelled, Stages, Watcher, watched
from latticescope.points.classes import codes_of
from latticescope.points.cloud import Cloud
from latticescope.segment import SEGMENT_CLOUD, geometry_fields, segment_cloud
from tests.benchmarks.strokes import stroked_scenes

pytestmark = pytest.mark.usefixtures("device")


@pytest.fixture(scope="module")
def town():
    return CLOUDS["town"]()


@pytest.fixture(scope="module")
def strokes():
    """Numbered with the codes that the town's truth uses: 2, 5, 6 and 1."""
    return codes_of(*example_strokes("town"))


@pytest.fixture(scope="module")
def stages():
    return Stages()


@pytest.fixture(scope="module")
def solved(town, strokes, stages):
    return SEGMENT_CLOUD.run(town, strokes, stages=stages)


def steps_of(work):
    steps = set()
    with watched(Watcher(lambda step, fraction: steps.add(step))):
        work()
    return steps


def test_labels_the_town(town, strokes, solved):
    assert miou(town.fields["classification"], solved.labels) > 0.93
    np.testing.assert_array_equal(solved.labels[strokes > 0], strokes[strokes > 0])
    np.testing.assert_array_equal(segment_cloud(town, strokes), solved.labels)
    assert OPERATORS["segment_cloud"] is SEGMENT_CLOUD


def test_one_dab_a_class_finds_the_other_houses_and_trees(town, strokes, stages):
    few = np.zeros_like(strokes)
    for number, centre in {2: (-20.7, 4.1, 5.1), 5: (39.8, -31.7, 13.2), 6: (-21.9, -19.2, 11.1)}.items():
        few[(strokes == number) & (np.linalg.norm(town.xyz - centre, axis=1) < 2)] = number
    assert miou(town.fields["classification"], SEGMENT_CLOUD.run(town, few, stages=stages).labels, ignore=1) > 0.8


def test_separates_the_motorcycle_from_floor_and_background():
    cloud = CLOUDS["motorcycle"]()
    labels, (_, depth, height) = segment_cloud(cloud, example_strokes("motorcycle")[0]), cloud.xyz.T
    assert np.mean(labels[(depth < 2.7) & (height > 0.06)] == 1) > 0.99
    assert np.mean(labels[np.abs(height) < 0.01] == 2) > 0.99
    assert np.mean(labels[(depth > 3.1) & (height > 0.06)] == 3) > 0.95


def test_reaches_its_score_on_real_scans(data):
    scores = [
        miou(truth, segment_cloud(Cloud(cloud.xyz, cloud.rgb), strokes), ignore=0)
        for _, cloud, strokes, truth in stroked_scenes(data)
    ]
    assert len(scores) == 16
    assert np.mean(scores) >= 0.76


@pytest.mark.parametrize(
    ("scale", "shift"), [(1, (770_500, 6_277_550, 40)), (1 / 0.3048, (0, 0, 0))], ids=["survey", "feet"]
)
def test_origin_and_unit_change_nothing(town, strokes, solved, scale, shift):
    moved = Cloud(town.xyz * scale + shift, town.rgb, town.fields)
    np.testing.assert_array_equal(segment_cloud(moved, strokes), solved.labels)


def test_heading_hardly_matters(town, strokes, solved):
    turned = Cloud(Rotation.from_euler("z", 37, degrees=True).apply(town.xyz), town.rgb, town.fields)
    assert np.mean(segment_cloud(turned, strokes) == solved.labels) > 0.98


def test_reads_no_field_that_may_hold_the_answer(town, strokes, solved):
    allowed = {name: town.fields[name] for name in ("intensity", "return_number", "number_of_returns")}
    for extra in {}, dict.fromkeys(["classification", "label", "user_data"], np.arange(len(town)) % 7):
        np.testing.assert_array_equal(segment_cloud(Cloud(town.xyz, town.rgb, allowed | extra), strokes), solved.labels)


@pytest.mark.parametrize("clue", ["rgb", "intensity"])
def test_colour_or_intensity_can_decide(rng, clue):
    xyz = rng.random((6000, 3)) * [60, 30, 0]
    stripe = (xyz[:, 0] // 10 % 2).astype(int)
    cloud = Cloud(xyz, np.eye(3)[stripe]) if clue == "rgb" else Cloud(xyz, fields={"intensity": 900 * stripe})
    painted = (stripe + 1) * (np.abs(xyz[:, 1] - 15) < 1) * (xyz[:, 0] < 40)
    assert np.mean(segment_cloud(cloud, painted) == stripe + 1) > 0.9


def test_points_that_are_not_finite_get_0_and_affect_nothing(town, strokes, solved):
    places = [0, 500, 500]
    fields = {name: np.insert(values, places, 1) for name, values in town.fields.items()}
    xyz = np.insert(town.xyz, places, [[np.nan, 0, 0], [0, np.inf, 0], [0, 0, -np.inf]], axis=0)
    cloud, lost = Cloud(xyz, np.insert(town.rgb, places, 1, axis=0), fields), [0, 501, 502]
    result = SEGMENT_CLOUD.run(cloud, np.insert(strokes, places, [0, 2, 99]))
    np.testing.assert_array_equal(np.delete(result.labels, lost), solved.labels)
    assert not np.any([*result.labels[lost], *result.confidence[lost], *result.belief_of(0), *result.unary_of(0)])
    assert np.isnan(geometry_fields(cloud)["Planarity"]).nonzero()[0].tolist() == lost
    with pytest.raises(ValueError, match="not finite"):
        SEGMENT_CLOUD.probe(cloud, None, 0)


SMALL = {
    "one point": lambda rng: np.zeros((1, 3)),
    "two points": lambda rng: np.eye(3)[:2],
    "three points": lambda rng: np.eye(3),
    "identical": lambda rng: np.full((300, 3), 7.0),
    "duplicates": lambda rng: rng.integers(0, 3, (900, 3)),
    "flat": lambda rng: rng.random((900, 3)) * [1, 1, 0],
    "wall": lambda rng: rng.random((900, 3)) * [1, 0, 1],
    "pole": lambda rng: rng.random((900, 3)) * [0, 0, 1],
    "strays": lambda rng: np.vstack([rng.random((900, 3)), [[1e308, 0, 0], [0, -1e9, -1e9]]]),
    "minute": lambda rng: rng.random((900, 3)) * 1e-30,
}


@pytest.mark.parametrize("name", SMALL)
@pytest.mark.parametrize("numbers", [[64], [2, 2**40], range(1, 201)], ids=["1 class", "2 classes", "200 classes"])
def test_degenerate_clouds_with_one_point_a_class(rng, name, numbers):
    xyz = SMALL[name](rng)
    painted, used = np.zeros(len(xyz), np.int64), list(numbers)[: len(xyz)]
    painted[: len(used)] = used
    result = SEGMENT_CLOUD.run(Cloud(xyz), painted)
    assert result.labels[: len(used)].tolist() == result.numbers.tolist() == used
    assert np.isin(result.labels, used).all()
    assert ((result.confidence > 0) & (result.confidence <= 1)).all()


def test_strokes_of_any_dtype_and_from_two_threads_agree(town, strokes, solved):
    variants = [strokes.astype(np.uint8), strokes.astype(np.float64), strokes.repeat(2)[::2]]
    with ThreadPoolExecutor(2) as threads:
        for labels in threads.map(lambda each: segment_cloud(town, each), variants):
            np.testing.assert_array_equal(labels, solved.labels)


@pytest.mark.parametrize(
    ("painted", "parameters", "message"),
    [
        ([0, 0, 0], {}, "no strokes"),
        ([1, 2], {}, r"shape \(3,\)"),
        ([1, -1, 0], {}, "negative"),
        ([1, 1.5, 0], {}, "whole numbers, not 1.5"),
        ([1, np.nan, 0], {}, r"strokes\[1\] is NaN"),
        ([0, 0, 1], {}, "not finite"),
        *(([1, 2, 0], {"sigma_space": bad}, "sigma_space must be") for bad in (0, -1, np.nan)),
        ([1, 2, 0], {"sigma": 1}, "no parameter 'sigma'"),
    ],
)
def test_refuses_bad_strokes_and_parameters(painted, parameters, message):
    with pytest.raises(ValueError, match=message):
        segment_cloud([[0, 0, 0], [1, 0, 0], [np.nan, 0, 0]], painted, **parameters)


def test_a_vanishing_width_gives_the_unary_s_labels(town, strokes, stages):
    narrow, unsmoothed = (
        SEGMENT_CLOUD.run(town, strokes, stages=stages, **each) for each in ({"sigma_space": 1e-7}, {"weight": 0})
    )
    np.testing.assert_array_equal(narrow.labels, unsmoothed.labels)


def test_beliefs_explain_the_labels(town, strokes, stages, solved):
    unsmoothed = SEGMENT_CLOUD.run(town, strokes, stages=stages, iterations=0)
    for index in [*range(0, len(town), 997), strokes.argmax()]:
        belief = solved.belief_of(index)
        assert solved.numbers[belief.argmax()] == solved.labels[index]
        assert (belief.max(), belief.sum()) == pytest.approx((solved.confidence[index], 1), abs=1e-6)
        np.testing.assert_allclose(solved.unary_of(index), unsmoothed.belief_of(index), atol=1e-5)
    assert solved.confidence.dtype == np.float32


def test_the_probe_finds_nearby_points_of_the_same_surface(town, strokes, stages):
    index = int(np.linalg.norm(town.xyz - (25.8, 31.2, 15.7), axis=1).argmin())
    narrow, wide = (SEGMENT_CLOUD.probe(town, None, index, stages=stages, sigma_space=each) for each in (2, 8))
    assert index in narrow.sources
    assert wide.weights.sum() == pytest.approx(1, abs=1e-5)
    assert wide.weights[town.fields["classification"][wide.sources] == 6].sum() > 0.95
    assert wide.effective_count > 4 * narrow.effective_count
    assert narrow.position == pytest.approx(wide.position * [4, 4, 4, 1, 1])
    assert len(narrow.axes) == 5
    with pytest.raises(ValueError, match="no point -1"):
        SEGMENT_CLOUD.probe(town, strokes, -1, stages=stages)


def test_geometry_fields_are_in_the_cloud_s_unit(town, stages):
    fields, truth = geometry_fields(town, stages), town.fields["classification"]
    assert {(each.shape, each.dtype) for each in fields.values()} == {((len(town),), np.dtype(np.float32))}
    assert np.quantile(np.abs(fields["Height above ground"][truth == 2]), 0.95) < 0.2
    assert 0.7 < np.median(fields["Height above ground"][truth == 1]) < 1.6  # cars
    assert np.median(fields["Planarity"][truth == 6]) > 1.5 * np.median(fields["Planarity"][truth == 5])


@pytest.mark.parametrize("parameter", SEGMENT_CLOUD.parameters, ids=lambda each: each.name)
def test_every_slider_matters_and_none_compiles(town, strokes, stages, solved, parameter):
    def signatures():
        return sum(len(cpu.compiled(each).signatures) for each in KERNELS)

    before = signatures()
    low, high = (
        SEGMENT_CLOUD.run(town, strokes, stages=stages, **{parameter.name: end})
        for end in (parameter.low, parameter.high)
    )
    assert np.count_nonzero(low.labels != high.labels) > 200
    assert signatures() == before


@pytest.mark.parametrize(
    ("change", "redone"),
    [
        ({"weight": 3.3}, set()),
        ({"sigma_space": 3.3}, {"Building the lattice"}),
        ({"locality": 3.3}, {"Learning from the strokes"}),
        ({"reach": 3.3}, {"Following the surfaces", "Learning from the strokes"}),
    ],
)
def test_a_slider_redoes_only_what_follows_it(town, strokes, device, change, redone):
    stages = Stages()
    SEGMENT_CLOUD.run(town, strokes, stages=stages, device=device.NAME)
    steps = steps_of(lambda: SEGMENT_CLOUD.run(town, strokes.copy(), stages=stages, device=device.NAME, **change))
    assert steps == redone | {"Spreading labels"}


def test_a_stroke_painted_into_the_same_array_is_noticed(town, strokes):
    painted, stages = strokes.copy(), Stages()
    SEGMENT_CLOUD.run(town, painted, stages=stages)
    painted[painted == 1] = 0
    steps = steps_of(lambda: SEGMENT_CLOUD.run(town, painted, stages=stages))
    assert steps == {"Following the surfaces", "Learning from the strokes", "Spreading labels"}
    np.testing.assert_array_equal(SEGMENT_CLOUD.run(town, painted, stages=stages).labels, segment_cloud(town, painted))


def test_can_be_cancelled_midway(town, strokes):
    watcher = Watcher(lambda step, fraction: watcher.cancelled.set())
    with watched(watcher), pytest.raises(Cancelled):
        segment_cloud(town, strokes)
