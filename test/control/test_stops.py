"""Goals and stops on arms from 1 kg to 500 kg."""

from contextlib import suppress

import numpy as np
import pytest
from contact import floor, press, ready
from motions import HOME, PANDA, SWEEP, move

pytest.importorskip("toppra")

import arms

from robodyn_ros import ArgumentError, Controller
from robodyn_ros.control.mailbox import Request
from robodyn_ros.control.planning.active_goal import GoalTolerances
from robodyn_ros.control.planning.goals import JointGoal
from robodyn_ros.control.step.codes import Ask, Cause
from robodyn_ros.motion import Waypoints
from robodyn_ros.rig import LocalRig


def collide(rig, _):
    """With too little force to move the arm."""
    rig.retune({"collision.reaction": "stop", "collision.threshold": 1e-6})
    rig.push([0.001, 0.001, 0.001], 0.01)


STOPS = {
    "none": lambda rig, active: None,
    "cancel": lambda rig, active: rig.goal_manager.cancel(active),
    "disable": lambda rig, _: rig.goal_manager.request(Request(Ask.DISABLE)),
    "fault": collide,
    "death": lambda rig, _: rig.host.serve(Request(Ask.ABANDON, number=Cause.NODE_HUNG)),
    "shutdown": lambda rig, _: rig.goal_manager.request(Request(Ask.SHUT_DOWN)),
}


@pytest.mark.parametrize("seed", range(12))
def test_every_accepted_goal_and_every_stop_keeps_to_its_reference(seed):
    random = np.random.default_rng(seed)
    case = arms.case(random, 500 ** (seed / 11))
    rig = LocalRig(case.shared, case.controller, case.simulator)
    rig.advance(0.2)
    for how, stop in STOPS.items():
        start, active = np.array(rig.status.rest), None
        while not active:
            plan = arms.plan(random, start, case.robot, case.acceleration)
            with suppress(ArgumentError):
                goal = JointGoal(rig.arm.names, Waypoints(*plan))
                active = rig.goal_manager.start_action(goal, GoalTolerances())
        rows, moment = [], round(1e3 * random.uniform(0.02, 1.0) * plan.times[-1])
        while not rig.host.finished and (len(rows) <= moment + 10 or np.any(rig.command[1])):
            if len(rows) == moment:
                stop(rig, active)
            trace = rig.advance(0.001)
            rows.append([trace.positions[0], trace.velocities[0], *rig.command[:2]])
        q, v, q_wanted, v_wanted = np.swapaxes(rows, 0, 1)
        planned = arms.top_speed(plan, start)
        assert np.abs(q - q_wanted).max() < 0.02, how
        assert np.abs(v - v_wanted).max() < 0.1 * planned and np.abs(v).max() < 1.1 * planned, how
        assert (rig.fault is not None) == (how in ("fault", "death"))
        if how != "shutdown":
            assert np.abs(rig.advance(0.4).velocities[-1]).max() < 1e-3
            rig.retune({"collision.reaction": "none"})
            rig.goal_manager.request(Request(Ask.RESET_FAULT))
            rig.goal_manager.request(Request(Ask.ENABLE))
            rig.advance(0.2)


def test_a_goal_gives_its_own_cause_after_an_earlier_interruption():
    rig = ready("panda")
    rig.transmit = lambda state: [state._replace(stamp=state.stamp + 10**10)]
    rig.advance(0.1)
    active = rig.goal_manager.start_action(move(rig, HOME + SWEEP, 2.0), GoalTolerances())
    rig.retune({"mode": "guide"})
    assert rig.status.interruptions == 1 and active.outcome.words == "the mode was changed"


@pytest.mark.parametrize("when", [0.01, 0.5])
def test_a_target_wrench_expires_in_hybrid_mode_also_once_disabled(when):
    rig = LocalRig(PANDA, {"mode": "hybrid"})
    floor(rig, 0.001)
    rig.advance(when)
    press(rig, 10)
    rig.goal_manager.request(Request(Ask.DISABLE))
    rig.advance(1.0)
    rig.tare()  # which a target wrench forbids


def test_an_arm_that_is_blocked_in_mid_move_stops_pushing_at_once_when_disabled():
    rig = ready("panda")
    rig.send(move(rig, HOME + SWEEP, 2.0))
    rig.advance(0.7)
    rig.plant.command = lambda *_: None
    rig.plant.brake()
    gravity = rig.arm.robot.gravity_torque(rig.advance(0.015).positions[-1])
    assert np.abs(rig.command[2] - gravity).max() > 20
    rig.goal_manager.request(Request(Ask.DISABLE))
    rig.advance(0.1)
    assert np.abs(rig.command[2] - gravity).max() < 0.5


def test_disabling_at_rest_keeps_what_the_integrator_carries():
    rig = LocalRig(PANDA, {}, {"payload.mass": 1.0})
    rig.advance(3.0)
    rig.goal_manager.request(Request(Ask.DISABLE))
    assert np.abs(rig.advance(1.0).positions - HOME).max() < 1e-5


def test_an_arm_that_is_reported_in_degrees_is_not_taken_hold_of():
    controller = Controller("panda", {"robot_adds_gravity": False})
    with pytest.raises(ArgumentError, match=r"far outside its range.*rad and m"):
        controller.step(0.0, np.degrees(HOME), 0 * HOME)
    assert controller.reference is None


@pytest.mark.parametrize("how", ["disable", "death"])
def test_a_stop_in_mid_move_keeps_hold_of_a_load_that_it_is_not_told_of(how):
    rig = LocalRig({"urdf": "ur5e"}, {}, {"payload.mass": 2.0})
    rig.send(move(rig, rig.advance(2.0).positions[-1] + 0.5, 2.0))
    rig.advance(1.0)
    STOPS[how](rig, None)
    rest, trace = np.array(rig.status.rest), rig.advance(3.0)
    assert np.abs(trace.positions[300:] - rest).max() < 0.05
    assert np.abs(trace.positions[-1] - rest).max() < 0.01 and "oscillates" not in (rig.fault or "")


def test_a_blocked_joint_is_not_pushed_after_the_nodes_death():
    rig = LocalRig(PANDA, {}, {"friction.coulomb": [500, 0, 0, 0, 0, 0, 0]})
    rig.send(move(rig, HOME + 0.018 * np.eye(7)[0], 0.5))
    assert rig.advance(1.5).efforts[-1, 0] > 15
    STOPS["death"](rig, None)
    assert abs(rig.advance(1.5).efforts[-1, 0]) < 0.5
