"""The gripper, through rd.Controller, on MuJoCo's physics and on the library's."""

import numpy as np
import pytest
from motions import LocalArm

import robodyn_ros as rd
from robodyn_ros.description import BUNDLED, urdf_text

HAND = {"urdf": "ur5e_gripper", "gripper.joint": "finger"}
HOME = np.array(BUNDLED["ur5e_gripper"].home)
JAW = """<robot name="jaw"><link name="base"/>
  <joint name="lift" type="prismatic"><parent link="base"/><child link="hand"/><axis xyz="1 0 0"/>
    <limit lower="-1" upper="1" velocity="1" effort="100"/></joint>
  <link name="hand"><inertial><mass value="2"/>
    <inertia ixx=".01" iyy=".01" izz=".01" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <joint name="jaw" type="prismatic"><parent link="hand"/><child link="tip"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="0.05" velocity="0.1" effort="30"/></joint>
  <link name="tip"><inertial><mass value="0.1"/>
    <inertia ixx="1e-5" iyy="1e-5" izz="1e-5" ixy="0" ixz="0" iyz="0"/></inertial></link></robot>"""


class Loop:
    """A user's loop. `wall` is the position below which a spring meets the fingers."""

    def __init__(self, plant=None, velocities=True, **values):
        self.controller = rd.Controller(
            "ur5e_gripper", {"robot_adds_gravity": False, "gripper.joint": "finger", **values}
        )
        self.robot = rd.load("ur5e_gripper")
        self.simulator = plant or rd.Simulator(self.robot, HOME)
        self.wall, self.velocities, self.garble = 0.0, velocities, lambda q: q
        self.run(0.01)

    def run(self, seconds):
        """Rows of the fingers' position, velocity and effort."""
        arm, rows = self.simulator, []
        for _ in range(round(seconds / arm.dt)):
            q, v = arm.q, arm.v
            tau = self.controller.step(arm.time, self.garble(arm.q), v if self.velocities else None)
            rows.append((q[-1], v[-1], tau[-1]))
            tau[-1] += (q[-1] < self.wall) * max(1e4 * (self.wall - q[-1]) - 20 * v[-1], 0.0)
            arm.step(tau)
        return np.array(rows)


@pytest.mark.parametrize("velocities", [True, False])
def test_it_reaches_stalls_and_lets_go_while_the_arm_moves(velocities):
    loop = Loop(velocities=velocities)
    controller = loop.controller
    assert len(controller.joint_names) == 6 and controller.gripper.reached_goal
    controller.move(HOME[:6] + 0.8, 2.0)
    controller.grip(0.03)
    assert controller.gripper.moving and not controller.gripper.reached_goal
    rows = loop.run(0.5)
    assert controller.gripper.reached_goal and rows[-1, 0] == pytest.approx(0.03, abs=4e-4)
    assert np.abs(rows[:, 1]).max() < 0.125 and controller.moving

    loop.wall = 0.02
    controller.grip(-1.0, max_effort=12.0)
    rows = loop.run(0.7)
    assert controller.gripper[2:] == (False, True, False) and np.abs(rows[:, 2]).max() == 12.0
    assert rows[-1, 0] == pytest.approx(0.02 - 12.0 / 1e4, abs=2e-5)
    for _ in range(20):  # as a policy does
        controller.grip(0.0, 12.0)
        assert controller.gripper.stalled and loop.run(0.01)[:, 2].max() < -11.9
    controller.grip(0.0, 5.0)
    assert loop.run(0.3)[-1, 2] == pytest.approx(-5.0, abs=0.05) and controller.gripper.stalled
    controller.grip(1.0)
    rows = loop.run(0.6)
    assert controller.gripper.reached_goal and rows[-1, 0] == pytest.approx(0.04, abs=4e-4)
    assert controller.fault is None and not controller.moving
    assert loop.simulator.q[:6] == pytest.approx(HOME[:6] + 0.8, abs=1e-3)


def test_the_force_on_an_object_in_mujoco_is_the_limit_and_the_jaw_carries_its_weight():
    mujoco = pytest.importorskip("mujoco")
    model = mujoco.MjModel.from_xml_string(JAW)
    model.opt.timestep, data = 1e-3, mujoco.MjData(model)
    model.jnt_range[1, 1], model.jnt_solref[1] = 0.03, (0.004, 1)  # the object
    values = {"robot_adds_gravity": False, "gripper.joint": "jaw", "gripper.max_effort": 20}
    controller = rd.Controller(JAW, values)

    def run(seconds):
        for _ in range(round(1e3 * seconds)):
            data.qfrc_applied = controller.step(data.time, data.qpos, data.qvel)
            mujoco.mj_step(model, data)

    run(0.01)
    controller.grip(0.02)
    run(1.0)
    assert data.qpos[1] == pytest.approx(0.02, abs=1e-5) and controller.gripper.reached_goal
    controller.grip(0.05, 1000.0)
    run(1.0)
    assert controller.gripper.stalled
    assert -data.qfrc_constraint[1] == pytest.approx(20 - 0.1 * 9.81, abs=0.01)


def test_a_drive_with_far_more_inertia_and_friction_than_its_model_gets_there():
    robot = rd.load("ur5e_gripper").with_armature({"finger": 3.0})
    loop = Loop(rd.Simulator(robot, HOME, friction={"finger": 4.0}))
    for goal in 0.01, 0.03, 0.029:
        loop.controller.grip(goal)
        assert loop.run(1.2)[-1, 0] == pytest.approx(goal, abs=4e-4)
        assert loop.controller.gripper.reached_goal


def test_a_fault_halts_a_grip_but_keeps_a_grasp_and_allows_letting_go():
    arm = LocalArm(HAND, {"collision.reaction": "stop"}, {"gripper.object": [0.01, 1.0]})

    def collide():
        arm.push([0, 0, 300], 0.05)
        arm.advance(0.6)
        assert "collision" in arm.fault

    arm.advance(0.4)
    arm.grip(0.0, 10.0)
    collide()
    assert arm.gripper.position > 0.03
    arm.grip(0.0, 10.0)
    arm.advance(1.5)
    arm.reset_fault()
    arm.advance(0.1)
    collide()
    assert arm.gripper.stalled and arm.gripper.effort == pytest.approx(-10.0, abs=0.1)
    arm.grip(0.04)
    arm.advance(0.8)
    assert arm.gripper.reached_goal


@pytest.mark.parametrize("bad", [np.nan, 20.0])
def test_without_its_state_only_a_grasp_keeps_its_force(bad):
    for wall, force in (0.0, 0.0), (0.038, -10.0):
        loop = Loop()
        loop.wall = wall
        loop.controller.grip(0.0, 10.0)
        loop.run(0.5 if wall else 0.1)
        loop.garble = lambda q: np.append(q[:6], bad)
        assert loop.run(0.2)[-1, 2] == pytest.approx(force, abs=1e-3)
        assert not any(loop.controller.gripper[2:]) and loop.controller.fault is None
        with pytest.raises(rd.ArgumentError, match="no joint state"):
            loop.controller.grip(0.04)


def test_any_grips_and_measurements_keep_the_effort_limit():
    loop, random = Loop(**{"gripper.max_effort": 15.0}), np.random.default_rng(0)
    controller, limit = loop.controller, 15.0
    for k in range(3000):
        q, v = HOME.copy(), 0 * HOME
        q[-1], v[-1] = random.choice([0.02, 0.02, random.normal(0.02, 0.03), np.inf, -1e9], 2)
        effort = controller.step(0.01 + 1e-3 * k, q, v)[-1]
        assert abs(effort) <= limit
        if k % 50 == 0:
            controller.grip(random.normal(0.02, 0.05), asked := random.uniform(0.1, 30))
            limit = min(asked, 15.0)


def test_the_arm_s_torques_are_those_of_a_controller_without_it():
    values, q = {"robot_adds_gravity": False}, rd.load("ur5e_gripper").neutral
    alone = rd.Controller("ur5e_gripper", values)
    both = rd.Controller("ur5e_gripper", {**values, "gripper.joint": "finger"})
    for k in range(200):
        q[:6] = HOME[:6] + 1e-3 * np.sin(0.05 * k)
        assert both.step(1e-3 * k, q)[:6] == pytest.approx(alone.step(1e-3 * k, q[:6]), abs=1e-9)
    assert alone.gripper is None
    with pytest.raises(rd.ArgumentError, match=r"set the parameter gripper\.joint"):
        alone.grip(0.0)


@pytest.mark.parametrize(
    ("name", "tool", "joint"),
    [
        ("panda", "panda_link8", "panda_finger_joint1"),
        ("so101", "gripper_frame_link", "gripper"),
        ("kinova_gen3_2f85", "gen3_end_effector_link", "gen3_robotiq_85_left_knuckle_joint"),
    ],
)
@pytest.mark.filterwarnings("ignore::robodyn_ros.RobodynWarning")
def test_published_grippers_grasp_with_the_defaults(shared_robots, name, tool, joint):
    robot = {"urdf": str(shared_robots / f"{name}.urdf"), "tool_frame": tool}
    arm = LocalArm({**robot, "gripper.joint": joint}, {}, {"delay": 0.002})
    limits = arm.arm.model.bodies[arm.arm.gripper].limits
    middle = (limits.lower + limits.upper) / 2
    arm.alter({"gripper.object": [middle, 10.0]})
    for goal, stalls in (limits.upper, False), (limits.lower, True), (limits.upper, False):
        arm.grip(goal, 2.0)
        arm.advance(2.5)
        assert (arm.gripper.stalled, arm.gripper.reached_goal) == (stalls, not stalls)
        there = middle if stalls else goal
        assert arm.gripper.position == pytest.approx(there, abs=0.02 * (limits.upper - middle))
    assert arm.fault is None


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"gripper.joint": "fingre"}, "Did you mean 'finger'"),
        ({"gripper.joint": "other_finger"}, "mimics 'finger'"),
        ({"gripper.joint": "wrist_3_joint"}, "moves the tool_frame"),
        ({"joints": ["wrist_3_joint", "finger"]}, "take it out of joints"),
        ({"output": "position_array"}, "gripper.action"),
    ],
)
def test_what_cannot_be_a_gripper_is_refused(values, words):
    values = {"robot_adds_gravity": False, "gripper.joint": "finger", **values}
    with pytest.raises(rd.ArgumentError, match=words):
        rd.Controller(urdf_text("ur5e_gripper"), {"tool_frame": "grasp", **values})


def test_a_malformed_grip_is_refused():
    controller = Loop().controller
    for grip in (np.nan,), ([0.0, 0.0],), (0.0, -1.0), (0.0, np.inf), ("open",):
        with pytest.raises(rd.ArgumentError):
            controller.grip(*grip)
    assert controller.gripper.reached_goal
