"""rd.Controller, in a loop of the user's."""

from pathlib import Path

import numpy as np
import pinocchio as pin
import pytest
from motions import HOME, SWEEP, quintic

import robodyn_ros as rd
from robodyn_ros.description import urdf_text

VALUES = {"robot_adds_gravity": False}


class Loop:
    def __init__(self, values=None, *, velocities=True):
        self.controller = rd.Controller("panda", VALUES | (values or {}))
        self.robot, self.steps, self.velocities = rd.load("panda"), 0, velocities
        self.simulator = rd.Simulator(self.robot, HOME)
        self.run(0.15)

    def run(self, seconds, push=None, **sensed):
        rows = []
        for _ in range(round(1e3 * seconds)):
            q, v = self.simulator.q, self.simulator.v if self.velocities else None
            self.tau = self.controller.step(1e-3 * self.steps, q, v, **sensed)
            self.simulator.step(self.tau, push and {"panda_hand_tcp": np.array(push, float)})
            self.steps += 1
            rows.append(q)
        return np.array(rows)


@pytest.mark.parametrize(("velocities", "bound"), [(True, 1e-5), (False, 5e-5)])
def test_it_tracks_a_move(velocities, bound):
    loop = Loop(velocities=velocities)
    assert loop.tau == pytest.approx(loop.robot.gravity_torque(HOME)) and not loop.controller.moving
    loop.controller.move(HOME + SWEEP, 1.5)
    wanted = quintic(HOME, HOME + SWEEP, 1.5, 1e-3 * np.arange(1, 1001))
    assert np.abs(loop.run(1.0) - wanted).max() < bound and loop.controller.moving
    assert loop.controller.reference == pytest.approx(wanted[-1], abs=1e-9)
    assert loop.run(1.0)[-1] == pytest.approx(HOME + SWEEP, abs=1e-6)
    assert not loop.controller.moving and loop.controller.fault is None


def test_it_drives_a_mujoco_arm():
    mujoco = pytest.importorskip("mujoco")
    model = mujoco.MjModel.from_xml_string(urdf_text("ur5e"))
    data, controller = mujoco.MjData(model), rd.Controller("ur5e", VALUES)
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
    data.qpos = start = np.array([0, -1.2, 1.2, -1.5, -1.5, 0])
    while data.time < 2.0:
        data.qfrc_applied = controller.step(data.time, data.qpos, data.qvel)
        if data.time == 0:
            controller.move(start + 0.5, 1.0)
        mujoco.mj_step(model, data)
    assert data.qpos == pytest.approx(start + 0.5, abs=1e-4)


def test_follow_reach_stop_and_a_goal_while_it_brakes():
    loop = Loop()
    controller, tool = loop.controller, loop.robot.frame("panda_hand_tcp")
    controller.follow([0.5, 1.0], [HOME + 0.1, HOME + 0.3])
    assert loop.run(1.0)[[499, 999]] == pytest.approx(HOME + np.c_[[0.1, 0.3]], abs=1e-5)
    controller.move(HOME - 0.5, 2.0)
    here = loop.run(1.0)[-1]
    controller.stop()
    assert controller.moving and np.abs(loop.run(0.05) - here).max() < 0.04
    controller.reach(target := tool.pose(HOME))
    assert tool.pose(loop.run(2.0)[-1]) == pytest.approx(target, abs=1e-5)


def test_a_wrench_is_given_in_the_roots_axes_and_can_be_tared():
    loop, bias = (
        Loop({"mode": "hybrid", "wrench_timeout": 9, "sensor.mass": 0}),
        [30.0, 0, 0, 0, 0, 0],
    )
    loop.run(0.3, wrench=bias)
    loop.controller.tare()
    loop.controller.apply([10, 0, 0, 0, 0, 0])
    loop.run(0.1, wrench=bias)
    assert loop.controller.fault is None
    loop.run(0.1, wrench=[45.0, 0, 0, 0, 0, 0])
    assert "opposite to the target" in loop.controller.fault


def test_a_fault_refuses_goals_until_it_is_reset():
    loop = Loop({"collision.reaction": "stop"})
    loop.run(0.05, push=[0, 30, 0, 0, 0, 0])
    assert "a collision" in loop.controller.fault
    with pytest.raises(rd.ArgumentError, match="in a fault: a collision"):
        loop.controller.move(HOME, 1.0)
    loop.run(1.0)
    loop.controller.reset_fault()
    loop.controller.move(HOME, 1.0)
    assert loop.run(1.5)[-1] == pytest.approx(HOME, abs=1e-4)


def test_measured_efforts_reach_the_observer():
    values = {"collision.reaction": "stop", "observer.torque": "effort"}
    loop = Loop(values)
    loop.run(0.1, effort=loop.tau)
    assert loop.controller.fault is None
    loop.run(0.1, effort=loop.tau + 10 * np.eye(7)[2])
    assert "'panda_joint3' feels -" in loop.controller.fault


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda c: c.step(0.5, HOME[:6], HOME), "q must have 7 numbers"),
        (lambda c: c.step(0.5, HOME, np.zeros((2, 7))), "v must have 7 numbers"),
        (lambda c: c.step(0.5, "home"), "q must be a regular array"),
        (lambda c: c.step(None, HOME), "time must be a finite number"),
        (lambda c: c.step(np.nan, HOME), "time must be a finite number"),
        (lambda c: c.step(0.5, HOME, wrench=[99, 0, 0, 0, 0, 0], effort=[1]), "effort must have 7"),
        (lambda c: c.move(HOME, 0), "duration"),
        (lambda c: c.move(HOME + 9, 50), "position limit"),
        (lambda c: c.follow([1, 2], [HOME]), r"positions must have shape \(2, 7\)"),
        (lambda c: c.follow([], np.empty((0, 7))), "0 points"),
        (lambda c: c.reach(2 * np.eye(4)), "must be a rotation"),
        (lambda c: c.apply([1, 2, 3]), "wrench must have shape"),
        (lambda c: c.retune({"gains.bandwidth": 20, "gains.bandwith": 1}), "Did you mean"),
        (lambda c: c.retune({"gains.bandwidth": 20, "armature": 1}), "armature is fixed"),
        (lambda c: c.retune({"gains.stiffness": [1, 2]}), "has 2 numbers"),
    ],
)
def test_a_bad_argument_raises_and_changes_nothing(call, cause):
    plain, troubled = Loop(), Loop()
    for loop in plain, troubled:
        loop.controller.move(HOME + SWEEP, 1.5)
        loop.run(0.1)
    with pytest.raises(rd.ArgumentError, match=cause):
        call(troubled.controller)
    assert (troubled.run(0.1, [0, 5, 0, 0, 0, 0]) == plain.run(0.1, [0, 5, 0, 0, 0, 0])).all()


def test_a_goal_before_the_first_step_is_refused():
    controller = rd.Controller("panda", VALUES)
    with pytest.raises(rd.ArgumentError, match="no joint state has come yet"):
        controller.move(HOME, 1.0)
    assert controller.reference is None and controller.joint_names[0] == "panda_joint1"


def test_the_robot_and_the_parameters_may_come_in_any_form(tmp_path):
    (file := tmp_path / "arm.urdf").write_text(text := urdf_text("panda"))
    franka = Path(__file__).parents[2] / "config/franka.yaml"
    gravity = rd.load("panda").gravity_torque(HOME)
    for urdf in file, str(file), text:
        assert rd.Controller(urdf, VALUES).step(0, HOME.tolist()) == pytest.approx(gravity)
    assert not rd.Controller("panda", franka).step(0, HOME).any()  # the robot adds gravity
    with pytest.raises(rd.ArgumentError, match="set robot_adds_gravity"):
        rd.Controller("panda")


def test_a_law_of_the_users_runs_in_it(tmp_path):
    (tmp_path / "law.py").write_text(
        "def law(state, _, model): return model.gravity_torque(state.q) + 0.5"
    )
    values = {"law": f"{tmp_path}/law.py:law", "faults.check_gravity": False}
    controller, gravity = (
        rd.Controller("panda", VALUES | values),
        rd.load("panda").gravity_torque(HOME),
    )
    tau = [controller.step(1e-3 * k, HOME, 0 * HOME) for k in range(10)]
    assert tau[-1] == pytest.approx(gravity + 0.5)


@pytest.mark.parametrize("q", [HOME * np.nan, np.degrees(HOME)])
def test_a_first_state_that_gives_no_command_raises_and_the_next_is_held(q):
    controller = rd.Controller("panda", VALUES)
    with pytest.raises(rd.ArgumentError, match="first step needs the arm's true positions"):
        controller.step(0.0, q)
    efforts = controller.step(0.001, HOME, np.zeros(7))
    assert efforts == pytest.approx(rd.load("panda").gravity_torque(HOME), abs=1e-6)
    assert controller.fault is None


def test_it_refuses_to_leave_the_feedback_to_drives():
    with pytest.raises(rd.ArgumentError, match="no feedback"):
        rd.Controller("panda", VALUES | {"output": "drive_setpoints"})


@pytest.mark.parametrize("burst", [1, 3, 40])
def test_states_in_a_burst_at_the_start_do_not_weaken_it(burst):
    controller = rd.Controller("panda", VALUES | {"limits.effort_rate": 1000})
    arm, fastest = rd.Simulator(rd.load("panda"), HOME, 4e-3), 0.0
    for k in range(-burst, 0):
        controller.step(2e-5 * k, HOME, 0 * HOME)
    while arm.time < 1.5:
        push = np.eye(7)[1] * 10 * (0.3 < arm.time < 0.6)
        arm.step(controller.step(arm.time, arm.q, arm.v) + push)
        fastest = max(fastest, np.abs(arm.v).max())
    assert fastest < 1.0 and controller.fault is None


@pytest.mark.parametrize("velocities", [True, False])
def test_a_clock_that_ticks_every_tenth_step_will_do(velocities):
    controller, arm = rd.Controller("panda", VALUES), rd.Simulator(rd.load("panda"), HOME)
    for k in range(2000):
        arm.step(controller.step(0.01 * (k // 10), arm.q, arm.v if velocities else None))
        if k == 150:
            controller.move(HOME + SWEEP, 1.5)
    assert arm.q == pytest.approx(HOME + SWEEP, abs=1e-3) and controller.fault is None


@pytest.mark.parametrize(("tick", "cause"), [(0.0, "has stayed at 7"), (1.0, "advances by 1 in")])
def test_a_time_that_stands_or_is_in_ms_is_refused(tick, cause):
    controller = rd.Controller("panda", VALUES)
    with pytest.raises(rd.ArgumentError, match=cause):
        for k in range(60):
            controller.step(7 + tick * k, HOME + 1e-6 * k, 0 * HOME)


def test_a_gap_in_mid_move_drops_the_motion_without_a_fault():
    loop = Loop()
    loop.controller.move(HOME + SWEEP, 1.5)
    loop.run(0.7)
    for _ in range(130):  # the arm goes on as it was
        arm = loop.simulator
        arm.step(loop.robot.inverse_dynamics(arm.q, arm.v, 0 * HOME))
    loop.steps += 130
    loop.run(1.0)
    assert loop.controller.fault is None and np.abs(loop.simulator.v).max() < 1e-3


def test_a_stop_ends_the_wrench():
    loop = Loop({"mode": "impedance", "wrench_timeout": 60})
    loop.controller.apply([0, 0, -20, 0, 0, 0])
    assert np.abs(loop.run(1.0)[-1] - HOME).max() > 0.02
    loop.controller.stop()
    assert loop.run(2.0)[-1] == pytest.approx(HOME, abs=5e-3)


def test_no_speed_scaling_slows_a_stop():
    plain, scaled = Loop(), Loop()
    for loop in plain, scaled:
        loop.controller.move(HOME + SWEEP, 1.5)
        loop.run(0.7)
        loop.controller.stop()
        loop.run(0.02)
    scaled.controller.retune({"speed_scaling": 0.1})
    assert scaled.run(1.0) == pytest.approx(plain.run(1.0), abs=1e-9)


def test_a_reset_does_not_hide_a_wrong_gravity_from_a_soft_mode():
    loop = Loop({"robot_adds_gravity": True, "mode": "guide"})
    loop.run(2.0)
    loop.controller.reset_fault()
    assert np.ptp(loop.run(2.0), axis=0).max() < 0.05
    assert "robot_adds_gravity" in loop.controller.fault


def test_each_entry_of_a_pose_must_be_within_a_hundredth_of_a_rotation_s():
    controller, rng = Loop().controller, np.random.default_rng(0)
    for _ in range(50):
        X = np.eye(4)
        X[:3, :3] = pin.exp3(3 * rng.normal(size=3))
        controller.servo_pose(X.round(3))
    for k in 0, 5, 10, 12, 13, 14, 15:
        error = np.eye(16)[k].reshape(4, 4)
        controller.servo_pose(np.eye(4) + 0.009 * error)
        for size in 0.011, -0.011, -2.0, np.nan, np.inf:
            with pytest.raises(rd.ArgumentError, match=r"rotation|finite"):
                controller.servo_pose(np.eye(4) + np.where(error, size, 0))
