import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

import robodyn_ros as rd


@pytest.fixture(scope="module")
def robot():
    return rd.load("ur5e")


def states(rows, seed=0):
    return np.random.default_rng(seed).uniform(-3, 3, (3, rows, 6))


@pytest.mark.parametrize("rows", [0, 1, 2, 7, 8, 9, 33])
def test_a_batch_of_any_length_is_its_rows(backend, rows):
    robot = rd.load("ur5e")
    tool, (q, v, a) = robot.frame("tool0"), states(rows)
    calls = [
        (robot.inverse_dynamics, (q, v, a), (6,)),
        (robot.forward_dynamics, (q, v, a), (6,)),
        (lambda *x: robot.inverse_dynamics(*x[:3], {"tool0": x[3]}), (q, v, a, v), (6,)),
        (lambda *x: robot.inverse_dynamics_derivatives(*x)[0], (q, v, a), (6, 6)),
        (robot.mass_matrix, (q,), (6, 6)),
        (robot.gravity_torque, (q,), (6,)),
        (robot.kinetic_energy, (q, v), ()),
        (tool.pose, (q,), (4, 4)),
        (tool.jacobian, (q,), (6, 6)),
    ]
    for call, arguments, shape in calls:
        batch = call(*arguments)
        assert batch.shape == (rows, *shape)
        for row, *one in zip(batch, *arguments, strict=True):
            assert row == pytest.approx(call(*one), rel=1e-10, abs=1e-10)


def test_an_argument_without_the_axis_is_shared(robot):
    q, v, a = states(10)
    shared = robot.inverse_dynamics(q[0], v, a[0])
    assert (shared == robot.inverse_dynamics(q[[0] * 10], v, a[[0] * 10])).all()


def test_the_count_of_threads_does_not_change_a_bit(robot):
    results = []
    for count in (1, 2, 5, None):
        rd.set_threads(count)
        results.append(robot.forward_dynamics(*states(20_001)))
    assert all((result == results[0]).all() for result in results)


def test_a_robot_is_shared_between_threads(robot):
    work = [states(rows, rows) for rows in [3000, 1, 5000, 17] * 10]
    with ThreadPoolExecutor(4) as pool:
        results = [*pool.map(lambda x: robot.forward_dynamics(*x), work)]
    assert all((r == robot.forward_dynamics(*x)).all() for r, x in zip(results, work, strict=True))


def test_a_bad_row_is_named(robot):
    q, v, a = states(10_000)
    v[9_000, 2] = np.nan
    with pytest.raises(rd.ArgumentError, match=r"v\[9000, 2\] is nan"):
        robot.inverse_dynamics(q, v, a)
    with pytest.raises(rd.ArgumentError, match="a has 5 rows, but v has 10000"):
        robot.inverse_dynamics(q, v, a[:5])


def test_robots_frames_and_simulators_pickle(robot):
    loaded, (q, v, a) = robot.with_payload("tool0", 2.0), states(1)[:, 0]
    simulator = rd.Simulator(loaded, q)
    simulator.step(a)
    tau, pose = loaded.inverse_dynamics(q, v, a), loaded.frame("tool0").pose(q)
    twin, frame, other = pickle.loads(pickle.dumps((loaded, loaded.frame("tool0"), simulator)))
    assert (twin.inverse_dynamics(q, v, a) == tau).all() and (frame.pose(q) == pose).all()
    for each in (simulator, other):
        each.step(a)
    assert (other.q == simulator.q).all() and other.time == 0.002


def test_a_robot_works_in_joblib_workers(robot):
    work = [states(100, seed) for seed in range(4)]
    results = joblib.Parallel(2)(joblib.delayed(robot.forward_dynamics)(*x) for x in work)
    assert all((r == robot.forward_dynamics(*x)).all() for r, x in zip(results, work, strict=True))


def test_the_library_imports_nothing_heavy_and_works_without_llvmlite():
    code = """
import sys; sys.modules["llvmlite"] = None
import robodyn_ros as rd
robot = rd.load("two_link")
print(robot.backend, robot.mass_matrix([0, 0])[1, 1], *{"rclpy", "matplotlib"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["python", str(1 / 3)]
    assert "using the Python back end" in done.stderr
