"""What joint_trajectory_controller offers through control_msgs: the action and the state.

Only the fields that all distributions have are set.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory
from control_msgs.msg import JointTrajectoryControllerState
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from trajectory_msgs.msg import JointTrajectoryPoint

from ...control.mailbox import Request
from ...control.planning.active_goal import ActiveGoal, Code, GoalTolerances, Outcome
from ...control.planning.goal_manager import Arrival, GoalManager
from ...control.status import Status
from ...control.step.codes import Ask
from ...errors import ArgumentError
from ..transport import qos
from ..transport.messages import joint_goal
from ..transport.running import steady_timer
from ..transport.wire import nanoseconds, time_message
from .health import Health
from .worker import Worker, finish

_ACTION = "follow_joint_trajectory"
_FEEDBACK_PERIOD = 0.05  # s


class _Server(ActionServer):  # type: ignore[misc]
    """Takes goals in a thread. rclpy takes seconds to convert a long one, while a cancel waits."""

    def __init__(self, node: Any, *arguments: Any, **options: Any) -> None:
        self._intake, self._queued = Worker(node), False
        super().__init__(node, *arguments, callback_group=ReentrantCallbackGroup(), **options)

    def take_data(self) -> Any:
        if self._is_goal_request_ready and not self._queued:
            self._queued = True
            self._node.executor.create_task(self._serve_goal)
        self._is_goal_request_ready: bool = False
        return super().take_data()

    async def _serve_goal(self) -> None:
        if (request := await self._intake.run(self._take_goal))[0]:
            await self._execute_goal_request(request)

    def _take_goal(self) -> Any:
        self._queued = False
        return self._handle.take_goal_request(self._action_type.Impl.SendGoalService.Request)


class TrajectoryAction:
    def __init__(
        self,
        node: Any,
        names: Sequence[str],
        goal_manager: GoalManager,
        health: Health,
        clock: Callable[[], int],
        planning: Worker,
    ) -> None:
        self._clock, self._planning = clock, planning
        self._node, self._names, self._goal_manager, self._health = (
            node,
            [*names],
            goal_manager,
            health,
        )
        self._open: dict[bytes, tuple[Any, ActiveGoal]] = {}  # goals without a result yet, by id
        self._server = _Server(
            node,
            FollowJointTrajectory,
            f"~/{_ACTION}",
            self._await_outcome,
            goal_callback=self._on_goal,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=self._on_cancel,
        )
        self._states = node.create_publisher(
            JointTrajectoryControllerState, "~/controller_state", qos.QUEUED
        )
        self._feedback = steady_timer(node, _FEEDBACK_PERIOD, self._send_feedback)

    @property
    def busy(self) -> bool:
        return bool(self._open)

    def publish_state(self, status: Status) -> None:
        if status.states and self._states.get_subscription_count():
            state = self._headed(JointTrajectoryControllerState(), status)
            state.reference, state.feedback, state.error = self._points(status)
            state.output.effort = status.command
            if hasattr(state, "speed_scaling_factor"):
                state.speed_scaling_factor = self._goal_manager.rate
            self._states.publish(state)

    async def _on_goal(self, request: Any) -> Any:
        """The motion starts here, since only planning tells whether the goal can be accepted."""
        arrival = Arrival(self._clock(), self._goal_manager.epoch)
        try:
            self._accepted, warning = await self._planning.run(self._plan, request, arrival)
        except ArgumentError as error:
            self._health.refused(_ACTION, error)
            return GoalResponse.REJECT
        self._health.accepted(warning)
        return GoalResponse.ACCEPT

    def _plan(self, request: Any, arrival: Arrival) -> tuple[ActiveGoal, str | None]:
        if request.multi_dof_trajectory.points:
            raise ArgumentError("multi_dof_trajectory is not supported")
        goal, goal_manager = joint_goal(request.trajectory), self._goal_manager
        return goal_manager.start_action(
            goal, _tolerances(request), arrival
        ), goal_manager.take_warning()

    def _on_accepted(self, handle: Any) -> None:
        self._open[_id(handle)] = handle, self._accepted
        self._feedback.reset()
        handle.execute()

    def _on_cancel(self, handle: Any) -> Any:
        entry = self._open.get(_id(handle))
        stopped = entry and self._goal_manager.cancel(entry[1])
        return CancelResponse.ACCEPT if stopped else CancelResponse.REJECT

    async def _await_outcome(self, handle: Any) -> Any:
        active, ended = self._open[_id(handle)][1], Future(executor=self._node.executor)
        active.on_end = partial(finish, self._node, ended)
        outcome: Outcome = active.outcome or await ended
        del self._open[_id(handle)]
        if outcome.cancelled and handle.is_cancel_requested:
            handle.canceled()
        elif outcome.code is Code.SUCCESSFUL and not outcome.cancelled:
            handle.succeed()
        else:
            handle.abort()
            self._node.get_logger().warning(f"aborted a goal: {outcome.words}")
        return FollowJointTrajectory.Result(
            error_code=int(outcome.code), error_string=outcome.words
        )

    def _send_feedback(self) -> None:
        if not self._open:  # each turn of rclpy's executor costs a millisecond or more
            self._feedback.cancel()
        for handle, active in self._open.values():
            if not active.outcome:
                status = self._goal_manager.request(Request(Ask.REPORT))
                feedback = self._headed(FollowJointTrajectory.Feedback(), status)
                feedback.desired, feedback.actual, feedback.error = self._points(status)
                handle.publish_feedback(feedback)

    def _headed(self, message: Any, status: Status) -> Any:
        message.header.stamp, message.joint_names = time_message(status.stamp), self._names
        return message

    def _points(self, status: Status) -> list[Any]:
        """The reference, the measurement, and the first less the second."""
        reference = status.reference if status.commanding else status.measured
        rows = reference, status.measured, np.subtract(reference, status.measured).tolist()
        points = [JointTrajectoryPoint(positions=q, velocities=v) for q, v in rows]
        points[0].accelerations = (
            self._goal_manager.trajectory(status).plan.state(status.time).a.tolist()
        )
        return points


def _id(handle: Any) -> bytes:
    return bytes(handle.goal_id.uuid)


def _tolerances(request: Any) -> GoalTolerances:
    path, goal = (
        [(each.name, each.position, each.velocity) for each in tolerances]
        for tolerances in (request.path_tolerance, request.goal_tolerance)
    )
    return GoalTolerances(path, goal, nanoseconds(request.goal_time_tolerance) / 1e9)
