"""Where the tool was during a log."""

import numpy as np

from ..codegen import Array
from ..parameters.arm import Arm
from .log import Log, Points, Series
from .timeline import Timeline

_SAME = 1e-6  # in each entry of a pose's matrix


class ToolTrack:
    """From the states if the description has the tool, and else from ~/current_pose, at 50 Hz."""

    def __init__(self, log: Log, arm: Arm | None, states: Series, timeline: Timeline) -> None:
        self._states, self._timeline = states, timeline
        self._root = next(iter(log.tool_poses), "")
        self._reported = log.tool_poses.get(self._root)
        fits = arm and set(states.names) <= set(arm.robot.joint_names) and not arm.model.closures
        self._arm = arm if fits else None
        self.link = self._arm.tool if self._arm else None
        if self._arm and self._reported:
            self.link = self._link_at(self._arm, self._reported)

    @property
    def known(self) -> bool:
        return bool(self.link or self._reported)

    def poses(self, times: Array) -> Array:
        """4x4, in the root link."""
        if self._arm and self.link:
            return self._arm.robot.frame(self.link).pose(self._postures(self._arm, times))
        assert self._reported
        at = self._timeline.of_stamps(self._reported.stamps, self._reported.arrivals)
        entries = matrices(self._reported.values).reshape(-1, 16).T
        return np.transpose([np.interp(times, at, x) for x in entries]).reshape(-1, 4, 4)

    def frames(self, name: str, times: Array) -> Array | None:
        """Of a goal's frame_id, or None for one that cannot be placed."""
        if name in ("", self._root):
            return np.tile(np.eye(4), (len(times), 1, 1))
        if self._arm and name in self._arm.robot.link_names:
            return self._arm.robot.frame(name).pose(self._postures(self._arm, times))
        return None

    def _postures(self, arm: Arm, times: Array) -> Array:
        at = [arm.model.q_indices[arm.model.joint(name)][0] for name in self._states.names]
        postures = np.tile(arm.robot.neutral, (len(times), 1))
        postures[:, at] = self._timeline.positions(self._states, times)
        return postures

    def _link_at(self, arm: Arm, reported: Points) -> str | None:
        """A log does not name the controller's tool_frame, but its poses give it away."""
        some = np.linspace(0, len(reported.stamps) - 1, 5).astype(int)
        times = self._timeline.of_stamps(reported.stamps[some], reported.arrivals[some])
        pairs = [*zip(self._postures(arm, times), matrices(reported.values[some]), strict=True)]
        for link in (*filter(None, [arm.tool]), *reversed(arm.robot.link_names)):
            if np.median([np.abs(arm.pose(link, q) - X).max() for q, X in pairs]) < _SAME:
                return link
        return None


def matrices(poses: Array) -> Array:
    """From rows of xyz and an xyzw quaternion. NaN for one that is no rotation."""
    lengths = np.linalg.norm(poses[:, 3:], axis=1, keepdims=True)
    quaternions = poses[:, 3:] / np.where(lengths > 0, lengths, np.nan)
    u, w = quaternions[:, None, :3], quaternions[:, None, 3:]
    turned = np.cross(u, np.eye(3))  # each row is u × an axis
    X = np.tile(np.eye(4), (len(poses), 1, 1))
    X[:, :3, :3] += 2 * (w * turned + np.cross(u, turned)).transpose(0, 2, 1)
    X[:, :3, 3] = poses[:, :3]
    return X
