"""No finite target takes the reference past a limit."""

import numpy as np
import pinocchio
import pytest
from streaming import ARMS, bench, rates

from benchmarks.streams import DT, joined

SPEED, TURNING = 0.8, 3.0  # of the tool, in m/s and rad/s


def hostile(arm, random):
    """A function that sends the next target of one kind, which is far, sudden or unreachable."""
    controller, robot, n = arm.controller, arm.robot, len(arm.home)
    size = random.choice([0.05, 1.0, 1.0, 30.0, 1e9, 1e300])
    lower, upper = np.maximum(robot.lower, -4), np.minimum(robot.upper, 4)

    def joints():
        return arm.home + size * random.normal(size=n)

    def pose():
        X = arm.tool.pose(random.uniform(lower, upper))
        X[:3, 3] += random.choice([0.0, 1.0]) * size * random.normal(size=3)
        return X

    def times():
        return random.uniform(-0.2, 0.1) + np.cumsum(random.uniform(1e-4, 0.08, 8))

    verb, draw = [
        (controller.servo_joints, lambda: [joints()]),
        (controller.servo_velocity, lambda: [3 * size * random.normal(size=n)]),
        (controller.servo_pose, lambda: [pose()]),
        (controller.servo_twist, lambda: [size * random.normal(size=6)]),
        (controller.servo_joints, lambda: [[joints() for _ in range(8)], times()]),
        (controller.servo_pose, lambda: [[pose() for _ in range(8)], times()]),
    ][random.integers(6)]
    steady = draw() if random.random() < 0.5 else None
    return lambda _: verb(*steady or draw())


def attacked(name, seed, folder):
    random, plain = np.random.default_rng(seed), bench(name, folder=folder)
    robot, place = plain.robot, plain.places(plain.home)
    values = {
        "limits.acceleration": random.choice([4.0, 15.0, 60.0]),
        "limits.jerk": random.choice([100.0, 1000.0, 8000.0]),
        "limits.effort": (robot.effort_limit * random.choice([0.8, 1.0])).tolist(),
        "limits.effort_rate": (robot.effort_limit * random.choice([4.0, 12.0, 100.0])).tolist(),
        "servo.speed": SPEED,
        "servo.rotational_speed": TURNING,
        "servo.workspace": [*(place - 0.25), *(place + 0.2)] if seed % 2 else None,
    }
    arm, runs = bench(name, values, folder), []
    for _ in range(8):
        rate = random.choice([3, 10, 30, 100, 500])
        runs.append(arm.stream(hostile(arm, random), random.uniform(0.2, 1.5), rate))
    arm.controller.stop()
    return arm, values, joined(*runs, arm.run(3.0))


def shares(arm, values, run):
    """Of each limit, the most that the reference has used."""
    robot, q = arm.robot, run.references
    v, a, jerk = rates(q)
    model = pinocchio.buildModelFromXML(arm.text)
    data, states = model.createData(), zip(q[1:], 0.5 * (v[1:] + v[:-1]), a, strict=False)
    zero = pinocchio.neutral(model)
    tau = np.array(
        [pinocchio.rnea(model, data, pinocchio.integrate(model, zero, x), *y) for x, *y in states]
    )
    twists = (arm.tool.jacobian(q[1:]) @ v[..., None])[..., 0]
    return {
        "velocity": np.abs(v / robot.velocity_limit).max(),
        "acceleration": np.abs(a).max() / values["limits.acceleration"],
        "jerk": np.abs(jerk).max() / values["limits.jerk"],
        "effort": np.abs(tau / values["limits.effort"]).max(),
        "effort rate": np.abs(np.diff(tau, axis=0) / DT / values["limits.effort_rate"]).max(),
        "speed": np.linalg.norm(twists[:, :3], axis=1).max() / SPEED,
        "turning": np.linalg.norm(twists[:, 3:], axis=1).max() / TURNING,
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ARMS)
def test_the_reference_keeps_every_limit_and_the_arm_follows_it(name, seed, shared_robots):
    arm, values, run = attacked(name, seed, shared_robots)
    q, used = run.references, shares(arm, values, run)
    assert (arm.robot.lower <= q).all() and (q <= arm.robot.upper).all()
    assert max(used.values()) <= 1 + 1e-6, used
    assert max(used.values()) > 0.7, "nothing has pressed on a limit"
    if box := values["servo.workspace"]:
        assert (box[:3] <= arm.places(q)).all() and (arm.places(q) <= box[3:]).all()
    assert arm.controller.fault is None and not arm.controller.moving
    assert np.abs(run.positions - q).max() < 0.02
