import csv

import numpy as np
import pytest
from numba.core.event import install_recorder
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint

import latticescope as ls
from latticescope.coding import pool
from latticescope_app.shell.snapshot import settle
from latticescope_app.workspaces.coding import WORKSPACE
from latticescope_app.workspaces.coding.settings import CHOICES
from tests.app import driver
from tests.app.coding.desk import place_in
from tests.app.legibility import faults
from tests.app.reading import rows_under


def test_dragging_moves_the_descriptor_and_all_five_codes(desk):
    for shape in "Spiral", "Swiss roll":
        desk.choose(shape)
        spot = desk.spots[3]
        driver.drag(desk.canvas, place_in(spot, 0.5, 0.5), end := place_in(spot, 0.3, 0.4))
        settle(desk.window)
        plane = desk.findings
        assert_allclose(desk.topic.on_screen(plane.point, spot.area), end, atol=0.01)
        atoms = plane.codings["VQ"].atoms
        for name, method, settings in ("LLC", "llc", {"neighbours": 2}), ("Sparse", "sparse", {"penalty": 0.05}):
            assert_allclose(plane.codes[name].rebuilt, (ls.encode([plane.point], atoms, method, **settings) @ atoms)[0])
        assert plane.codes["Lattice"].error < 1e-9
        errors = [row[1] for row in rows_under(desk.sheet, "Side by side", 5, skip=1)]
        assert_allclose(errors, [each.error for each in plane.codes.values()], atol=6e-4)


def test_among_patches_the_descriptor_is_the_probe(desk):
    desk.choose("Patches")
    before = desk.session.page.probe
    desk.click(desk.spots[0], 0.6, 0.4)
    assert desk.session.page.probe != before
    point, samples = desk.findings.point, desk.findings.manifold.samples
    desk.choose("Patch")
    assert_allclose(samples[desk.topic.patch], point)


def test_the_path_shows_which_codes_jump(desk):
    desk.choose("Path")
    desk.click(desk.spots[0], 0.25)
    driver.press(desk.window, "Right")
    plane = desk.findings
    assert desk.view["along"] == 61
    assert_allclose(plane.point, plane.manifold.path[61])
    assert plane.tracks["VQ"].jumps.max() == pytest.approx(np.sqrt(2))
    assert plane.tracks["Lattice"].jumps.max() < 0.05
    assert plane.tracks["LLC"].jumps.max() < 0.5


def test_the_camera_zooms_turns_and_returns(desk):
    desk.choose("Swiss roll")
    place, before = place_in(desk.spots[0], 0.7, 0.5), desk.view
    driver.scroll(desk.canvas, place, 3)
    driver.drag(desk.canvas, place, (place[0] + 30, place[1]), button=driver.RIGHT)
    assert (desk.view["zoom"], desk.view["point"]) == (2, before["point"])
    assert desk.view["turn"] != before["turn"]
    driver.press(desk.window, "F")
    assert desk.view == before


def test_local_codes_learn_the_function_and_codebooks_improve(desk):
    desk.choose("Function")
    errors = {name: fit.error for name, fit in desk.findings.fits.items()}
    assert max(errors["LCC"], errors["LLC"], errors["Lattice"]) < errors["VQ"] < errors["Sparse"] < errors["No code"]
    assert_allclose(np.ravel(rows_under(desk.sheet, "Error on unseen", 6)), list(errors.values()), atol=6e-4)
    desk.choose("Codebook")
    desk.click(desk.spots[0], 0.01)
    driver.press(desk.window, "Right")
    losses = desk.findings.courses["k-means"].losses
    assert_allclose(rows_under(desk.sheet, "k-means", 1, skip=1)[0], losses[[0, 1, -1]], rtol=0.01)
    assert losses[-1] < losses[0] / 2


def test_a_click_gives_a_patch_its_code_and_an_atom_its_map(desk):
    desk.choose("Patch")
    desk.click(desk.spots[0], 0.7, 0.3)
    coded, patch = desk.findings, desk.topic.patch
    assert_allclose(coded.patches.places[patch], [0.7, 0.3], atol=0.015)
    code = ls.encode(coded.patches.descriptors[[patch]], coded.codebook).toarray()[0]
    rows = rows_under(desk.sheet, "LLC", 5, skip=1)
    assert_allclose([row[1] for row in rows], code[[int(row[0]) for row in rows]], atol=6e-4)
    desk.click(desk.spots[-1])
    assert desk.topic.atom == rows[-1][0]
    assert desk.topic.firing[patch] == pytest.approx(rows[-1][1], abs=6e-4)
    driver.press(desk.window, "Esc")
    driver.move(desk.canvas, QPoint(*place_in(desk.spots[0], 0.1, 0.9)))
    settle(desk.window)
    assert_allclose(coded.patches.places[desk.topic.patch], [0.1, 0.9], atol=0.015)


def test_the_pyramid_follows_the_shift(desk):
    desk.choose("Pyramid")
    desk.set(shift=24)
    pyramid, topic = desk.findings, desk.topic
    expected = pool(pyramid.codes, pyramid.patches.places, "max")[topic.cells, topic.atom]
    assert_allclose(pyramid.pooled[24, 1, topic.cells, topic.atom], expected)
    assert not pyramid.changes[0].any()
    assert (np.diff(pyramid.changes[24]) > 0).all()  # finer cells feel it more
    assert_allclose(rows_under(desk.sheet, "All atoms", 2, skip=1), 100 * pyramid.changes[24], atol=0.06)


def test_every_lesson_is_legible_exports_and_compiles_nothing(desk, fonts, answers, tmp_path):
    WORKSPACE.rehearse()
    with install_recorder("numba:compile") as compilations:
        for name in *list(CHOICES["topic"])[:5], "Plane", "Swiss roll", "Lattice", "Path":
            desk.choose(name)
            assert list(faults(desk)) == [], name
            if name in CHOICES["topic"] and not (path := tmp_path / f"{name}.csv").exists():
                answers.append(path)
                desk.choose("Export…")
                header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
                assert {len(row) for row in rows} == {len(header)}
    assert not compilations.buffer


def test_extreme_settings_still_draw(desk):
    desk.set(plane_atoms=3, plane_neighbours=12, plane_sparsity=50)
    desk.session.look(point=[9.0, -9.0, 9.0], zoom=0.0, atom=10**6, round=-4)
    for name in "Swiss roll", "Sparse", "Path", "Function", "Codebook":
        desk.choose(name)
        assert desk.spots
    desk.choose("Patch", "Sparse")
    desk.set(sparsity=50, patch_size=64, patch_step=32, longest_side=100)
    assert len(desk.findings.codebook) == 4
    desk.choose("Pyramid")
    assert desk.spots


def test_a_photo_smaller_than_a_patch_gets_a_message(desk, tmp_path):
    desk.choose("Patch")
    ls.write_image(tmp_path / "tiny.png", np.eye(12))
    driver.drop(desk.window, tmp_path / "tiny.png")
    assert "smaller than a patch" in driver.take_message(desk.window)
    assert desk.topic is None
    desk.set(patch_size=8, patch_step=2)
    assert len(desk.findings.patches.descriptors) == 9
