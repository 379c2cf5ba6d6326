"""Two uniform rods of 1 m and 1 kg in a plane, against closed forms.

With c = cos q2, the kinetic energy is (5/3 + c) v1²/2 + (1/3 + c/2) v1 v2 + v2²/6, and with gravity
along -y the potential energy is g (3/2 sin q1 + 1/2 sin(q1 + q2)). The rest is Lagrange's.
"""

from math import acos, atan2, cos, pi, sin

import numpy as np
import pytest

import robodyn_ros as rd

G = 9.81


@pytest.fixture
def arm(backend):
    return rd.load("two_link").with_gravity([0, -G, 0])


def test_dynamics(arm):
    for q, v, a in np.random.default_rng(0).uniform(-3, 3, (20, 3, 2)):
        c, s, outer = cos(q[1]), sin(q[1]), cos(q[0] + q[1])
        M = np.array([[5 / 3 + c, 1 / 3 + c / 2], [1 / 3 + c / 2, 1 / 3]])
        coriolis = s / 2 * np.array([-2 * v[0] * v[1] - v[1] ** 2, v[0] ** 2])
        gravity = G / 2 * np.array([3 * cos(q[0]) + outer, outer])
        tau = M @ a + coriolis + gravity
        assert arm.mass_matrix(q) == pytest.approx(M, abs=1e-12)
        assert arm.gravity_torque(q) == pytest.approx(gravity, abs=1e-12)
        assert arm.inverse_dynamics(q, v, a) == pytest.approx(tau, abs=1e-12)
        assert arm.forward_dynamics(q, v, tau) == pytest.approx(a, abs=1e-12)


@pytest.mark.parametrize(("x", "y"), [(1.2, 0.7), (-0.3, 0.9), (0.1, -1.8)])
def test_both_solutions_of_ik(arm, x, y):
    elbow, tool = acos((x * x + y * y) / 2 - 1), arm.frame("tool")
    solutions = np.array([[atan2(y, x) - e / 2, e] for e in (-elbow, elbow)])
    for solution in solutions:
        found = tool.ik([x, y, 0], seed=solution + 0.3, tolerance=1e-10)
        assert found.converged and found.q == pytest.approx(solution, abs=1e-8)
    listed = tool.ik_solutions([x, y, 0], tolerance=1e-10)
    apart = listed[np.argsort(np.sin(listed[:, 1]))] - solutions
    assert np.abs(np.sin(apart / 2)).max() < 1e-8


def test_out_of_reach_gives_the_nearest_point(arm):
    found = arm.frame("tool").ik([0, 3, 0])
    assert not found.converged and found.position_error == pytest.approx(1, abs=1e-3)


def test_jacobian_transpose(arm):
    q, rest = [pi / 4, pi / 3], [0, 0]
    elbow = np.array([cos(pi / 4), sin(pi / 4)])
    forearm = np.array([cos(7 * pi / 12), sin(7 * pi / 12)])
    moments = [x * 5 - y * 10 for x, y in (elbow + forearm, forearm)]
    assert moments == pytest.approx([-14.4889, -10.9534], abs=1e-4)
    wrench = np.array([10, 5, 0, 0, 0, 0])
    assert arm.frame("tool").jacobian(q).T @ wrench == pytest.approx(moments)
    pushing = arm.inverse_dynamics(q, rest, rest, wrenches={"tool": -wrench})
    assert pushing - arm.gravity_torque(q) == pytest.approx(moments)
