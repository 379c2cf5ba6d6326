import numpy as np
import pytest

import robodyn_ros as rd

EI = 200.0  # the two-link arm's rods have 1 m and 1 kg
ROD = rd.load("two_link", locked={"joint1": 0.0})


def linearised(chain):
    rest, units = np.zeros(chain.nv), np.eye(chain.nv)
    g = chain.inverse_dynamics(rest, rest, rest)
    return (
        chain.inverse_dynamics(rest, rest, units) - g,
        (chain.inverse_dynamics(1e-6 * units, rest, rest) - g) / 1e-6,
        g,
    )


def test_a_clamped_link_has_the_frequencies_and_the_sag_of_euler_and_bernoulli():
    chain = rd.FlexibleChain(ROD, [rd.Beam("link2", 1.0, (4 * EI, EI))])
    M, K, g = (x[(slice(1, None),) * x.ndim] for x in linearised(chain))
    first, second = np.array([1.875104, 4.694091]) ** 2 * np.sqrt(EI)
    frequencies = np.sort(np.sqrt(np.linalg.eigvals(np.linalg.solve(M, K)).real))
    assert frequencies == pytest.approx([first, 2 * first, second, 2 * second], rel=1e-5)
    sag = chain.position("tool", [0, *np.linalg.solve(K, -g)])[2]
    assert sag == pytest.approx(-9.81 / (8 * EI), rel=0.002)


def test_a_mass_at_the_tip_adds_its_sag():
    chain = rd.FlexibleChain(ROD, [rd.Beam("link2", 1.0, EI, modes=4, tip_mass=2.0)])
    _, K, g = linearised(chain)
    sag = chain.position("tool", [0, *np.linalg.solve(K[1:, 1:], -g[1:])])[2]
    assert sag == pytest.approx(-9.81 * (1 / 8 + 2 / 3) / EI, rel=0.002)


def swing(rigidity, dt, seconds, tau=(0, 0), **beam):
    robot = rd.load("two_link").with_gravity([0, -9.81, -3])
    chain = rd.FlexibleChain(robot, [rd.Beam(f"link{k}", 1, rigidity, **beam) for k in (1, 2)])
    start = np.zeros((2, chain.nv))
    start[0, 1] = 0.5
    ys = rd.integrate(
        lambda _, y: [y[1], chain.forward_dynamics(*y, tau)], start, dt, round(seconds / dt)
    )
    return robot, chain, ys[:, 0], ys[:, 1]


def test_it_keeps_its_energy_and_damping_takes_it():
    _, chain, q, v = swing(EI, 1e-4, 0.4)
    assert np.abs(q[:, 2:]).max() > 0.01 and np.ptp(chain.energy(q, v)) < 1e-6
    a = chain.forward_dynamics(q[-1], v[-1], [1, 2])
    assert chain.inverse_dynamics(q[-1], v[-1], a) == pytest.approx([1, 2] + [0] * 8, abs=1e-9)
    _, chain, q, v = swing(EI, 2e-4, 0.2, modes=1, damping_ratio=0.05)
    assert np.diff(chain.energy(q, v)).max() < 1e-10 and np.ptp(chain.energy(q, v)) > 1e-3


def test_it_tends_to_the_rigid_arm_as_it_stiffens():
    errors = []
    for rigidity in 1e3, 1e5:
        robot, _, q, _ = swing(rigidity, 1e-4, 0.2, (5, 1), modes=1)
        rigid = rd.Simulator(robot, [0, 0.5]).rollout(np.tile([5, 1], (200, 1)))[0]
        errors.append(np.abs(q[10::10, :2] - rigid).max())
    assert errors[1] < 3e-5 and errors[0] / errors[1] == pytest.approx(100, rel=0.3)


@pytest.mark.parametrize(
    ("robot", "beam", "cause"),
    [
        ("two_link", rd.Beam("link1", 2.0, EI), "no uniform beam"),
        ("two_link", rd.Beam("link1", 1.0, -1), "rigidity must be positive"),
        ("two_link", rd.Beam("link1", 1.0, EI, modes=0), "modes must be"),
        ("two_link", rd.Beam("base_link", 1.0, EI), "no joint moves"),
        ("five_bar", rd.Beam("left_arm", 1.0, EI), "serial chain"),
    ],
)
def test_refusals(robot, beam, cause):
    with pytest.raises(rd.RobodynError, match=cause):
        rd.FlexibleChain(rd.load(robot), [beam])
