"""Context, Upsampling, Shifts and Network in the real window."""

import csv

import numpy as np
import pytest
import torch
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QFileDialog
from safetensors.numpy import save
from torch.nn import functional

import latticescope as ls
from latticescope.convolution import weights
from latticescope.operators import Stages
from latticescope_app.shell.snapshot import settle
from latticescope_app.workspaces.dilation.topics.network import NetworkTopic, NoWeights
from tests.app import driver
from tests.app.dilation.bench import part_of
from tests.app.legibility import faults
from tests.app.reading import lines_in, numbers_in, texts_in
from tests.convolution.hub import hub_serving, with_no_hub
from tests.convolution.reference import random_tensors, resnet_features


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    with_no_hub(monkeypatch, tmp_path / "hub")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("weights")
    (made / weights.FILE).write_bytes(save(random_tensors()))
    return made


def photo(bench, shape=None):
    colours = torch.tensor(bench.session.shown.given.colours).permute(2, 0, 1)[None]
    return functional.adaptive_avg_pool2d(colours, shape) if shape else colours


def line_of(bench, name, place=0):
    """The numbers after `name`, on a line of the sheet that starts with it."""
    return numbers_in([line for line in lines_in(bench.sheet) if line[0] == name][place][1:])


def assert_shows(bench, tile, expected, step=1):
    """The middle of each cell has its colour, but for the few that a mark covers."""
    screen = part_of(bench, tile.area)[..., :3] / 255
    rows, columns = (
        ((np.arange(0, count, step) + 0.5) * side / count).astype(int)
        for count, side in zip(tile.shape, screen.shape, strict=False)
    )
    errors = np.abs(screen[np.ix_(rows, columns)] - np.atleast_3d(np.asarray(expected)).clip(0, 1)).max(axis=2)
    assert (errors < 0.01).mean() > 0.9


def last(maps):
    return maps[0].permute(1, 2, 0).numpy()


def export(bench, path):
    bench.session.workspace.export(bench.page, bench.session.shown.given, Stages(), path, overwrite=True)
    return list(csv.reader(path.read_text().splitlines())) if path.suffix == ".csv" else ls.read_image(path)


def test_context_shows_each_branch_and_the_taps_in_the_padding(bench, tmp_path):
    bench.choose("Context")
    features, (_, footprints, outputs) = photo(bench, 65), bench.topic.tiles(bench.canvas.area)
    bench.click(footprints[0].cells(10, 50))
    row, column = bench.topic.cell
    assert abs(row - 10) <= 1 and abs(column - 50) <= 1
    for rate, tile, read in zip((6, 12, 18, 24), outputs, (9, 6, 4, 4), strict=True):
        expected = last(functional.conv2d(features, torch.full((3, 1, 3, 3), 1 / 9), None, 1, rate, rate, 3))
        assert_shows(bench, tile, expected)
        *counts, value = line_of(bench, f"Rate {rate}")
        assert counts == [2 * rate + 1, 2 * rate + 1, read]
        assert value == pytest.approx(expected[row, column].mean(), abs=6e-4)
    assert line_of(bench, "share") == [round(100 * (1 - (1 - 2 * rate / 195) ** 2)) for rate in (6, 12, 18, 24)]
    bench.set(map_side=17)
    assert line_of(bench, "share")[2:] == [89, 89]
    assert float(export(bench, tmp_path / "shares.csv")[-1][1]) == pytest.approx(8 / 9)
    driver.press(bench.window, "Ctrl+Z")
    bench.choose("ASPP v3")
    assert line_of(bench, "Global") == [65, 65, 4, 225, pytest.approx(float(features.mean()), abs=6e-4)]  # "4,225"
    bench.choose("PSP")
    for bins, tile in zip((1, 2, 3, 6), bench.topic.tiles(bench.canvas.area)[2], strict=True):
        pooled = functional.adaptive_avg_pool2d(features, bins)
        assert_shows(bench, tile, last(functional.interpolate(pooled, 65, mode="bilinear", align_corners=True)))
    assert line_of(bench, "first") == [0, 10, 21, 32, 43, 54]
    assert export(bench, tmp_path / "branches.png").shape == (65, 5 * 65, 3)


def test_upsampling_shows_pytorchs_results_and_their_arithmetic(bench):
    bench.choose("Upsampling")
    coarse, (x, y) = functional.avg_pool2d(photo(bench), 4), bench.topic.pixel

    def check(expected):
        assert_shows(bench, bench.topic.tiles(bench.canvas.area)[2], last(expected)[bench.topic.fine_patch])
        lines = lines_in(bench.sheet)
        (header,) = [place for place, line in enumerate(lines) if line[1:] == ["result", "original"]]
        first, result, _ = numbers_in(lines[header + 1])
        assert result == pytest.approx(last(expected)[y, x].mean(), abs=6e-4)
        return first, [numbers_in(line) for line in lines[3:header]]

    for names, options in [
        (["Nearest"], {"mode": "nearest"}),
        (["Bilinear"], {"mode": "bilinear"}),
        (["Bicubic", "Centres"], {"mode": "bicubic", "align_corners": True}),
    ]:
        bench.choose(*names)
        expected = functional.interpolate(coarse, 512, **options)
        total, (across, *rows) = check(expected)
        written = sum(row[0] * np.dot(row[1:], across) for row in rows)
        assert total == 1 and written == pytest.approx(last(expected)[y, x].mean(), abs=3e-3)
    bench.choose("Unpool")
    pooled, indices = functional.max_pool2d(photo(bench).mean(1, keepdim=True), 4, return_indices=True)
    bench.click(bench.topic.tiles(bench.canvas.area)[0].cells(20, 9))
    x, y = bench.topic.pixel
    assert (x % 32, y % 32) == (9, 20)
    assert check(functional.max_unpool2d(pooled, indices, 4))[0] == indices[0, 0, y // 4, x // 4]
    bench.choose("Transposed")
    coarse = functional.avg_pool2d(photo(bench), 2)
    check(functional.conv_transpose2d(coarse, torch.full((3, 1, 3, 3), 4 / 9), stride=2, groups=3))
    assert any("3 is not a multiple of 2" in each for each in texts_in(bench.sheet))
    assert np.ptp(bench.topic.findings.matrices[1][2:-2].sum(axis=1)) == pytest.approx(2 / 3)
    bench.set(up_kernel=4)
    assert check(functional.conv_transpose2d(coarse, torch.full((3, 1, 4, 4), 1 / 4), None, 2, 1, groups=3))[0] == 1


def test_dragging_the_photo_breaks_equivariance_between_multiples_of_each_jump(bench, tmp_path):
    bench.choose("Shifts")
    (_, _, moved), _, errors = bench.topic.tiles(bench.canvas.area)

    def exact():
        is_blank = [
            np.ptp(part_of(bench, each.cells(20, 20, 40, 100))[..., :3], axis=(0, 1)).max() == 0 for each in errors
        ]
        assert is_blank == [line_of(bench, f"layer {count}", -1)[0] == 0 for count in range(1, 5)]
        return is_blank

    assert exact() == [True, False, False, False]
    driver.drag(
        bench.canvas, *(moved.place(*each).round().astype(int).tolist() for each in [(70, 70), (65, 72), (62, 71)])
    )
    settle(bench.window)
    assert (bench.page.parameters["shift_x"], bench.page.parameters["shift_y"]) == (4, -8)
    assert exact() == [True, True, True, False]
    before, after, change = line_of(bench, "average")
    assert change == pytest.approx(100 * (after / before - 1), abs=0.1) and change
    rows = export(bench, tmp_path / "shifts.csv")[1:]
    assert [int(row[0]) for row in rows if not float(row[4])] == [-8, 0, 8]
    driver.press(bench.window, "Ctrl+Z")
    assert (bench.page.parameters["shift_x"], bench.page.parameters["shift_y"]) == (3, 0)
    bench.choose("Dilation")
    assert all(exact()) and line_of(bench, "average")[2] == 0


def test_the_network_says_what_it_needs_and_fetches_only_when_asked(bench, monkeypatch, tmp_path, folder):
    bench.choose("Network", "Fetch (47 MB)")
    bench.set(net_side=96)
    assert isinstance(bench.topic, NoWeights) and "needs ResNet-18's trained weights" in " ".join(
        texts_in(bench.canvas)
    )
    bench.choose("Fetch (47 MB)")
    assert "could not be fetched" in " ".join(texts_in(bench.canvas)) and not list(faults(bench))
    with pytest.raises(ValueError, match="no weights"):
        export(bench, tmp_path / "features.png")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    bench.choose("Folder…")
    assert "There is no" in " ".join(texts_in(bench.canvas))
    with hub_serving((folder / weights.FILE).read_bytes(), monkeypatch, tmp_path / "hub") as asked:
        bench.look(net_folder="", net_attempt=99)  # as a saved document might
        assert isinstance(bench.topic, NoWeights) and not asked
        bench.choose("Fetch (47 MB)")
    assert isinstance(bench.topic, NetworkTopic)
    assert {each for each in asked if "resolve" in each} == {"/timm/resnet18.a1_in1k/resolve/main/model.safetensors"}


def test_the_network_shows_its_features_and_the_places_most_like_the_probe(bench, monkeypatch, tmp_path, folder):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    bench.choose("Network", "32")
    bench.set(net_side=128)
    bench.choose("Folder…")
    assert line_of(bench, "Stage 4") == [2, 1, 4, 4, 512, 435]
    bench.choose("8")
    assert line_of(bench, "Stage 4") == [1, 4, 16, 16, 512, 435]
    (colours, lit), small = bench.topic.tiles(bench.canvas.area)
    bench.click(small[1].area)
    driver.press(bench.window, "Right")
    bench.click(colours.cells(80, 48))
    assert bench.topic.step == 2 and bench.topic.details[2].place == (10, 6)
    features = torch.tensor(resnet_features(random_tensors(), last(photo(bench, 128)), 8)[2])
    cosines, matches = torch.cosine_similarity(features, features[10, 6], dim=2), bench.topic.details[2].matches
    written = next(numbers_in(line) for line in lines_in(bench.sheet) if line[0] == "1.00")
    assert written[1:] == pytest.approx([float(cosines[each]) for each in matches], abs=6e-3)
    assert_shows(bench, colours, export(bench, tmp_path / "features.png"), step=8)
    least = np.unravel_index(int(cosines[1:, 1:].argmin()), (15, 15))
    assert part_of(bench, lit.cells(8 * least[0] + 7, 8 * least[1] + 7, 2, 2))[..., :3].max() < 60
    driver.press(bench.window, "Esc")
    driver.move(bench.canvas, QPointF(*lit.place(16, 104)))
    settle(bench.window)
    assert bench.page.probe is None and bench.topic.details[2].place == (2, 13)


def test_cuda_the_network_runs_on_the_chosen_device(bench, stand_in, folder):
    bench.choose("Network", "32")
    bench.set(net_side=96)
    bench.look(net_folder=str(folder))
    on_cpu = bench.topic.findings.maps[-1].features
    bench.session.choose_device("cuda")
    settle(bench.window)
    assert bench.page.resolved["device"] == "cuda" and on_cpu.size in stand_in.xp.downloaded
    np.testing.assert_allclose(bench.topic.findings.maps[-1].features, on_cpu, atol=1e-3)


def test_nothing_is_cut_off_or_written_over(fonts, bench, folder):
    found = []

    def check(*names, **values):
        bench.choose(*names)
        bench.set(**values)
        found.extend(f"{bench.page.view['topic']} {names} {values}: {fault}" for fault in faults(bench))

    check("Context")
    check("ASPP v3", map_side=161, aspp_rate=32)
    check("PSP")
    check("Upsampling")
    check("Unpool", up_factor=8)
    check("Transposed", up_kernel=8)
    check(up_stride=4, up_kernel=1)
    check("Shifts", shift_y=-12)
    check("Dilation")
    check("Network", net_side=256)
    bench.look(net_folder=str(folder))
    check()
    assert found == []


@pytest.mark.parametrize("shape", [(1, 1), (3, 700, 4), (900, 41, 3)])
def test_photos_of_any_shape_work_up_to_their_last_pixel(bench, folder, tmp_path, rng, shape):
    ls.write_image(tmp_path / "odd.png", rng.random(shape))
    driver.drop(bench.window, tmp_path / "odd.png")
    bench.session.pin(shape[0] * shape[1] - 1)
    for topic, view in [
        *(("Context", {"module": each}) for each in ("ASPP v3", "PSP")),
        *(("Upsampling", {"up_method": each}) for each in ("Unpool", "Bicubic", "Transposed")),
        ("Shifts", {}),
        ("Network", {"net_folder": str(folder)}),
    ]:
        bench.look(topic=topic, **view)
        assert bench.topic.found.page.view["topic"] == topic and bench.topic.pixel == (shape[1] - 1, shape[0] - 1)
        assert not [each for each in texts_in(bench.canvas) + texts_in(bench.sheet) if "nan" in each.split()]
