"""Inertias, armature and friction from a log, by ridge regression toward the description."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..logs.log import Progress, quietly
from ..parameters.arm import Arm, with_inertias
from ..parameters.declarations import parse
from ..parameters.robot_settings import RobotSettings
from . import inertias
from .choice import WORSE, Model, chosen
from .coupling import coupled_joints, cross_torques, fitted_motors
from .efforts import Claims, Verdict, examined, silent_joints
from .equations import BLOCKS, Equations
from .motors import Motors
from .problem import FOLDS
from .regressor import JOINT_TERMS, Regressor
from .samples import Samples

HELD_OUT = 1 / FOLDS  # the end of the log's motion
_LEAST_SAMPLES = 150  # in which some joint moves: about 3 s
_DETERMINED = 0.5  # of the prior's spread
_MOST_LINKS = 16  # that are fitted unasked, since the memory grows with the cube of their number
_UNEXPLAINED = 0.7  # of an effort's standard deviation
_NOISE, _LARGE = 0.005, 0.05  # of a joint's strength
_TORQUES = Claims()


@dataclass(frozen=True)
class Fit:
    """`values` come from the whole log. The errors after are those of a fit to its first part."""

    arm: Arm
    samples: Samples
    verdict: Verdict
    model: Model
    before: Array  # the measured torque less the description's, for each sample
    after: Array  # likewise
    coupled: list[tuple[int, int]]
    motors: Motors | None = None  # that they share
    with_motors: Array | None = None  # the errors after, less the torque of such motors

    @property
    def values(self) -> Array:
        return self.model.written(self.model.problem.values)

    @cached_property
    def deviations(self) -> Array:
        """0 for what is not written as it was fitted."""
        # A narrow prior would claim more than the log shows.
        found = self.model.problem.widened.deviations.copy()
        found[self._equations.terms[:, [*self.model.restrained]]] = 0.0
        return found

    @property
    def split(self) -> int:
        return self._equations.edges[BLOCKS - BLOCKS // FOLDS]

    @property
    def parts(self) -> dict[str, slice]:
        """Where the ten values of each fitted link are, and those of the payload."""
        free, parts = self.model.problem.free, self._equations.regressor.parts
        return {x.name: slice(10 * k, 10 * k + 10) for k, x in enumerate(parts) if 10 * k in free}

    @property
    def undetermined(self) -> list[str]:
        names = self._equations.regressor.names
        vague = self.deviations > _DETERMINED * self._equations.spread
        return [name for name, flag in zip(names, vague, strict=False) if flag]

    @property
    def unexplained(self) -> list[int]:
        """The joints whose effort the model hardly follows."""
        left = self.model.problem.misfit(self.model.problem.values, self._equations.squares.sum(0))
        torques = np.ma.array(
            self.samples.tau * self.verdict.efforts.scales, mask=~self.samples.moving
        )
        spread = torques.var(axis=0).filled(np.inf) * torques.count(axis=0).clip(1)
        poor = (left > _UNEXPLAINED**2 * spread) & self.verdict.efforts.trusted
        return [*map(int, np.flatnonzero(poor))]

    @property
    def poorly_explained(self) -> list[int]:
        """Those of them whose error is large enough to matter."""
        large = self.held_out_error(self.after) > _NOISE * self._equations.regressor.strength
        return [k for k in self.unexplained if large[k]]

    @property
    def large_offsets(self) -> list[int]:
        e = self._equations
        large = np.abs(self.values[e.terms[-1]]) > _LARGE * e.regressor.strength
        return [*map(int, np.flatnonzero(large))]

    @property
    def loaded(self) -> Arm:
        """With the fitted inertias."""
        settings = parse(RobotSettings, self.parameters())
        arm = with_inertias(self.arm, settings.inertias)
        return replace(arm, robot=arm.carrying(settings.payload))

    def held_out_error(self, errors: Array) -> Array:
        """RMS for each joint while it moves, and NaN for one that does not, or is left out."""
        moving = self.samples.moving[self.split :] & self.verdict.efforts.trusted
        count = np.where(moving.any(axis=0), moving.sum(axis=0), np.nan)
        rms: Array = np.sqrt((errors[self.split :] ** 2 * moving).sum(axis=0) / count)
        return rms

    def by_joint(self, numbers: Array) -> dict[str, Array]:
        """With the offsets, if they were fitted."""
        terms = JOINT_TERMS + ("offset",) * self.model.problem.unknowns.offsets
        return dict(zip(terms, numbers[self._equations.terms], strict=False))

    def parameters(self) -> dict[str, object]:
        """Of both nodes, by their dotted names."""
        e, values = self._equations, self.values
        joints = self.by_joint(values)
        found = {"armature": joints["armature"]}
        found |= {f"friction.{term}": joints[term] for term in ("viscous", "coulomb")}
        if self.model.problem.unknowns.payload and e.parts[-1, 0] in self.model.problem.free:
            mass, centre, inertia = np.split(inertias.about_centre(values[e.parts[-1]]), [1, 4])
            found |= {"payload.mass": mass[0], "payload.com": centre, "payload.inertia": inertia}
        else:  # stated, so that the payload of an earlier parameter file does not count too
            found |= {"payload.mass": np.zeros(()), "payload.inertia": np.zeros(3)}
        if self.model.problem.unknowns.links:
            links = values[e.parts[: len(self.arm.joints)]]
            found["inertias"] = np.concatenate([*map(inertias.about_centre, links)])
        if self.motors:
            found["coupled_motors"] = self.motors.numbers()
        return {name: value.tolist() for name, value in found.items()}

    @property
    def _equations(self) -> Equations:
        return self.model.problem.equations


def identify(
    arm: Arm,
    samples: Samples,
    claims: Claims = _TORQUES,
    *,
    progress: Progress = quietly,
) -> Fit:
    if samples.moving.any(axis=1).sum() < _LEAST_SAMPLES or np.ptp(samples.q, axis=0).max() < 0.05:
        raise ArgumentError(
            "the log is uninformative: the arm stood still, or moved for under 3 s. Record a "
            "motion from `robodyn excite`."
        )
    links, silent = claims.links, silent_joints(arm.names, samples)
    trusts_the_links = claims.lack_gravity or claims.payload_mass is not None
    if links is None and (trusts_the_links or len(arm.joints) > _MOST_LINKS):
        links = False
    regressor = Regressor(arm, payload=True, links=links is not False)
    if claims.payload_mass and not regressor.has_payload:
        raise ArgumentError(f"no joint moves {arm.tool}; name the payload's link by --tool-frame")
    equations = Equations(arm, regressor, samples, progress)
    verdict = examined(equations, claims, silent)
    fit = _fit(equations, verdict, links)
    if len(fit.unexplained) == (verdict.efforts.trusted & samples.moving.any(axis=0)).sum():
        raise ArgumentError(
            "no joint's effort follows the motion as this arm's would. Check that the file is this "
            "arm's, that the columns are in the order of its joints, and that the tables start "
            "together."
        )
    torques = samples._replace(tau=samples.tau * verdict.efforts.scales)
    left = _errors(fit.model, fit.model.problem.values)[0] * verdict.efforts.trusted
    return _with_motors(replace(fit, coupled=[*coupled_joints(torques, left)]), links)


def _fit(equations: Equations, verdict: Verdict, links: bool | None) -> Fit:
    model = chosen(equations, verdict.efforts, links)
    before, after = _errors(model, equations.prior, model.written(model.problem.trials[-1]))
    return Fit(equations.arm, equations.samples, verdict, model, before, after, [])


def _errors(model: Model, *values: Array) -> Array:
    return model.problem.equations.errors(np.array([*map(model.problem.combination, values)]))


def _with_motors(first: Fit, links: bool | None) -> Fit:
    """With the motors that the coupled joints share, if those help on held-out data.

    The first fit takes some of their friction for inertia, which would raise the controller's
    gains. So it is made again without that friction.
    """
    e, efforts, samples = first.model.problem.equations, first.verdict.efforts, first.samples
    if not (pairs := [pair for pair in first.coupled if efforts.trusted[[*pair]].all()]):
        return first
    seen, terms = slice(first.split), e.terms[:3].T

    def trial(fit: Fit) -> Motors:
        values = fit.model.written(fit.model.problem.trials[-1])
        return fitted_motors(pairs, samples.rows(seen), fit.after[seen], values[terms])

    crossing = cross_torques(trial(first), samples, seen) / efforts.scales
    fit = _fit(e.without(crossing), first.verdict, links)
    after = fit.after - trial(fit).torques(samples.v, samples.a)
    if (fit.held_out_error(after) > WORSE * first.held_out_error(first.after))[
        np.ravel(pairs)
    ].any():
        return first
    motors = fitted_motors(pairs, samples, _errors(fit.model, fit.values)[0], fit.values[terms])
    return replace(fit, coupled=first.coupled, motors=motors, with_motors=after)
