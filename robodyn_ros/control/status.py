"""The step's record as planning reads it, with words for its codes."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from ..codegen.records import dtype_of
from ..motion import Spline, State, Waypoints
from ..motion.waypoints import segments_through
from ..parameters.arm import Arm
from .gripper import GripperState, state_of
from .host import Host
from .mailbox import Reply, Request
from .settings import ControllerSettings
from .step.codes import Activation, Cause, Law, Mode
from .step.measurement import PLAY
from .step.records import Controller
from .step.reference import Ramp
from .step.servo.records import Kind, Limit
from .step.settings import controller_sizes
from .targets import Tally

_WORDS = {
    Cause.TRACKING_ERROR: "{joint} has a tracking error of {value:.3g}{untuned}",
    Cause.SATURATED: "{joint} has been at its effort limit too long: it is blocked or overloaded",
    Cause.SPEEDING: "{joint} is over its velocity limit, at {value:.3g}",
    Cause.OUT_OF_RANGE: "{joint} is past its position limit, at {value:.4g}",
    Cause.COLLIDED: "a collision: {joint} feels {value:.3g} from outside",
    Cause.FORCE_UNMET: "the measured force does not follow the command: check the sensor, its axes "
    "and its tare, and that the arm is strong enough",
    Cause.CARRIED_AWAY: "under a target wrench, the tool is off by more than twice "
    "impedance.max_error or impedance.max_rotation_error",
    Cause.TRAVELLED: "the tool is more than hybrid.travel from its path: there is no surface",
    Cause.PULLED: "the measured force is opposite to the target: sensor.sign is likely wrong, or "
    "the sensor needs ~/tare",
    Cause.FORCE_TOO_HIGH: "the force on the tool is {value:.3g} N, over hybrid.max_force",
    Cause.OSCILLATING: "{joint} oscillates at {value:.3g} Hz, so its gains have backed off: "
    "measure armature and delay with `robodyn tune`, or lower gains.bandwidth",
    Cause.TORQUE_NOT_FINITE: "the control law gave a torque that is not finite",
    Cause.WRONG_GRAVITY: "feedback {weight}, so robot_adds_gravity is likely wrong: it is {adds}",
    Cause.OWN_LAW: "{reply.own_law}",
    Cause.SENSOR_STALE: "no wrench for {settings.sensor.timeout:g} s",
    Cause.SENSOR_UNMOUNTED: "{reply.unmounted}",
    Cause.STATES_STALE: "no fresh joint state for {settings.faults.state_timeout:g} s",
    Cause.NODE_HUNG: "the node's process has died or hung, and the loop holds the arm",
    Cause.NODE_DIED: "the node's process has died, and the loop {keeps} the arm",
    Cause.LOOP_DIED: "the loop's process has died or hung, and {holder} the arm",
    Cause.ROBOT_STOPPED: "the robot has stopped: {reply.robot_error}",
    Cause.POSITION_NOT_FINITE: "the position of {joint} is not finite",
    Cause.POSITION_IMPOSSIBLE: "{joint} is at {value:.4g}, far outside its range of "
    "{limits.lower:.4g} to {limits.upper:.4g}: the driver must report rad and m",
    Cause.POSITION_JUMPED: "{joint} jumped by {value:.3g}",
    Cause.CLOCK_JUMPED: "the stamps jumped by {value:.3g} s",
    Cause.NO_VELOCITIES: "a state came without velocities",
    Cause.IN_FAULT: "the controller is in a fault: {status.fault}",
    Cause.RESET_FIRST: "call ~/reset_fault first: {status.fault}",
    Cause.RESTART: "restart the controller: {status.fault}",
    Cause.STATES_GONE: "joint states have not come back: {status.fault}",
    Cause.NO_STATE: "{status.lacking}",
    Cause.NO_STATE_YET: "no joint state has come yet",
    Cause.SHUTTING_DOWN: "it is shutting down",
    Cause.DISABLED: "the controller is disabled",
    Cause.WAS_DISABLED: "the controller was disabled",
    Cause.BRAKING: "the arm is braking",
    Cause.GUIDED: "the arm is being guided",
    Cause.LATE: "the plan reached the loop too late",
    Cause.PUSHING: "the tool applies a target wrench; tare it at rest and out of contact",
    Cause.NO_WRENCH: "no wrench is heard, and the estimate needs an enabled arm with a tool_frame",
    Cause.STOPPED: "the arm was stopped",
    Cause.STREAMED: "a streamed target has replaced it",
    Cause.MODE_CHANGED: "the mode was changed",
    Cause.WITHDRAWN: "another controller has the arm",
    Cause.NO_GRIPPER_STATE: "no joint state has a usable position for the gripper's joint",
}
_UNTUNED = ". No armature is stated: if the joints are geared, run `robodyn tune`"
_PHASES = {Mode.ACTIVE: "active", Mode.STOPPING: "stopping"}
_STOP_SAMPLES = np.linspace(0.0, 1.0, 65)[:, None]


@lru_cache(maxsize=16)
def _dtype(n: int, nq: int) -> "np.dtype[Any]":
    dtype = dtype_of(Controller, controller_sizes(n, nq))
    assert dtype.names and dtype.names[-1] == "clearance"
    return dtype


def ask_here(host: Host, settings: ControllerSettings, request: Request) -> "Status":
    """Of a host in this process."""
    return Status(host.arm, settings, host.serve(request))


class Status:
    """Times are the controller's own. Of `settings`, it uses only what cannot change."""

    def __init__(self, arm: Arm, settings: ControllerSettings, reply: Reply) -> None:
        self._arm, self._settings, self._reply = arm, settings, reply
        dtype = _dtype(len(arm.joints), arm.model.nq)
        self._record = record = np.frombuffer(reply.record, dtype, 1)[0]
        self._stream, self._reference = stream, reference = record["stream"], record["reference"]
        self.time, self.period = float(stream["time"]), float(stream["period"]) or 1e-3
        self.stamp = round(stream["seconds"]) * 10**9 + round(1e9 * stream["fraction"])  # in ns
        self.states, self.missed, self.left_out = (
            int(stream[x]) for x in ("count", "missed", "left_out")
        )
        self.plan = int(reference["number"])  # counts the plans and stops
        self.plan_start, self.plan_end = float(reference["begins"]), float(reference["ends"])
        self.enabled, self.commanding = (
            bool(record["activation"] == Activation.ENABLED),
            bool(record["mode"]),
        )
        self.late = bool(record["refusal"] == Cause.LATE)
        self.missing = reply.missing

    @property
    def refusal(self) -> str | None:
        """Of the request that this answers."""
        return self._words(self._record["refusal"], self._stream["trouble"])

    @property
    def unready(self) -> str | None:
        """Why no goal would be taken."""
        return self._words(self._record["unready"], self._stream["trouble"])

    @property
    def dropped(self) -> str:
        """Why the step has last dropped a plan."""
        return self._words(self._record["braking"]["dropped"], self._stream["trouble"]) or ""

    @property
    def fault(self) -> str | None:
        events = self._record["fault"], self._record["oscillation"]
        causes = dict.fromkeys(self._words(event["cause"], event) for event in events)
        return "; ".join(filter(None, causes)) or None

    @property
    def trouble(self) -> str:
        """Why the last state that was left out was."""
        trouble = self._stream["trouble"]
        return self._words(trouble["cause"], trouble) or self._reply.malformed

    @property
    def phase(self) -> str:
        return "fault" if self.fault else _PHASES.get(self._record["mode"], "disabled")

    @property
    def in_control(self) -> bool:
        return bool(self._record["mode"] > Mode.FINISHED)

    @property
    def law(self) -> str:
        """In effect: a mode, or "own"."""
        return Law(int(self._record["law"])).name.lower()

    @property
    def moving(self) -> bool:
        return self.time < self.plan_end

    @property
    def stream(self) -> Kind:
        return Kind(int(self._record["servo"]["target"]["kind"]))

    @property
    def servo_limits(self) -> tuple[str, ...]:
        """Those that have lately held a stream back."""
        servo = self._record["servo"]
        joint = f" of {self._arm.names[int(servo['limited_joint'])]}"
        return tuple(
            limit.name.lower() + joint * (limit is Limit.POSITION)
            for limit in Limit
            if self.stream and servo["acted"][limit]
        )

    @property
    def easing(self) -> float | None:
        """The s in which a stream's acceleration can be taken back."""
        return float(self._record["servo"]["easing"]) if self.stream else None

    @property
    def targets(self) -> Tally:
        return self._reply.targets

    @property
    def state(self) -> State:
        """Of the reference."""
        return State(*(self._reference[name] for name in "qva"))

    @property
    def interruptions(self) -> int:
        return int(self._record["interruptions"])

    @property
    def bandwidth(self) -> float:
        return float(self._record["bandwidth"])

    @property
    def stamps_advance(self) -> bool:
        return bool(self._stream["ahead"] < self._settings.faults.state_timeout)

    @property
    def estimated(self) -> bool:
        return bool(self._stream["estimated"])

    @property
    def rest(self) -> Any:
        """Where the plan ends."""
        return self._reference["rest"]

    @property
    def turns(self) -> Any:
        return self._stream["turns"]

    @property
    def posture(self) -> Any:
        return self._stream["posture"] if self.states else self._arm.robot.neutral

    @property
    def reference(self) -> Any:
        """Rows of position and velocity."""
        outputs = self._record["outputs"]
        return np.array([outputs["position"] + self.turns, outputs["velocity"]])

    @property
    def measured(self) -> Any:
        return np.array([self._stream["q"], self._stream["v"]])

    @property
    def peak_errors(self) -> Any:
        return self._record["joints"]["reported_error"]

    @property
    def command(self) -> Any:
        return self._record["outputs"]["effort"].tolist()

    @property
    def wrench(self) -> Any:
        """Of the world on the tool, at its origin, in the root's axes."""
        return self._record["sensing"]["wrench"]

    @property
    def gripper(self) -> GripperState | None:
        return None if self._arm.gripper is None else state_of(self._record["gripper"])

    @property
    def grips(self) -> int:
        """Counts the gripper's targets, and the times that it was halted short of one."""
        return int(self._record["gripper"]["grips"])

    @property
    def grip(self) -> tuple[float, float]:
        """The gripper's target and its effort."""
        return float(self._record["gripper"]["target"]), float(self._record["gripper"]["effort"])

    @property
    def saturated(self) -> list[str]:
        return [self._arm.names[k] for k in np.flatnonzero(self._record["joints"]["saturated"])]

    @property
    def sensor(self) -> str:
        """Empty without one."""
        sensor = self._record["sensor"]
        return (
            "in use"
            if sensor["in_use"]
            else self._words(sensor["trouble"], self._stream["trouble"]) or ""
        )

    @property
    def clamped(self) -> dict[str, float]:
        """Joints that are not driven and are out of range, as they are reported."""
        model, reported = self._arm.model, self._record["inputs"]["posture"]
        others = set(model.independent) - set(self._arm.joints) - model.looped()
        places = {model.bodies[i].name: model.q_indices[i][0] for i in others if self.states}
        return {
            name: float(reported[at])
            for name, at in sorted(places.items())
            if abs(math.remainder(reported[at] - self.posture[at], math.tau)) >= PLAY
        }

    @property
    def guided_path(self) -> Any:
        """Of a guided arm: rows of a flag for the start of a motion, the time and the positions."""
        return (
            np.frombuffer(self._reply.guided_path).reshape(-1, len(self._arm.joints) + 2).tolist()
        )

    def stop(self, plan: Spline) -> Spline | None:
        """The one that has just begun on `plan`, if the arm was in motion."""
        stored = self._reference["ramp"]
        ramp = Ramp(*(stored[name] for name in Ramp._fields))
        if not self.moving:
            return None
        u = _STOP_SAMPLES * (self.plan_end - self.time) / ramp.duration
        states = State(*ramp.joint(..., u, *plan.state(self.time + ramp.plan_time(u[:, 0]))))
        points = Waypoints(self.time + ramp.duration * u[:, 0], *states)
        return Spline.ending_at(points.times, segments_through(points)[0], self.rest)

    @property
    def lacking(self) -> str:
        """Why there is no state."""
        lacking = f"no joint state has come for {', '.join(self.missing or self._arm.names)}"
        return lacking if self.missing else self.trouble or lacking

    def _words(self, cause: float, event: Any) -> str | None:
        if not cause:
            return None
        body, adds = self._arm.bodies[int(event["joint"])], bool(self._settings.robot_adds_gravity)
        franka = self._settings.host == "franka"
        return _WORDS[Cause(int(cause))].format(
            joint=f"joint {body.name!r}",
            limits=body.limits,
            value=event["value"],
            weight="carries all of the arm's weight" if adds else "pushes down by its whole weight",
            adds=str(adds).lower(),
            untuned="" if any(self._arm.model.armature) else _UNTUNED,
            holder="the robot stops" if franka else "the node holds",
            keeps="stops" if franka else "holds",
            settings=self._settings,
            reply=self._reply,
            status=self,
        )
