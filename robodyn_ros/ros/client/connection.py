"""Calls to a controller, and its reports.

It polls rclpy's handles and needs no executor. So it works beside the program's own, from any
thread, and after rclpy's handler of Ctrl-C has shut every context down.
"""

import json
import threading
from functools import partial
from time import monotonic, sleep, time
from typing import Any

from ...errors import ArgumentError, RobodynError
from ...logs.cdr import Cursor
from ..transport import calls, qos
from ..transport.polling import Inbox, Unserved
from .gate import Gate

_POLL, _LONGEST_POLL = 2e-4, 5e-3  # s
_STALE = 0.5  # s: an older report is not taken for the present
_AGAIN = 1.0  # s after which a call that does no harm twice is repeated
_PLANNING = 120.0  # s, the most that a living controller may take to answer


class Silent(RobodynError, TimeoutError):
    """What was waited for has not come in time."""


class Connection:
    """To the controller of this full name. `timeout` is the silence that counts as its death."""

    def __init__(self, node: Any, name: str, timeout: float) -> None:
        self.name, self._timeout, self._lock = name, timeout, threading.RLock()
        self.gate = Gate()
        self._service = node.create_client(
            calls.CALL, f"{name}/{calls.SERVICE}", callback_group=Unserved()
        )
        self._reports = Inbox(node, calls.REPORT, [f"{name}/{calls.TOPIC}"], qos.NEWEST)
        self._answers: dict[int, Any] = {}  # by the number of each request that is waited for
        self._identity, self._heard, self._replaced = "", monotonic(), False
        self._unread: bytes | None = None
        self._report: calls.Report | None = None

    @property
    def found(self) -> bool:
        return bool(self._service.service_is_ready())

    def greet(self) -> dict[str, Any]:
        """From now on, no other controller of this name is listened to."""
        self._heard = monotonic()
        description: dict[str, Any] = self.call("describe", repeatable=True)
        assert self._report
        self._identity = self._report.identity
        return description

    def post(self, verb: str, *arguments: object) -> int:
        """Without waiting for the answer."""
        request = calls.request_of(calls.Call(verb, [*arguments], self._identity))
        return int(self._service.handle.send_request(request))

    def call(
        self, verb: str, *arguments: object, repeatable: bool = False, gated: bool = False
    ) -> Any:
        """A refusal raises ArgumentError."""
        numbers: list[int] = []
        post, started, due = partial(self.post, verb, *arguments), monotonic(), 0.0
        try:
            while True:
                with self._lock, self.gate.polling():
                    if (now := monotonic()) > due and (repeatable or not numbers):
                        numbers.append(self.gate.let(post) if gated else post())
                        self._answers[numbers[-1]], due = None, now + _AGAIN
                    self._take_answers()
                    self._take_report()
                    for successful, value in filter(None, map(self._answers.get, numbers)):
                        if not successful:
                            raise ArgumentError(value)
                        return value
                if now - max(self._heard, started) > self._timeout or now - started > _PLANNING:
                    raise Silent(self._silence(now - started))
                sleep(min(_POLL + (now - started) / 10, _LONGEST_POLL))
        finally:
            for number in numbers:
                self._answers.pop(number, None)

    def require_alive(self, enough: float = 0.0) -> None:
        """It asks, and so may wait, only if the reports have stopped. A sign of life from the last
        `enough` s will do."""
        if monotonic() - self._heard < enough:
            return
        with self._lock, self.gate.polling():
            self._take_report()
        if monotonic() - self._heard > _STALE:
            self.call("report", repeatable=True)

    def report(self) -> calls.Report:
        """The newest."""
        self.require_alive()
        return self.last_report

    @property
    def last_report(self) -> calls.Report:
        with self._lock:
            if raw := self._unread:
                self._unread = None
                self._keep(calls.Report(*json.loads(Cursor(raw).text())))
            assert self._report
            return self._report

    def _take_report(self) -> None:
        if self._identity and (taken := self._reports.take_timed(which="received")):
            raw, received = taken
            if self._identity.encode() in raw:
                age = abs(time() - 1e-9 * received) if received else 0.0
                self._unread, self._heard = raw, max(self._heard, monotonic() - age)

    def _take_answers(self) -> None:
        while (taken := self._service.handle.take_response(calls.CALL.Response))[0]:
            number, result = taken[0].request_id.sequence_number, taken[1].result
            value, report = json.loads(result.reason)
            if self._identity not in ("", report[0]):
                self._replaced = True
                continue
            self._heard = monotonic()
            self._keep(calls.Report(*report))
            if number in self._answers:
                self._answers[number] = result.successful, value

    def _keep(self, report: calls.Report) -> None:
        if not self._identity or not self._report or report.number > self._report.number:
            self._report = report

    def _silence(self, seconds: float) -> str:
        if self._replaced:
            return f"{self.name} has been started anew: make a new Client"
        return f"{self.name} has not answered for {seconds:.3g} s: it has ended, or hangs"
