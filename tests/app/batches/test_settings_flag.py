from pathlib import Path

import numpy as np
import pytest

from latticescope.operators import OPERATORS
from latticescope.tuning.settings_file import write_settings
from latticescope_app.cli import settings
from latticescope_app.cli.overrides import as_overrides, overridden, split_settings
from latticescope_app.document.page import Source
from latticescope_app.workspaces import workspaces

LINES = {
    "joint_upsample": "filter in/a.png {}.png --guide in/b.tif",
    "bilateral_cloud": "filter tiles/west.ply {}.csv",
    "dense_crf": "segment in/a.png {}.npz --probabilities net/A_probs.npy",
    "segment_image": "segment in/a.png {}.npz --strokes marks.npy",
    "segment_cloud": "segment tiles/west.ply {}.npy --strokes marks/west.npy",
}


def exported(operator):
    workspaces()  # which registers every operator
    values = {each.name: each.default for each in OPERATORS[operator].parameters}
    for each in OPERATORS[operator].parameters[:2]:
        values[each.name] = each.check(each.high if each.scale == "integer" else (each.default + each.high) / 2)
    write_settings("best.toml", {"operator": operator, **values})
    return values


def test_every_operator_has_a_command():
    workspaces()
    assert OPERATORS.keys() == settings.OPERATORS.keys()


@pytest.mark.parametrize("operator", [name for name, (owner, _) in settings.OPERATORS.items() if owner != "train"])
def test_exported_settings_give_what_their_flags_do(run, tiles, operator):
    np.save("marks.npy", np.arange(2000).reshape(40, 50) // 50 % 20 % 3)
    flags = {**settings.OPERATORS[operator][1], **exported(operator)}
    typed = [f"--{name.replace('value', 'color').replace('_', '-')}={each}" for name, each in flags.items()]
    line = LINES.get(operator, "filter in/a.png {}.png")
    assert run(line.format("filed"), "--settings", "best.toml")[0] == run(line.format("typed"), *typed)[0] == 0
    filed, typed = (next(Path().glob(f"{name}.*")) for name in ("filed", "typed"))
    assert filed.read_bytes() == typed.read_bytes()


@pytest.mark.parametrize(
    ("operator", "workspace", "shown"),
    [
        ("nl_means", "filter", "strength"),
        ("custom_filter", "filter", "sigma_x"),
        ("dense_crf", "segment", "sigma_space"),
    ],
)
def test_render_takes_them_as_changes_to_the_page(operator, workspace, shown):
    values, workspace = exported(operator), workspaces()[workspace]
    given = workspace.load(Source(sample="coffee" if workspace.name == "filter" else "garage"))
    texts = split_settings(as_overrides({"operator": operator, **{name: str(each) for name, each in values.items()}}))
    page = overridden(texts, workspace, workspace.new_page(given, None), given)
    assert page.parameters[shown] == values[shown]
    assert shown in workspace.sliders_in_use(page, given)


def test_typed_flags_win_and_files_are_found_beside_the_settings(run):
    Path("in/mine.txt").write_text("Sigma space: 2,5 px\nsigma colour: 0,3\nColours: LAB\nguide: a.png\n")
    assert run("filter in out --sigma-color 0.1 --settings in/mine.txt")[0] == 0
    flags = "--sigma-space 2.5 --sigma-color 0.1 --colors lab --guide in/a.png"
    assert run(f"filter in out {flags}")[1] == "0 written, 3 up to date, 0 failed."


@pytest.mark.parametrize(
    ("line", "text", "cause"),
    [
        ("filter in out", "sigma_spase = 2", "Did you mean sigma_space?"),
        ("filter in out", "sigma_space = wide", "must be a number"),
        ("filter in out", "colors = pink", "invalid choice"),
        ("filter in out", "overwrite = true", "cannot be set from a file"),
        ("filter in out", "scheduler = 127.0.0.1:1", "cannot be set from a file"),
        ("filter in out", "operator = dense_crf\nsigma_space = 45", "latticescope segment"),
        ("filter in out", "operator = bilateral_cloud", "not for an image"),
        ("segment in out --probabilities net", "operator = segment_cloud\nweight = 2", "not for a network's output"),
        ("train in a.safetensors", "steps = 1,000", "--steps"),
        ("train in a.safetensors", "operator = classify_images\natoms = -1", "--atoms"),
        ("classify a.safetensors in", "atoms = 4", "not a setting of classify"),
        ("doctor", "device = abacus", "invalid choice"),
    ],
)
def test_a_bad_setting_names_its_file(run, line, text, cause):
    Path("mine.toml").write_text(text)
    status, _, errors = run(f"{line} --settings mine.toml")
    assert (status, errors.count("\n")) == (2, 1)
    assert cause in errors
    assert "mine.toml" in errors
