"""IK for a goal of the tool: on the arm's present branch, or a refusal that gives the cause."""

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..parameters.arm import Arm
from ..robot.ik import IKResult, Solver
from ..spatial import rotation
from .poses import pose_of

_TOLERANCE = 1e-10  # differences of the solutions become accelerations
_REACHED = 5e-5, 1e-3  # m, rad: leaves room for a typed quaternion on an arm of few joints
_TURNS, _LARGEST_TURN = 100, 0.3  # steps toward the nearest orientation, and rad in each
_SPREADS = np.geomspace(0.2, 3.0, 256)  # rad from one solution, of the seeds for others
_DISTINCT = 0.2  # rad or m


class Reach:
    """`posture` is the whole robot's q, from which the joints that are not driven are taken."""

    def __init__(self, arm: Arm, link: str) -> None:
        self._arm, self._frame = arm, arm.robot.frame(link)
        compiled, free = arm.robot._compiled, [np.inf] * arm.model.nq
        self._limited = Solver(compiled, link, arm.joints)
        self._free = Solver(compiled, link, arm.joints, ([-x for x in free], free))
        self._lower, self._upper = (x[arm.q_indices] for x in (arm.robot.lower, arm.robot.upper))
        self._periodic = np.array([body.joint.periodic for body in arm.bodies])
        # This compiles it now, and not at the first goal.
        self._limited.solve(self._frame.pose(arm.robot.neutral), None, _TOLERANCE, restarts=False)

    def step(self, target: Array, seed: Array, posture: Array, where: str, nearest: bool) -> Array:
        """Near `seed`. With `nearest`, the orientation may be the nearest that the arm can give."""
        whole = self._arm.whole(seed, posture)
        found = self._limited.solve(target, whole, _TOLERANCE, restarts=False)
        if nearest and not found.converged:
            found = self._position_first(target, whole)
        if not _reached(found):
            raise ArgumentError(f"{where} {self._cause(target, whole, found)}")
        return found.q[self._arm.q_indices]

    def goal(self, target: Array, seed: Array, posture: Array, most: float, nearest: bool) -> Array:
        """A joint that would pass a limit turns the other way round, if that is under `most`."""
        whole, at = self._arm.whole(seed, posture), self._arm.q_indices
        found = self._limited.solve(target, whole, _TOLERANCE, restarts=False)
        q, why = found.q[at], np.full(len(seed), False)
        if not _reached(found):
            free = self._free.solve(target, whole, _TOLERANCE, restarts=False)
            below, above = free.q[at] < self._lower, free.q[at] > self._upper
            q, why = free.q[at] + 2 * np.pi * self._periodic * (1.0 * below - above), below | above
            if not (_reached(free) and (self._lower <= q).all() and (q <= self._upper).all()):
                q, why = self.step(target, seed, posture, "the pose", nearest), why & False
        travel = np.abs(q - seed)
        if travel[k := int(travel.argmax())] > most:
            reason = " the other way round, since its position limit is in the way" * int(why[k])
            raise ArgumentError(
                f"joint {self._arm.names[k]!r} would travel {travel[k]:.3g}{reason}: more than "
                f"move.max_travel ({most:g}). Raise that, or go by a pose in between"
            )
        return q

    def others(self, goal: Array, seed: Array, posture: Array, most: float) -> Array:
        """Rows with the tool's pose at `goal`, within `most` of `seed`, the nearest first."""
        arm, random = self._arm, np.random.default_rng(0)
        spread = _SPREADS[:, None] * np.where(self._periodic, 1.0, 0.25)
        starts = np.clip(random.normal(goal, spread), self._lower, self._upper)
        target = self._frame.pose(arm.whole(goal, posture))
        found = self._limited.solve(target, arm.whole(starts, posture), _TOLERANCE, restarts=False)
        q = found.q[found.converged][:, arm.q_indices]
        turned = q - 2 * np.pi * self._periodic * np.round((q - seed) / (2 * np.pi))
        q = np.where((self._lower <= turned) & (turned <= self._upper), turned, q)
        q = q[np.unique(np.round((q - goal) / _DISTINCT), axis=0, return_index=True)[1]]
        q = q[np.abs(q - seed).max(axis=1) <= most]
        return np.take(q, np.argsort(np.linalg.norm(q - seed, axis=1)), axis=0)

    def _position_first(self, target: Array, whole: Array) -> IKResult:
        """Turns the tool with those motions that leave its position, for as long as that helps."""

        def placed(seed: Array) -> tuple[IKResult, Array]:
            found = self._limited.solve(target[:3, 3], seed, _TOLERANCE, restarts=False)
            turn = target @ np.linalg.inv(self._frame.pose(found.q))
            return found, np.array([*rotation.log(pose_of(turn)[3:].tolist())])

        (best, error), share = placed(whole), 1.0
        for _ in range(_TURNS if best.converged else 0):
            J = self._frame.jacobian(best.q)[:, self._arm.v_indices]
            q = best.q[self._arm.q_indices]
            step = _turning(J, error)
            stuck = np.where(step > 0, q >= self._upper, q <= self._lower)
            step = _turning(J * ~stuck, error) * ~stuck if stuck.any() else step
            if (size := share * np.abs(step).max()) < _TOLERANCE:
                break
            step *= share * min(_LARGEST_TURN / size, 1.0)
            found, left = placed(self._arm.whole(q + step, best.q))
            if found.converged and left @ left <= error @ error:
                best, error = found, left
            else:
                share /= 2
        return best

    def _cause(self, target: Array, whole: Array, found: IKResult) -> str:
        arm = self._arm
        free = self._free.solve(target, whole, _TOLERANCE, restarts=False)
        q = free.q[arm.q_indices]
        inside = np.clip(q, self._lower, self._upper)
        k = int(np.abs(q - inside).argmax())
        if _reached(free) and q[k] != inside[k]:
            return (
                f"is out of reach from the arm's present posture, since joint {arm.names[k]!r} "
                f"would pass its position limit of {inside[k]:.4g}: {q[k]:.4g}. Send a joint "
                "trajectory to another posture first"
            )
        if _reached(self._limited.solve(target, whole, _TOLERANCE, restarts=True)):
            return (
                "needs another branch than that of the arm's present posture. Send a joint "
                "trajectory to that branch first"
            )
        words = (
            f"is out of reach: from its present posture the tool comes no nearer than "
            f"{1e3 * found.position_error:.3g} mm and {found.rotation_error:.3g} rad"
        )
        if self._limited.solve(target[:3, 3], whole, _TOLERANCE, restarts=False).converged:
            words += ". With move.orientation: nearest, it reaches the position"
        return words


def _reached(found: IKResult) -> bool:
    return bool(found.position_error <= _REACHED[0] and found.rotation_error <= _REACHED[1])


def _turning(J: Array, error: Array) -> Array:
    spare = np.eye(J.shape[1]) - np.linalg.pinv(J[:3], 1e-9) @ J[:3]
    turns = J[3:] @ spare
    step: Array = turns.T @ np.linalg.solve(turns @ turns.T + 1e-4 * np.eye(3), error)
    return step
