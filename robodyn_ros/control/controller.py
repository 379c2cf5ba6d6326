"""The whole controller in a loop of the user's, without ROS."""

import math
import os
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array, as_floats
from ..errors import ArgumentError, RobodynWarning
from ..parameters.arm import Arm, described_arm
from ..parameters.clearance import room_of
from ..parameters.declarations import changed_and_fixed, parse
from ..parameters.files import controller_values
from .gripper import GripperState
from .host import Host
from .joint_states import ABSENT
from .mailbox import Request
from .planning.goal_manager import GoalManager
from .planning.goals import Goal
from .settings import ControllerSettings
from .status import Status, ask_here
from .step.codes import Ask
from .step.measurement import GAP, MOST_GAPS
from .targets import Target
from .verbs import Verbs, require_goal, require_values

_LATEST, _STANDSTILL = 1e12, 0.05  # s


class Controller(Verbs):
    """`urdf` is a path, XML text or a bundled robot's name. `parameters` are the node's, by their
    dotted names, or the path of a parameter file. Use it from one thread."""

    def __init__(
        self,
        urdf: str | os.PathLike[str],
        parameters: Mapping[str, object] | str | os.PathLike[str] | None = None,
    ) -> None:
        self._values = given_values(urdf, parameters)
        arm = described_arm(parse(ControllerSettings, self._values))
        if arm.tool and not self._values.get("sensor.frame"):  # as every six-vector is given
            point = self._values.get("sensor.point") or arm.tool
            self._values |= {"sensor.frame": arm.robot.link_names[0], "sensor.point": point}
        self._settings = parse(ControllerSettings, self._values)
        if self._settings.output == "drive_setpoints":
            raise ArgumentError(
                "output is drive_setpoints, but step returns efforts alone, which would then have "
                "no feedback: leave output out"
            )
        if unseen := _unseen_joints(arm, self._settings):
            words = (
                f"clearance: step is not given the joints {', '.join(unseen)}, so their links are "
                "checked in the neutral position only. Name a gripper's joint in gripper.joint, or "
                "cover its stroke with clearance.tool_spheres"
            )
            warnings.warn(words, RobodynWarning, stacklevel=2)
        self._host = host = Host(arm, self._settings, simulated=True)
        host.go_by_stamps()
        self._gaps = 0, math.nan  # how many in a row, and the time after the last
        self._ask = partial(ask_here, host, self._settings)
        self._goals = GoalManager(arm, self._settings, self._ask)
        self._goals.request(Request(Ask.ENABLE, True))
        self._call: Callable[[ArrayLike, ArrayLike], Array] = self._first_call
        self._cells, self._time = host.cells, host.time_cell
        self._no_velocity = np.full(len(arm.commanded), ABSENT)

    def step(
        self,
        time: float,
        q: ArrayLike,
        v: ArrayLike | None = None,
        wrench: ArrayLike | None = None,
        effort: ArrayLike | None = None,
    ) -> Array:
        """The efforts for the state at `time`, in s. Without `v`, it estimates the velocities.

        `wrench` is what the world applies to the tool, and `effort` the joints' measured torque.
        With gripper.joint, that joint comes last in `q`, `v`, `effort` and the result.
        After the first command, a bad measurement raises nothing: it is a fault, or is passed over.
        """
        try:
            if not 0.0 < time - self._cells[self._time] <= GAP:
                self._require_clock(time)
            self._cells[self._time] = time
        except ArgumentError:
            raise
        except (TypeError, ValueError, OverflowError):
            raise ArgumentError(f"time must be a finite number of s, not {time!r:.40}") from None
        if wrench is not None or effort is not None:
            self._sense(q, v, wrench, effort)
        return self._call(q, self._no_velocity if v is None else v)

    @property
    def joint_names(self) -> tuple[str, ...]:
        return self._host.arm.names

    @property
    def fault(self) -> str | None:
        return self._status.fault

    @property
    def moving(self) -> bool:
        """Whether a goal, a stream or a stop is under way."""
        return self._status.moving

    @property
    def servo_limits(self) -> tuple[str, ...]:
        """The names of the limits that have held a stream back in the last 0.15 s."""
        return self._status.servo_limits

    @property
    def reference(self) -> Array | None:
        """The joint positions that it tracks now, or None before the first step."""
        outputs = self._host.record["outputs"]
        return outputs["position"].copy() if self._host.commanded else None

    @property
    def gripper(self) -> GripperState | None:
        """None without gripper.joint."""
        return self._status.gripper

    def grip(self, position: float, max_effort: float | None = None) -> None:
        """Move the gripper's joint there, or press toward it with `max_effort`."""
        self._goals.grip(position, max_effort)

    def send(self, goal: Goal) -> None:
        self._goals.send(require_goal(goal))

    def aim(self, target: Target) -> None:
        self._host.aim(target)

    def stop(self) -> None:
        """Brake, let the wrench fade, and hold. The next goal is taken at any time."""
        self._goals.stop()

    def retune(self, values: Mapping[str, object]) -> None:
        """Change parameters that may change while it runs: all of these, or none."""
        settings = parse(ControllerSettings, {**self._values, **require_values(values)})
        if fixed := changed_and_fixed(self._settings, settings):
            raise ArgumentError(f"{fixed} is fixed at the start: make a new Controller")
        self._goals.retune(settings)
        self._values |= values

    def tare(self) -> None:
        """Take the present wrench as none."""
        self._goals.request(Request(Ask.TARE))

    def reset_fault(self) -> None:
        self._goals.request(Request(Ask.RESET_FAULT))

    @property
    def _status(self) -> Status:
        return self._ask(Request(Ask.REPORT))

    def _require_clock(self, time: float) -> None:
        """One odd interval is the step's to handle. With only such, nothing holds the arm."""
        if not -_LATEST < time < _LATEST:
            raise ValueError
        last, (count, after) = self._cells[self._time], self._gaps
        if time == last and self._host.record["stream"]["ahead"] > _STANDSTILL:
            raise ArgumentError(
                f"time has stayed at {time} for over {_STANDSTILL} s of steps: give the time of "
                "each measurement, in s and in double precision"
            )
        if time - last > (longest := max(GAP, self._settings.faults.state_timeout)):
            count = count + 1 if last == after else 1
            if count > MOST_GAPS:
                raise ArgumentError(
                    f"time advances by {time - last:g} in each step, and the limit is {longest:g} "
                    "s: give it in s, and step more often"
                )
            self._gaps = count, time

    def _first_call(self, q: ArrayLike, v: ArrayLike) -> Array:
        """No earlier command can stand in here, and zeros would drop the arm."""
        host, before = self._host, self._host.snapshot()
        efforts = host.answer(q, v)
        if not host.commanded:
            cause = self.fault or f"q is {q!r:.200}"
            host.restore(before)
            host.record["inputs"]["has_wrench"] = host.record["inputs"]["has_efforts"] = False
            raise ArgumentError(f"the first step needs the arm's true positions: {cause}")
        self._call = host.answer if host.own else host.call
        return efforts

    def _sense(self, *given: ArrayLike | None) -> None:
        """All is checked before anything is taken."""
        n, arrays = len(self._host.arm.commanded), {}
        for (name, size), value in zip(
            {"q": n, "v": n, "wrench": 6, "effort": n}.items(), given, strict=True
        ):
            if value is not None or name == "q":
                arrays[name] = array = as_floats(value, name)
                if array.shape != (size,):
                    raise ArgumentError(
                        f"{name} must have {size} numbers, not the shape {array.shape}"
                    )
        if "wrench" in arrays:
            self._host.arm.require_tool("a wrench")
            self._host.set_wrench("", arrays["wrench"])
        if "effort" in arrays:
            self._host.set_efforts(arrays["effort"][: len(self.joint_names)])


def _unseen_joints(arm: Arm, settings: ControllerSettings) -> list[str]:
    """Those that move a part of the cover. Unlike the node, this loop never hears of them."""
    model, room = arm.model, room_of(arm, settings.clearance)
    moving = {i for body in room.layout.bodies for i in model.lineage(body)} if room else set()
    leaders = {x.leader if (x := model.bodies[i].mimic) else i for i in moving}
    return [name for i in sorted(leaders) if (name := model.bodies[i].name) not in arm.commanded]


def parameter_values(parameters: object) -> dict[str, object]:
    if isinstance(parameters, str | os.PathLike):
        return controller_values(Path(parameters).expanduser(), ControllerSettings)
    if not isinstance(parameters, Mapping | None):
        raise ArgumentError(
            f"parameters must be a mapping or a file's path, not {parameters!r:.40}"
        )
    return dict(parameters or {})


def given_values(urdf: object, parameters: object) -> dict[str, object]:
    if not isinstance(urdf, str | os.PathLike):
        raise ArgumentError(f"urdf must be a path, XML text or a robot's name, not {urdf!r:.40}")
    values, text = parameter_values(parameters), os.fspath(urdf)
    is_xml = text.lstrip("\ufeff \t\r\n").startswith("<")
    return values | {"urdf": "" if is_xml else text, "robot_description": text if is_xml else ""}
