"""Tables that are split, bare or NumPy's, as published logs are."""

from pathlib import Path

import numpy as np
import pytest

from robodyn_ros import ArgumentError
from robodyn_ros.cli.main import main
from robodyn_ros.logs.joining import Layout
from robodyn_ros.logs.reading import read_log

T = np.arange(50) * 0.01
Q, TAU = np.c_[1.5 - T, np.sin(40 * T)], np.c_[3 * T - 7, 2 - 5 * T]
WHOLE, BARE = np.c_[T, Q, TAU], "time=1,position=2-3,effort=4-5"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, numbers, header="", delimiter=","):
    np.savetxt(name, numbers, "%.12g", delimiter, header=header, comments="")


def read(names, columns=None, period=None):
    layout = Layout(columns, period, ("a", "b"))
    log = read_log([*map(Path, names.split())], layout=layout).states.of(["a", "b"])
    return np.c_[log.times, log.position, log.effort]


@pytest.mark.parametrize(
    "change",
    [
        str,
        lambda x: x.replace(",", "\t"),
        lambda x: x.replace(",", "   ").replace("\n", " \n  "),
        lambda x: x.replace(",", ";").replace(".", ","),
        lambda x: x.replace(",", " ").replace(".", ","),
        lambda x: x.replace("\n", ",\r\n"),
        lambda x: "\ufeff" + x,
        lambda x: "Run 7\n2024\nrate,100\n\n" + x,
        lambda x: "0,1,2,3,4\n" + x,
        lambda x: "# stamp,p,q,r,s\ns,rad,rad,Nm,Nm\n" + x,
    ],
)
def test_a_bare_table_in_any_dialect(change):
    save("a.txt", WHOLE)
    Path("a.txt").write_bytes(change(Path("a.txt").read_text()).encode())
    assert read("a.txt", BARE) == pytest.approx(WHOLE)


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("t,- a_position,- b_position,- a_effort,- b_effort", None),
        ("timestamp,q1,q2,tau1,tau2", None),
        ("timestamp actual_q_0 actual_q_1 current_0 current_1", "position=actual_q,effort=current"),
        ("s,a,b,x,y", "effort = x, y, position = 2, 3, Time=s"),
    ],
)
def test_the_headers_of_others(header, columns):
    save("a.csv", WHOLE, header, "," if "," in header else " ")
    assert read("a.csv", columns) == pytest.approx(WHOLE)


def test_labels_that_name_the_joints_set_their_order():
    save("q.csv", Q[:, ::-1], "B,A"), save("tau.csv", TAU, "a,b")
    assert read("q.csv tau.csv", "position=1-2,effort=3-4", 0.01) == pytest.approx(WHOLE)


def test_our_own_labels_win_over_the_like():
    save(
        "a.csv", np.c_[-T, T, WHOLE], "t,goal_position,time,a.position,b.position,a.effort,b.effort"
    )
    assert read("a.csv") == pytest.approx(WHOLE) and read_log(Path("a.csv")).states.names == (
        "a",
        "b",
    )


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!"])
def test_a_spreadsheets_error_does_not_take_a_row_out_of_the_time(error):
    rows = [",".join(map(str, row)) for row in np.c_[Q, TAU]]
    rows[3] = error + rows[3][rows[3].index(",") :]
    Path("a.csv").write_text("\n".join([*rows[:5], "# a remark", *rows[5:], ""]))
    found = read("a.csv", "position=1-2,effort=3-4", 0.5)
    assert found == pytest.approx(np.delete(np.c_[0.5 * np.arange(len(Q)), Q, TAU], 3, axis=0))


def test_tables_are_joined_row_by_row_if_one_has_no_time():
    save("q.csv", np.c_[T, Q]), save("tau.csv", TAU)
    assert read("q.csv tau.csv", BARE) == pytest.approx(WHOLE)


@pytest.mark.parametrize(
    "columns",
    [None, BARE, "time=1,position=2-3,effort=5-6", "time=1,4,position=2-3,effort=5-6"],
)
def test_tables_are_joined_by_time_if_each_has_one(columns):
    t = np.arange(0.033, 0.6, 0.004)
    t = t[np.abs(t - 0.305) > 0.02]
    save("q.csv", np.c_[T, Q], "time,a.position,b.position" * (not columns))
    save("tau.csv", np.c_[t, 3 * t - 7, 2 - 5 * t], "time,a.effort,b.effort" * (not columns))
    expected = WHOLE.copy()
    expected[[0, 1, 2, 3, 29, 30, 31, 32], 3:] = np.nan
    assert read("q.csv tau.csv", columns) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("arrays", "columns"),
    [
        ({"time": T, "position": Q, "effort": TAU, "rate": 100, "gains": [1, 2]}, None),
        ({"t": T[None], "q": Q.T.copy(), "tau": np.asfortranarray(TAU), "x": [print]}, None),
        ({"t": T, "q": Q[:, ::-1], "tau": TAU[:, ::-1], "joint_names": ["b", "a"]}, None),
        ({"u": TAU.astype(">f8"), "s": T, "x": Q}, "time=s,position=x,effort=u"),
        ({"data": WHOLE}, BARE),
        (
            {
                "time": T,
                "a.position": Q[:, 0],
                "b.position": Q[:, 1],
                "a.effort": TAU[:, 0],
                "b.effort": TAU[:, 1],
            },
            None,
        ),
    ],
)
def test_numpy_arrays(arrays, columns):
    np.savez_compressed("a.npz", **arrays)
    assert read("a.npz", columns) == pytest.approx(WHOLE)


@pytest.mark.parametrize(
    ("files", "columns", "cause"),
    [
        ("a.csv", None, "say what they hold.*1-5 in a.csv"),
        ("a.csv", "position=2-3,effort=4-5", "no column of time.*--period"),
        ("a.csv", "time=0,position=1-2", "no range within 1-5"),
        ("a.csv", "time=1,position=2-3,effort=5-6", "no range within 1-5"),
        ("a.csv", "time=1,position=2-3,effort=3-4", "column 3 is used twice"),
        ("a.csv", "time=1,position=2-4", "3 columns of position, for the 2 joints"),
        ("a.csv", "time=1,positions=2-3", "Did you mean 'position'"),
        ("a.csv", "time=1-2,position=3-4", "only one column of time"),
        ("a.csv", "time=1,effort=4-5", "position is missing"),
        ("a.csv", "2-3", "cannot read '2-3'"),
        ("a.csv", "time=1,position=q", "nothing is called 'q'"),
        ("a.csv short.csv", "time=1,position=2-3,effort=6-7", "a.csv has 50, and short.csv has 49"),
        ("q.csv late.csv", None, "late.csv: has no time in common"),
        ("q.csv q.csv", None, "side by side, not end to end"),
        ("q.csv none.csv", None, "none.csv: cannot be read"),
        ("uneven.npz", None, "50 in t, 49 in q"),
        ("cut.npz", None, "no whole NumPy file"),
        ("long.npz", None, "limit of 4,000,000"),
    ],
)
def test_what_is_unclear_is_refused(files, columns, cause):
    save("a.csv", WHOLE), save("short.csv", TAU[1:])
    save("q.csv", np.c_[T, Q], "time,a.position,b.position")
    save("late.csv", np.c_[T + 9, TAU], "time,a.effort,b.effort")
    np.savez("uneven.npz", t=T, q=Q[1:]), np.savez("long.npz", t=np.zeros(4_000_001, "i1"))
    Path("cut.npz").write_bytes(Path("uneven.npz").read_bytes()[:900])
    with pytest.raises(ArgumentError, match=cause):
        read(files, columns)


def test_plot_takes_them_too(capsys):
    save("q.csv", Q), save("tau.csv", TAU)
    words = ["q.csv", "tau.csv", "--columns", "position=1-2,effort=3-4", "--period", "0.01"]
    assert main(["plot", *words]) == 0 and "50 states in 0.49 s" in capsys.readouterr().out
