"""Decides what is sent: the phases, the faults, and the way from any motion to a hold."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..motion import Spline, State
from ..recording.cdr import Reading
from ..robot.setup import Arm
from . import orders
from .diagnosis import GravityCheck, alarm_cause
from .joint_states import JointStates, Verdict
from .laws.terms import ROW, SENSING, Alarm
from .orders import Order, Phase, Status
from .settings import ControllerSettings
from .setup import effort_limits, envelope_of, tuning_of
from .tracker import Push, Tracker

_STILL = 0.05  # rad/s or m/s: a measured velocity under this is noise, and is left to feedback
_TRAIL_PERIOD, _LONGEST_TRAIL = 0.0095, 1000  # s, and rows that may await the node
_LONGEST_SHUTDOWN = 1.5  # s, by the steady clock

Command = Array  # rows of position, velocity and effort, by joint


class Supervisor:
    """Call `step` with each joint state, `watch` often, and `handle` with each order.

    The first two return what to send, if anything. `now` is a steady clock in s.
    """

    def __init__(
        self, arm: Arm, settings: ControllerSettings, *, simulated_time: bool = False
    ) -> None:
        self._arm, self._settings = arm, settings
        self._tuning, self._envelope = tuning_of(arm, settings), envelope_of(arm, settings)
        self._tracker = Tracker(arm, settings, self._tuning)
        with_efforts = settings.observer.torque == "effort"
        self._states = JointStates(arm, settings.faults.state_timeout, with_efforts=with_efforts)
        self._gravity = GravityCheck(
            bool(settings.robot_adds_gravity),
            effort_limits(arm, settings),
            wanted=settings.faults.check_gravity and settings.output != "drive_setpoints",
        )
        self._yielding = False  # whether the fault lets the arm float
        self._sensor_trouble: str | None = None
        self._trail: deque[tuple[float, ...]] = deque(maxlen=_LONGEST_TRAIL)
        self._marked = -math.inf  # when the trail got its last row
        self._timeout = math.inf if simulated_time else settings.faults.state_timeout
        self._enabled = self._engaged = settings.start_enabled  # engaged: ever enabled
        self._fault: str | None = None
        self._fatal = False
        self._interruptions = 0
        self._command: Command | None = None
        self.in_control = False  # false before the first command, and after a last one
        self._stale_count = -1  # of states, when the node last found that they had stopped
        self._plans = 0
        self._stopping_until = -math.inf
        self._shutdown: float | None = None  # when it must be over
        self.shutting_down = self.finished = False

    @property
    def phase(self) -> Phase:
        if self._fault:
            return "fault"
        if self._states.time < self._stopping_until:
            return "stopping"
        return "active" if self._enabled and self.in_control else "disabled"

    @property
    def fault(self) -> str | None:
        return self._fault

    @property
    def heard(self) -> float:
        """When the last fresh state came."""
        return self._states.heard

    @property
    def due(self) -> float:
        """When the next one should come."""
        return self._states.heard + self._states.period

    @property
    def feedforward(self) -> Array:
        """The part of the last command's effort that is not feedback."""
        row: Array = self._tracker.memory[ROW.feedforward]
        return row

    def compile_all(self) -> None:
        """So that no change of mode has to."""
        self._tracker.compile_all()

    def feel(self, frame_id: str, wrench: Sequence[float]) -> None:
        """Take a reading of the force-torque sensor."""
        self._tracker.sensor.hear(frame_id, wrench, self._states.time)

    def step(self, reading: Reading, now: float) -> Command | None:
        states, tracker = self._states, self._tracker
        verdict = states.update(reading, now)
        self._sensor_trouble = tracker.sensor.update(states.time)
        if verdict is not Verdict.FRESH or not self.in_control:
            if not self._engaged and verdict is Verdict.FRESH and tracker.sensor.in_use:
                tracker.sense(states)
            if not self._engaged or self.finished or verdict is Verdict.INCOMPLETE:
                return None
            if verdict is Verdict.BROKEN:
                return self._let_go(states.trouble)
            if verdict is Verdict.DOUBTFUL or (
                verdict is Verdict.REPEATED and self._command is not None
            ):
                return self._command
            self._resume(verdict)
        if tracker.law != "joint":
            self._attend_to_contact()
        try:
            alarm = tracker.step(states)
        except ArgumentError as error:
            self._fail(str(error))
            alarm = tracker.step(states)
        if alarm:
            self._sound(alarm)
        elif states.time > self._gravity.due:
            self._check_gravity()
        self._command = self._in_drivers_terms(tracker.memory[:3])
        return self._command

    def watch(self, now: float) -> Command | None:
        """Gives the one last command when states have stopped, or when a shutdown is complete."""
        states = self._states
        if self.in_control and (
            states.count == self._stale_count or now - states.heard > self._timeout
        ):
            return self._let_go(
                f"no fresh joint state for {self._settings.faults.state_timeout:g} s"
            )
        if self.shutting_down and not self.finished:
            self._shutdown = self._shutdown or now + _LONGEST_SHUTDOWN
            if not self.in_control or states.time >= self._stopping_until or now > self._shutdown:
                self.finished = True
                return self._let_go(None)
        return None

    def handle(self, order: Order) -> Status:
        refusal = None
        match order:
            case orders.Report(collect=True):
                status = self._status(None, [*self._trail])
                self._tracker.memory[ROW.peak_error] = 0.0
                self._trail.clear()
                return status
            case orders.Brake():
                self._brake()
            case orders.Enable(True):
                refusal = self._enable()
            case orders.Enable(False):
                self._disable()
            case orders.ResetFault():
                refusal = self._reset_fault()
            case orders.Tare():
                refusal = self._tare()
            case orders.Follow():
                refusal = self._unready() or self._follow(order)
            case orders.Apply(wrench, duration):
                refusal = self._unready()
                if not refusal:
                    self._tracker.push = (
                        Push(wrench, self._states.time + duration) if any(wrench) else None
                    )
            case orders.Retune(tuning):
                self._tuning = tuning
                self._tracker.retune(tuning)
            case orders.StatesStopped(count):
                self._stale_count = count
            case orders.ShutDown():
                self.shutting_down = True
                self._disable()
        self._choose_law()
        return self._status(refusal, [])

    def abandon(self, cause: str, *, commanding: bool = False) -> None:
        """Brake and hold for good, since the controller's other process is gone."""
        self._fault, self._fatal, self._yielding = cause, True, False
        self._engaged = self._engaged or commanding
        self._brake()
        self._choose_law()

    def _choose_law(self) -> None:
        """Only the joint law holds an arm. Under another, the arm may have left its reference."""
        tracker, law = self._tracker, self._tuning.mode
        if law == "joint" and ":" in self._settings.law:
            law = "own"
        probation = self._gravity.on_probation  # a wrong weight would pass for a collision
        if self._fault or not self._enabled or probation:
            law = "guide" if self._yielding and self._enabled else "joint"
        tracker.guarding = self._tuning.reaction != "none" and not self._fault and not probation
        if law != tracker.law:
            if self.in_control and (tracker.law != "joint" or law == "guide"):
                self._hold_here(keep_integral=False)
            tracker.use(law)

    def _attend_to_contact(self) -> None:
        states, law = self._states, self._tracker.law
        if law == "hybrid" and self._sensor_trouble:
            self._fail(self._sensor_trouble)
        elif law == "guide" and not self._fault and states.time > self._marked + _TRAIL_PERIOD:
            if self._marked == -math.inf:
                self._trail.append(())
            self._marked = states.time
            self._trail.append((states.time, *states.q))

    def _fail(self, cause: str | None, *, yielding: bool = False) -> None:
        self._fault, self._yielding = self._fault or cause, yielding
        self._choose_law()

    def _enable(self) -> str | None:
        if self._fault:
            return f"call ~/reset_fault first: {self._fault}"
        if self.shutting_down:
            return "it is shutting down"
        if not self._states.count:
            return (
                f"no joint state has come for {', '.join(self._states.missing or self._arm.names)}"
            )
        self._enabled = self._engaged = True
        return None

    def _disable(self) -> None:
        if self._enabled:
            self._enabled = False
            self._brake()

    def _reset_fault(self) -> str | None:
        if self._fatal:
            return f"restart the controller: {self._fault}"
        if self._fault and not self.in_control:
            return f"joint states have not come back: {self._fault}"
        self._fault, self._yielding = None, False
        return None

    def _tare(self) -> str | None:
        tracker = self._tracker
        if tracker.push:
            return "the tool applies a target wrench; tare it at rest and out of contact"
        return self._sensor_trouble or tracker.sensor.tare(tracker.tool_memory)

    def _unready(self) -> str | None:
        match self.phase:
            case "active":
                return "the arm is being guided" if self._tuning.mode == "guide" else None
            case "fault":
                return f"the controller is in a fault: {self._fault}"
            case "stopping":
                return "the arm is braking"
        return "no joint state has come yet" if self._enabled else "the controller is disabled"

    def _follow(self, order: orders.Follow) -> str | None:
        time, plan = self._states.time, order.plan
        if order.replaces != self._plans or (order.deadline is not None and time > order.deadline):
            return orders.LATE
        self._switch_to(plan if order.deadline is not None else plan.delayed(time - plan.times[0]))
        return None

    def _switch_to(self, plan: Spline) -> None:
        self._plans += 1
        self._tracker.follow(plan)

    def _stop_from(self, start: State) -> None:
        time = self._states.time
        self._switch_to(self._envelope.stop(start, time))
        self._stopping_until = self._tracker.plan.end
        self._tracker.fade_push(time)

    def _brake(self) -> None:
        """From the reference, so that the torque does not jump."""
        if self.in_control and self._states.time >= self._stopping_until:
            self._stop_from(self._tracker.plan.state(self._states.time))

    def _hold_here(self, *, keep_integral: bool) -> None:
        """From the measured state, for when the reference no longer tells where the arm is."""
        q, v = np.array(self._states.q), np.array(self._states.v)
        v = np.clip(v, -self._envelope.velocity, self._envelope.velocity) * (np.abs(v) > _STILL)
        self._stop_from(State(q, v, np.zeros_like(q)))
        self._tracker.restart(keep_integral=keep_integral)
        self._tracker.push, self._marked = None, -math.inf  # a trail must not bridge the gap

    def _resume(self, verdict: Verdict) -> None:
        """Take hold of an arm that we did not have, or that is not where it was."""
        if self.in_control and verdict is Verdict.ARM_JUMPED:
            self._fail(self._states.trouble)
        elif self.in_control:
            self._interruptions += 1
        if self._command is None:
            self._gravity.start(self._states.time)
        self._tracker.interrupt(released=not self.in_control)
        self.in_control = True
        self._choose_law()
        self._hold_here(keep_integral=False)

    def _sound(self, alarm: float) -> None:
        cause = alarm_cause(alarm, self._tracker, self._arm, self._states)
        # An integral that has grown against an obstacle would throw the arm when it is freed.
        self._hold_here(keep_integral=alarm in (Alarm.SPEEDING, Alarm.OUT_OF_RANGE))
        self._fail(cause, yielding=alarm == Alarm.COLLIDED and self._tuning.reaction == "yield")

    def _check_gravity(self) -> None:
        mistake = self._gravity.mistake(self._tracker)
        if mistake and not self._fault:
            self._brake()
            self._fail(mistake)
        self._choose_law()

    def _let_go(self, cause: str | None) -> Command | None:
        """Without states there is no feedback, and silence would leave the last torque applied."""
        if not self.in_control:
            return None
        self.in_control = False
        self._fail(cause)
        self._stopping_until = -math.inf
        q = np.array(self._states.q)
        self._switch_to(Spline.holding(q, self._states.time))
        command = np.array([q, np.zeros_like(q), self._tracker.memory[ROW.holding]])
        self._command = self._in_drivers_terms(command)
        return self._command

    def _in_drivers_terms(self, command: Command) -> Command:
        if self._states.turns:
            command = command.copy()
            command[0] -= self._states.turns
        return command

    def _status(self, refusal: str | None, trail: list[tuple[float, ...]]) -> Status:
        states, plan, memory = self._states, self._tracker.plan, self._tracker.memory
        saturated = zip(self._arm.names, memory[ROW.saturated].tolist(), strict=True)
        return Status(
            refusal=refusal,
            phase=self.phase,
            law=self._tracker.law,
            unready=self._unready(),
            enabled=self._enabled,
            commanding=self._engaged,
            fault=self._fault,
            interruptions=self._interruptions,
            plan=self._plans,
            plan_start=plan.times.item(0),
            rest=plan.rest.tolist(),
            time=states.time,
            stamp=states.stamp,
            stamps_advance=states.stamps_advance,
            states=states.count,
            period=states.period,
            missed=states.missed,
            doubted=states.doubted,
            trouble=states.trouble,
            missing=states.missing,
            estimated=states.estimated,
            bandwidth=self._tuning.bandwidth_at(states.period),
            posture=list(states.posture),
            reference=memory[: ROW.command].tolist(),
            measured=[list(states.q), list(states.v)],
            peak_errors=memory[ROW.peak_error].tolist(),
            command=memory[ROW.command].tolist(),
            saturated=[name for name, time in saturated if time],
            wrench=self._tracker.tool_memory[SENSING.wrench].tolist(),
            sensor="in use" if self._tracker.sensor.in_use else self._sensor_trouble or "",
            trail=trail,
        )
