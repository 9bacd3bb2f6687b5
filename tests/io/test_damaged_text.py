"""What fuzzing has found in settings, class lists, masks, studies and ledgers."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import tifffile
from PIL import Image

from latticescope.io import read_cloud, read_labels
from latticescope.io.class_names import read_class_names
from latticescope.io.masks import read_mask
from latticescope.io.outputs import read_output
from latticescope.io.pydensecrf import read_pydensecrf
from latticescope.tuning.collection import Collection, Item, collect
from latticescope.tuning.ledger import LEDGER_FOLDER
from latticescope.tuning.problem import Problem
from latticescope.tuning.search import search
from latticescope.tuning.settings_file import read_settings
from latticescope.tuning.study import read_study
from tests.io.fuzz_seeds import batch_of_one
from tests.io.test_damage import edit
from tests.tuning.sets import crf_folders, flags


def held_out(path):
    return Collection((Item("a", ()), Item("b", ()))).split(path)


@pytest.mark.parametrize(
    ("read", "name", "content", "cause"),
    [
        (held_out, "a.list", b"a\n\xe9", "not UTF-8"),
        (read_settings, "a.yml", b"weight:" + b" " * 20_000 + b"2", "line 1 has over 2,000 characters"),
        (read_settings, "a.json", b'{"guide": "\\ud800"}', "half of a character"),
        (read_settings, "a.py", b"x = " + b"-" * 9000 + b"1", "is not Python"),
        (read_settings, "a.py", b"x = 1\0", "is not Python"),
        (read_settings, "a.py", b"d.addPairwiseGaussian(" + b"9" * 400 + b", 3)", "is not one number"),
        (read_class_names, "a.csv", b'1,"' + b"a" * 140_000 + b'"', "is no row"),
        (read_class_names, "a.txt", b"a\n" * 200_000, "over 131,072 lines"),
        (read_class_names, "a.json", b'["sky"\n"road"]', "line 2 is not JSON"),
        (read_class_names, "a.json", b"3", "must hold a list"),
        (read_class_names, "a.json", b"[" * 9000, "nested too deep"),
        (read_class_names, "a.json", b'["\\ud800"]', "half of a character"),
        (read_class_names, "a.json", b'["sky", ""]', "class 2 is not a name"),
        (read_class_names, "a.json", b'{"4294967295": "sky"}', "beyond 2,147,483,647"),
        (read_class_names, "a.txt", b"9" * 400 + b" sky", "beyond 2,147,483,647"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_cause_is_named(tmp_path, read, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(OSError, match=cause):
        read(tmp_path / name)


def test_a_windows_path_in_a_script_gives_no_warning(tmp_path):
    (tmp_path / "a.py").write_text('photo = open("C:\\data")\nd.addPairwiseGaussian(3, 2)')
    assert read_pydensecrf(tmp_path / "a.py")["sigma_smooth"] == 3


def test_labels_from_python_2_are_read_with_no_warning(tmp_path):
    np.save(path := tmp_path / "a.npy", labels := np.eye(3, dtype=int))
    edit(path, b"(3, 3), }  ", b"(3L, 3L), }")
    for found in read_labels(path), read_mask(path).labels, read_output(path).values:
        np.testing.assert_array_equal(found, labels)


def test_an_output_that_is_cut_short_is_closed(tmp_path):
    (tmp_path / "a.npz").write_bytes(b"PK\3\4")
    with pytest.raises(OSError, match="damaged"):
        read_output(tmp_path / "a.npz")


@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}, {"metadata": None, "bigtiff": True}])
def test_a_stack_of_scores_that_is_cut_anywhere_is_refused_or_whole(tmp_path, rng, options):
    tifffile.imwrite(path := tmp_path / "a.tif", scores := rng.random((5, 6, 7), np.float32), **options)
    content, refused = path.read_bytes(), 0
    np.testing.assert_array_equal(read_output(path).values, scores)
    for size in range(1, len(content), 7):
        path.write_bytes(content[:size])
        try:
            np.testing.assert_array_equal(read_output(path).values, scores)
        except OSError:
            refused += 1
    assert refused > len(content) / 8


def test_a_bitmap_that_claims_more_than_it_holds_is_cut_short(tmp_path):
    Image.new("RGB", (7, 6)).save(path := tmp_path / "a.bmp")
    edit(path, b"\7\0\0\0\6", b"\7\0\0\x09\6")
    with pytest.raises(OSError, match="cut short"):
        read_mask(path)


def test_a_signalling_nan_among_unnamed_columns_gives_no_warning(tmp_path, rng):
    (points := rng.random((9, 6))).view(np.uint64)[4, 4] = 0x7FF0000000000001
    np.save(tmp_path / "a.npy", points)
    np.testing.assert_array_equal(read_cloud(tmp_path / "a.npy").xyz, points[:, :3])


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    search(Problem("crf", collect("crf", crf_folders(flags(folder, 4))).split().items), folder / "a.study", 2)
    return folder / "a.study"


def changed(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute(statement)
    return path


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE alembic_version SET version_num = 'x'",
        "DELETE FROM studies",
        "UPDATE trials SET state = 'x'",
        "UPDATE trials SET datetime_start = 0.5",
        "DELETE FROM trial_params WHERE param_id = 1",
        "UPDATE trial_params SET param_value = -1",
        "DELETE FROM trial_user_attributes WHERE trial_id = 2",
        "UPDATE trial_user_attributes SET value_json = '\"x\"' WHERE key = 'seconds'",
        "UPDATE trial_user_attributes SET value_json = '{}' WHERE key = 'settings'",
        "UPDATE study_user_attributes SET value_json = '{'",
        "DELETE FROM study_user_attributes WHERE key = 'problem'",
        *(
            f"UPDATE study_user_attributes SET value_json = json_replace(value_json, '$.{place}', json('{value}'))"
            for place, value in {"items[0].name": 1, "items[0].paths": [], "gains.Nothing[1]": [], "gains": {}}.items()
        ),
    ],
)
def test_a_study_that_was_changed_from_outside_is_refused(study, tmp_path, statement):
    shutil.copy(study, path := tmp_path / "a.study")
    with pytest.raises(OSError, match="another program has changed it"):
        read_study(changed(path, statement))


@pytest.mark.parametrize(
    "statement",
    ["UPDATE outputs SET origin = CAST(x'ff' AS TEXT)", "ALTER TABLE outputs DROP source_place"],
)
def test_a_damaged_ledger_is_called_so(tmp_path, statement):
    (tmp_path / "input").write_text("x")
    batch_of_one(tmp_path, None)
    changed(tmp_path / "out" / LEDGER_FOLDER / "outputs.sqlite", statement)
    with pytest.raises(OSError, match="record is damaged"):
        batch_of_one(tmp_path, None)
