"""From a path of the tool to a motion of the joints, by IK on the present branch."""

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..parameters.arm import Arm
from .poses import matrix_of, pose_of, pose_rates, pose_spline, waypoints_of
from .reaching import Reach
from .spline import State
from .waypoints import Waypoints

MAX_PATH_DURATION = 600.0  # s
_SAMPLE_PERIOD = 0.01  # s
_PULL = 5.0  # per metre of the tool's travel
_AT_START = 0.01, 0.05  # m, rad: how far off a point that is due at once may be


class Tool:
    """`posture` is the whole robot's q, from which the joints that are not driven are taken."""

    def __init__(self, arm: Arm, link: str) -> None:
        self._arm, self._frame = arm, arm.robot.frame(link)
        self.reach = Reach(arm, link)
        neutral = arm.robot.neutral
        samples = np.random.default_rng(0).uniform(-1, 1, (4, len(arm.joints)))
        self._rank = int(np.linalg.matrix_rank(self._jacobians(samples, neutral), 1e-6).max())

    def pose(self, q: Array, posture: Array) -> Array:
        return self._frame.pose(self._arm.whole(q, posture))

    def trace(
        self,
        path: Waypoints,
        base: Array,
        start: State,
        time: float,
        posture: Array,
        home: Array,
        nearest: bool,
    ) -> Waypoints:
        """Joint waypoints after `time` that take the tool along a path in the frame `base`.

        Joints that the tool does not need drift toward `home`, as far as the tool travels.
        """
        if path.times[-1] - time > MAX_PATH_DURATION:
            raise ArgumentError(f"it lasts over {MAX_PATH_DURATION:g} s")
        state = self._pose_state(start, base, posture)
        points = waypoints_of(path, state.q)
        ahead = points.times > time + 1e-6
        if not ahead.any():
            raise ArgumentError("all its points are at or before the present")
        if not ahead[0] and points.times[0] >= time - 1e-6:
            apart = points.positions[0] - state.q
            shift, turn = np.linalg.norm(apart[:3]), 2 * np.linalg.norm(apart[3:])
            if shift > _AT_START[0] or turn > _AT_START[1]:
                raise ArgumentError(
                    f"its first point is due at once, and the tool is {1e3 * shift:.3g} mm and "
                    f"{turn:.3g} rad away from it"
                )
        spline, last = pose_spline(points[ahead], state, time)
        count = int(np.ceil((spline.end - time) / _SAMPLE_PERIOD))
        times = np.linspace(time, spline.end, count + 1)[1:]
        poses = spline.state(times).q
        q, solved = start.q, []
        steps = np.linalg.norm(np.diff(np.vstack([state.q, poses]), axis=0), axis=1)
        for t, pose, step in zip(times, poses, steps, strict=True):
            if len(q) > self._rank:
                spare = np.linalg.svd(self._jacobians(q, posture))[2][self._rank :]
                q = q + min(_PULL * step, 1.0) * spare.T @ (spare @ (home - q))
            where = f"the path at {t - time:.2f} s"
            q = self.reach.step(base @ matrix_of(pose), q, posture, where, nearest)
            solved.append(q)
        if not last.v.any():
            return Waypoints(times, np.array(solved))
        # It ends in motion, which bare positions cannot say.
        joints = np.vstack([start.q, solved])
        v = np.gradient(joints, np.append(time, times), axis=0, edge_order=2 if count > 1 else 1)
        return Waypoints(times, joints[1:], v[1:])

    def require_regular(self, points: Waypoints, time: float, posture: Array, least: float) -> None:
        strengths = np.linalg.svd(self._jacobians(points.positions, posture), compute_uv=False)
        ratios = strengths[:, self._rank - 1] / np.maximum(strengths[:, 0], 1e-300)
        if ratios.min() < least:
            k = int(ratios.argmin())
            raise ArgumentError(
                f"the path meets a singularity at {points.times[k] - time:.2f} s: the Jacobian's "
                f"singular values have a ratio of {ratios[k]:.2g}, under move.singularity"
            )

    def _jacobians(self, q: Array, posture: Array) -> Array:
        return self._frame.jacobian(self._arm.whole(q, posture))[..., self._arm.v_indices]

    def _pose_state(self, start: State, base: Array, posture: Array) -> State:
        def twist(q: Array, v: Array) -> Array:
            J = self._jacobians(q, posture)
            in_base: Array = ((J @ v).reshape(2, 3) @ base[:3, :3]).ravel()
            return in_base

        (q, v, a), h = start, 1e-5
        rate = (twist(q + h * v, v + h * a) - twist(q - h * v, v - h * a)) / (2 * h)
        in_base = np.asarray(np.linalg.solve(base, self.pose(q, posture)), dtype=float)
        return pose_rates(pose_of(in_base), twist(q, v), rate)
