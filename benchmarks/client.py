"""What a target costs the caller of rd.Client, beside publishing it with rclpy."""

import argparse
from collections.abc import Callable
from time import perf_counter, sleep

import numpy as np
from geometry_msgs.msg import PoseStamped

import robodyn_ros as rd
from robodyn_ros.motion.poses import pose_of
from robodyn_ros.ros import CONTROLLER
from robodyn_ros.ros.tools.sandbox import Sandbox
from robodyn_ros.ros.transport import qos

from .page import machine, report, table

_PERIODS = 0.0, 0.001, 0.01  # s. After a pause the caches are cold, and a call is far slower.
_PANDA = {"urdf": "panda"}


def _calls(arm: rd.Client, sandbox: Sandbox) -> dict[str, Callable[[], object]]:
    q, matrix, row = arm.positions, arm.pose, pose_of(arm.pose)
    publisher = sandbox.node.create_publisher(
        PoseStamped, f"{CONTROLLER}/servo_pose", qos.ANY_QUEUED
    )
    sandbox.until(publisher.get_subscription_count, "the controller")

    def with_rclpy() -> None:
        message = PoseStamped()
        p, r = message.pose.position, message.pose.orientation
        p.x, p.y, p.z, r.x, r.y, r.z, r.w = row.tolist()
        publisher.publish(message)

    chunk, times = np.tile(q, (50, 1)), np.linspace(0.02, 1.0, 50)
    return {
        "A PoseStamped, filled and published with rclpy": with_rclpy,
        "`servo_pose`, with xyz and xyzw": lambda: arm.servo_pose(row),
        "`servo_pose`, with a 4x4 matrix": lambda: arm.servo_pose(matrix),
        "`servo_twist`": lambda: arm.servo_twist([0.0] * 6),
        "`servo_joints`": lambda: arm.servo_joints(q),
        "`servo_velocity`": lambda: arm.servo_velocity([0.0] * 7),
        "`servo_joints`, with a chunk of 50": lambda: arm.servo_joints(chunk, times),
    }


def _seconds(call: Callable[[], object], period: float) -> float:
    if period:
        sleep(period)
    start = perf_counter()
    call()
    return perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="short runs, and leave the docs alone")
    quick = parser.parse_args().quick
    with Sandbox() as sandbox:
        sandbox.start("simulator", {**_PANDA, "lockstep": True})
        sandbox.start("controller", {**_PANDA, "robot_adds_gravity": False, "use_sim_time": True})
        with sandbox.domain.entered():
            arm = rd.Client(timeout=120)
        with arm:
            arm.enable()
            # The loop takes the targets, but two busy nodes would leave the caller no core.
            sandbox.set_parameters("robodyn_simulator", {"run_until": 0.0})
            calls = _calls(arm, sandbox)
            times = [
                [
                    [[_seconds(call, x) for _ in range(20)] for x in _PERIODS]
                    for call in calls.values()
                ]
                for _ in range(4 if quick else 25)
            ]
    medians = 1e6 * np.median(times, axis=(0, 3))
    rows = [
        [label, *(f"{x:.0f}" for x in row), f"**{row[-1] / medians[0, -1]:.2f}**"]
        for label, row in zip(calls, medians, strict=True)
    ]
    head = ["The caller's time in µs", "Without a pause", "At 1 kHz", "At 100 Hz", "Over rclpy"]
    report("client", f"{table(head, rows)}\n\n{machine('numpy')}", write=not quick)


main()
