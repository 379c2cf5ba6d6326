import gc

import numpy as np
import pytest
from motions import HOME, PANDA, SWEEP, largest_step, move, tracking_error

from robodyn_ros import ArgumentError
from robodyn_ros.control.mailbox import Request
from robodyn_ros.control.planning.goals import WrenchGoal
from robodyn_ros.control.settings import ControllerSettings
from robodyn_ros.control.setup import tuning_of
from robodyn_ros.control.step.codes import Ask
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.rig import SIMULATED, LocalRig


def moving(controller=None, simulator=None):
    """At full speed, half way through a move."""
    rig = LocalRig(PANDA, controller, simulator)
    rig.send(move(rig, HOME + SWEEP, 1.5))
    return rig, rig.advance(0.75)


def assert_holds(rig):
    """By torque, and not by the simulator's brakes."""
    rig.advance(2.0)
    trace = rig.advance(0.5)
    assert not rig.plant.braked
    assert np.ptp(trace.positions, axis=0).max() < 1e-4


def assert_latches(rig, cause):
    assert cause in rig.fault
    assert_holds(rig)
    with pytest.raises(ArgumentError, match="is in a fault"):
        rig.send(move(rig, HOME, 4.0))
    with pytest.raises(ArgumentError, match="call ~/reset_fault first"):
        rig.goal_manager.request(Request(Ask.ENABLE))
    before = rig.advance(0.1)
    assert rig.goal_manager.request(Request(Ask.RESET_FAULT)).phase == "active"
    assert largest_step(before, rig.advance(0.1)) < 0.01
    rig.send(move(rig, HOME, 4.0))
    assert rig.advance(5.5).positions[-1] == pytest.approx(HOME, abs=1e-3)


def test_nothing_is_sent_until_it_is_enabled_and_the_brakes_hold_the_arm_till_then():
    rig = LocalRig(PANDA, {"start_enabled": False})
    waiting = rig.advance(5.0)
    assert rig.command is None and rig.status.phase == "disabled"
    with pytest.raises(ArgumentError, match="disabled"):
        rig.send(move(rig, HOME, 1.0))
    rig.goal_manager.request(Request(Ask.ENABLE))
    holding = rig.advance(1.0)
    assert np.abs(holding.positions - HOME).max() < 1e-9
    assert largest_step(waiting, holding) < 1e-9


def test_disabling_brakes_smoothly_and_holds():
    rig, before = moving()
    assert rig.goal_manager.request(Request(Ask.DISABLE)).phase == "stopping"
    braking = rig.advance(0.5)
    assert rig.status.phase == "disabled"
    assert largest_step(before, braking) < 1.0
    assert np.abs(np.diff(braking.velocities, axis=0)).max() < 10 * 1e-3
    assert np.abs(braking.positions[-1] - before.positions[-1]).max() < 0.25
    assert_holds(rig)
    rig.goal_manager.request(Request(Ask.ENABLE))
    assert tracking_error(rig, rig.advance(0.01).positions[-1], HOME) < 1e-5


@pytest.mark.parametrize(
    "change",
    [
        {"gains.bandwidth": 20},
        {"gains.stiffness": 100},
        {"gains.integral": 0},
        {"gains.integral_limit": 0.001},
        {"payload.mass": 1.0},
        {"feedforward": False},
    ],
    ids=str,
)
def test_a_change_of_parameters_makes_no_jump_in_torque(change):
    rig, before = moving({"limits.effort_rate": 1e6}, {"payload.mass": 1.0})
    rig.retune(change)
    first = rig.advance(0.002)
    assert largest_step(before._replace(efforts=before.efforts[-1:]), first) < 0.2
    assert largest_step(rig.advance(1.5)) < 0.3
    assert rig.fault is None


def test_far_higher_gains_do_not_drive_a_joint_away_from_its_reference():
    """It sticks short of its goal, where the new spring asks for 48 times the effort limit."""
    soft = {"gains.bandwidth": 1.5, "gains.integral": 0, "limits.effort": 50}
    rig = LocalRig({"urdf": "two_link"}, soft, {"friction.coulomb": 5.0})
    start = rig.advance(0.1).positions[-1]
    rig.move(start + np.array([0.06, 0.0]), 1.0)
    assert rig.advance(1.2).positions[-1] == pytest.approx(start, abs=1e-3)
    rig.retune({"gains.stiffness": 4e4, "gains.damping": 200})
    way = rig.advance(1.0).positions[:, 0] - start[0]
    assert way.min() > -1e-3 and way.max() < 0.065 and way[-1] == pytest.approx(0.06, abs=1e-3)


def test_the_command_is_zero_where_the_robot_adds_gravity():
    adds = {"robot_adds_gravity": True, "payload.mass": 1.0}
    rig = LocalRig(PANDA, adds, adds)
    assert np.abs(rig.advance(2.0).positions - HOME).max() < 1e-9
    assert np.abs(rig.command[2]).max() < 1e-9 and rig.fault is None


def test_it_carries_a_payload_that_the_robot_does_not_know():
    values = {"robot_adds_gravity": True, "payload.mass": 1.0, "payload.robot_adds_weight": False}
    rig = LocalRig(PANDA | values)
    robot = rig.arm.robot
    weight = robot.with_payload(rig.arm.tool, 1.0).gravity_torque(HOME) - robot.gravity_torque(HOME)
    assert np.abs(rig.advance(1.0).positions - HOME).max() < 1e-9
    assert rig.command[2] == pytest.approx(weight)


@pytest.mark.parametrize("robot", ["panda", "ur5e"])
@pytest.mark.parametrize("told", [True, False])
@pytest.mark.parametrize("reaction", ["none", "yield"])
def test_a_wrong_robot_adds_gravity_is_named(robot, told, reaction):
    controller = {"robot_adds_gravity": told, "collision.reaction": reaction}
    rig = LocalRig({"urdf": robot}, controller, {"robot_adds_gravity": not told})
    trace = rig.advance(1.0)
    assert "robot_adds_gravity is likely wrong" in rig.fault
    assert np.ptp(trace.positions, axis=0).max() < 0.15
    assert_holds(rig)


def test_stale_states_get_one_last_command_of_gravity():
    rig, before = moving()
    sent, take = [], rig.plant.command
    rig.plant.command = lambda *command: (sent.append(command[1]), take(*command))
    rig.transmit = lambda _: []
    rig.advance(0.5)
    assert len(sent) == 1
    assert sent[0] == pytest.approx(rig.arm.robot.gravity_torque(before.positions[-1]), abs=0.05)
    with pytest.raises(ArgumentError, match="have not come back"):
        rig.goal_manager.request(Request(Ask.RESET_FAULT))
    del rig.transmit
    assert_latches(rig, "no fresh joint state for 0.1 s")


def test_word_that_states_have_stopped_is_a_fault():
    rig, _ = moving()
    rig.goal_manager.request(Request(Ask.STATES_STOPPED, number=rig.status.states))
    assert rig.host.step([], rig.now) is not None
    assert_latches(rig, "no fresh joint state")


@pytest.mark.parametrize("state_first", [True, False])
def test_a_fresh_state_overrules_word_that_states_have_stopped(state_first):
    rig, _ = moving()
    stopped = Request(Ask.STATES_STOPPED, number=rig.status.states)
    if state_first:
        rig.advance(rig.plant.dt)
    rig.goal_manager.request(stopped)
    trace = rig.advance(1.0)
    assert rig.fault is None
    assert trace.positions[-1] == pytest.approx(HOME + SWEEP, abs=1e-5)


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e300])
def test_a_state_that_is_not_finite_is_a_fault(value):
    rig, _ = moving()
    rig.transmit = lambda state: [state._replace(positions=[*state.positions[:6], value])]
    rig.advance(0.005)
    assert np.isfinite(rig.command).all()
    del rig.transmit
    assert_latches(rig, "the position of joint 'panda_joint7' is not finite")


def test_speed_is_a_fault():
    rig = LocalRig(PANDA, {"limits.velocity": 0.3, "gains.bandwidth": 3, "gains.integral": 0})
    rig.advance(2.0)
    rig.push([0, 10.0, 0], 0.3)
    rig.advance(0.5)
    assert "is over its velocity limit" in rig.fault and "panda_joint" in rig.fault
    rig.advance(3.0)
    assert_holds(rig)


def test_passing_a_position_limit_is_a_fault():
    rig = LocalRig(PANDA, simulator={"initial_positions": [2.89, *HOME[1:]]})
    rig.transmit = lambda s: [s._replace(positions=[s.positions[0] + 0.04, *s.positions[1:]])]
    rig.advance(0.002)
    assert "joint 'panda_joint1' is past its position limit" in rig.fault
    assert_holds(rig)


def test_an_arm_on_its_stop_can_be_enabled_and_led_away():
    start = np.array([2.8973, *HOME[1:]])
    rig = LocalRig(PANDA, simulator={"initial_positions": start.tolist()})
    assert tracking_error(rig, start, HOME, 4.0) < 1e-4 and rig.fault is None


def test_tracking_error_is_a_fault():
    rig = LocalRig(PANDA, {"faults.tracking_error": 0.01, "gains.integral": 0})
    rig.advance(2.0)
    rig.push([0, 10.0, 0], 0.6)
    rig.advance(0.5)
    assert "has a tracking error of" in rig.fault
    rig.retune({"gains.integral": 0.1})
    assert_latches(rig, "joint 'panda_joint")


def test_a_frozen_arm_is_a_fault_and_does_not_leap_when_freed():
    rig, before = moving()
    rig.plant.command = lambda *_: None
    rig.plant.brake()
    rig.advance(3.0)
    assert "blocked" in rig.fault or "tracking error" in rig.fault
    del rig.plant.command
    freed = rig.advance(1.0)
    assert np.abs(freed.positions - before.positions[-1]).max() < 0.005
    assert_latches(rig, "joint 'panda_joint")


def test_long_saturation_is_a_fault():
    rig = LocalRig(PANDA)
    rig.plant.command = lambda *_: None
    for _ in range(3):
        rig.send(WrenchGoal(np.array([0, 0, 0, 0, 0, 30.0])))
        rig.advance(0.2)
    assert "has been at its effort limit too long" in rig.fault


def test_a_jump_of_the_clock_drops_the_goal_and_the_next_is_taken():
    rig = LocalRig(PANDA)
    rig.advance(19.25)
    rig.send(move(rig, HOME + SWEEP, 1.5))
    before = rig.advance(0.75)
    rig.transmit = lambda state: [state._replace(stamp=state.stamp - 20_001_000_000)]
    here = rig.advance(3.0).positions[-1]
    assert rig.fault is None and rig.status.interruptions == 1
    assert np.abs(here - before.positions[-1]).max() < 0.25
    assert tracking_error(rig, here, HOME) < 1e-5


@pytest.mark.parametrize("adds", [False, True])
def test_a_shutdown_brakes_and_ends_with_gravity_alone(adds):
    rig, _ = moving({"robot_adds_gravity": adds}, {"robot_adds_gravity": adds})
    rig.goal_manager.request(Request(Ask.SHUT_DOWN))
    while not rig.host.finished:
        last = rig.advance(0.001)
    assert np.abs(last.velocities).max() < 1e-3
    gravity = rig.arm.robot.gravity_torque(last.positions[-1])
    assert rig.command[2] == pytest.approx(0 * gravity if adds else gravity, abs=1e-3)
    rig.advance(0.2)
    assert len(rig.plant.braked) == 7  # so nothing more was sent


def test_a_step_leaves_nothing_for_the_garbage_collector():
    rig, _ = moving()
    gc.collect()
    gc.disable()
    try:
        for bandwidth in range(20, 23):
            tuning = tuning_of(
                rig.arm, parse(ControllerSettings, {**SIMULATED, "gains.bandwidth": bandwidth})
            )
            gc.collect()
            rig.ask(Request(Ask.RETUNE, tuning=tuning))
            rig.advance(0.02)
            assert gc.collect() == 0
    finally:
        gc.enable()
