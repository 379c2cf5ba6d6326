"""The robot in a browser, through viser."""

import io
from collections import deque
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError, missing_extra
from ..logs.plotting import effort_unit
from ..model import Body
from ..parameters.arm import Arm
from ..parameters.clearance import Clearance
from .clearance import ClearanceView
from .shapes import add_shapes, placed, skeleton

_TRAIL = 600  # points
_ARROW = 0.01  # m for each N
_ORANGE, _BLUE, _RED = (235, 130, 30), (40, 110, 220), (220, 40, 40)


def require_viewer() -> None:
    if not find_spec("viser") or not find_spec("trimesh"):
        raise missing_extra("the viewer", "view", "viser trimesh pycollada")


class Snapshot(NamedTuple):
    """By the joints' names. What is not known is left out."""

    positions: dict[str, float]
    efforts: dict[str, float]
    reference: dict[str, float]
    force: tuple[str, Array] | None  # on the tool, in the axes of that link
    report: dict[str, str]  # the controller's diagnostics


class Viewer:
    def __init__(self, arm: Arm, source: Path, host: str, port: int) -> None:
        import viser

        self._arm, self._tool = arm, arm.require_tool("the viewer")
        self._q = arm.robot.neutral
        with redirect_stdout(io.StringIO()):  # its banner
            self.server = viser.ViserServer(host, port, "robodyn", verbose=False)
        self.url = f"http://{host}:{self.server.get_port()}"
        scene, gui = self.server.scene, self.server.gui
        gui.configure_theme(show_share_button=False, show_logo=False)
        self._size = max(
            float(np.linalg.norm(np.diff(skeleton(arm, self._q), axis=1), axis=2).sum()), 0.1
        )
        self.server.initial_camera.position = self._size * np.array([0.8, 0.8, 0.65])
        self.server.initial_camera.look_at = self._size * np.array([0.1, 0.06, 0.26])
        scene.configure_default_lights(cast_shadow=False)  # which are slow without a GPU
        scene.add_grid("/floor", 2 * self._size, 2 * self._size, cell_size=0.1, section_size=0.5)
        self._bodies = add_shapes(scene, arm, source, 0.025 * self._size)
        self._target = scene.add_frame(
            "/reference", axes_length=0.08 * self._size, axes_radius=0.003 * self._size
        )
        self._ghost, self._line = (
            self._lines(*each) for each in (("/ghost", _BLUE), ("/trail", _ORANGE))
        )
        self._trail: deque[Array] = deque(maxlen=_TRAIL)
        self._arrow: Any = None
        self._state = gui.add_text(
            "State", "waiting for joint states", multiline=True, disabled=True
        )
        self._force = gui.add_text("Force", "", disabled=True)
        self._clearance = ClearanceView(self.server, self._size)
        self._bars = {
            body.name: (gui.add_text(body.name, "", disabled=True), gui.add_progress_bar(0.0))
            for body in arm.bodies
        }

    def show(self, snapshot: Snapshot) -> None:
        arm, self._q = self._arm, self._posture(snapshot.positions)
        poses = arm.body_poses(self._q)
        X = arm.pose(self._tool, self._q)
        with self.server.atomic():
            for handle, pose in zip(self._bodies, poses, strict=True):
                handle.position, handle.wxyz = placed(pose)
            self._show_reference(snapshot.reference)
            self._clearance.show(self._q)
            self._show_trail(X[:3, 3])
            self._show_force(X[:3, 3], snapshot.force)
            for body in arm.bodies:
                self._show_effort(body, snapshot.efforts.get(body.name, np.nan))
            report = snapshot.report
            state = (
                f"{report['mode']} mode, {report['state']}" if "mode" in report else "no controller"
            )
            if limits := report.get("servo_limits"):
                state += f"; limited by {limits}"
            self._state.value = f"fault: {report['fault']}" if report.get("fault") else state

    def show_clearance(self, tool: str, given: Clearance) -> None:
        """`tool` is the controller's, if it names one."""
        self._clearance.configure(replace(self._arm, tool=tool or self._tool), given)

    def forget_trail(self) -> None:
        self._trail.clear()

    def add_handle(self, on_pose: Callable[[Array], None], *, live: bool = False) -> None:
        """At the tool as it stands now. It gives xyz and xyzw when a drag ends, or all along."""
        position, wxyz = placed(self._arm.pose(self._tool, self._q))
        handle = self.server.scene.add_transform_controls(
            "/handle", 0.2 * self._size, depth_test=False, position=position, wxyz=wxyz
        )
        listen = handle.on_update if live else handle.on_drag_end
        listen(lambda _: on_pose(np.append(handle.position, np.roll(handle.wxyz, -1))))

    def _posture(self, positions: dict[str, float]) -> Array:
        model, q = self._arm.model, self._q.copy()
        for i in model.independent:
            if np.isfinite(x := positions.get(model.bodies[i].name, np.nan)):
                q[model.q_indices[i][0]] = x
        if model.closures:
            with suppress(ArgumentError):
                return self._arm.whole(q[self._arm.q_indices], q)
        return q

    def _lines(self, name: str, colour: tuple[int, int, int]) -> Any:
        return self.server.scene.add_line_segments(
            name, np.zeros((1, 2, 3)), colour, thickness=0.004 * self._size, thickness_units="world"
        )

    def _show_reference(self, reference: dict[str, float]) -> None:
        self._ghost.visible = self._target.visible = bool(reference)
        if reference:
            q = self._posture(reference)
            self._ghost.points = skeleton(self._arm, q)
            self._target.position, self._target.wxyz = placed(self._arm.pose(self._tool, q))

    def _show_trail(self, point: Array) -> None:
        if not self._trail or np.linalg.norm(point - self._trail[-1]) > 1e-3 * self._size:
            self._trail.append(point)
            points = np.array([self._trail[0], *self._trail])
            self._line.points = np.stack([points[:-1], points[1:]], axis=1)

    def _show_force(self, point: Array, given: tuple[str, Array] | None) -> None:
        size = float(np.linalg.norm(given[1])) if given else np.nan
        self._force.value = f"{size:.1f} N" if np.isfinite(size) else "not known"
        if self._arrow:
            self._arrow.visible = False
        if given and size > 1:
            frame = given[0] if given[0] in self._arm.robot.link_names else self._tool
            length = _ARROW * self._arm.pose(frame, self._q)[:3, :3] @ given[1]
            ends = np.array([[point - length, point]])
            self._arrow = self._arrow or self.server.scene.add_arrows(
                "/force", ends, _RED, shaft_radius=0.005, head_radius=0.012, head_length=0.025
            )
            self._arrow.points, self._arrow.visible = ends, True

    def _show_effort(self, body: Body, effort: float) -> None:
        text, bar = self._bars[body.name]
        known, limit = np.isfinite(effort), body.limits.effort
        of = f" of {limit:g}" if np.isfinite(limit) else ""
        text.value = f"{round(effort, 1) + 0:.1f}{of} {effort_unit(body)}" if known else "not known"
        bar.value = round(min(100 * abs(effort) / limit, 100.0)) if known else 0
