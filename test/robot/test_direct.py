"""`out`, and the methods that reach their kernel without Python."""

import gc
import inspect
import pickle
import sys
import weakref
from functools import partial
from types import MappingProxyType

import numpy as np
import pytest
from oracle import assert_close

import robodyn_ros as rd

ROBOT = {
    **dict.fromkeys(["mass_matrix", "gravity_torque", "center_of_mass", "com_jacobian"], 1),
    **dict.fromkeys(["coriolis_matrix", "momentum", "integrate", "difference"], 2),
    **dict.fromkeys(["inverse_dynamics", "forward_dynamics", "regressor"], 3),
    **dict.fromkeys(["inverse_dynamics_derivatives", "forward_dynamics_derivatives"], 3),
    "momentum_matrix": 1,
}
FRAME = {"pose": 1, "jacobian": 1, "velocity": 2, "acceleration": 3}
X = np.random.default_rng(0).uniform(-2, 2, (3, 9, 2))


def python_calls(call):
    """The names of the Python functions that it runs."""
    names = []
    sys.setprofile(lambda frame, event, _: event == "call" and names.append(frame.f_code.co_name))
    try:
        call()
    finally:
        sys.setprofile(None)
    return [name for name in names if name != "<lambda>"]


@pytest.mark.parametrize("rows", [0, slice(None), slice(0)])
@pytest.mark.parametrize(("name", "count"), (ROBOT | FRAME).items())
def test_every_way_gives_the_same_numbers(backend, name, count, rows):
    robot = rd.load("two_link").with_gravity([1, 2, 3])
    owner, state = robot if name in ROBOT else robot.frame("tool"), X[:count, rows]
    method, wanted = getattr(owner, name), np.array(getattr(type(owner), name)(owner, *state))
    for _ in range(2):  # the first call links it
        assert np.array_equal(method(*state), wanted)
        assert np.array_equal(method(*state, out=None), wanted)
        for room in np.zeros_like(wanted), np.zeros((*wanted.shape, 2))[..., 0]:
            out = tuple(room) if "derivatives" in name else room
            assert method(*state, out=out) is out and np.array_equal(room, wanted)


@pytest.mark.parametrize("backend", ["llvm"])
@pytest.mark.parametrize("floating_base", [False, True])
def test_the_usual_calls_run_no_python(backend, floating_base):
    robot = rd.load("two_link", floating_base=floating_base)
    tool, q = robot.frame("tool"), robot.neutral
    J, qs = tool.jacobian(q), np.array([q] * 5)
    for call in (
        lambda: tool.jacobian(q),
        lambda: tool.jacobian(qs),
        lambda: tool.jacobian(q, "local"),
        lambda: tool.jacobian(q, out=J, axes="local"),
    ):
        call()
        assert python_calls(call) == []
    assert "jacobian" in python_calls(lambda: tool.jacobian(q=q))


def test_axes_are_told_apart_however_they_are_passed():
    tool, q = rd.load("two_link").frame("tool"), X[0, 0]
    root, local = (rd.Frame.jacobian(tool, q, axes) for axes in ("root", "local"))
    assert not np.allclose(root, local)
    for axes, wanted in [("root", root), ("local", local), ("LOCAL".lower(), local)] * 2:
        assert (tool.jacobian(q, axes) == wanted).all()
        assert (tool.jacobian(q, axes=axes) == wanted).all()
    for axes in "world", None:
        with pytest.raises(rd.ArgumentError, match="axes must be"):
            tool.jacobian(q, axes)
    for words, named in ((q, "root"), {"axes": "local"}), ((), {}), ((q,), {"output": root}):
        with pytest.raises(TypeError):
            tool.jacobian(*words, **named)


def test_wrenches_are_not_lost_on_the_short_way():
    robot, state, push = rd.load("two_link"), X[:, 0], {"tool": np.ones(6)}
    free, out = robot.inverse_dynamics(*state), np.zeros(2)
    wanted = free - robot.frame("tool").jacobian(state[0]).T @ push["tool"]
    assert_close(robot.inverse_dynamics(*state, push), wanted)
    robot.inverse_dynamics(*state, wrenches=push, out=out)
    assert_close(out, wanted)


@pytest.mark.parametrize("rows", [0, slice(None)])
def test_each_set_of_links_finds_its_own_kernel(backend, rows):
    robot, state, random = rd.load("two_link"), X[:, rows], np.random.default_rng(1)
    free, links = robot.inverse_dynamics(*state), robot.link_names[::-1]
    for turn, names in enumerate([links[:1], links[1:2], links[:2], links[1::-1], ()] * 2):
        pushes = {name.encode().decode(): random.normal(size=6) for name in names}
        loads = (push @ robot.frame(name).jacobian(state[0]) for name, push in pushes.items())
        wanted, out = free - sum(loads), np.zeros_like(free)
        called = python_calls(partial(robot.inverse_dynamics, *state, wrenches=pushes, out=out))
        assert not called or turn < 5 or backend == "python"
        assert_close(out, wanted)
        for form in {name: [*x] for name, x in pushes.items()}, MappingProxyType(pushes):
            assert_close(robot.inverse_dynamics(*state, form), wanted)
    for bad, words in ({"tool": np.full(6, np.nan)}, "nan"), ({"tol": np.ones(6)}, "Did you mean"):
        with pytest.raises(rd.ArgumentError, match=words):
            robot.inverse_dynamics(*state, bad)


@pytest.mark.parametrize("shift", [0, 1, 2, 7, 17])
def test_out_may_overlap_an_argument(shift):
    robot, room = rd.load("two_link"), np.arange(40.0)
    q, out = room[:18].reshape(9, 2), room[shift:][:18].reshape(9, 2)
    wanted = robot.inverse_dynamics(q, X[1], X[2])
    assert (robot.inverse_dynamics(q, X[1], X[2], out=out) == wanted).all()


@pytest.mark.parametrize(
    ("out", "words"),
    [
        ([0.0, 0.0], "is a list"),
        (np.zeros(2, "f4"), "holds float32"),
        (np.zeros(3), r"shape \(2,\), and has shape \(3,\)"),
        (np.zeros((1, 2)), r"has shape \(1, 2\)"),
        (np.frombuffer(bytes(16)), "is read-only"),
    ],
)
def test_a_bad_out_is_refused_and_left_alone(out, words):
    robot = rd.load("two_link")
    robot.inverse_dynamics(*X[:, 0]), robot.inverse_dynamics(*X)
    with pytest.raises(rd.ArgumentError, match=words):
        robot.inverse_dynamics(*X[:, 0], out=out)
    with pytest.raises(rd.ArgumentError, match=r"out must be .* shape \(9, 2\)"):
        robot.inverse_dynamics(*X, out=out)
    assert not np.any(out)


def test_a_bad_tuple_is_refused():
    call, room = rd.load("two_link").inverse_dynamics_derivatives, np.zeros((4, 2, 2))
    call(*X[:, 0])
    for out in room[:3], (*room[:2],), (*room,), (*room[:2], None):
        with pytest.raises(rd.ArgumentError, match=r"a tuple of 3|out\[2\] must be"):
            call(*X[:, 0], out=out)
    assert not room.any()


def test_checks_hold_on_later_calls_too():
    robot = rd.load("two_link", floating_base=True)
    qs = np.tile(robot.neutral, (6, 1))
    qs[2, 3:7] = 1, 0, 0, 0  # half a turn
    assert np.isfinite([robot.gravity_torque(qs) for _ in range(2)]).all()
    qs[5, 3:7] = 0
    for q in qs, qs[5]:
        with pytest.raises(rd.ArgumentError, match="all zero"):
            robot.gravity_torque(q)
    with pytest.warns(rd.RobodynWarning):
        empty = rd.load(
            '<robot name="r"><link name="a"/><link name="b"/><joint name="j" type="continuous">'
            '<parent link="a"/><child link="b"/></joint></robot>'
        )
    for _ in range(2):
        with pytest.raises(rd.ModelError, match="moves no mass"):
            empty.forward_dynamics(*np.zeros((3, 1)))


@pytest.mark.parametrize("entry", range(7))
@pytest.mark.parametrize("row", [0, 3, 8])
def test_any_entry_of_a_batch_is_checked(entry, row):
    robot, qs = rd.load("panda"), np.full((9, 7), 9e14)  # whose sum is past the limit
    assert np.isfinite(robot.integrate(qs, qs[0])).all()
    qs[row, entry] = np.nan
    with pytest.raises(rd.ArgumentError, match=rf"q\[{row}, {entry}\] is nan"):
        robot.integrate(qs, np.zeros(7))


def test_it_is_a_method_like_any_other():
    robot = rd.load("two_link").with_payload("tool", 2.0)
    method = robot.inverse_dynamics
    assert method.__self__ is robot and method.__name__ == "inverse_dynamics"
    assert [*inspect.signature(method).parameters] == ["q", "v", "a", "wrenches", "out"]
    assert method.__doc__ == rd.Robot.inverse_dynamics.__doc__
    assert (pickle.loads(pickle.dumps(method))(*X) == method(*X)).all()
    alive = weakref.ref(robot)
    del robot, method
    gc.collect()
    assert alive() is None


def test_no_reference_leaks():
    robot, (q, v, a), bad = rd.load("two_link"), X, np.full((9, 2), np.nan)
    out, push = tuple(np.zeros((3, 9, 2, 2))), np.ones(6)

    def work():
        for _ in range(100):
            robot.inverse_dynamics_derivatives(q, v, a, out=out)
            robot.inverse_dynamics_derivatives(q, v, a, {"tool": push})
            with pytest.raises(rd.ArgumentError):
                robot.inverse_dynamics_derivatives(q, v, bad, {"tool": push}, out=out)
        gc.collect()
        return [*map(sys.getrefcount, (robot, q, bad, push, out, *out))]

    assert work() == work()
