import numpy as np
import pytest
from description.samples import pendulum
from oracle import PUBLISHED, Oracle, random_state

import robodyn_ros as rd
from robodyn_ros.description import urdf_text

pytestmark = pytest.mark.filterwarnings("ignore::robodyn_ros.RobodynWarning")

INERTIA = 1.375  # of the sample pendulum


def wheel(dynamics="", kind="continuous"):
    return rd.load(pendulum(f"<dynamics {dynamics}/>", kind)).with_gravity([0, 0, 0])


def run(simulator, tau, seconds):
    return simulator.rollout(np.tile(tau, (round(seconds / simulator.dt), 1)))


def test_a_step_is_rk4_on_pinocchios_accelerations(backend):
    robot, dt = rd.load("ur5e"), 0.01
    oracle, (q, v, tau) = (
        Oracle(urdf_text("ur5e"), robot.joint_names),
        random_state(robot, np.random.default_rng(0)),
    )
    tau, wrenches = 0.01 * tau, {"tool0": np.array([1.0, 2, 3, 0, 0, 0])}

    def slope(y):
        return np.array([y[1], oracle.forward_dynamics(*y, tau - 0.001 * y[1], wrenches)])

    y = np.array([q, v])
    k1 = slope(y)
    k2 = slope(y + dt / 2 * k1)
    k3 = slope(y + dt / 2 * k2)
    wanted = y + dt / 6 * (k1 + 2 * k2 + 2 * k3 + slope(y + dt * k3))
    simulator = rd.Simulator(robot, q, dt, v=v, damping=0.001)
    simulator.step(tau, wrenches)
    assert np.array([simulator.q, simulator.v]) == pytest.approx(wanted, abs=1e-10)
    assert simulator.time == dt


@pytest.mark.parametrize(("integrator", "order"), [("euler", 1), ("heun", 2), ("rk4", 4)])
def test_the_order_of_each_method_with_mild_damping(integrator, order):
    robot = rd.load("two_link").with_gravity([0, -9.81, 0])
    coarse, fine, finest = (
        run(rd.Simulator(robot, [0.2, 0.5], dt, integrator, damping=0.3), [1.0, 0], 0.4)[0][-1]
        for dt in (0.004, 0.002, 0.001)
    )
    ratio = np.linalg.norm(coarse - fine) / np.linalg.norm(fine - finest)
    assert np.log2(ratio) == pytest.approx(order, abs=0.15)


def test_stiff_damping_creeps_at_the_right_speed():
    _, v = run(rd.Simulator(wheel('damping="1e6"')), [5.0], 0.1)
    assert v[-1, 0] == pytest.approx(5e-6) and (np.diff(v[:, 0]) >= -1e-18).all()


def test_friction_sticks_slips_and_stops_for_good():
    robot = wheel('friction="2"')
    assert not run(rd.Simulator(robot), [1.99], 1.0)[0].any()
    assert run(rd.Simulator(robot), [3.0], 1.0)[1][-1, 0] == pytest.approx(1 / INERTIA)
    q, v = run(rd.Simulator(robot, v=[1.0]), [0.0], 2.0)
    assert q[-1, 0] == pytest.approx(INERTIA / 4, abs=1e-5) and not v[700:].any()


def test_a_stop_holds_a_joint_and_lets_it_go():
    simulator = rd.Simulator(wheel(kind="revolute"), [1.9], v=[3.0])
    for _ in range(100):
        simulator.step([10.0])
    assert (simulator.q[0], simulator.v[0]) == (2.0, 0.0)
    assert run(simulator, [-INERTIA], 1.0)[0][-1, 0] == pytest.approx(1.5)


@pytest.mark.parametrize("name", PUBLISHED)
def test_each_published_robot_falls_for_ten_seconds_and_gains_no_energy(shared_robots, name):
    robot = rd.load(shared_robots / f"{name}.urdf")
    start = random_state(robot, np.random.default_rng(0))[0]
    q, v = run(rd.Simulator(robot, start), np.zeros(robot.nv), 10.0)
    assert (robot.lower <= q).all() and (q <= robot.upper).all() and np.isfinite(v).all()
    energy = robot.kinetic_energy(q, v) + robot.potential_energy(q)
    assert np.abs(q - start).max() > 1e-3
    assert energy.max() - robot.potential_energy(start) < 1e-3


def test_a_floating_robot_keeps_its_momentum(shared_robots):
    robot = rd.load(shared_robots / "solo12.urdf", floating_base=True).with_gravity([0, 0, 0])
    start, speed, _ = random_state(robot, np.random.default_rng(0))
    tau = np.append(np.zeros(6), np.full(12, 1e-3))
    q, v = run(rd.Simulator(robot, start, v=speed), tau, 5.0)
    assert np.abs(robot.momentum(q, v) - robot.momentum(start, speed)).max() < 1e-6
    assert np.linalg.norm(q[:, 3:7], axis=1) == pytest.approx(1, abs=1e-12)


def test_batched_rollouts_are_the_single_ones(backend):
    robot = rd.load("two_link")
    torques = np.random.default_rng(0).normal(size=(11, 20, 2))
    q, v = rd.Simulator(robot, [0.1, 0.2], friction=0.5).rollout(torques)
    for row, sequence in enumerate(torques):
        simulator = rd.Simulator(robot, [0.1, 0.2], friction=0.5)
        for tau in sequence:
            simulator.step(tau)
        assert [*simulator.q, *simulator.v] == pytest.approx([*q[row, -1], *v[row, -1]], abs=1e-12)


def test_a_divergence_names_the_joint_and_changes_nothing():
    simulator = rd.Simulator(wheel())
    with pytest.raises(rd.DivergenceError, match="joint 'j' ran away"):
        simulator.step([1e12])
    assert (simulator.q[0], simulator.time) == (0, 0)
