import subprocess
import sys

import numpy as np
import pytest
from contact import floor, press, ready, reference
from description.samples import link, pendulum
from engines import FOREIGN
from extras import needs
from motions import HOME, published
from oracle import assert_close

from robodyn_ros import ArgumentError, RobodynError
from robodyn_ros.demos import polish
from robodyn_ros.parameters.arm import described_arm
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.parameters.simulator_settings import SimulatorSettings
from robodyn_ros.simulation.engines.gazebo import gazebo_python
from robodyn_ros.simulation.plant import Plant

pytestmark = pytest.mark.filterwarnings("ignore::robodyn_ros.RobodynWarning")


def plant_of(values):
    settings = parse(SimulatorSettings, values)
    return Plant(described_arm(settings), settings)


@pytest.mark.parametrize("engine", FOREIGN)
@pytest.mark.parametrize("name", ["panda", "ur5e"])
def test_the_accelerations_agree(shared_robots, engine, name):
    robot, _, home = published(shared_robots, name)
    changes = {"mass_scale": 1.1, "payload.mass": 0.7, "payload.com": [0.01, 0.02, 0.03]}
    exact = {"engine": engine, "integrator": "euler", "friction.viscous": 0, "gravity": [1, 2, -9]}
    plant, random = plant_of(robot | changes | exact), np.random.default_rng(0)
    arm, n = plant._arm, len(home)
    locked = np.arange(arm.robot.nv) >= n
    for _ in range(10):
        q = arm.whole(home + random.uniform(-0.7, 0.7, n))
        q[locked] = 0.02
        v, tau = random.normal(size=(2, len(q))) * ~locked
        wrenches = {arm.tool: random.normal(size=6)}
        plant.engine.reset(q, v)
        plant.engine.step(tau, locked, wrenches)
        net = tau - plant._true.inverse_dynamics(q, v, 0 * v, wrenches)
        ours = np.linalg.solve(plant._true.mass_matrix(q)[:n, :n], net[:n])
        assert_close((plant.engine.v - v)[:n] / plant.dt, ours, 1e-6)


@pytest.mark.parametrize("engine", FOREIGN)
@pytest.mark.parametrize("rpy", ["0 0 0", "0.3 -0.7 1.1", "0 1.5707963267948966 0"])
def test_an_inertia_is_turned_by_its_rpy(engine, rpy):
    arm = link("arm", origin=f'rpy="{rpy}"').replace('ixy="0"', 'ixy="0.2"')
    text = pendulum('<axis xyz="0.6 0 0.8"/>', arm=arm)
    plant = plant_of({"robot_description": text, "engine": engine, "friction.viscous": 0})
    plant.engine.step(np.ones(1), np.zeros(1, bool), {})
    assert_close(plant.dt / plant.engine.v, plant._true.mass_matrix([0.0])[0], 1e-6)


@pytest.mark.parametrize("engine", FOREIGN)
def test_a_mimic_is_driven_with_its_leader_and_a_reset_starts_over(shared_robots, engine):
    robot, _, _ = published(shared_robots, "panda")
    ends = []
    for plant in (
        plant_of(robot | {"initial_positions": HOME, "engine": e}) for e in ("builtin", engine)
    ):
        for _ in range(2):
            plant.reset()
            for _ in range(100):
                plant.command(["panda_finger_joint1"], [0.1])
                plant.step()
            ends.append(plant.measure().positions)
    assert ends[0][7] > 0.005 and ends[2] == pytest.approx(ends[0], abs=2e-4)
    assert ends[3] == pytest.approx(ends[2], abs=1e-12)


@pytest.mark.parametrize("name", ["panda", "ur5e"])
@needs("mujoco")
def test_a_force_is_regulated_against_the_contact_of_mujoco(name):
    rig = ready(name, {"mode": "hybrid"}, {"engine": "mujoco", "noise.force": 0.2})
    start = reference(rig)
    floor(rig, 0.003, 3)
    press(rig, 15)
    rig.advance(1.5)
    rig.reach(*polish.raster_from(start))
    forces = [
        rig.advance(0.002) and rig.plant.engine.contact_forces()[rig.arm.tool][2]
        for _ in range(3000)
    ]
    assert np.abs(np.array(forces) - 15).max() < 1 and rig.fault is None


@pytest.mark.parametrize(
    ("values", "option"),
    [
        pytest.param(
            {"engine": "mujoco", "integrator": "heun"}, "integrator heun", marks=needs("mujoco")
        ),
        ({"engine": "gazebo", "armature": 0.1}, "armature"),
        ({"engine": "gazebo", "contact.planes": [0, 0, 0, 0, 0, 1]}, "contact.planes"),
    ],
)
def test_what_an_engine_lacks_is_refused_by_name(values, option):
    with pytest.raises(ArgumentError, match=f"does not offer {option}"):
        plant_of({"urdf": "panda", **values})


def test_a_missing_engine_says_how_to_install_it(monkeypatch):
    monkeypatch.setenv("ROBODYN_GAZEBO_PYTHON", sys.executable)
    with pytest.raises(RobodynError, match="micromamba create"):
        gazebo_python.__wrapped__()
    code = (
        "import sys; sys.modules['mujoco'] = sys.modules['rclpy'] = None\n"
        "from robodyn_ros.cli.main import main; exit(main(['demo', '--engine', 'mujoco']))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 1 and 'pip install ".[mujoco]"' in done.stderr.splitlines()[0]
