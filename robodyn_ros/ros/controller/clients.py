"""The node's end of rd.Client."""

import json
import traceback
from collections.abc import Callable, Mapping
from dataclasses import replace
from inspect import isawaitable
from itertools import count
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup

from ...control.mailbox import Request
from ...control.planning.goal_manager import GoalManager
from ...control.planning.goals import Goal, JointGoal, PathGoal
from ...control.status import Status
from ...control.step.codes import Ask
from ...errors import ArgumentError, RobodynError, unknown_name
from ..transport import calls, qos
from ..transport.messages import GOAL_TOPICS, message_of


class Clients:
    """`verbs` may be coroutines, so that a stop need not wait for a goal to be planned."""

    def __init__(
        self,
        node: Any,
        identity: str,
        goal_manager: GoalManager,
        verbs: Mapping[str, Callable[..., object]],
    ) -> None:
        self._log, self._identity, self._goal_manager = node.get_logger(), identity, goal_manager
        self._verbs, self._numbers = {"report": lambda: None, **verbs}, count()
        self._reports = node.create_publisher(calls.REPORT, f"~/{calls.TOPIC}", qos.NEWEST)
        self._echoes = {
            goal: node.create_publisher(kind, f"~/client/{topic}", qos.QUEUED)
            for goal, (topic, kind, _) in GOAL_TOPICS.items()
        }
        node.create_service(
            calls.CALL, f"~/{calls.SERVICE}", self._serve, callback_group=ReentrantCallbackGroup()
        )

    def publish(self, status: Status) -> None:
        if self._reports.get_subscription_count():
            self._reports.publish(calls.REPORT(data=json.dumps(self._report(status))))

    def is_recorded(self, goal: Goal) -> bool:
        return bool(self._echoes[type(goal)].get_subscription_count())

    def echo(self, goal: Goal, stamp: int) -> None:
        """A recorder cannot see a call. `stamp` is when the goal was taken."""
        if isinstance(goal, JointGoal | PathGoal):
            goal = replace(goal, stamp=goal.stamp or stamp)
        self._echoes[type(goal)].publish(message_of(goal))

    async def _serve(self, request: Any, response: Any) -> Any:
        value, response.result.successful = None, True
        try:
            verb, arguments, identity = calls.call_of(request)
            if verb not in self._verbs:
                raise ArgumentError(unknown_name("verb", verb, self._verbs))
            if identity in ("", self._identity):
                value = self._verbs[verb](*arguments)
                value = await value if isawaitable(value) else value
        except RobodynError as error:
            value, response.result.successful = str(error), False
        except Exception as error:  # or the client would wait for ever
            self._log.error(traceback.format_exc())
            value, response.result.successful = f"the controller has failed: {error!r}", False
        report = self._report(self._goal_manager.request(Request(Ask.REPORT)))
        response.result.reason = json.dumps([value, report], default=str)
        return response

    def _report(self, status: Status) -> calls.Report:
        goal_manager = self._goal_manager
        q, v = status.measured if status.states else (status.turns[:0],) * 2
        return calls.Report(
            self._identity,
            next(self._numbers),
            status.stamp,
            (q - status.turns[: len(q)]).tolist(),
            v.tolist(),
            status.posture.tolist(),
            (status.reference[0] - status.turns).tolist() if status.commanding else [],
            status.wrench.tolist(),
            status.fault,
            status.unready,
            status.lacking,
            status.in_control,
            status.moving,
            status.time < goal_manager.trajectory(status).arrival and not goal_manager.rate,
            [*status.servo_limits],
            status.targets.taken + status.targets.dropped,
            goal_manager.epoch + status.interruptions,
            status.dropped,
            [*status.gripper] if status.gripper else None,
            status.grips,
        )
