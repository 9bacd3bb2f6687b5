import tomllib

import numpy as np
import pytest

from latticescope.io.pydensecrf import write_pydensecrf
from latticescope.io.text import number_in
from latticescope.segment import DENSE_CRF
from latticescope.tuning.settings_file import read_settings, write_settings

CLEAN = {"sigma_space": 4, "sigma_color": 0.25, "colors": "lab"}
SAVED = {
    "clean.toml": 'sigma_space = 4\nsigma_color = 0.25\ncolors = "lab"\n',
    "section.toml": "[filter]\nsigma-space = 4.0  # px\n'sigma-color' = 2.5e-1\ncolors = 'lab' # why\n",
    "typed.txt": "My best settings\n\nSigma Space: 4\nSigma Colour: 0,25\nColours: lab",
    "titled.txt": "Best of 100 trials:\nsigma_space=4;\nsigma_color=.25,\ncolors=lab\n",
    "dated.txt": "Settings of 2 January 2027\n3\nsigma_space 4\nsigma_color   0,25\ncolors lab\n",
    "flags.txt": "--sigma-space 4 --sigma-color=0,25 \\\n  --colors lab\n",
    "fenced.yaml": "```yaml\n---\nparameters:\n  sigma_space: 4\n  sigma_color: 0.25\n  colors: lab\n```\n",
    "sections.yml": "bilateral:\n  sigma_space: 4\n  sigma_color: 0.25\ndisplay:\n  colors: lab\n",
    "windows.ini": "\ufeff; by me\r\n[Settings]\r\nSIGMA_SPACE=4 ; px\r\nSIGMA_COLOR=0,25\r\nCOLORS=lab\r\n\r\n",
    "commas.csv": "name,value\nsigma_space,4\nsigma_color,0.25\ncolors,lab\n,\n",
    "quoted.csv": '"Parameter","Value"\n"sigma_space","4"\n"sigma_color","0,25"\n"colors","lab"\n',
    "excel.csv": "\ufeffsep=;\r\nMy settings;;\r\nNAME;VALUE;NOTE\r\n"
    "sigma_space;4;px\r\n;;\r\nsigma_color;0,25;a: b\r\ncolors;lab;",
    "bare.tsv": "colors\tlab\nsigma_space\t4\nsigma_color\t0,25\n",
    "row.csv": "sigma_space,sigma_color,colors\n4,0.25,lab\n",
    "row2.csv": "Best trial\ncolors;sigma_space;sigma_color\nlab;4;0,25\n",
    "clean.json": '{"sigma_space": 4, "sigma_color": 0.25, "colors": "lab", "guide": null}',
    "edited.json": '\ufeff// mine\r\n{\r\n "parameters": {"sigma_space": "4", "sigma_color": "0,25",},\r\n "colors": "lab",\r\n}',
    "json.txt": '{"sigma_space": 4, "sigma_color": 0.25, "colors": "lab"}',
    "printed.txt": "{'sigma_space': 4, 'sigma_color': 0.25, 'colors': 'lab'}\n",
}


def read(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return {name: number_in(each) or each for name, each in read_settings(path).items()}


@pytest.mark.parametrize("name", SAVED)
def test_settings_as_people_save_them_give_the_clean_file_s(tmp_path, name):
    assert read(tmp_path / name, SAVED[name]) == CLEAN


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sigma_space,weight\n4,2\n", {"sigma_space": 4, "weight": 2}),
        ("colors,lab\nweight,2\n", {"colors": "lab", "weight": 2}),
        ("Colors Lab\nweight 2\n", {"colors": "Lab", "weight": 2}),
        ("weight\n2\n", {"weight": 2}),
        (
            "codes = 1=2,2=6\nmodel = C:\\new\\my model.lsmodel",
            {"codes": "1=2,2=6", "model": "C:\\new\\my model.lsmodel"},
        ),
    ],
)
def test_short_files_are_not_misread(tmp_path, text, expected):
    assert read(tmp_path / "a.csv", text) == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.toml", "", "it is empty"),
        ("a.toml", "# nothing\n", "holds no setting"),
        ("a.toml", "weight = 1\nWeight = 2", "both 1 and 2"),
        ("a.toml", "weight =\niterations = 2", "weight has no value"),
        ("a.toml", "weight = 1\niterations\n", "line 2"),
        ("a.csv", "sigma_color,0,25\nweight,2", "comma both"),
        ("a.txt", "weight = 2\niterations\n3", "line 2"),
        ("a.csv", "sigma_space,weight\n4,2\n5,3\n", "2 rows"),
        ("a.csv", "sigma_space,weight\n4,5,2\n", "line 2"),
        ("a.json", '{\n"weight": 0,5}', "line 2"),
        ("a.json", '{"weight": 1, "weight": 2}', "both 1 and 2"),
        ("a.json", "[1, 2]", "names and values"),
        ("a.txt", "weight = 1".encode("utf-16"), "UTF-8"),
        ("a.png", "weight = 1", "not supported"),
    ],
)
def test_what_is_unclear_names_the_cause(tmp_path, name, text, cause):
    with pytest.raises(OSError, match=cause):
        read(tmp_path / name, text)


@pytest.mark.parametrize("suffix", [".toml", ".json", ".txt"])
def test_what_is_written_is_read_back_exactly(tmp_path, suffix):
    settings = {"operator": "dense_crf", "weight": 1 / 3, "iterations": np.int64(4), "names": 'a "b" \\ # é.txt'}
    write_settings(path := tmp_path / f"best{suffix}", settings, note="mIoU 0.6\non 9 items")
    assert read_settings(path) == {name: str(each) for name, each in settings.items()}
    assert suffix != ".toml" or tomllib.loads(path.read_text("utf-8")) == settings
    with pytest.raises(FileExistsError):
        write_settings(path, settings)


def test_a_pydensecrf_script_is_settings_too(tmp_path):
    values = {each.name: each.default for each in DENSE_CRF.parameters}
    write_pydensecrf(tmp_path / "crf.py", values)
    found = read_settings(tmp_path / "crf.py")
    assert found.pop("operator") == "dense_crf"
    assert {name: float(each) for name, each in found.items()} == pytest.approx(values)
