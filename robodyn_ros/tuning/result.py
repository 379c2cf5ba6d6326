"""From the measured strokes to the controller's parameters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.signal import find_peaks

from ..codegen import Array
from ..control.settings import ControllerSettings
from ..control.setup import safe_bandwidth
from ..control.step.context import DEFAULT_BANDWIDTH
from ..control.step.rotors import ROTOR_SHARE
from ..errors import RobodynError
from ..parameters.arm import Arm
from .experiment import Measured
from .margins import Law, Margins, loops, margins_of, stiffest
from .model import GearedModel, Links, fit
from .response import Complex, Response, friction_of, response_of

_PAYLOAD = 0.02  # of the arm's mass: one that nobody may have stated
_NO_ROTOR = 0.05  # of the link's own inertia: an armature that cannot be told from none
_PROMINENCE = 1.15  # of a resonance, over the valleys beside it
_MOST_MISFIT = 0.5


@dataclass(frozen=True)
class Result:
    names: tuple[str, ...]
    measured: Response
    model: GearedModel
    armature: Array
    coulomb: Array
    viscous: Array
    delay: float
    law: Law
    hertz: Array  # of the model's curves
    resonances: Array  # in Hz, or NaN
    overriding: tuple[str, ...]  # the user's parameters that would take the place of these gains

    def loops(self, hertz: Array, arm: Complex) -> Complex:
        return loops(self.law.response(hertz), arm)

    @cached_property
    def margins(self) -> list[Margins]:
        opened = self.loops(self.hertz, self.model.response(self.hertz))
        return [margins_of(loop, self.hertz) for loop in opened.T]

    def parameters(self) -> dict[str, object]:
        def rounded(values: Array) -> list[float]:
            return [float(f"{x:.3g}") for x in values]

        bounds = self.law.most_damping
        values = {
            "joints": [*self.names],
            "elastic_joints": bounds is not None,
            "armature": rounded(self.armature),
            "friction.coulomb": rounded(self.coulomb),
            "friction.viscous": rounded(self.viscous),
            "delay": round(self.delay, 5),
            "gains.bandwidth": float(np.floor(10 * self.law.bandwidth) / 10),
        } | ({} if bounds is None else {"gains.max_damping": rounded(bounds)})
        return values | dict.fromkeys(self.overriding, "")


def analyse(arm: Arm, settings: ControllerSettings, measured: Measured) -> Result:
    response = response_of(measured.noisy, measured.period, measured.band)
    links = _links(arm, settings, measured.pose)
    model = fit(response, links)
    miss = np.abs(model.response(response.hertz) - response.values)
    beyond_noise = np.maximum(miss - 0.5 * response.errors, 0.0) / np.abs(response.values)
    misfit = np.median(beyond_noise.diagonal(axis1=1, axis2=2), axis=0)
    if misfit.max() > _MOST_MISFIT:
        raise RobodynError(
            f"joint {arm.names[int(misfit.argmax())]!r} does not answer as a motor with a gear "
            f"does: the fit is off by {misfit.max():.0%}, and the limit is {_MOST_MISFIT:.0%}. "
            "Check the file's masses, that the arm touches nothing, and that its base is rigid"
        )
    hertz = np.geomspace(0.3, measured.band[1], 900)
    curves = model.response(hertz)
    resonances = _resonances(hertz, curves, measured.band[0])
    noticeable = model.armature * np.linalg.inv(model.mass).diagonal() > _NO_ROTOR
    # A light rotor's resonance may lie above the band, and then only the dip before it is seen.
    sprung = np.isfinite([resonances, _resonances(hertz, curves, measured.band[0], -1)]).any(axis=0)
    elastic = bool(noticeable.all() or sprung.any())
    armature = model.armature * (noticeable | sprung)
    strokes = measured.noisy + measured.quiet
    weights = [_weight(arm, settings, stroke.q) for stroke in strokes]
    coulomb, viscous = friction_of(strokes, weights, model.mass + np.diag(armature))

    delay = max(float(model.lag) - 0.5 * measured.period, 0.0)
    gains, bounds = settings.gains, ROTOR_SHARE * model.armature / model.lag
    usual = min(DEFAULT_BANDWIDTH, safe_bandwidth(measured.period, delay))
    mass = links.described + np.diag(armature)
    wanted = Law(usual, mass, bounds if elastic else None, gains.damping_ratio, gains.integral)
    if not (law := stiffest(wanted, hertz, curves)):
        raise RobodynError("no gains leave a margin on this arm, so nothing is written")
    found = armature, coulomb, viscous, delay
    overriding = (f"gains.{x}" for x in ("stiffness", "damping") if getattr(gains, x) is not None)
    return Result(arm.names, response, model, *found, law, hertz, resonances, (*overriding,))


def _links(arm: Arm, settings: ControllerSettings, pose: Array) -> Links:
    bare = arm.carrying(settings.payload).with_armature(np.zeros(arm.model.nv))
    weight = sum(body.inertia.mass for body in arm.model.bodies)
    loaded = bare.with_payload(arm.tool, _PAYLOAD * float(weight)) if arm.tool else bare  # type: ignore[arg-type]
    described, more = (
        x.mass_matrix(pose)[np.ix_(arm.v_indices, arm.v_indices)] for x in (bare, loaded)
    )
    return Links(described, more - described)


def _weight(arm: Arm, settings: ControllerSettings, q: Array) -> Array:
    whole = arm.whole(q)
    weight = arm.carrying(settings.payload).gravity_torque(whole)[:, arm.v_indices]
    return 0.0 * weight if settings.robot_adds_gravity else weight


def _resonances(hertz: Array, curves: Complex, lowest: float, sign: int = 1) -> Array:
    """The first peak of each joint's velocity for its own torque, or its first dip."""
    found = []
    for curve in np.abs(curves.diagonal(axis1=1, axis2=2)).T:
        peaks = hertz[find_peaks(sign * np.log(curve), prominence=np.log(_PROMINENCE))[0]]
        found.append(next(iter(peaks[peaks > lowest]), np.nan))
    return np.array(found)
