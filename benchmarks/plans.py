"""Time-optimal plans through the action, between the real nodes, with default parameters."""

import sys
import warnings
from collections.abc import Iterator
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from robodyn_ros.ros.tools.sandbox import Sandbox
from robodyn_ros.testing.stand import SimulatedArm, Stand

from .page import DOCS, report, table
from .planners import ACCELERATIONS, Plan, curve, random_path, trapezoid

ROBOTS = {
    "panda": {"urdf": "panda"},
    "ur5e": {"urdf": "ur5e"},
    "iiwa14": {
        "urdf": DOCS.parents[1] / "shared/robots/iiwa14.urdf",
        "tool_frame": "iiwa_link_ee",
    },
}
_ACTION = "robodyn_controller/follow_joint_trajectory"
_STREAM = 0.15  # s: a shorter goal is smoothed as a part of a stream, and keeps no times
_LOOK, _LONGEST_POLL = 0.05, 0.06  # s of simulated time between looks for a result, and of waiting


class Run(NamedTuple):
    code: int | None  # None if the goal was refused, or had no result inside MoveIt's allowance
    miss: float = np.nan  # of the last point, in rad, when the result came
    late: float = np.nan  # in s, to the next look
    off: float = np.nan  # the most at any point, in rad
    speed: float = np.nan  # the highest share of a velocity limit


def message(names: tuple[str, ...], plan: Plan) -> Any:
    points = []
    for time, q, v, a in zip(*(x.tolist() for x in plan), strict=True):
        points.append(point := JointTrajectoryPoint(positions=q, velocities=v, accelerations=a))
        point.time_from_start.sec, point.time_from_start.nanosec = divmod(round(time * 1e9), 10**9)
    return JointTrajectory(joint_names=list(names), points=points)


def add_gripper(node: Any) -> None:
    """Its state follows those of the arm on the same topic."""
    publisher = node.create_publisher(JointState, "joint_states", 10)
    state = JointState(name=["finger"], position=[0.02], velocity=[0.0])

    def relay(raw: bytes) -> None:
        if b"finger" not in raw:
            publisher.publish(state)

    node.create_subscription(JointState, "joint_states", relay, qos_profile_sensor_data, raw=True)


def runs(arm: SimulatedArm, name: str, period: float, count: int) -> Iterator[Run]:
    """Half are trapezoids, and half are toppra's. Each starts where the arm is measured."""
    sandbox, robot, random = arm.client, arm.arm.robot, np.random.default_rng(round(10 * period))
    action = ActionClient(arm.node, FollowJointTrajectory, _ACTION)
    sandbox.until(action.server_is_ready, "the action")
    for k in range(count):
        start = arm.advance(0.002)
        path = random_path(random, start.positions[-1], robot.lower, robot.upper)
        limits = robot.velocity_limit, np.array(ACCELERATIONS[name])
        plan = (trapezoid, curve)[k % 2](path, *limits, period)
        goal = FollowJointTrajectory.Goal(trajectory=message(arm.joint_names, plan))
        sandbox.until((answer := action.send_goal_async(goal)).done, "an answer")
        if not answer.result().accepted:
            yield Run(None)
            continue
        result, traces = answer.result().get_result_async(), [arm.advance(plan.times[-1] + _LOOK)]
        while not _done(sandbox, result):
            traces.append(arm.advance(_LOOK))
        times, q, v = (np.concatenate([trace[i] for trace in traces]) for i in range(3))
        times -= start.times[-1]
        at_points = np.transpose([np.interp(plan.times[1:], times, joint) for joint in q.T])
        yield Run(
            result.result().result.error_code if times[-1] <= plan.allowance else None,
            np.abs(q[-1] - plan.positions[-1]).max(),
            times[-1] - plan.times[-1],
            np.abs(at_points - plan.positions[1:]).max() if plan.times[-1] > _STREAM else 0.0,
            (np.abs(v) / robot.velocity_limit).max(),
        )
    action.destroy()


def _done(sandbox: Sandbox, result: Any) -> bool:
    deadline = monotonic() + _LONGEST_POLL
    sandbox.until(lambda: result.done() or monotonic() > deadline, "the controller to look")
    return bool(result.done())


def main() -> None:
    warnings.simplefilter("ignore")
    quick, rows = "--quick" in sys.argv, []
    for name, robot in ROBOTS.items():
        with Sandbox() as sandbox:
            arm = Stand(sandbox)(**robot)
            add_gripper(arm.node)
            for period in 0.1, 0.2:
                done = [*runs(arm, name, period, 6 if quick else 100)]
                _, miss, late, off, speed = np.nanmax(np.array(done, dtype=float), axis=0)
                succeeded = f"{sum(run.code == 0 for run in done)} of {len(done)}"
                figures = f"{1e3 * miss:.2g}", f"{late:.2f}", f"{1e3 * off:.2g}", f"{speed:.1%}"
                rows.append([name, f"{period} s", succeeded, *figures])
    head = ["Arm", "Sampled every", "Succeeded in time", "At the end, mrad", "Result after, s"]
    head += ["At any point, mrad", "Of the velocity limit"]
    report("plans", table(head, rows), write=not quick)


if __name__ == "__main__":
    main()
