import numpy as np
import pytest

from robodyn_ros import ArgumentError
from robodyn_ros.cli.main import main
from robodyn_ros.logs.log import Series
from robodyn_ros.logs.reading import read_log
from robodyn_ros.logs.table import table_of

CLEAN = "time,Élan.position,Élan.velocity,Élan.effort\n0,0.5,-1.25,1234.5\n0.001,0.75,2e-3,4\n"
SEMICOLONS = CLEAN.replace(",", ";").replace("0.", "0,").replace("1.2", "1,2").replace("4.5", "4,5")
NOTED = CLEAN.replace("effort", "effort,note").replace("4.5\n", "4.5,{}\n").replace("4\n", "4,{}\n")


def rows(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    log = read_log(path).states.of(["Élan"])
    return np.c_[log.times, log.position, log.velocity, log.effort].tolist()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        "\ufeff" + SEMICOLONS.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        *(CLEAN.encode(encoding) for encoding in ("cp1252", "utf-16-le", "utf-16-be")),
        # One of these has a character across the end of the bytes that tell the encoding.
        *(pytest.param(f"{CLEAN}#{x}{'é' * 70_000}\n", id=f"long{x}") for x in ("", "x")),
        "Run 7, Tuesday,,\n,,,\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        "sep=;\n" + SEMICOLONS.upper(),
        CLEAN.replace(",", " , ").replace("time", "Time (s)"),
        'élan.effort,note,time,élan.velocity,élan.position\n4,"a, b","0,001","0,002","0,75"\n'
        '"1234,5",,0,"-1,25","0,5"',
        CLEAN + "0.002,0.",
        NOTED.format('"bumped,\n\n# then\n1,2,3,4,""ok"""', '5" gap'),
        NOTED.format('"as in\n1,2,3,4,x"', "").replace("\n", "\r\n"),
        '"Run 7\nTuesday"\n' + CLEAN.replace("time", '"time\n(s)"'),
        '"Run 7\n' + CLEAN.replace("\n0,", '\n# a remark, "unclosed\n0,'),
    ],
)
def test_a_table_as_a_spreadsheet_saves_it(tmp_path, content):
    assert rows(tmp_path / "a.csv", content) == [[0, 0.5, -1.25, 1234.5], [0.001, 0.75, 0.002, 4]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SEMICOLONS.replace("1234,5", "1.234"), "line 2: '1.234' is ambiguous"),
        (SEMICOLONS.replace(";", ","), "line 2: has 7 cells.*decimal commas"),
        (CLEAN.replace("0.75", "x"), "line 3: 'x' is not a number"),
        (CLEAN.replace("time", "time [ms]"), "must be in s"),
        (CLEAN.replace("velocity", "Position"), "two columns"),
        (CLEAN.partition("\n")[0], "no rows"),
        (NOTED.format('"open', "x"), "line 2: a quoted cell does not end"),
        (NOTED.format('"open', '"again'), "line 2: a quoted cell does not end"),
        (NOTED.format('"a\nb"', "").replace("0.75", "x"), "line 4: 'x' is not a number"),
        ("", "no CSV with a header"),
        (bytes(range(256)), "no CSV with a header"),
    ],
)
def test_a_table_that_is_unclear_is_refused(tmp_path, content, cause):
    with pytest.raises(ArgumentError, match=cause):
        rows(tmp_path / "a.csv", content)


def test_names_stay_text_in_a_table(tmp_path):
    names, x = ('=cmd|"x", y', "a.position"), np.arange(6.0).reshape(3, 2)
    (tmp_path / "a.csv").write_bytes(table_of(Series(names, x[:, 0], x, x, x)))
    assert read_log(tmp_path / "a.csv").states.names == names
    assert ",\"'=cmd" in (tmp_path / "a.csv").read_text()


def test_line_breaks_in_cells_all_through_a_long_table(tmp_path):
    lines = (f'{k},{-k},"one\n2,2,\nthree"\n' for k in range(15_000))
    (tmp_path / "a.csv").write_text("time,a.position,note\n" + "".join(lines))
    assert read_log(tmp_path / "a.csv").states.position[:, 0].tolist() == [*range(0, -15_000, -1)]


@pytest.mark.parametrize(
    ("row", "count", "cause"),
    [
        ("1,2,\n", 4_000_000, "limit of 4,000,000 samples"),
        ("1,2,\n", 3_999_999, "line 2: 'x' is not a number"),
        ('1,2,"\n3\n4"\n\n,,\n# 5\n', 1_400_000, "line 2: 'x' is not a number"),
    ],
)
def test_too_many_rows_are_refused_before_any_is_read(tmp_path, capsys, row, count, cause):
    (tmp_path / "a.csv").write_text("time,a.position,note\n0,x,\n" + row * count)
    assert main(["plot", str(tmp_path / "a.csv"), "--out", str(tmp_path / "a.png")]) == 1
    assert cause in capsys.readouterr().err
