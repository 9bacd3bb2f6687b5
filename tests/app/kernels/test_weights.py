"""Each pane's weights, against a computation that shares nothing with it but the inputs."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from numba.core.event import install_recorder
from scipy import ndimage

from latticescope import Cloud, bilateral, io
from latticescope.networks.plain import PlainLayers
from latticescope.operators import Stages
from latticescope.points.units import in_unit
from latticescope_app.document.page import Source
from latticescope_app.document.placement import Placement, placing
from latticescope_app.workspaces.kernels import WORKSPACE, site
from latticescope_app.workspaces.kernels.settings import PARAMETERS

PIXELS = 67_909, 0, 49_888, 166_140  # the first probe, a corner, the spire and the far corner


class Town:
    def __init__(self, source):
        self.site, self.stages = WORKSPACE.load(source), Stages()
        self.page, self.image = WORKSPACE.new_page(self.site, None), self.site.overhead.image
        self.outcome = WORKSPACE.compute(self.page, self.site, self.stages)

    def weigh(self, pixel, **settings):
        page = replace(self.page, parameters={**self.page.parameters, **settings})
        outcome = WORKSPACE.compute(page, self.site, self.stages)
        return WORKSPACE.explain(outcome, self.site, pixel, self.stages).weighings

    def as_map(self, weighing):
        weights = np.zeros(self.site.count)
        weights[weighing.sources] = weighing.weights
        return weights.reshape(self.site.shape)


@pytest.fixture(scope="module")
def town():
    return Town(Source(sample="town"))


def part_of_the_town(west=10, east=45):
    whole = io.CLOUDS["town"]()
    x, y, _ = whole.xyz.T
    rows = (x > west) & (x < east) & (y > -10) & (y < 25)
    return Cloud(whole.xyz[rows], whole.rgb[rows], {"intensity": whole.fields["intensity"][rows]})


def test_bilateral_weights_make_the_filtered_image_and_follow_the_gaussian(town):
    filtered, (rows, columns) = bilateral(town.image, 16, 0.09, method="lattice"), np.indices(town.site.shape)
    for pixel in PIXELS:
        found, at = town.weigh(pixel)[0], divmod(pixel, town.site.shape[1])
        assert found.products.sum() == pytest.approx(filtered[at].mean(), abs=1e-5)
        squares = (rows - at[0]) ** 2 + (columns - at[1]) ** 2
        exact = np.exp(-squares / 16**2 / 2 - np.square(town.image - town.image[at]).sum(2) / 0.09**2 / 2)
        assert np.minimum(town.as_map(found), exact / exact.sum()).sum() > 0.75


@pytest.mark.parametrize(("rate", "layers"), [(10, 3), (1, 1), (16, 6)])
def test_dilated_weights_are_the_response_of_the_stacked_means(town, rate, layers):
    mean = np.zeros(2 * rate + 1)
    mean[::rate] = 1 / 3
    for pixel in PIXELS:
        response = (np.arange(town.site.count) == pixel).astype(float).reshape(town.site.shape)
        for axis in (0, 1) * layers:
            response = ndimage.correlate1d(response, mean, axis, mode="constant")
        found = town.weigh(pixel, rate=rate, layers=layers)[1]
        np.testing.assert_allclose(town.as_map(found), response, atol=1e-12)
        np.testing.assert_allclose(found.values, town.image.mean(2).flat[found.sources], atol=1e-6)
    assert town.weigh(PIXELS[0], rate=rate, layers=layers)[1].reach == pytest.approx(rate * layers * 0.25 * 2**0.5)


@pytest.mark.parametrize("count", [1, 5, 10])
def test_llc_weights_solve_its_system_on_the_nearest_real_patches(town, count):
    padded, atoms = np.pad(town.image.astype(float), [(5, 5), (5, 5), (0, 0)], "edge"), town.outcome.codebook.pixels

    def patch(pixel):
        row, column = divmod(pixel, town.site.shape[1])
        return padded[row : row + 11, column : column + 11].ravel()

    for pixel in PIXELS:
        offsets = np.array([patch(each) for each in atoms]) - patch(pixel)
        nearest = np.square(offsets).sum(1).argsort()[:count]
        gram = offsets[nearest] @ offsets[nearest].T
        solved = np.linalg.solve(gram + (1e-4 * gram.trace() or 1) * np.eye(count), np.ones(count))
        found = town.weigh(pixel, neighbours=count)[2]
        assert sorted(found.sources) == sorted(atoms[nearest])
        np.testing.assert_allclose(town.as_map(found).flat[atoms[nearest]], solved / solved.sum(), atol=1e-4)
        np.testing.assert_allclose(found.values, town.image.mean(2).flat[found.sources], atol=1e-6)


@pytest.mark.parametrize(("block", "name", "stage"), [(1, "encoder1", 0), (4, "encoder4", 3), (7, "decoder4", 3)])
def test_attention_is_the_trained_networks_on_the_nearest_points_of_its_stage(town, block, name, stage):
    """The sums of all channels, put through the rest of the block, give what the fused kernel gave."""
    look, name = town.outcome.look, f"{name}.block1"
    found = town.weigh(PIXELS[0], block=block, channel=3)[3]
    kept = look.stage_nodes(stage)
    distances = np.linalg.norm(look.positions(kept) - found.centre, axis=1)
    assert found.sources.tolist() == kept[distances.argsort()[: len(found.sources)]].tolist()
    assert np.linalg.norm(found.centre - town.site.xyz_of(PIXELS[0])) < 0.5
    assert found.weights.sum() == pytest.approx(1)
    sums = look.attention(int(town.site.overhead.points[PIXELS[0]]), name).steps.output.copy()
    sums[:32] = [town.weigh(PIXELS[0], block=block, channel=each)[3].products.sum() for each in range(32)]
    plain, noted = PlainLayers(town.site.model.weights, look.prediction.runner.perturbation), look.prediction.kept.noted
    row = np.sort(kept).searchsorted(found.sources[0])
    attended = plain.relu(plain.normalise(f"{name}.attention", sums[None]))
    out = plain.dense(f"{name}.leave", [attended], len(sums), bias=False, skip=noted[name].given[[row]])
    np.testing.assert_allclose(out[0], noted[name].output[row], atol=1e-3)


def test_the_image_shows_the_tops_of_things_where_they_are(town):
    spire, road = (town.site.pixel_at(town.site.on_image(np.array(each))) for each in ([-35.0, 19], [8.0, -10]))
    assert town.site.xyz_of(spire)[2] > 30
    np.testing.assert_allclose(town.image.reshape(-1, 3)[road], np.array([100, 101, 106]) / 255, atol=0.06)
    shown = town.site.cloud.xyz[town.site.overhead.points]
    assert np.linalg.norm(shown - town.site.xyz_of(np.arange(town.site.count)), axis=1).max() < 1


def test_no_setting_compiles_or_runs_the_network_again(town):
    WORKSPACE.rehearse()
    with install_recorder("numba:compile") as compilations:
        for each in PARAMETERS:
            for value in each.low, each.high, *[1e-9, 1e9] * (each.scale == "log"):
                assert all(np.isfinite(one.products).all() for one in town.weigh(PIXELS[2], **{each.name: value}))
    assert not compilations.buffer
    again = WORKSPACE.compute(replace(town.page, parameters={}), town.site, town.stages)
    assert again.look is town.outcome.look
    assert again.codebook is town.outcome.codebook


def test_export_writes_all_four_sets_and_replaces_nothing(town, tmp_path):
    def export(page, name="weights.csv"):
        WORKSPACE.export(page, town.site, town.stages, tmp_path / name, overwrite=False)

    with pytest.raises(ValueError, match="Click a place"):
        export(replace(town.page, probe=None))
    with pytest.raises(OSError, match=r"\.csv"):
        export(town.page, "weights.png")
    export(town.page)
    with pytest.raises(OSError, match="exists"):
        export(town.page)
    rows = list(csv.DictReader((tmp_path / "weights.csv").read_text("utf-8-sig").splitlines()))
    for each in town.weigh(town.page.probe):
        own = {int(row["j"]): row for row in rows if row["kernel"] == each.kernel.name}
        assert own.keys() == set(each.sources)
        names = "x_m", "y_m", "z_m", "weight", "value", "product"
        written = np.array([[float(own[j][name]) for name in names] for j in each.sources])
        np.testing.assert_allclose(written[:, :3], each.xyz, atol=6e-4)
        np.testing.assert_allclose(written[:, 3:].T, [each.weights, each.values, each.products], rtol=1e-6)


def test_a_scan_far_from_the_origin_in_feet_and_with_lost_points_gives_the_same(tmp_path, monkeypatch):
    part, shift = part_of_the_town(), np.array([5e5, 6e6, 100])
    io.write_cloud(tmp_path / "part.npz", part)
    plain = Town(Source.of_file(tmp_path / "part.npz"))
    xyz, rows = np.vstack([(part.xyz + shift) / 0.3048, [np.nan] * 3]), np.r_[: len(part), 0]
    moved = in_unit(Cloud(xyz, part.rgb[rows], {"intensity": part.fields["intensity"][rows]}), "ft")
    monkeypatch.setattr(io, "read_cloud", lambda *_, **__: moved)
    other = Town(Source.of_file(tmp_path / "part.npz"))
    assert np.abs(other.image - plain.image).mean() < 1e-3
    for one, two in zip(plain.weigh(9_000), other.weigh(9_000), strict=True):
        np.testing.assert_allclose(two.centre - shift, one.centre, atol=1e-3)
        assert two.products.sum() == pytest.approx(one.products.sum(), abs=0.01)


def test_a_wide_scan_without_colour_shows_its_middle_in_grey(tmp_path, monkeypatch, device):
    monkeypatch.setattr(site, "_WIDEST", 40)
    part = part_of_the_town(-60, 60)
    io.write_cloud(tmp_path / "wide.las", Cloud(part.xyz, fields=part.fields))
    with placing(Placement(device.NAME)):
        wide = Town(Source.of_file(tmp_path / "wide.las"))
        assert [each.weights.sum() for each in wide.weigh(wide.page.probe)] == pytest.approx([1] * 4, abs=1e-5)
    assert (wide.site.shape, wide.site.note) == ((140, 160), "The middle of the scan")
    assert wide.image.std() > 0.1
    assert not np.ptp(wide.image, axis=2).any()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda xyz: xyz / 10, "less than 10 m across"),
        (lambda xyz: xyz * np.nan, "less than 10 m across"),
        (lambda xyz: xyz[::400], "further apart"),
        (lambda xyz: xyz[:, [0, 2, 1]] * [1, 1, 2], "z may not be up"),
    ],
)
def test_an_unsuitable_scan_is_refused_with_the_cause(tmp_path, change, cause):
    np.save(tmp_path / "odd.npy", change(part_of_the_town(-60, 60).xyz))
    with pytest.raises(ValueError, match=f"cannot show odd.npy.*{cause}.*Open it in Cloud"):
        Town(Source.of_file(tmp_path / "odd.npy"))
