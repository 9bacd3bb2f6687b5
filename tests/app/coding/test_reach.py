"""Colour profiles, the shares in the confusion matrix, and the keyboard's pointer."""

import imagecodecs
import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint, QPointF

from latticescope import io
from latticescope.operators import Stages
from latticescope_app.document.page import Source
from latticescope_app.workspaces import workspaces
from latticescope_app.workspaces.coding.studies.patch import coded_photo
from tests.app import driver
from tests.app.coding.desk import place_in
from tests.app.reading import texts_in


def test_a_photo_is_seen_through_its_profile(tmp_path):
    ordinary = np.asarray(Image.fromarray(io.PHOTOS["chelsea"]()).convert("L"))
    linear = np.rint(255 * (ordinary / 255) ** 2.2).astype(np.uint8)
    Image.fromarray(ordinary).save(tmp_path / "ordinary.png")
    Image.fromarray(linear).save(tmp_path / "untagged.png")
    Image.fromarray(linear).save(tmp_path / "tagged.png", icc_profile=imagecodecs.cms_profile("gray", gamma=1.0))
    coding, greys = workspaces()["coding"], {}
    for path in tmp_path.glob("*.png"):
        photo = coding.load(Source.of_file(path))
        greys[path.stem] = coded_photo(coding.new_page(photo, None), photo, Stages()).grey
    assert (
        abs(greys["tagged"] - greys["ordinary"]).mean() < 0.02 < 0.1 < abs(greys["untagged"] - greys["ordinary"]).mean()
    )


def test_every_cell_tells_its_share_and_can_be_chosen_by_the_keys(desk):
    desk.session.edit("Shrink", parameters={**desk.session.page.parameters, "atoms": 16})
    desk.choose("Classifier")
    counts, names, matrix = desk.findings.scored.counts, desk.findings.scored.model.classes, desk.spots[0]
    truth, guess = np.argwhere(counts * (1 - np.eye(8)))[0]
    place, count = place_in(matrix, (guess + 0.5) / 8, (truth + 0.5) / 8), counts[truth, guess]
    assert f"{names[truth]}, taken for {names[guess]}: {count} of 20, {5 * count}%" in matrix.tip_at(QPointF(*place))
    desk.window.desk.pointer.toggle()
    desk.window.desk.pointer.place = desk.canvas.mapTo(desk.window.desk, QPoint(*place))
    driver.press(desk.window, "Return")
    assert f"{count} of 20, {5 * count}%" in texts_in(desk.canvas)
    assert set(desk.findings.gallery) <= set(desk.findings.scored.in_cell(truth, guess))
