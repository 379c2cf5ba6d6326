"""Whether a log's efforts are what the user takes them for: torques, with or without gravity."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..logs.log import Flags
from .equations import EFFORT, GRAVITY, KNOWN, Equations
from .gains import Gains, fitted_gains
from .problem import Efforts, Problem, Unknowns
from .samples import Samples

_LEAST_WEIGHT = 0.6  # of the file's, that torques with gravity hold. A payload only adds to it.
_ROUGHLY, _CLOSELY = 0.2, 0.05  # deviations of a gain: to tell a unit, and to be used
_NOTABLE = 1.3  # a factor between the efforts and the torques of the file with a payload
_AS_WELL = 1.3  # times the squared error of another explanation
_SCALE = "pass --effort-scale with each joint's N·m per unit, or --known-payload to fit them"


class Claims(NamedTuple):
    """What the user says of the efforts and the file."""

    lack_gravity: bool = False
    scaled: bool = False  # by factors of the user's own
    payload_mass: float | None = None  # from which to fit such factors
    links: bool | None = None  # whether the file's links need fitting. None leaves that open.


class Verdict(NamedTuple):
    efforts: Efforts
    left_out: dict[int, str]  # why the efforts of a joint are not used
    gains: Gains | None  # if the scales were fitted
    excess: float | None = None  # of the efforts over the file's torques, if most joints have one


class _Misfits:
    """The squared errors that are left if the efforts are torques, summed over some joints."""

    def __init__(self, equations: Equations, joints: Flags) -> None:
        self._equations, self.joints = equations, joints
        self.with_gravity, self.without_gravity = self._of(False), self._of(True)

    @property
    def with_other_links(self) -> float:
        """And with gravity. Infinite if the links are not to be fitted."""
        return self._of(False, links=1.0) if self._equations.regressor.has_links else np.inf

    def _of(self, lack_gravity: bool, links: float = 0.0) -> float:
        e, efforts = self._equations, Efforts(np.ones(len(self.joints)), self.joints, lack_gravity)
        unknowns = Unknowns(e.regressor.has_payload, links, offsets=True, any_friction=True)
        problem = Problem(e, efforts, unknowns)
        return float(problem.misfit(problem.values, e.squares.sum(axis=0))[self.joints].sum())


def silent_joints(names: Sequence[str], samples: Samples) -> dict[int, str]:
    """Those whose effort is not measured. It is an error if all that move are such."""
    moving = samples.moving
    counts = moving.sum(axis=0)
    zeros = (samples.silent & moving).sum(axis=0) / np.maximum(counts, 1)
    constant = np.ptp(samples.tau, axis=0) <= 1e-9 * np.abs(samples.tau).max(axis=0)
    silent = (counts > 0) & (constant | (zeros > 0.5))
    if (silent == (counts > 0)).all():
        raise ArgumentError(
            f"the log's efforts are {'zero' if zeros.max() > 0.5 else 'constant'} while the arm "
            "moves, so its driver does not measure them. Log the torques or the motor currents, "
            "or pass --commands for a bag that has the commanded torques."
        )
    return {
        k: f"its effort is zero in {zeros[k]:.0%} of its motion"
        if zeros[k]
        else "its effort is constant"
        for k in range(len(names))
        if silent[k]
    }


def examined(equations: Equations, claims: Claims, left_out: dict[int, str]) -> Verdict:
    n, left_out = len(equations.arm.joints), dict(left_out)
    gains, excess = None, None
    if claims.payload_mass is None:
        apparent = fitted_gains(equations, _all_but(left_out, n))
        left_out |= _require_torques(equations, claims, _all_but(left_out, n), apparent)
        scales, excess = np.ones(n), None if claims.lack_gravity else _excess(apparent)
    else:
        gains = fitted_gains(equations, _all_but(left_out, n), claims.payload_mass)
        known = gains.within(_CLOSELY)
        if not known.any():
            raise ArgumentError(
                "the log determines no joint's effort scale to within "
                f"{_CLOSELY:.0%}; record a wider and faster motion, or pass --effort-scale"
            )
        vague = dict.fromkeys(
            np.flatnonzero(~known).tolist(), "the log does not determine its scale"
        )
        left_out, scales = vague | left_out, 1 / np.where(known, gains.values, 1.0)
    efforts = Efforts(scales, _all_but(left_out, n), claims.lack_gravity, claims.payload_mass)
    return Verdict(efforts, left_out, gains, excess)


def _excess(gains: Gains) -> float | None:
    known = gains.values[gains.within(_CLOSELY)]
    most = max((known > _NOTABLE).sum(), (known < 1 / _NOTABLE).sum())
    return float(np.median(known)) if most > max(len(known) / 2, 1) else None


def _all_but(joints: dict[int, str], n: int) -> Flags:
    return ~np.isin(np.arange(n), [*joints])


def _require_torques(e: Equations, claims: Claims, trusted: Flags, gains: Gains) -> dict[int, str]:
    """Returns the joints whose efforts lack their weight although the others' hold it."""
    _require_within_limits(e)
    shares, loads = _shares_of_weight(e)
    loads *= trusted
    share = _weighted_median(shares, loads) if loads.any() else None
    odd = (loads > 0.1) & (shares < 0.3) & (share is not None and share > _LEAST_WEIGHT)
    misfits = _Misfits(e, trusted & ~odd)
    if (share is None or share < _LEAST_WEIGHT) and _are_currents(gains, misfits):
        raise ArgumentError(_as_currents(e, gains, claims))
    # A heavy payload makes up for the weight that seems to be missing, and so would other links.
    if not claims.links and _are_currents(gains, misfits) and _suffice(gains, misfits):
        links = " If they are torques, and the file's masses are that far off, pass --links."
        raise ArgumentError(_as_currents(e, gains, claims) + links)
    if share is not None:
        _require_gravity_as_told(share, claims, misfits)
    reverse = gains.within(_ROUGHLY) & (gains.values < -0.5)
    if reverse.any() and not claims.lack_gravity:
        raise ArgumentError(
            "the log's efforts have the opposite sign of the torque at "
            f"{', '.join(compress(e.arm.names, reverse))}; change that sign by --effort-scale"
        )
    words = "its effort lacks the weight that it carries, or has the opposite sign"
    return dict.fromkeys(np.flatnonzero(odd).tolist(), words)


def _require_within_limits(e: Equations) -> None:
    effort, gravity, others = _torques(e)
    sizes, needed = (np.sqrt(np.abs(e.mean_product(x, x))) for x in (effort, gravity + others))
    limits = e.arm.robot.effort_limit[e.arm.v_indices]
    over = sizes > 2 * np.maximum(limits, 5 * needed)
    if over.sum() > len(over) / 3:
        k = int(np.argmax(over))
        raise ArgumentError(
            f"the log's efforts are no torques in N·m: that of {e.arm.names[k]!r} averages "
            f"{sizes[k]:.4g}, and its limit is {limits[k]:g}. If they are in mA or the like, "
            f"{_SCALE}."
        )


def _torques(e: Equations) -> tuple[Array, Array, Array]:
    """As combinations of the columns: the effort, the file's gravity, and its other torques."""
    units = np.eye(e.squares.shape[-1])
    return units[EFFORT], units[GRAVITY], units[KNOWN] + np.append(e.prior, np.zeros(3))


def _shares_of_weight(e: Equations) -> tuple[Array, Array]:
    """How much of the file's gravity each effort holds, and how much that is of the joint's limit.

    The latter is 0 if gravity is too small a part of the efforts to tell.
    """
    effort, gravity, others = _torques(e)
    static, weight = effort - others, e.mean_product(gravity, gravity)
    shares = e.mean_product(static, gravity) / np.maximum(weight, 1e-12)
    telling = weight > 0.1 * e.mean_product(static, static) + 1e-12
    return shares, telling * np.sqrt(weight) / e.regressor.strength


def _weighted_median(values: Array, weights: Array) -> float:
    order = np.argsort(values)
    return float(values[order][weights[order].cumsum().searchsorted(0.5 * weights.sum())])


def _are_currents(gains: Gains, misfits: _Misfits) -> bool:
    """Whether small gains explain the efforts far better than torques do, with gravity or not."""
    sizes, doubts = np.abs(gains.values)[misfits.joints], 2 * gains.deviations[misfits.joints]
    small, large = sizes + doubts < _LEAST_WEIGHT, sizes - doubts > _LEAST_WEIGHT
    as_torques = min(misfits.with_gravity, misfits.without_gravity)
    return bool(small.sum() > large.sum() and gains.misfit[misfits.joints].sum() < 0.7 * as_torques)


def _suffice(gains: Gains, misfits: _Misfits) -> bool:
    """Whether the gains explain the efforts about as well as any links would."""
    return bool(gains.misfit[misfits.joints].sum() < _AS_WELL * misfits.with_other_links)


def _as_currents(e: Equations, gains: Gains, claims: Claims) -> str:
    known = np.flatnonzero(gains.within(_ROUGHLY))
    factors = ", ".join(f"{1 / gains.values[k]:.3g} for {e.arm.names[k]}" for k in known)
    small = (
        "too small for the arm's weight and inertia"
        + f", by a factor of about {factors}" * bool(factors)
    )
    if claims.scaled:
        return f"with this --effort-scale, the efforts are {small}."
    return (
        "the log's efforts look like motor currents, as UR's driver reports them, and not like "
        f"torques: they are {small}. To use them, {_SCALE}."
    )


def _require_gravity_as_told(share: float, claims: Claims, misfits: _Misfits) -> None:
    if share < -0.5:
        raise ArgumentError(
            "the log's efforts have the opposite sign of the arm's weight; pass --effort-scale -1, "
            "or --gravity for an arm that is not mounted upright"
        )
    if not claims.lack_gravity and share < _LEAST_WEIGHT:
        raise ArgumentError(
            f"the log's efforts hold only {max(share, 0):.0%} of the arm's weight. If they are "
            "torques, and the robot adds gravity itself and leaves it out of them, pass "
            f"--robot-adds-gravity. If they are motor currents, {_SCALE}. If neither, check "
            "--gravity, and that the joints have the file's zero and direction."
        )
    # A heavy payload can stand in for the arm's weight, but it loads the joints differently.
    weightless = misfits.without_gravity < 0.5 * misfits.with_gravity
    rough = claims.links or claims.lack_gravity
    if weightless and not rough and misfits.without_gravity < _AS_WELL * misfits.with_other_links:
        raise ArgumentError(
            "the log's efforts seem to hold a payload's weight, and not the arm's. If the robot "
            "adds gravity itself and leaves it out of them, pass --robot-adds-gravity. If the "
            "file's masses are far off, pass --links."
        )
    if claims.lack_gravity and share > 0.9 and not weightless:
        raise ArgumentError("the log's efforts include the arm's weight; drop --robot-adds-gravity")
