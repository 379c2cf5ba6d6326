import numpy as np
import pytest

import robodyn_ros as rd

ORDERS = {"euler": 1, "heun": 2, "rk4": 4, "abm4": 4, "milne": 4}


@pytest.mark.parametrize(("method", "y"), [("euler", 1.1), ("heun", 1.105), ("rk4", 1.1051708)])
def test_one_step_of_growth(method, y):
    assert rd.integrate(lambda _, y: y, 1.0, 0.1, 1, method) == pytest.approx([1, y], abs=4e-8)


@pytest.mark.parametrize("method", ORDERS)
def test_each_has_its_order(method):
    def error(steps):
        ys = rd.integrate(lambda t, y: np.cos(t) * y, [1, 2], 2 / steps, steps, method, t0=0.5)
        exact = np.exp(np.sin(np.linspace(0.5, 2.5, steps + 1)) - np.sin(0.5))
        return np.abs(ys - np.outer(exact, [1, 2])).max()

    assert np.log2(error(160) / error(320)) == pytest.approx(ORDERS[method], abs=0.15)


@pytest.mark.parametrize("method", ["abm4", "milne"])
def test_the_start_is_rk4_and_the_estimate_is_the_error_of_a_step(method):
    ys, errors = rd.integrate(lambda _, y: y, 1.0, 0.05, 4, method, return_errors=True)
    assert (ys[:4] == rd.integrate(lambda _, y: y, 1.0, 0.05, 3)).all() and not errors[:4].any()
    constant = {"abm4": 19 / 720, "milne": 1 / 90}[method]
    assert errors[4] == pytest.approx(constant * 0.05**5 * ys[3], rel=0.15)


def test_milnes_corrector_is_iterated_to_simpsons_rule_and_is_weakly_unstable():
    milne, adams = (rd.integrate(lambda _, y: -y, 1.0, 0.1, 600, m) for m in ("milne", "abm4"))
    simpson = milne[2:-2] - 0.1 / 3 * (milne[2:-2] + 4 * milne[3:-1] + milne[4:])
    assert milne[4:] == pytest.approx(simpson, rel=1e-11)
    assert abs(adams[-1]) < 1e-25 and abs(milne[-1]) > 1
    assert milne[-1] / milne[-2] == pytest.approx(-np.exp(0.1 / 3), rel=1e-3)  # the parasitic root


@pytest.mark.parametrize("method", ["abm4", "milne"])
def test_a_multistep_method_starts_again_after_an_impact(method):
    def bounce(t, y):
        return [y[0], -y[1]] if abs(t - 1) < 1e-9 else None

    ys = rd.integrate(lambda _, y: [y[1], -10], [5, 0], 0.1, 20, method, jump=bounce)
    assert ys[-1] == pytest.approx([5, 0], abs=1e-12)


@pytest.mark.parametrize("method", ["abm4", "milne"])
def test_the_simulator_takes_substeps_in_which_the_corrector_runs(method):
    robot, q, v, tau = rd.load("two_link"), [0.3, 1], [4, -6], [3, 1]
    simulator = rd.Simulator(robot, q, 0.05, method, v=v)
    simulator.step(tau)

    def substeps(method):
        def slope(_, y):
            return [y[1], robot.forward_dynamics(*y, tau)]

        return rd.integrate(slope, [q, v], 0.05 / 8, 8, method, return_errors=True)

    (ys, errors), state = substeps(method), np.array([simulator.q, simulator.v])
    assert (
        np.abs(state - ys[-1]).max() < 1e-12 < 1e-9 < np.abs(state - substeps("rk4")[0][-1]).max()
    )
    assert simulator.error_estimate == pytest.approx(errors.sum(), rel=1e-4) and errors[4:].all()
    with pytest.raises(rd.ArgumentError, match="from 4 to 64"):
        rd.Simulator(robot, integrator=method, substeps=3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((lambda _, y: y, 1, 0.1, 1, "rk5"), "Did you mean 'rk4'"),
        ((lambda _, y: y, 1, 0.1, -1), "steps must be"),
        ((lambda _, y: y, 1, 0, 1), "dt must not"),
        ((lambda _, y: [1, 2], [1, 2, 3], 0.1, 1), "shape"),
        ((lambda _, y: np.nan, 1, 0.1, 1), "not finite at t = 0.1"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(rd.RobodynError, match=cause):
        rd.integrate(*arguments)
