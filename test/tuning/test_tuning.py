"""The measurements of `robodyn tune`, on simulated arms of which the controller knows the URDF."""

from itertools import product

import numpy as np
import pinocchio as pin
import pytest
from gears import MOST_ERROR, NAMES, assert_calm, settled
from scipy.linalg import eigh

from benchmarks.geared_arms import LocalStand, bundled, move_error, tuned
from robodyn_ros import RobodynError
from robodyn_ros.control.settings import ControllerSettings
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.rig import LocalRig
from robodyn_ros.tuning.experiment import measure

LIFT = """<robot name="lift"><link name="base"/>
<link name="slide"><inertial><mass value="6"/>
  <inertia ixx=".05" iyy=".05" izz=".05" ixy="0" ixz="0" iyz="0"/></inertial></link>
<link name="boom"><inertial><origin xyz=".3 0 0"/><mass value="3"/>
  <inertia ixx=".01" iyy=".05" izz=".05" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="lift" type="prismatic"><parent link="base"/><child link="slide"/><axis xyz="0 0 1"/>
  <limit lower="0" upper="1" effort="400" velocity="0.5"/></joint>
<joint name="turn" type="continuous"><parent link="slide"/><child link="boom"/><axis xyz="0 0 1"/>
  <limit effort="30" velocity="2"/></joint></robot>"""


@pytest.mark.parametrize(("name", "encoder"), [*product(NAMES, ["motor"]), ("ur5e", "link")])
def test_it_finds_the_rotors_and_gains_that_track(name, encoder, geared):
    geared = geared._replace(plant=geared.plant | {"gears.encoder": encoder})
    rig, plant = settled(geared, {"elastic_joints": True}), geared.plant
    start, rig.traces = rig.plant.engine.q[rig.arm.q_indices].copy(), []
    result = tuned(rig)
    assert rig.plant.time < 46
    assert max(np.abs(x.positions - start).max() for x in rig.traces) < 0.1
    assert result.armature == pytest.approx(plant["armature"], rel=0.1)
    assert result.coulomb == pytest.approx(plant["friction.coulomb"], rel=0.1)
    assert result.delay == pytest.approx(geared.delay, abs=3e-4)

    rig = settled(geared, result.parameters())
    assert move_error(rig, geared) < MOST_ERROR[name]
    assert_calm(rig)
    assert rig.fault is None


@pytest.mark.parametrize("encoder", ["motor", "link"])
def test_the_first_resonance_is_that_of_the_masses_on_their_springs(encoder):
    rotors, springs = np.array([0.5, 0.1]), np.array([8000.0, 2000.0])
    plant = {"armature": rotors, "gears.stiffness": springs, "gears.encoder": encoder}
    plant |= {"friction.coulomb": 0.5, "friction.viscous": 2.0, "delay": 0.002}
    controller = {"elastic_joints": True}
    if encoder == "link":  # whose resonance the first gains drive
        rig = LocalRig({"urdf": "two_link"}, controller, plant)
        rig.advance(0.5)
        with pytest.raises(RobodynError, match=r"set gains.max_damping to \[10, 10\]"):
            tuned(rig)
        assert_calm(rig)
        controller["gains.max_damping"] = 10.0
    rig = LocalRig({"urdf": "two_link"}, controller, plant)
    rig.advance(0.5)
    model = pin.buildModelFromXML(rig.arm.description)
    links = pin.crba(model, model.createData(), np.array(rig.status.rest))
    inertia = np.linalg.inv(np.linalg.inv(links) + np.diag(1 / rotors))
    lowest = np.sqrt(eigh(np.diag(springs), inertia, eigvals_only=True)[0]) / (2 * np.pi)
    result = tuned(rig)
    assert np.nanmin(result.resonances) == pytest.approx(lowest, rel=0.05)
    assert result.armature == pytest.approx(rotors, rel=0.1)


def test_a_motor_that_its_swinging_link_holds_still_is_tuned_too():
    """The link's frequency on the spring is that of the first buzz."""
    robot = {"urdf": "two_link", "joints": ["joint2"]}
    rig = LocalRig(robot)
    model = pin.buildModelFromXML(rig.arm.description)
    link = pin.crba(model, model.createData(), pin.neutral(model))[1, 1]
    plant = {"armature": 0.2 * link, "gears.stiffness": link * (2 * np.pi * 20) ** 2}
    controller = {"elastic_joints": True, "limits.effort": 20 * link}
    rig = LocalRig(robot, controller, plant | {"friction.coulomb": 0.6 * link})
    rig.advance(0.5)
    assert tuned(rig).armature == pytest.approx([0.2 * link], rel=0.1)


def test_a_ur5e_is_tuned_under_the_effort_limits_of_a_first_run():
    """The gentle gains are then so soft that the first joint sticks for long."""
    limits = {"elastic_joints": True, "limits.effort": [50, 90, 70, 12, 9.3, 9.3]}
    geared = bundled("ur5e")
    rig = geared.rig(limits, {"rate": 500})
    start, rig.traces = rig.advance(1.0).positions[-1], []
    assert tuned(rig).armature == pytest.approx(geared.plant["armature"], rel=0.15)
    assert rig.plant.time < 60 and max(np.abs(x.positions - start).max() for x in rig.traces) < 0.1


def test_sliding_joints_on_stiff_gears_beside_a_rotor_that_rings_above_the_band(tmp_path):
    (urdf := tmp_path / "lift.urdf").write_text(LIFT)
    plant = {"armature": [15.0, 0.008], "gears.stiffness": [2e7, 1e4], "rate": 500}
    plant |= {"friction.coulomb": [4.0, 0.2], "friction.viscous": [5.0, 0.1], "delay": 0.002}
    plant |= {"encoder_step": 2e-6, "torque_lag": 5e-4, "initial_positions": [0.3, 0.0]}
    rig = LocalRig({"urdf": str(urdf)}, {"elastic_joints": True}, plant)
    rig.advance(1.0)
    found = tuned(rig).parameters()
    assert found["elastic_joints"] and found["armature"][0] == pytest.approx(15.0, rel=0.1)
    rig = LocalRig({"urdf": str(urdf)}, found, plant)
    rig.advance(0.1)
    rig.move([0.4, 0.5], 1.5)
    rig.advance(3.0)
    assert_calm(rig)


def test_gains_of_the_users_do_not_take_the_place_of_the_tuned_ones():
    given = {"gains.stiffness": 300.0, "gains.damping": 10.0}
    rig = LocalRig({"urdf": "two_link"}, given, {"rate": 500})
    rig.advance(0.2)
    gains = parse(ControllerSettings, given | tuned(rig).parameters()).gains
    assert gains.stiffness is None and gains.damping is None
    assert np.array_equal(rig.parameters["gains.stiffness"], [300.0])


@pytest.mark.filterwarnings("ignore:clearance")
def test_a_pose_without_room_is_named(tmp_path):
    (urdf := tmp_path / "lift.urdf").write_text(LIFT)
    near = {"clearance.tool_spheres": [0, 0, 0, 0.05], "clearance.planes": [0, 0, 0.235, 0, 0, 1]}
    robot = {"urdf": str(urdf), "tool_frame": "boom"}
    rig = LocalRig(robot, near, {"rate": 500, "initial_positions": [0.3, 0.0]})
    rig.advance(0.2)
    with pytest.raises(RobodynError, match=r"of 10 mm\. Tuning moves .* more room"):
        measure(LocalStand(rig), print)


def test_an_ideal_arm_has_no_rotors_and_keeps_its_gains():
    rig = LocalRig({"urdf": "two_link"})
    rig.advance(0.2)
    found = tuned(rig).parameters()
    assert found["armature"] == [0, 0] and not found["elastic_joints"]
    assert found["delay"] < 2e-4 and found["gains.bandwidth"] == 45


@pytest.mark.parametrize(
    ("controller", "plant", "words"),
    [
        ({"mode": "guide"}, {}, "needs mode joint"),
        ({"collision.reaction": "yield"}, {}, "collision.reaction is yield"),
        ({"collision.reaction": "stop"}, {"friction.coulomb": 9.0}, "collision.reaction to none"),
        ({}, {"rate": 100}, "the states come at 100 Hz"),
        ({}, {"friction.coulomb": [0.0, 1e3]}, "does not move under a torque"),
    ],
)
def test_what_cannot_be_tuned_is_named_and_the_arm_holds(controller, plant, words):
    rig = LocalRig({"urdf": "two_link"}, controller, plant)
    rig.advance(0.5)
    with pytest.raises(RobodynError, match=words):
        measure(LocalStand(rig), print)
    assert_calm(rig)


def test_an_arm_that_sags_under_an_unstated_payload_is_not_moved():
    rig = LocalRig({"urdf": "ur5e"}, {"elastic_joints": True}, {"payload.mass": 1.0})
    rig.advance(2.0)
    with pytest.raises(RobodynError, match=r"rests .* check payload.mass"):
        measure(LocalStand(rig), print)
