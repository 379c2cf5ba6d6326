"""Decides what is sent: the phases, the faults, and the way from any motion to a hold."""

import math

import numpy as np

from ..codegen import Array
from ..motion import Spline, State
from ..robot.setup import Arm
from . import law, orders
from .diagnosis import alarm_cause, gravity_mistake
from .joint_states import JointStates, Reading, Verdict
from .law import ROW
from .orders import Order, Phase, Status
from .settings import ControllerSettings
from .setup import effort_limits, envelope_of, tuning_of
from .tracker import Push, Tracker

_STILL = 0.05  # rad/s or m/s: a measured velocity under this is noise, and is left to feedback
_GRAVITY_CHECKS = 0.3, 0.6, 0.9, 1.2, 1.5  # s after the first command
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
        self._effort = effort_limits(arm, settings)
        self._tracker = Tracker(arm, settings, self._tuning)
        self._states = JointStates(arm, settings.faults.state_timeout)
        self._timeout = math.inf if simulated_time else settings.faults.state_timeout
        self._enabled = self._engaged = settings.start_enabled  # engaged: ever enabled
        self._fault: str | None = None
        self._fatal = False
        self._interruptions = 0
        self._command: Command | None = None
        self.in_control = False  # false before the first command, and after a last one
        self._states_stopped = False
        self._plans = 0
        self._stopping_until = -math.inf
        self._gravity_checks: list[float] = []
        self._gravity_doubted = False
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

    def step(self, reading: Reading, now: float) -> Command | None:
        states = self._states
        verdict = states.update(reading, now)
        if verdict is not Verdict.FRESH or not self.in_control:
            if not self._engaged or self.finished or verdict is Verdict.INCOMPLETE:
                return None
            if verdict is Verdict.BROKEN:
                return self._let_go(states.trouble)
            if verdict is Verdict.DOUBTFUL or (
                verdict is Verdict.REPEATED and self._command is not None
            ):
                return self._command
            self._resume(verdict)
        tracker = self._tracker
        alarm = tracker.step(states)
        if alarm:
            self._sound(alarm)
        elif self._gravity_checks and states.time > self._gravity_checks[0]:
            self._check_gravity()
        self._command = self._in_drivers_terms(tracker.memory[:3])
        return self._command

    def watch(self, now: float) -> Command | None:
        """Gives the one last command when states have stopped, or when a shutdown is complete."""
        states = self._states
        if self.in_control and (self._states_stopped or now - states.heard > self._timeout):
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
            case orders.Report(restart_peaks=True):
                status = self._status(None)
                self._tracker.memory[ROW.peak_error] = 0.0
                return status
            case orders.Brake():
                self._brake()
            case orders.Enable(True):
                refusal = self._enable()
            case orders.Enable(False):
                self._disable()
            case orders.ResetFault():
                refusal = self._reset_fault()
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
            case orders.StatesStopped():
                self._states_stopped = self.in_control
            case orders.ShutDown():
                self.shutting_down = True
                self._disable()
        return self._status(refusal)

    def abandon(self, cause: str, *, commanding: bool = False) -> None:
        """Brake and hold for good, since the controller's other process is gone."""
        self._fault, self._fatal = cause, True
        self._engaged = self._engaged or commanding
        self._brake()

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
        self._fault = None
        return None

    def _unready(self) -> str | None:
        match self.phase:
            case "active":
                return None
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
        self._tracker.push = None

    def _resume(self, verdict: Verdict) -> None:
        """Take hold of an arm that we did not have, or that is not where it was."""
        if self.in_control and verdict is Verdict.ARM_JUMPED:
            self._fault = self._fault or self._states.trouble
        elif self.in_control:
            self._interruptions += 1
        has_feedback = self._settings.output != "drive_setpoints"
        if self._command is None and self._settings.faults.check_gravity and has_feedback:
            self._gravity_checks = [self._states.time + delay for delay in _GRAVITY_CHECKS]
        if not self.in_control:
            self._tracker.release()
        self.in_control, self._states_stopped = True, False
        self._hold_here(keep_integral=False)

    def _sound(self, alarm: float) -> None:
        cause = alarm_cause(alarm, self._tracker.memory, self._arm, self._states.q, self._states.v)
        self._fault = self._fault or cause
        # An integral that has grown against an obstacle would throw the arm when it is freed.
        self._hold_here(keep_integral=alarm in (law.SPEEDING, law.OUT_OF_RANGE))

    def _check_gravity(self) -> None:
        """Twice in a row, since a push may happen to look like the arm's weight."""
        del self._gravity_checks[0]
        mistake = gravity_mistake(self._tracker.memory, self._settings, self._effort)
        if mistake and self._gravity_doubted and not self._fault:
            self._fault = mistake
            self._brake()
        self._gravity_doubted = bool(mistake) and not self._tracker.push

    def _let_go(self, cause: str | None) -> Command | None:
        """Without states there is no feedback, and silence would leave the last torque applied."""
        if not self.in_control:
            return None
        self.in_control, self._fault = False, self._fault or cause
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

    def _status(self, refusal: str | None) -> Status:
        states, plan, memory = self._states, self._tracker.plan, self._tracker.memory
        saturated = zip(self._arm.names, memory[ROW.saturated].tolist(), strict=True)
        return Status(
            refusal=refusal,
            phase=self.phase,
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
        )
