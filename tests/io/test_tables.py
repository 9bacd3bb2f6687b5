import csv

import numpy as np
import pytest

from latticescope.io import ASK_COLUMNS, AmbiguousColumns, noticing, read_cloud, write_cloud
from latticescope.points.cloud import Cloud

HEADER = "x,y,z,red,green,blue,intensity\n"
ROWS = (
    "563735.231,6449674.39,104.99,128,142,107,1389\n"
    "563735.21,6449674.75,-5.01,136,145,112,2506\n"
    "563736,6449675.09,1.015,27,34,203,3237\n"
)
CLEAN = HEADER + ROWS
TABLE = np.loadtxt(ROWS.splitlines(), delimiter=",")


@pytest.fixture
def read(tmp_path):
    def read(text, suffix=".txt", **options):
        (tmp_path / f"scan{suffix}").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_cloud(tmp_path / f"scan{suffix}", **options)

    return read


def quoted(text):
    return "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines())


def first_row_then(text):
    return CLEAN.replace("1389\n", f"1389\n{text}\n")


VARIANTS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned by tabs": CLEAN.replace(",", "\t").replace("\t1", "\t\t1"),
    "spaces": CLEAN.replace(",", " "),
    "aligned by spaces": "  " + CLEAN.replace(",", "   ").replace("\n", " \n "),
    "bars": CLEAN.replace(",", "|"),
    "a space after each comma": CLEAN.replace(",", ", "),
    "decimal commas and semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "decimal commas and spaces": CLEAN.replace(",", " ").replace(".", ","),
    "decimal commas and no header": ROWS.replace(",", " ").replace(".", ","),
    "decimal commas in quotes": quoted(CLEAN).replace(".", ","),
    "all in quotes": quoted(CLEAN),
    "a quoted header": quoted(HEADER) + ROWS,
    "an upper-case header": HEADER.upper() + ROWS,
    "CloudCompare's header": "//X,Y,Z,R,G,B,Intensity\n3\n" + ROWS,
    "NumPy's header": "# " + CLEAN.replace(",", " "),
    "a header with another separator": "# columns: x y z r g b i\n" + ROWS,
    "a surveyor's header": "Easting (m),Northing (m),Elevation (m),R,G,B,Intensity\n" + ROWS,
    "units in brackets": "X [m] Y [m] Z [m] R G B Intensity\n" + ROWS.replace(",", " "),
    "a row of units": HEADER + "m,m,m,,,,dB\n" + ROWS,
    "a row of dashes for units": HEADER + "-,-,-,-,-,-,-\n" + ROWS,
    "a comment that gives an offset": "# offset x 5 y 3 z 2\n" + ROWS.replace(",", " "),
    "another order": "".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.splitlines()),
    "no header": ROWS,
    "pandas's header": ",0,1,2,3,4,5,6\n" + "".join(f",{line}\n" for line in ROWS.splitlines()),
    "pandas's header with no index": "0,1,2,3,4,5,6\n" + ROWS.replace("563736,", "563736.0,"),
    "a title": "Survey of 12 May 2026, north field\n\n" + CLEAN,
    "a title from a spreadsheet": "North field,,,,,,\n,,,,,,\n" + CLEAN,
    "a title and no header": "A scan of the very old bridge\n" + ROWS.replace(",", " "),
    "details above": "Exported,2026-05-12\nScale,0.001\nsep=,\n" + CLEAN,
    "comments": "# by the river\n% 1,2,3\n" + first_row_then("# second pass"),
    "a count line": "3\n" + ROWS,
    "a count line from a spreadsheet": HEADER + "3,,,,,,\n" + ROWS,
    "empty rows": "\n" + first_row_then("\n  \n,,,,,,") + "\n\n,,,,,,\n",
    "a separator at each end of line": CLEAN.replace("\n", ",\n"),
    "a byte-order mark": "\ufeff" + CLEAN,
    "a byte-order mark and no header": "\ufeff" + ROWS,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "a title in Latin-1": "Brücke\n".encode("latin-1") + CLEAN.encode(),
    "exponents": CLEAN.replace("104.99", "1.0499E+02"),
    "a typographic minus": CLEAN.replace("-", "−"),
}


@pytest.mark.parametrize("text", VARIANTS.values(), ids=VARIANTS)
def test_a_table_as_people_save_it_gives_the_clean_result(read, text):
    cloud = read(text)
    np.testing.assert_array_equal(cloud.xyz, TABLE[:, :3])
    np.testing.assert_array_equal(np.rint(cloud.rgb * 255), TABLE[:, 3:6])
    assert [each.tolist() for each in cloud.fields.values()] == [TABLE[:, 6].tolist()]
    assert list(cloud.fields) == ["intensity"] or "intensity" not in str(text).lower()


@pytest.mark.parametrize("suffix", [".CSV", ".tsv", ".xyz", ".pts", ".asc"])
def test_the_suffix_does_not_decide_the_layout(read, suffix):
    np.testing.assert_array_equal(read(VARIANTS["decimal commas and semicolons"], suffix).xyz, TABLE[:, :3])


@pytest.mark.parametrize("missing", ["", "nan", "NA", "n/a", "#N/A", "#DIV/0!", "-nan(ind)"])
@pytest.mark.parametrize("header", ["", "x,y,z\n"])
def test_a_point_with_a_missing_coordinate_keeps_its_place(read, missing, header):
    cloud = read(f"{header}{missing},2,3\n4,5,6\n7,{missing},9\n")
    np.testing.assert_array_equal(cloud.xyz, [[np.nan, 2, 3], [4, 5, 6], [7, np.nan, 9]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER, "no points"),
        ("Dear all,\nthe scan follows.\n", "no points"),
        ("x,y\n1,2\n3,4\n", "no points"),
        (CLEAN[:-20], "line 4 has 3 values, not 7.*cut short"),
        (first_row_then("1,2,3,4,5,6,7,8"), "line 3 has 8 values"),
        (first_row_then("The end"), "line 3 has 1 value"),
        ("4\n" + ROWS, "declares 4 points and has 3.*cut short"),
        ("2\n" + ROWS, "declares 2 points and has 3"),
        (CLEAN.replace("563735.231", "ca. 5"), r"line 2 has 'ca\. 5' in column 1"),
        ("ca.5 2 3\n4 5 6\n7 8 9\n", r"line 1 has 'ca\.5' in column 1"),
        ("1.5 2.5\n4 5 6\n7 8 9\n", "line 1 has 2 values"),
        (CLEAN.replace("2506", "25o6"), "line 3 has '25o6' in column 7"),
        ("x;y;z\n1.234;5,5;6,5\n2,5;3,5;4,5\n", r"'1\.234' in line 2 may have a decimal mark or a thousands"),
        ("x\ty\tz\n1,234\t5\t6\n987\t3\t4\n", "'1,234' in line 2 may have"),
        ("x,y,z\n1,5,2,5,3,5\n4,5,5,5,6,5\n", "header names 3 columns, and its rows have 6.*decimal commas"),
        ("31,848,13,489,202,049\n0,826,40,664,245,638\n", "decimal commas"),
        ("1,5, 2,5, 3,5\n4,5, 5,5, 6,5\n", "decimal commas"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("ncols 3\nnrows 2\n1 2 3\n4 5 6\n", "another format"),
    ],
)
def test_a_flaw_is_named_with_its_line(read, text, cause):
    with pytest.raises(OSError, match=rf"^Cannot read .*scan\.txt: .*{cause}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause", "columns", "xyz"),
    [
        (
            "1,10.5,20.5,3.5\n2,11.5,21.5,4.5\n3,1.5,2,3\n",
            "may be x, or the points' numbers",
            "id,y,x,z",
            [20.5, 10.5, 3.5],
        ),
        ("P1 10.5 20.5 3.5\nP2 11.5 21.5 4.5\n", "line 1 has 'P1'", "name x y z", [10.5, 20.5, 3.5]),
        ("Hoch;Rechts;Höhe\n1,5;2;3\n", "no single column is named x", ["y", "x", "z"], [2, 1.5, 3]),
        ("Y X Z Return Number\n1 2 3 4\n", "header names 5 columns, and its rows have 4", "y,x,z", [2, 1, 3]),
        ("x,y,z,x\n1,2,3,4\n", "no single column is named x", "X0,y,z,x", [4, 2, 3]),
        ("0.5 2 3 90 200 100 150\n4 5 6 1 2 3 4\n", "colour may begin in column 4 or 5", "x,y,z,i,r,g,b", [0.5, 2, 3]),
        ("0.5 2 3 200 1 2\n4 5 6 90 2 6\n", "columns 4 to 6 may be colour", "x,y,z", [0.5, 2, 3]),
    ],
)
def test_an_ambiguous_table_is_read_once_its_columns_are_named(read, text, cause, columns, xyz):
    with pytest.raises(OSError, match=f"{cause}.*--columns") as refusal:
        read(text)
    doubt = AmbiguousColumns.behind(refusal.value)
    assert len(doubt.rows[0]) == len(doubt.names) == len(doubt.guess)
    assert read(text, columns=columns).xyz[0].tolist() == xyz


def test_names_that_do_not_fit_are_refused(read, tmp_path):
    with pytest.raises(OSError, match="7 columns, and 8 were named"):
        read(CLEAN, columns="x,y,z,a,b,c,d,e")
    with pytest.raises(OSError, match="read as y, x, z, a field"):
        read(CLEAN, columns=("y", "x", "z", *ASK_COLUMNS))
    write_cloud(tmp_path / "a.ply", Cloud(np.eye(3)))
    with pytest.raises(OSError, match="not a table"):
        read_cloud(tmp_path / "a.ply", columns="y,x,z")


@pytest.mark.parametrize(
    ("rest", "suffix", "has_colour", "fields"),
    [
        (("0.25", "0.5"), ".xyz", False, ["intensity"]),
        (("2", "6"), ".xyz", False, ["column_4"]),
        (("2", "6"), ".pts", False, ["intensity"]),
        (("0 0 1", "0.6 0.8 0"), ".xyz", False, ["nx", "ny", "nz"]),
        (("0.2 0.3 0.9", "0.1 0.1 0.1"), ".xyz", True, []),
        (("60000 40000 30000", "0 256 512"), ".xyz", True, []),
        (("90 200 100 255", "1 2 3 255"), ".xyz", True, ["alpha"]),
        (("90 200 100 150", "1 2 3 4"), ".pts", True, ["intensity"]),
        (("0 0 1 90 200 100", "0.6 0.8 0 1 2 3"), ".xyz", True, ["nx", "ny", "nz"]),
    ],
)
def test_columns_with_no_names_are_known_by_their_values(read, rest, suffix, has_colour, fields):
    cloud = read("".join(f"1.5 2 3 {each}\n" for each in rest), suffix)
    assert (cloud.rgb is not None, list(cloud.fields)) == (has_colour, fields)


def test_a_header_may_number_its_fields(read):
    assert list(read("x,y,z,0,1,2\n1,2,3,4,5,6\n").fields) == ["0", "1", "2"]


def test_a_pts_of_several_scans_has_a_count_for_each(read):
    assert read("2\n1 2 3\n4 5 6\n1\n7 8 9\n", ".pts").xyz[:, 0].tolist() == [1, 4, 7]
    with pytest.raises(OSError, match="cut short"):
        read("2\n1 2 3\n4 5 6\n2\n7 8 9\n", ".pts")


@pytest.mark.parametrize("mark", [".", ","])
def test_irregular_rows_far_down_a_long_table_are_read_like_the_first(read, mark):
    rows = [f"{each}{mark}5;1;2;{each};tree, old;" for each in range(40_000)]
    rows[20_000], rows[30_000], rows[-1] = f"0{mark}5;;2;3;;", ";;;;;\n5;1;2;12A;bush;", '7;1;2;3;"open;'
    cloud = read("x;y;z;id;kind;\n" + "\n".join(rows))
    assert cloud.xyz[[19_999, 30_000, 30_001, -1], 0].tolist() == [19_999.5, 5, 30_001.5, 7]
    assert (len(cloud), np.isnan(cloud.xyz).sum(), list(cloud.fields)) == (40_000, 1, [])
    assert cloud.texts["id"][[19_999, 30_000]].tolist() == ["19999", "12A"]
    assert cloud.texts["kind"][[19_999, 20_000, 30_000]].tolist() == ["tree, old", "", "bush"]
    with pytest.raises(OSError, match="line 40,003 has 2 values"):
        read("x;y;z;id;kind;\n" + "\n".join([*rows, "1;2"]))


def test_text_survives_in_a_table_and_never_becomes_a_formula(read, tmp_path):
    cloud = read('x,y,z,=note,@height\n1,2,3,=1+1,-4\n4,5,6,"wall, ""north""",5\n')
    write_cloud(tmp_path / "a.csv", cloud)
    rows = list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))
    assert [row[3:] for row in rows] == [["'@height", "'=note"], ["-4", "'=1+1"], ["5", 'wall, "north"']]
    again = read_cloud(tmp_path / "a.csv")
    assert (list(again.fields), again.texts["=note"].tolist()) == (["@height"], ["=1+1", 'wall, "north"'])
    with noticing() as notices:
        write_cloud(tmp_path / "a.las", cloud)
    assert notices == ["a.las lacks the columns of text (=note). A CSV would keep them."]


def test_longitude_and_latitude_are_measured_in_metres_and_saved_as_they_were(read, tmp_path):
    cloud = read("Lat,Lon,Alt\n60,10,5\n60.001,10.002,6\n")
    np.testing.assert_allclose(cloud.cartesian[1] - cloud.cartesian[0], [111.4, 111.4, 1], rtol=0.01)
    write_cloud(tmp_path / "a.csv", cloud)
    assert (tmp_path / "a.csv").read_text() == "longitude,latitude,z\n10.0,60.0,5.0\n10.002,60.001,6.0\n"


def test_las_coordinates_are_written_in_their_own_decimals(read, tmp_path):
    write_cloud(tmp_path / "a.las", read(CLEAN))
    write_cloud(tmp_path / "a.xyz", read_cloud(tmp_path / "a.las"))
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "a.xyz")[:, :7], TABLE)
