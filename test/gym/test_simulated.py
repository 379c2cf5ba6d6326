"""The environment on the built-in simulator."""

import numpy as np
import pinocchio as pin
import pytest
from motions import LocalArm

gymnasium = pytest.importorskip("gymnasium")

from gymnasium.utils.env_checker import check_env

import robodyn_ros as rd
from robodyn_ros.description import BUNDLED, urdf_text

ID = "robodyn_ros.gym:Arm-v0"
HOME = np.array(BUNDLED["ur5e"].home)
RANGES = {
    "mass_scale": (0.9, 1.1),
    "payload.mass": (0, 0.5),
    "friction.coulomb": (0, [2, 2, 2, 0.05, 0.05, 0.01]),
    "friction.viscous": (0, 1),
    "delay": (0, 0.003),
    "initial_positions": (HOME - 0.2, HOME + 0.2),
}


@pytest.mark.parametrize("action", ["joints", "pose", "twist"])
@pytest.mark.filterwarnings("error", "ignore:.*symmetric and normalized")  # they are in SI units
def test_it_passes_gymnasium_s_checker(action):
    env = gymnasium.make(ID, urdf="ur5e_gripper", action=action, gripper="finger", randomize=RANGES)
    check_env(env.unwrapped)


def test_an_arm_in_a_batch_is_a_single_one_with_its_seed_whatever_its_neighbours_do():
    """They take different ways through the step: some collide, brake and start anew."""
    options = {"urdf": "ur5e", "action": "pose", "rate": 30, "randomize": RANGES}
    options["parameters"] = {"collision.reaction": "stop", "collision.threshold": 25}
    options["simulator"] = {"contact.planes": [0, 0, 0.3, 0, 0, 1]}
    runs = []
    for mode in "vector_entry_point", "vector_entry_point", "sync":
        envs = gymnasium.make_vec(ID, 7, mode, max_episode_steps=25, **options)
        seen, drawn = envs.reset(seed=3)
        target, random, rows = seen["pose"], np.random.default_rng(0), [drawn["mass_scale"]]
        for _ in range(40):
            target = target + np.outer(np.arange(7), [0, 0, -0.004, 0, 0, 0, 0])
            seen, _, terminated, truncated, info = envs.step(
                target + random.normal(0, 1e-3, (7, 7))
            )
            assert seen in envs.observation_space
            assert all("collision" in x for x in info.get("fault", terminated)[terminated])
            rows.append(np.column_stack([*seen.values(), terminated, truncated]))
        runs.append(rows)
    batch, again, singles = (np.hstack(rows) for rows in runs)
    assert (batch == again).all()
    assert batch == pytest.approx(singles, abs=1e-5)
    faults = np.sum(runs[0][1:], axis=0)[:, -2]
    assert faults[0] == 0 and faults[-1] > 0
    assert len(np.unique(runs[0][0])) == runs[0][0].size


PLANE = {"contact.planes": [0, 0, 0.46, 0, 0, 1], "contact.stiffness": 5000}
GEARS = {"gears.stiffness": 1e4, "gears.backlash": 1e-4}
ROTORS = {"armature": 0.3, "friction.coulomb": 1.0, "friction.breakaway": 1.5}


@pytest.mark.parametrize(
    ("shared", "controller", "plant", "drawn"),
    [
        ({}, {}, {}, {"mass_scale": 1.1, "delay": 0.003, "payload.mass": 0.4}),
        ({}, {"mode": "impedance"}, PLANE, {"friction.coulomb": 0.1, "friction.viscous": 0.5}),
        ({"robot_adds_gravity": True, **ROTORS}, {"elastic_joints": True}, GEARS, {"delay": 0.001}),
    ],
    ids=["drawn", "contact", "geared"],
)
def test_it_is_the_controller_and_the_simulator_of_the_nodes(shared, controller, plant, drawn):
    ranges = {name: (x, x) for name, x in drawn.items()}
    options = {"parameters": {**shared, **controller}, "simulator": plant, "randomize": ranges}
    env = gymnasium.make(ID, urdf="ur5e", action="twist", rate=10, **options)
    env.reset()
    arm = LocalArm({"urdf": "ur5e", **shared}, controller, {**plant, **drawn})
    for k in range(3 if plant is GEARS else 10):  # rattling gears soon magnify rounding
        twist = np.array([0.05 * np.cos(k), 0.03, -0.06, 0, 0, 0.3])
        seen, _, terminated, _, _ = env.step(twist)
        arm.servo_twist(twist)
        trace = arm.advance(0.1)
        assert seen["positions"] == pytest.approx(trace.positions[-1], abs=1e-7)
        assert seen["velocities"] == pytest.approx(trace.velocities[-1], abs=1e-5)
        assert seen["wrench"] == pytest.approx(arm.status.wrench, abs=1e-3) and not terminated
    assert np.abs(seen["positions"] - HOME).max() > 0.05
    assert (seen["wrench"][2] > 3) == (plant is PLANE)


def test_the_drawn_masses_are_those_that_pinocchio_needs_to_explain_the_estimated_wrench():
    options = {"randomize": {"mass_scale": (0.9, 1.1)}, "simulator": {"sensor.present": False}}
    envs = gymnasium.make_vec(ID, 3, urdf="ur5e", rate=0.5, **options)
    scales = envs.reset(seed=0)[1]["mass_scale"]
    seen = envs.step(np.tile(HOME + 0.1, (3, 1)))[0]
    for scale, q, pose, wrench in zip(
        scales, seen["positions"], seen["pose"], seen["wrench"], strict=True
    ):
        model = pin.buildModelFromXML(urdf_text("ur5e"))
        data, tool = model.createData(), model.getFrameId("tool0")
        weight = pin.computeGeneralizedGravity(model, data, q).copy()
        for k, factor in enumerate(scale, 1):
            model.inertias[k].mass *= factor
        J = pin.computeFrameJacobian(model, data, q, tool, pin.LOCAL_WORLD_ALIGNED)
        extra = pin.computeGeneralizedGravity(model, data, q) - weight
        assert J.T @ wrench == pytest.approx(-extra, abs=0.02 * np.abs(extra).max())
        pin.framesForwardKinematics(model, data, q)
        assert pin.XYZQUATToSE3(pose).homogeneous == pytest.approx(data.oMf[tool].homogeneous)


def test_each_gripper_has_its_own_action_and_stops_at_the_object():
    plant = {"gripper.object": [0.01, 1]}
    envs = gymnasium.make_vec(ID, 3, urdf="ur5e_gripper", gripper="finger", simulator=plant)
    start = envs.reset(options={"positions": HOME + 0.1})[0]["positions"]
    assert start == pytest.approx(np.tile(HOME + 0.1, (3, 1)))
    for _ in range(20):
        seen = envs.step(np.column_stack([start, [0.0, 0.02, 9.0]]))[0]
    assert seen["gripper"].ravel() == pytest.approx([0.01, 0.02, 0.04], abs=4e-4)
    seen = envs.reset(options={"reset_mask": np.array([True, False, False])})[0]
    assert seen["gripper"].ravel() == pytest.approx([0.04, 0.02, 0.04], abs=4e-4)


@pytest.mark.parametrize("action", ["joints", "pose", "twist"])
def test_random_actions_make_no_fault_and_keep_the_limits(action):
    envs, robot = gymnasium.make_vec(ID, 8, urdf="panda", action=action), rd.load("panda")
    start = envs.reset(seed=0)[0]["positions"]
    envs.action_space.seed(0)
    for k in range(60):
        seen, _, terminated, _, info = envs.step(envs.action_space.sample() * (k % 20 != 19))
        assert not terminated.any(), info
        q = seen["positions"]
        assert (robot.lower - 1e-3 < q).all() and (q < robot.upper + 1e-3).all()
    assert np.abs(q - start).max(axis=1).min() > 0.1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"namespace": ""}, "or else the namespace"),
        ({"action": "joint"}, "Did you mean 'joints'"),
        ({"action": "twist", "rate": 5}, "servo.timeout"),
        ({"rate": 2000}, "rate must be from"),
        ({"gripper": True}, "set gripper.joint"),
        ({"simulator": {"noise.position": 1e-3}}, "has no noise.position"),
        ({"randomize": {"mass": (1, 2)}}, "unknown parameter 'mass'"),
        ({"randomize": {"delay": 0.003}}, "least and greatest"),
        ({"randomize": {"delay": (0.003, 0)}}, "least value first"),
        ({"randomize": {"mass_scale": (0, 1)}}, "mass_scale must be"),
        ({"randomize": {"initial_positions": (0, 9)}}, "outside its range"),
        ({"parameters": {"output": "position_array"}}, "cannot run"),
    ],
)
def test_bad_arguments_are_refused(options, words):
    with pytest.raises(rd.ArgumentError, match=words):
        gymnasium.make(ID, urdf="ur5e", **options)


def test_bad_episodes_are_refused():
    for steps in 0, "many":
        with pytest.raises(rd.ArgumentError, match="max_episode_steps"):
            gymnasium.make_vec(ID, 2, urdf="ur5e", max_episode_steps=steps)
    for env in gymnasium.make(ID, urdf="ur5e").unwrapped, gymnasium.make_vec(ID, 2, urdf="ur5e"):
        with pytest.raises(rd.ArgumentError, match="options must be a dict"):
            env.reset(options=HOME)


def test_a_bad_action_is_refused_and_changes_nothing():
    env = gymnasium.make(ID, urdf="ur5e", disable_env_checker=True)
    env.reset()
    for action in HOME[:5], HOME * np.nan, "up":
        with pytest.raises(rd.ArgumentError, match="action"):
            env.step(action)
    assert env.step(HOME.astype(np.float32))[0]["positions"] == pytest.approx(HOME, abs=1e-6)
