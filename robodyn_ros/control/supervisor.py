"""Decides what is sent: the phases, the faults, and the way from any motion to a hold."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..motion import Spline, Waypoints
from ..recording.cdr import Reading
from ..robot.setup import Arm
from . import orders
from .diagnosis import GravityCheck, alarm_cause
from .joint_states import JointStates, Verdict
from .laws.terms import ROW, SENSING, Alarm
from .orders import Order, Phase, Status
from .settings import ControllerSettings
from .setup import effort_limits, tuning_of
from .silence import Silence
from .stopping import Brakes, Start, spline_of, start_of_stop
from .tracker import Push, Tracker

_TRAIL_PERIOD, _LONGEST_TRAIL = 0.0095, 1000  # s, and rows that may await the node
_PAUSED = 1.5  # s without a state, after which a shutdown stops waiting for the arm to brake
_SETTLING, _RESTING = 0.3, 0.01  # s after a stop, and rad/s or m/s
_BLOCKED, _RUN_ON = 5e-4, 0.02  # rad or m from the reference: with the integrator, and without

Command = Array  # rows of position, velocity and effort, by joint


class Supervisor:
    """Call `step` with new joint states, `watch` often, and `handle` with each order.

    The first two return what to send, if anything. `now` is a steady clock in s.
    """

    def __init__(
        self, arm: Arm, settings: ControllerSettings, *, simulated_time: bool = False
    ) -> None:
        self._arm, self._settings = arm, settings
        self._tuning, timeout = tuning_of(arm, settings), settings.faults.state_timeout
        self._tracker = Tracker(arm, settings, self._tuning)
        self._brakes = Brakes(arm, settings, self._tuning)
        self._states = JointStates(
            arm,
            timeout,
            with_efforts=settings.observer.torque == "effort",
            simulated=simulated_time,
        )
        self._gravity = GravityCheck(
            bool(settings.robot_adds_gravity),
            effort_limits(arm, settings),
            wanted=settings.faults.check_gravity and settings.output != "drive_setpoints",
        )
        self._yielding = False  # whether the fault lets the arm float
        self._sensor_trouble: str | None = None
        self._trail: deque[tuple[float, ...]] = deque(maxlen=_LONGEST_TRAIL)
        self._marked = -math.inf  # when the trail got its last row
        self._silence, self._pause = (
            Silence(math.inf if simulated_time else timeout),
            Silence(_PAUSED),
        )
        self._enabled = self._engaged = settings.start_enabled  # engaged: ever enabled
        self._fault: str | None = None
        self._fatal = False
        self._interruptions = 0
        self._command: Command | None = None
        self.in_control = False  # false before the first command, and after a last one
        self._stale_count = -1  # of states, when the node last found that they had stopped
        self._plans = 0
        self._goal: Spline | None = None  # kept through a stop, since freeing one may take long
        self._dropped = ""
        self._braking_until = self._stopping_until = -math.inf  # the latter refuses goals
        self._settles = math.inf
        self._coasting: Array | None = None  # the direction of each joint that has yet to rest
        self.stamp = 0  # of the state that the last command answers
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

    def step(self, readings: Sequence[Reading], now: float) -> Command | None:
        """Of several states of the arm, only the last is answered."""
        states, tracker, verdict = self._states, self._tracker, Verdict.INCOMPLETE
        for reading in readings:
            found = states.update(reading, now)
            states.missed += found is verdict is Verdict.FRESH
            if found >= min(verdict, Verdict.FRESH) and found is not Verdict.INCOMPLETE:
                verdict, self.stamp = max(verdict, found), reading.stamp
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
            if self._command is None and (cause := states.impossible()):
                self._fail(cause)
                return None
            self._resume(verdict)
        if tracker.law != "joint":
            self._attend_to_contact()
        try:
            alarm = tracker.step(states)
        except ArgumentError as error:
            self._fail(str(error))
            alarm = tracker.step(states)
        # Without its integrator, a loaded joint would sink by the tracking error again and again.
        if alarm and not (tracker.alarmed and alarm == Alarm.STRAYING):
            self._sound(alarm)
        elif states.time > self._gravity.due:
            self._check_gravity()
        elif states.time > self._settles:
            self._settle()
        self._command = self._in_drivers_terms(tracker.memory[:3])
        return self._command

    def watch(self, now: float) -> Command | None:
        """Gives the one last command when states have stopped, or when a shutdown is complete."""
        states = self._states
        self._silence.update(states.count, now)
        if self.in_control and (stale := self._stale()):
            return self._let_go(stale)
        if self.shutting_down and not self.finished:
            paused = self._pause.update(states.count, now)
            if not self.in_control or states.time >= self._stopping_until or paused:
                self.finished = True
                return self._let_go(None)
        return None

    def handle(self, order: Order) -> Status:
        refusal = stop = None
        match order:
            case orders.Report(collect=True):
                status = self._status(None, None, [*self._trail])
                self._tracker.memory[ROW.peak_error] = 0.0
                self._trail.clear()
                return status
            case orders.Brake():
                stop = self._brake("it was stopped")
            case orders.Enable(True, at_start):
                refusal = self._enable(at_start)
            case orders.Withdraw():
                self._enabled = self._engaged = self.in_control = False
                self._dropped = "another controller has the arm"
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
                self._brakes.retune(tuning)
            case orders.StatesStopped(count):
                if self._states.stamp or self._states.zero_is_no_stamp:
                    self._stale_count = count
                self._states.zero_is_no_stamp |= not self._states.stamp
            case orders.ShutDown():
                self.shutting_down = True
                self._disable()
        self._choose_law()
        return self._status(refusal, stop, [])

    def abandon(self, cause: str, *, commanding: bool = False, for_good: bool = True) -> None:
        """Brake and hold, since the controller's other process is gone."""
        self._fault, self._fatal, self._yielding = cause, for_good, False
        self._engaged = self._engaged or commanding
        self._halt(cause)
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
                self._hold_here(self._dropped if not self._enabled else "the mode was changed")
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

    def _stale(self) -> str | None:
        if self._silence.too_long or self._states.count == self._stale_count:
            return f"no fresh joint state for {self._settings.faults.state_timeout:g} s"
        return None

    def _enable(self, at_start: bool) -> str | None:
        states = self._states
        if self._fault:
            return f"call ~/reset_fault first: {self._fault}"
        if self.shutting_down:
            return "it is shutting down"
        if not states.count and not at_start:
            lacking = f"no joint state has come for {', '.join(states.missing or self._arm.names)}"
            return lacking if states.missing else states.trouble or lacking
        if not at_start and (stale := self._stale()):
            return f"{stale}; is the driver running?"
        if not self.in_control and (cause := states.impossible()):
            return cause
        self._enabled = self._engaged = True
        return None

    def _disable(self) -> None:
        if self._enabled:
            self._enabled, self._dropped = False, "the controller was disabled"
            self._halt(self._dropped)

    def _reset_fault(self) -> str | None:
        if self._fatal:
            return f"restart the controller: {self._fault}"
        if self._fault and not self.in_control:
            return f"joint states have not come back: {self._fault}"
        if self._fault and self._tracker.memory[ROW.alarm].any():
            self._hold_here(self._fault)
        self._fault, self._yielding, self._tracker.alarmed = None, False, False
        self._tracker.restore_gains()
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
        self._switch_to(plan, 0.0 if order.deadline is not None else time - plan.times.item(0))
        self._goal = plan
        return None

    def _switch_to(self, plan: Spline, delay: float = 0.0) -> None:
        self._plans += 1
        self._braking_until, self._settles = -math.inf, math.inf
        self._tracker.follow(plan, delay)

    def _measured(self) -> tuple[Start, bool]:
        states, top = self._states, self._brakes.envelope.velocity
        reference = self._tracker.reference(states.time)
        return start_of_stop(reference, np.array(states.q), np.array(states.v), top)

    def _stop_from(self, start: Start, cause: str) -> Waypoints | None:
        states, tracker, self._dropped = self._states, self._tracker, cause
        stop = self._brakes.stop(start, tracker, states.time, np.array(states.posture))
        self._switch_to(spline_of(stop) if stop else Spline.holding(start.q, states.time))
        self._braking_until = tracker.ends
        return stop

    def _brake(self, cause: str) -> Waypoints | None:
        """From the reference, so that the torque does not jump, unless the arm has left that."""
        tracker, time = self._tracker, self._states.time
        if not self.in_control or time < self._braking_until:
            return None
        start, astray = self._measured()
        stiff = tracker.law in ("joint", "own")
        if astray and stiff:
            tracker.restart()
        else:
            start = Start(*tracker.reference(time)[:2], np.ones_like(start.q))
        stop = self._stop_from(start, cause)
        if stiff:
            self._await_rest()
        return stop

    def _halt(self, cause: str) -> None:
        """A stop during which no goal is taken."""
        if self._tracker.law == "joint":  # under another, the change of law stops the arm
            self._brake(cause)
        self._stopping_until = self._braking_until
        self._tracker.fade_push(self._states.time)

    def _await_rest(self) -> None:
        self._settles, self._coasting = self._tracker.ends + _SETTLING, None

    def _settle(self) -> None:
        """After a stop, each joint is held where it first rests. Otherwise one that is blocked
        would be pushed for good, and one that has run on would swing back."""
        states, tracker, v = self._states, self._tracker, np.array(self._states.v)
        coasting = np.sign(v) if self._coasting is None else self._coasting
        rests = (coasting * v < _RESTING) & ((coasting != 0) | (self._coasting is None))
        off = rests & (np.abs(tracker.rest - states.q) > (_RUN_ON if tracker.alarmed else _BLOCKED))
        if off.any() and tracker.law in ("joint", "own"):
            self._switch_to(Spline.holding(np.where(off, states.q, tracker.rest), states.time))
            tracker.restart()
        self._coasting = coasting * ~rests
        self._settles = states.time if self._coasting.any() else math.inf

    def _hold_here(self, cause: str, *, shaking: bool = False) -> None:
        """From the measured state, for when the reference no longer tells where the arm is."""
        start = self._measured()[0]
        self._stop_from(
            start._replace(following=np.ones_like(start.q)) if shaking else start, cause
        )
        self._stopping_until = self._braking_until
        self._tracker.restart()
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
        self._hold_here(self._states.trouble)

    def _sound(self, alarm: float) -> None:
        cause = alarm_cause(alarm, self._tracker, self._arm, self._states)
        shaking, self._tracker.alarmed = alarm == Alarm.OSCILLATING, True
        if not (shaking and self._fault):
            self._hold_here(cause, shaking=shaking)
            self._await_rest()
        elif self._fault and "oscillates" not in self._fault:
            self._fault += f"; {cause}"
        self._fail(cause, yielding=alarm == Alarm.COLLIDED and self._tuning.reaction == "yield")

    def _check_gravity(self) -> None:
        mistake = self._gravity.mistake(self._tracker)
        if mistake and not self._fault:
            self._halt(mistake)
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

    def _status(
        self, refusal: str | None, stop: Waypoints | None, trail: list[tuple[float, ...]]
    ) -> Status:
        states, memory = self._states, self._tracker.memory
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
            dropped=self._dropped,
            plan_start=self._tracker.begins,
            plan_end=self._tracker.ends,
            stop=stop,
            rest=self._tracker.rest.tolist(),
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
            turns=states.turns,
            clamped=dict(states.clamped),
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
