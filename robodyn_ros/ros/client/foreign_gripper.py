"""A gripper that has its own driver, through that driver's GripperCommand action.

Like the connection, it polls the action's services and needs no executor.
"""

import threading
from time import monotonic, sleep
from typing import Any
from uuid import uuid4

from rclpy.serialization import deserialize_message

from ...control.gripper import GripperState
from ...errors import ArgumentError, RobodynError
from ..transport import qos
from ..transport.polling import Inbox, Unserved
from .connection import Silent
from .gate import Gate

_POLL = 1e-3  # s
_SUCCEEDED = 4  # of action_msgs/GoalStatus


class ForeignGripper:
    def __init__(self, node: Any, action: str, timeout: float, gate: Gate) -> None:
        try:
            from control_msgs.action import GripperCommand
        except ImportError:
            raise RobodynError(
                f"gripper.action is {action}, which needs the ROS package control_msgs: install it"
            ) from None
        self._action, self._timeout, self._kinds = action, timeout, GripperCommand.Impl
        self._goals, self._results = (
            node.create_client(kind, f"{action}/_action/{name}", callback_group=Unserved())
            for kind, name in (
                (self._kinds.SendGoalService, "send_goal"),
                (self._kinds.GetResultService, "get_result"),
            )
        )
        topic = f"{action}/_action/feedback"
        self._feedback = Inbox(node, self._kinds.FeedbackMessage, [topic], qos.NEWEST)
        self._lock, self._awaited = threading.Lock(), -1  # the request for the last goal's result
        self._gate = gate
        self._state = GripperState(float("nan"), float("nan"), False, False, False)
        self.failure: str | None = None  # of the last goal

    def grip(self, position: float, max_effort: float) -> None:
        request = self._kinds.SendGoalService.Request()
        request.goal_id.uuid = [*uuid4().bytes]
        request.goal.command.position, request.goal.command.max_effort = position, max_effort
        deadline, number = monotonic() + self._timeout, None
        with self._lock, self._gate.polling():
            while not (answer := self._take(self._goals, number)):
                if number is None and self._present:
                    number = self._goals.handle.send_request(request)
                if monotonic() > deadline:
                    what = "is not offered" if number is None else "has not answered"
                    raise Silent(
                        f"the gripper's action {self._action} {what}, after {self._timeout:g} s: "
                        "start its driver, or correct gripper.action"
                    )
                sleep(_POLL)
            if not answer.accepted:
                raise ArgumentError(f"{self._action} has refused the grip: see its driver's log")
            wish = self._kinds.GetResultService.Request(goal_id=request.goal_id)
            self._awaited, self.failure = self._results.handle.send_request(wish), None
            self._state = self._state._replace(moving=True, stalled=False, reached_goal=False)

    @property
    def state(self) -> GripperState:
        """As the driver has last reported it."""
        with self._lock, self._gate.polling():
            if (raw := self._feedback.take()) and self._state.moving:
                told = deserialize_message(raw, self._kinds.FeedbackMessage).feedback
                self._state = self._state._replace(position=told.position, effort=told.effort)
            if answer := self._take(self._results, self._awaited):
                end = answer.result
                self._state = GripperState(
                    end.position, end.effort, False, end.stalled, end.reached_goal
                )
                # ros2_control's controllers abort on a stall, unless they are told not to.
                if answer.status != _SUCCEEDED and not end.stalled:
                    self.failure = f"{self._action} has not finished the grip: see its driver's log"
            elif self._state.moving and not self._present:
                self._state = self._state._replace(moving=False)
                self.failure = f"the driver of {self._action} has ended"
            return self._state

    @property
    def _present(self) -> bool:
        return bool(self._goals.service_is_ready() and self._results.service_is_ready())

    @staticmethod
    def _take(client: Any, number: int | None) -> Any:
        while (taken := client.handle.take_response(client.srv_type.Response))[0]:
            if taken[0].request_id.sequence_number == number:
                return taken[1]
        return None
