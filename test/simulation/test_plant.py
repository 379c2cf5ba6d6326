import numpy as np
import pytest
from motions import HOME, PANDA

from robodyn_ros import ArgumentError
from robodyn_ros.parameters.arm import described_arm
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.parameters.simulator_settings import SimulatorSettings
from robodyn_ros.simulation.plant import Plant


def plant_of(**values):
    settings = parse(SimulatorSettings, {**PANDA, **values})
    return Plant(described_arm(settings), settings)


def speeds(plant, steps):
    return np.array([plant.step() or plant.measure().velocities for _ in range(steps)])


def test_brakes_hold_until_a_command_names_a_joint_and_again_when_commands_stop():
    plant = plant_of()
    assert not speeds(plant, 50).any()
    plant.command(["panda_joint4"], [0.0])
    moving = speeds(plant, 150) != 0
    assert moving[:100, 3].all() and moving.sum() == 100


def test_a_command_acts_after_the_delay_and_within_the_effort_limit():
    plant = plant_of(delay=0.003)
    plant.command(["panda_joint5"], [100.0])
    assert (speeds(plant, 5)[:, 4] != 0).tolist() == [False] * 3 + [True] * 2
    assert plant.measure().efforts[4] == 12


def test_mass_scale_makes_it_heavier():
    light, heavy = plant_of(), plant_of(mass_scale=1.1)
    light.step(), heavy.step()
    assert heavy.measure().efforts == pytest.approx(1.1 * light.measure().efforts)


def test_noise_and_losses_are_as_asked_and_come_again_after_a_reset():
    plant = plant_of(**{"noise.position": 0.01, "drop_rate": 0.2})

    def positions():
        return np.array([state.positions for _ in range(2000) if (state := plant.measure())])

    first = positions()
    assert len(first) == pytest.approx(1600, abs=60)
    assert np.std(first - HOME) == pytest.approx(0.01, rel=0.05)
    plant.reset()
    assert (positions() == first).all()


@pytest.mark.parametrize(
    ("names", "efforts", "cause"),
    [
        (["panda_joint4", "elbow"], [0, 0], "unknown joint 'elbow'"),
        (["panda_joint4"], [], "one effort for each"),
        (["panda_joint4"], [np.nan], "not finite"),
    ],
)
def test_a_bad_command_is_refused_whole(names, efforts, cause):
    plant = plant_of()
    with pytest.raises(ArgumentError, match=cause):
        plant.command(names, efforts)
    assert not speeds(plant, 5).any()
