import math

import numpy as np
import pytest
from description.samples import WHEEL
from motions import HOME, PANDA, SWEEP, largest_step, move, tracking_error

from robodyn_ros.logs.cdr import Reading
from robodyn_ros.rig import LocalRig


def part(state, indices):
    return Reading(state.stamp, *(tuple(row[k] for k in indices) for row in state[1:4]))


def garbled(transmit, *parameters):
    rig = LocalRig(*parameters or [PANDA])
    rig.transmit = transmit
    rig.advance(0.1)
    return rig


def extra(state):
    return [
        Reading(
            state.stamp, ("wheel", *state.names), [9.0, *state.positions], [0, *state.velocities]
        )
    ]


@pytest.mark.parametrize(
    ("transmit", "bound"),
    [
        pytest.param(lambda s: [part(s, [0, 1, 3, 4, 2, 5, 6])], 1e-5, id="order"),
        pytest.param(extra, 1e-5, id="extra joints"),
        pytest.param(lambda s: [part(s, [4, 5, 6]), part(s, [0, 1, 2, 3])], 1e-5, id="split"),
        pytest.param(lambda s: [s, s], 1e-5, id="repeated"),
        pytest.param(lambda s: [s._replace(stamp=0)], 1e-5, id="zero stamps"),
        pytest.param(lambda s: [s._replace(stamp=s.stamp // 10**7 * 10**7)], 1e-5, id="coarse"),
        pytest.param(lambda s: [s._replace(velocities=())], 5e-5, id="no velocities"),
        pytest.param(
            lambda s: [part(s._replace(velocities=[math.nan] * 7), [0, 1, 3, 4, 2, 5, 6])],
            5e-5,
            id="order and NaN velocities",
        ),
    ],
)
def test_messy_states_are_tracked(transmit, bound):
    rig = garbled(transmit)
    assert tracking_error(rig, HOME, HOME + SWEEP) < bound
    assert rig.fault is None


@pytest.mark.parametrize("stamp", [lambda s: s.stamp, lambda s: 0, lambda s: 18 * 10**17])
def test_a_second_publishers_zeros_are_left_out(stamp):
    def transmit(state):
        intruder = Reading(stamp(state), state.names, [0.0] * 7, [])
        return [state] if state.stamp % 10**8 else [state, intruder]

    rig = garbled(transmit)
    rig.send(move(rig, HOME + SWEEP, 1.5))
    trace = rig.advance(2.0)
    assert largest_step(trace) < 0.15
    assert trace.positions[-1] == pytest.approx(HOME + SWEEP, abs=1e-6)
    assert rig.status.left_out == 21 and "jumped" in rig.status.trouble


def test_a_grippers_messages_do_not_feed_the_watchdog():
    rig = garbled(lambda state: [state])
    rig.transmit = lambda state: [Reading(state.stamp, ("finger",), [0.01], [0.0])]
    rig.advance(0.2)
    assert "no fresh joint state" in rig.fault


def test_a_repeated_state_gets_the_same_command_and_does_not_feed_the_watchdog():
    states = []
    rig = garbled(lambda state: states.append(state) or [state])
    rig.send(move(rig, HOME + SWEEP, 1.5))
    rig.advance(0.5)
    command = rig.command.copy()
    rig.transmit = lambda _: states[-1:]
    rig.advance(0.05)
    assert (rig.command == command).all() and rig.fault is None
    rig.advance(0.1)
    assert "no fresh joint state" in rig.fault


def wrapped(state):
    return [state._replace(positions=[math.remainder(x, math.tau) for x in state.positions])]


def test_angles_may_wrap_in_mid_move():
    rig = garbled(wrapped)
    goal = HOME + np.array([0, 0, 0, 0, 0, 1.8, 0])
    assert goal[5] > math.pi
    assert tracking_error(rig, HOME, goal, 2.0) < 1e-5


def test_a_continuous_joint_starts_by_the_shorter_way():
    rig = garbled(wrapped, {"robot_description": WHEEL}, {}, {"initial_positions": -3.141419})
    rig.send(move(rig, [3.142069], 1.0))
    assert rig.advance(1.5).positions[-1, 0] + 3.141419 == pytest.approx(3.03e-4, abs=1e-6)


def test_a_lasting_jump_is_a_fault():
    rig = garbled(lambda state: [state])
    rig.transmit = lambda s: [s._replace(positions=[s.positions[0] + 1.0, *s.positions[1:]])]
    trace = rig.advance(1.0)
    assert "joint 'panda_joint1' jumped by 1" in rig.fault
    assert np.abs(trace.positions - HOME).max() < 1e-3


def test_lost_states_are_counted():
    rig = garbled(lambda state: [state])
    rig.transmit = lambda state: [state] if state.stamp % 10**7 else []
    rig.advance(1.005)
    assert rig.status.missed == 100


def test_joints_that_are_not_driven_keep_their_mass_where_they_are():
    plant = {"initial_positions": [0.0, 0.2, 0.0, -2.0, 1.0, 2.5, 0.7]}
    rig = LocalRig({**PANDA, "joints": [f"panda_joint{k}" for k in (4, 2, 1)]}, {}, plant)
    start = rig.advance(0.1).positions[-1]
    assert start == pytest.approx([-2.0, 0.2, 0.0], abs=1e-9)
    assert tracking_error(rig, start, start + 0.5) < 1e-5
