"""A block on three slides, against closed forms."""

import numpy as np
import pytest
from description.samples import frame, joint, link, robot

from robodyn_ros import ArgumentError
from robodyn_ros.parameters.arm import described_arm
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.parameters.simulator_settings import SimulatorSettings
from robodyn_ros.simulation.plant import Plant

MASS, WEIGHT = 2.0, 2.0 * 9.81
BLOCK = robot(
    *map(frame, ["base", "a", "b"]),
    link("block", MASS, None),
    joint("x", "base", "a", "prismatic", '<axis xyz="1 0 0"/>'),
    joint("y", "a", "b", "prismatic", '<axis xyz="0 1 0"/>'),
    joint("z", "b", "block", "prismatic", '<axis xyz="0 0 1"/>'),
)
FLOOR = {"contact.planes": [0, 0, 0, 0, 0, 2]}


def block(**values):
    given = {"robot_description": BLOCK, "tool_frame": "block", "contact.damping": 20, **values}
    settings = parse(SimulatorSettings, given)
    return Plant(described_arm(settings), settings)


def run(plant, force, seconds):
    for _ in range(round(1000 * seconds)):
        plant.command("xyz", force)
        plant.step()
    return plant.measure()


@pytest.mark.parametrize("stiffness", [2e3, 1e5, 1e7])
def test_it_sinks_by_its_weight_over_the_stiffness(stiffness):
    plant = block(**FLOOR, **{"contact.stiffness": stiffness})
    assert run(plant, [0, 0, 0], min(2.0, 0.6 + 3e3 / stiffness)).positions[2] == pytest.approx(
        -WEIGHT / stiffness, rel=1e-4
    )
    assert plant.wrench() == pytest.approx([0, 0, WEIGHT, 0, 0, 0], abs=1e-2)


def test_it_sticks_inside_the_cone_and_slides_outside():
    plant, along = block(**FLOOR), np.array([0.6, 0.8, 0])
    run(plant, [0, 0, 0], 0.3)
    stuck = run(plant, 0.29 * WEIGHT * along, 0.5).positions
    assert run(plant, 0.29 * WEIGHT * along, 1.0).positions == pytest.approx(stuck, abs=1e-9)
    speeds = [run(plant, 0.5 * WEIGHT * along, 0.2).velocities for _ in range(2)]
    assert (speeds[1] - speeds[0]) / 0.2 == pytest.approx(0.2 * 9.81 * along, abs=1e-3)


def test_a_turned_box_pushes_along_its_face_and_ends_at_its_edge():
    tilt, top = 0.2, np.array([np.sin(0.2), 0, np.cos(0.2)])
    box = [*(-0.05 * top), 0.4, 0.4, 0.1, 0, tilt, 0]
    plant = block(**{"contact.boxes": box, "contact.friction": 0})
    assert run(plant, [0, 0, 0], 0.3).positions @ top == pytest.approx(-1e-3, abs=1e-4)
    assert plant.wrench()[:3] == pytest.approx(WEIGHT * np.cos(tilt) * top, abs=0.01)
    run(plant, [0, 0, 0], 0.2)
    assert not plant.wrench().any()


def test_the_sensor_has_the_noise_the_bias_and_the_weight_asked_for():
    values = {"noise.force": 0.2, "sensor.bias": [1, 0, 0, 0, 0, 3], "sensor.weighs": True}
    plant = block(**values, **{"payload.mass": 1.0, "payload.com": [0.1, 0, 0]})
    readings = np.array([plant.wrench() for _ in range(2000)])
    assert readings.mean(axis=0) == pytest.approx([1, 0, -9.81, 0, 0.981, 3], abs=0.02)
    assert readings.std(axis=0) == pytest.approx([0.2] * 3 + [0] * 3, abs=0.01)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"contact.planes": [0, 0, 1]}, "6 numbers for each"),
        ({"contact.planes": [0] * 6}, "length zero"),
        ({"contact.boxes": [0] * 9}, "not positive"),
        ({"contact.planes": [0, 0, 0, 0, 0, 1] * 17}, "at most"),
        (FLOOR | {"contact.points": ["blok"]}, "Did you mean 'block'"),
    ],
)
def test_bad_surroundings_are_refused(values, cause):
    with pytest.raises(ArgumentError, match=cause):
        block(**values)
