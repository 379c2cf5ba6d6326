"""Elastic joints, stiction, play, lag and encoders, against closed forms and MuJoCo."""

import math

import numpy as np
import pytest
from extras import needs

from robodyn_ros import ArgumentError
from robodyn_ros.description import BUNDLED, urdf_text
from robodyn_ros.parameters.arm import described_arm
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.parameters.simulator_settings import SimulatorSettings
from robodyn_ros.simulation.plant import Plant

LINK, ROTOR, STIFFNESS = 0.5, 0.2, 2000.0
WHEEL = f"""<robot name="wheel"><link name="base"/>
<link name="wheel"><inertial><mass value="1"/>
<inertia ixx="0.3" iyy="0.3" izz="{LINK}" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="axle" type="revolute"><parent link="base"/><child link="wheel"/><axis xyz="0 0 1"/>
<limit lower="-0.5" upper="5" effort="100" velocity="10"/></joint></robot>"""
GEARED = {"armature": ROTOR, "gears.stiffness": STIFFNESS, "gears.damping": 0.0}


def plant_of(values):
    robot = {} if "urdf" in values else {"robot_description": WHEEL, "tool_frame": "wheel"}
    settings = parse(SimulatorSettings, {**robot, **values})
    return Plant(described_arm(settings), settings)


def run(plant, torques):
    """The positions, velocities and efforts after each torque."""
    states = []
    for tau in torques:
        plant.command(plant.names, np.atleast_1d(tau))
        plant.step()
        states.append(plant.measure())
    return np.array(states).swapaxes(0, 1).squeeze()


@pytest.mark.parametrize(("encoder", "share"), [("motor", LINK), ("link", -ROTOR)])
def test_a_step_of_torque_rings_as_two_masses_on_a_spring_do(encoder, share):
    plant = plant_of(GEARED | {"gears.encoder": encoder, "gears.torque_sensor": True})
    q, _, felt = run(plant, [3.0] * 200)
    t, total = 1e-3 * np.arange(1, 201), LINK + ROTOR
    spring = 3.0 * LINK / total * (1 - np.cos(t * math.sqrt(STIFFNESS * total / (LINK * ROTOR))))
    assert felt == pytest.approx(spring, abs=2e-4)
    assert q == pytest.approx(1.5 * t**2 / total + share / total * spring / STIFFNESS, abs=1e-7)


def test_the_rotor_crosses_half_the_play_before_the_link_moves():
    plant = plant_of(GEARED | {"gears.backlash": 0.02, "gears.encoder": "link"})
    crossing = math.sqrt(2 * 0.01 * ROTOR / 1.0)
    assert np.count_nonzero(run(plant, [1.0] * 100)[0] == 0) == int(1e3 * crossing)


@pytest.mark.parametrize("values", [{"armature": ROTOR}, GEARED])
def test_a_joint_sticks_up_to_the_breakaway_and_then_slides_under_less(values):
    friction = {"friction.coulomb": 2.0, "friction.breakaway": 1.3, "breakaway_speed": 1e-4}
    plant = plant_of(values | friction)
    assert not run(plant, [2.59] * 200)[:2].any()
    run(plant, [4.0] * 100)
    q = run(plant, [2.35] * 1001)[0]
    acceleration = 2 * np.polyfit(1e-3 * np.arange(1001), q, 2)[0]
    assert acceleration == pytest.approx(0.35 / (LINK + ROTOR), rel=2e-3)


def test_the_brake_holds_the_rotor_and_the_stop_holds_the_link():
    plant = plant_of(GEARED | {"gears.damping": 20.0, "push.torque": (0, 0, 4), "push.duration": 9})
    plant.push()
    for _ in range(1000):
        plant.step()
    assert plant.measure().positions == 0 and plant.engine.q == pytest.approx(4 / STIFFNESS)
    assert run(plant, [-10.0] * 3000)[0, -1] == pytest.approx(-0.5 - 10 / STIFFNESS)
    assert plant.engine.q == -0.5


def test_the_torque_lags_by_its_time_constant():
    v = run(plant_of({"torque_lag": 0.01}), [2.0] * 50)[1]
    t = 1e-3 * np.arange(1, 51)
    assert v == pytest.approx(2.0 / LINK * (t - 0.01 * (1 - np.exp(-t / 0.01))), abs=1e-12)


def test_an_encoder_counts_and_the_velocity_is_the_difference_of_its_counts():
    q, v, _ = run(plant_of({"encoder_step": 1e-3}), [2.0] * 300)
    t = 1e-3 * np.arange(1, 301)
    assert q / 1e-3 == pytest.approx(np.round(q / 1e-3), abs=1e-9)
    assert np.abs(q - t**2 / LINK).max() == pytest.approx(5e-4, rel=0.02)
    assert v[1:] == pytest.approx(np.diff(q) / 1e-3)


def test_an_arm_starts_at_rest_on_its_springs_and_a_new_payload_winds_them_further():
    values = GEARED | {"urdf": "panda", "gears.damping": 30.0, "gears.torque_sensor": True}
    plant = plant_of(values | {"gears.backlash": 1e-3})
    start = plant.measure()
    for _ in range(50):
        plant.step()
    assert plant.engine.q == pytest.approx(BUNDLED["panda"].home, abs=1e-12)
    loaded = parse(SimulatorSettings, values | {"gears.backlash": 1e-3, "payload.mass": 2.0})
    plant.configure(loaded)
    for _ in range(2000):
        plant.step()
    weight = described_arm(loaded).carrying(loaded.payload).gravity_torque(plant.engine.q)
    assert np.array_equal(plant.measure().positions, start.positions)
    assert plant.measure().efforts == pytest.approx(weight, abs=0.02)


@needs("mujoco")
@pytest.mark.parametrize(("backlash", "damping"), [(0.0, 2.0), (2e-3, 0.0)])
def test_a_panda_with_rotors_moves_as_in_mujoco(backlash, damping):
    import mujoco

    spec = mujoco.MjSpec.from_string(urdf_text("panda"))
    spec.option.timestep, spec.option.integrator = 1e-4, mujoco.mjtIntegrator.mjINT_RK4
    for name in [joint.name for joint in spec.joints]:
        rotor = spec.worldbody.add_body(mass=1, inertia=[ROTOR] * 3, ipos=[0] * 3)
        rotor.explicitinertial = True
        rotor.add_joint(name=f"rotor {name}")
        gear = spec.add_tendon(springlength=[-backlash / 2, backlash / 2])
        gear.wrap_joint(f"rotor {name}", 1.0), gear.wrap_joint(name, -1.0)
    model = spec.compile()
    model.tendon_stiffness[:], model.tendon_damping[:] = STIFFNESS, damping
    model.dof_damping[7:], model.opt.disableflags = 1.5, mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    values = {"gears.backlash": backlash, "gears.damping": damping, "friction.viscous": 1.5}
    plant = plant_of(GEARED | values | {"urdf": "panda", "rate": 10_000})
    data, start = mujoco.MjData(model), plant.engine.q
    data.qpos[:] = *start, *plant.measure().positions
    mujoco.mj_forward(model, data)
    steps = np.random.default_rng(0).normal(0, 2, (10, 7)) + data.qfrc_bias[:7]
    torques = steps.repeat(200, axis=0)
    for data.qfrc_applied[7:] in torques:
        mujoco.mj_step(model, data)
    rotors = run(plant, torques)[0, -1]
    assert np.abs(plant.engine.q - start).max() > 0.02
    assert [*plant.engine.q, *rotors] == pytest.approx(data.qpos, abs=1e-6)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"gears.stiffness": 1e3}, "'axle' has none"),
        ({"gears.backlash": 1e-3}, "set gears.stiffness too"),
        (GEARED | {"integrator": "euler"}, "use rk4"),
        (GEARED | {"gears.stiffness": 1e9, "rate": 100}, "the limit is 200"),
    ],
)
def test_what_cannot_be_simulated_is_refused(values, words):
    with pytest.raises(ArgumentError, match=words):
        plant_of(values)


@needs("mujoco")
@pytest.mark.parametrize("values", [GEARED, {"friction.breakaway": 1.3}])
def test_another_engine_does_not_drop_them_in_silence(values):
    with pytest.raises(ArgumentError, match="engine mujoco does not offer"):
        plant_of(values | {"engine": "mujoco"})
