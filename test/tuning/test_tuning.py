"""The measurements of `robodyn tune`, on simulated arms of which the controller knows the URDF."""

from itertools import product

import numpy as np
import pinocchio as pin
import pytest
from gears import MOST_ERROR, NAMES, assert_calm, settled
from scipy.linalg import eigh

from benchmarks.geared_arms import LocalStand, move_error, tuned
from robodyn_ros import RobodynError
from robodyn_ros.rig import LocalRig
from robodyn_ros.tuning.experiment import measure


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
