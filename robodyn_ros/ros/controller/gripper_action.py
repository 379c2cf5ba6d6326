"""The gripper's action, as MoveIt and ros2_control's gripper controllers have it."""

from typing import Any

from control_msgs.action import GripperCommand
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from ...control.gripper import GripperState
from ...control.mailbox import Request
from ...control.planning.goal_manager import GoalManager
from ...control.status import Status
from ...control.step.codes import Ask
from ...errors import ArgumentError
from .health import Health
from .worker import finish

_ACTION = "gripper_cmd"


class GripperAction:
    """A stall is a success, since that is how a grasp ends."""

    def __init__(self, node: Any, goal_manager: GoalManager, health: Health) -> None:
        self._node, self._goal_manager, self._health = node, goal_manager, health
        self._open: list[tuple[Any, Any, int]] = []  # the handle, its future and the grip's number
        self._server = ActionServer(
            node,
            GripperCommand,
            f"~/{_ACTION}",
            self._await_outcome,
            goal_callback=self._on_goal,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=self._on_cancel,
            callback_group=ReentrantCallbackGroup(),
        )
        self._futures: dict[bytes, Any] = {}

    def watch(self, status: Status) -> None:
        """Call it often: it is what ends a goal."""
        state = status.gripper
        for entry in self._open[:]:
            handle, ended, number = entry
            if state and state.moving and status.grips == number:
                handle.publish_feedback(_filled(GripperCommand.Feedback(), state))
            elif state:
                self._open.remove(entry)
                own = state._replace(stalled=False, reached_goal=False)
                finish(self._node, ended, state if status.grips == number else own)

    def _on_goal(self, request: Any) -> Any:
        command = request.command
        try:
            # The message has no other way to leave the effort out.
            effort = None if command.max_effort <= 0 else command.max_effort
            self._accepted = self._goal_manager.grip(command.position, effort).grips
        except ArgumentError as error:
            self._health.refused(_ACTION, error)
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    def _on_accepted(self, handle: Any) -> None:
        ended = self._futures[bytes(handle.goal_id.uuid)] = Future(executor=self._node.executor)
        self._open.append((handle, ended, self._accepted))
        handle.execute()

    def _on_cancel(self, handle: Any) -> Any:
        present = self._goal_manager.request(Request(Ask.REPORT)).grips
        if not any(own is handle and number == present for own, _, number in self._open):
            return CancelResponse.REJECT
        self._goal_manager.request(Request(Ask.HALT_GRIPPER))
        return CancelResponse.ACCEPT

    async def _await_outcome(self, handle: Any) -> Any:
        state: GripperState = await self._futures[bytes(handle.goal_id.uuid)]
        del self._futures[bytes(handle.goal_id.uuid)]
        if handle.is_cancel_requested:
            handle.canceled()
        elif state.stalled or state.reached_goal:
            handle.succeed()
        else:
            handle.abort()
        return _filled(GripperCommand.Result(), state)


def _filled(message: Any, state: GripperState) -> Any:
    message.position, message.effort, _, message.stalled, message.reached_goal = state
    return message
