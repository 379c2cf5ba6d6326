"""Inertias, armature and friction from a log, by ridge regression toward the description."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..logs.log import Progress, quietly
from ..parameters.arm import Arm, with_inertias
from ..parameters.declarations import parse
from ..parameters.robot_settings import RobotSettings
from . import inertias
from .regressor import JOINT_TERMS, Regressor
from .ridge import minimise
from .samples import OVERSAMPLING, Samples

HELD_OUT = 0.2  # the end of the log
_BLOCKS, _BATCH = 10, 2000
_MOVING = 0.02  # rad/s or m/s. A slower joint may be held by friction or a brake.
_LEAST_SAMPLES = 150  # in which some joint moves: about 3 s
_DETERMINED = 0.5  # of the prior's spread


@dataclass(frozen=True)
class Fit:
    """`values` come from the whole log. The errors after are those of a fit to its first part."""

    arm: Arm
    regressor: Regressor
    samples: Samples  # whose torque includes gravity
    values: Array
    deviations: Array
    before: Array  # the measured torque less the description's, for each sample
    after: Array  # likewise

    @property
    def split(self) -> int:
        return round((1 - HELD_OUT) * len(self.samples.times))

    @property
    def undetermined(self) -> list[str]:
        vague = self.deviations > _DETERMINED * self.regressor.spread
        return [name for name, flag in zip(self.regressor.names, vague, strict=True) if flag]

    @property
    def loaded(self) -> Arm:
        """With the fitted inertias."""
        settings = parse(RobotSettings, self.parameters())
        arm = with_inertias(self.arm, settings.inertias)
        return replace(arm, robot=arm.carrying(settings.payload))

    def held_out_error(self, errors: Array) -> Array:
        """RMS for each joint while it moves, and NaN for one that does not."""
        moving = np.abs(self.samples.v[self.split :]) > _MOVING
        count = np.where(moving.any(axis=0), moving.sum(axis=0), np.nan)
        rms: Array = np.sqrt((errors[self.split :] ** 2 * moving).sum(axis=0) / count)
        return rms

    def by_joint(self, numbers: Array) -> dict[str, Array]:
        rows = numbers[10 * len(self.regressor.parts) :].reshape(len(JOINT_TERMS), -1)
        return dict(zip(JOINT_TERMS, rows, strict=True))

    def parameters(self) -> dict[str, object]:
        """Of both nodes, by their dotted names."""
        joints, parts = self.by_joint(self.values), self.regressor.parts
        found = {"armature": joints["armature"]}
        found |= {f"friction.{term}": joints[term] for term in ("viscous", "coulomb")}
        bodies = [inertias.about_centre(self.values[10 * k :][:10]) for k in range(len(parts))]
        if [part.name for part in parts] == ["payload"]:
            mass, centre, inertia = np.split(bodies[0], [1, 4])
            found |= {"payload.mass": mass[0], "payload.com": centre, "payload.inertia": inertia}
        else:  # stated, so that the payload of an earlier parameter file does not count too
            found |= {"payload.mass": np.zeros(()), "payload.inertia": np.zeros(3)}
            found |= {"inertias": np.concatenate(bodies)} if bodies else {}
        return {name: value.tolist() for name, value in found.items()}


def identify(
    arm: Arm,
    samples: Samples,
    *,
    links: bool = False,
    robot_adds_gravity: bool = False,
    progress: Progress = quietly,
) -> Fit:
    """With `links`, each link's inertia is fitted in place of a payload."""
    moving = np.abs(samples.v) > _MOVING
    if moving.any(axis=1).sum() < _LEAST_SAMPLES or np.ptp(samples.q, axis=0).max() < 0.05:
        raise ArgumentError(
            "the log is uninformative: the arm stood still, or moved for under 3 s. Record a "
            "motion from `robodyn excite`."
        )
    whole, rest = arm.whole(samples.q), np.zeros(len(arm.joints))
    gravity, rigid = arm.torques(whole, rest, rest), arm.torques(whole, samples.v, samples.a)
    _require_gravity_as_told(samples.tau - rigid + gravity, gravity, robot_adds_gravity)
    samples = samples._replace(tau=samples.tau + robot_adds_gravity * gravity)

    fit = _Problem(arm, Regressor(arm, payload=True, links=links), samples, whole, progress).fit()
    if not links and fit.regressor.parts and fit.values[0] < max(3 * fit.deviations[0], 1e-3):
        # A payload that is lost in the noise would get an arbitrary centre.
        fit = _Problem(
            arm, Regressor(arm, payload=False, links=False), samples, whole, progress
        ).fit()
    return fit


def _require_gravity_as_told(static: Array, gravity: Array, excluded: bool) -> None:
    """A payload alone adds to the weight. So efforts that lack most of it leave gravity out."""
    weight = float((gravity * gravity).sum())
    if weight < 0.1 * float((static * static).sum()) or not weight:
        return
    share = float((static * gravity).sum()) / weight
    if share < -0.5:
        raise ArgumentError("the log's efforts have the opposite sign of the arm's weight")
    if not excluded and share < 0.6:
        raise ArgumentError(
            f"the log's efforts hold only {share:.0%} of the arm's weight; if the robot adds "
            "gravity itself and leaves it out of them, pass --robot-adds-gravity"
        )
    if excluded and share > 0.9:
        raise ArgumentError("the log's efforts include the arm's weight; drop --robot-adds-gravity")


class _Problem:
    """Normal equations for each block of the log and each joint, so that any weighting is cheap.

    The last unknown is a lag between the efforts and the motion, which is fitted and thrown away.
    """

    def __init__(
        self, arm: Arm, regressor: Regressor, samples: Samples, whole: Array, progress: Progress
    ) -> None:
        self._arm, self._regressor, self._samples, self._whole = arm, regressor, samples, whole
        self._rigid = arm.torques(whole, samples.v, samples.a)
        step = np.median(np.diff(samples.times))
        self._slope = np.gradient(self._rigid, step, axis=0)
        self._slope[np.abs(np.gradient(samples.times) / step - 1) > 0.1] = 0.0  # at a gap
        self._prior, self._spread = (
            np.append(regressor.prior, 0.0),
            np.append(regressor.spread, 0.01),
        )
        size, count = len(self._prior) + 1, len(samples.times)
        self._squares = np.zeros((_BLOCKS, len(arm.joints), size, size))
        moving = np.abs(samples.v) > _MOVING
        self._counts = np.maximum(moving.sum(axis=0), 1)
        edges = np.linspace(0, count, _BLOCKS + 1).round().astype(int)
        for block, (first, last) in enumerate(pairwise(edges)):
            for start in range(first, last, _BATCH):
                at = slice(start, min(start + _BATCH, last))
                rows = (self._rows(at) * moving[at, :, None]).transpose(1, 0, 2)
                self._squares[block] += rows.transpose(0, 2, 1) @ rows
            progress("fitting", (block + 1) / _BLOCKS)

    def fit(self) -> Fit:
        regressor, weights = self._regressor, np.ones(len(self._counts))
        total = self._squares.sum(axis=0)
        for _ in range(4):  # each joint is weighted by its own noise
            e = np.append(np.linalg.solve(*self._normal(total, weights)), -1.0)
            floor = (1e-5 * regressor.spread[-len(weights) :]) ** 2
            weights = 1 / (OVERSAMPLING * np.maximum(total @ e @ e / self._counts, floor))
        H, b = self._normal(total, weights)

        # The jackknife sees errors of the model too, which are not noise.
        spared = [np.linalg.solve(*self._normal(total - block, weights)) for block in self._squares]
        variance = np.maximum(np.diag(np.linalg.inv(H)), (_BLOCKS - 1) * np.var(spared, axis=0))

        early = self._squares[: round((1 - HELD_OUT) * _BLOCKS)].sum(axis=0)
        start = np.append(regressor.inside(), 0.0)
        trial = minimise(*self._normal(early, weights), start, regressor.rules)
        values = minimise(H, b, start, regressor.rules)
        models = -np.transpose([np.append(x, -1.0) for x in (self._prior, trial)])
        batches = (slice(at, at + _BATCH) for at in range(0, len(self._whole), _BATCH))
        before, after = np.moveaxis(
            np.concatenate([self._rows(at) @ models for at in batches]), 2, 0
        )
        deviations = np.minimum(np.sqrt(variance), self._spread)
        return Fit(self._arm, regressor, self._samples, values[:-1], deviations[:-1], before, after)

    def _rows(self, at: slice) -> Array:
        """[Y, y], for Y x = y."""
        part = self._samples.rows(at)
        Y = self._regressor(self._whole[at], part.v, part.a, part.sign)
        y = part.tau - self._rigid[at] + Y @ self._regressor.known
        return np.concatenate([Y, self._slope[at, :, None], y[..., None]], axis=2)

    def _normal(self, squares: Array, weights: Array) -> tuple[Array, Array]:
        weighted, pull = np.tensordot(weights, squares, 1), self._spread**-2.0
        return weighted[:-1, :-1] + np.diag(pull), weighted[:-1, -1] + pull * self._prior
