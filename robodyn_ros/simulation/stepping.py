"""One step of the plant, on scalars.

Impacts act at the start of a step, at a fixed configuration, so they keep momentum and lose energy.
Held joints then have no acceleration inside the Runge-Kutta stages, so the method keeps its order
and a joint that sticks does not creep.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from ..dynamics import Wrenches, forward_dynamics, rnea
from ..dynamics.loops import constrained_dynamics
from ..integration import march
from ..kinematics.loops import Projection, assembled
from ..model import Model, configuration
from ..scalar import Scalar, Scalars, clip, dot, less, maximum, minimum, only_if, subroutine, where
from ..spatial import Force, Vector
from .holding import Mode, Resistance, settle

# As armature it prescribes a joint's acceleration exactly, to rounding, in the ordinary ABA.
_IMMOVABLE = 1e30


@dataclass(frozen=True)
class Joint:
    """What a step needs for each entry of v."""

    damping: Scalar
    implicit: Scalar  # inertia that stands for taking stiff damping implicitly
    friction: Scalar
    lower: Scalar
    upper: Scalar


def step(
    model: Model,
    joints: Sequence[Joint],
    method: str,
    substeps: int,
    dt: Scalar,
    q: Scalars,
    v: Scalars,
    tau_at: Callable[[Scalars, Scalars], Scalars],
    wrenches_at: Callable[[Scalars, Scalars], Wrenches],
) -> tuple[list[Scalar], Scalars, Scalar]:
    """q and v after `dt`, and the sum of the substeps' estimates of their errors.

    The wrenches act on the same links in any state.
    """
    nq, ks, wrenches = model.nq, range(model.nv), wrenches_at(q, v)

    def loads_of(wrenches: Wrenches) -> Scalars:
        return [*model.gravity, *(x for _, wrench in wrenches for x in wrench)]

    loads, zero = loads_of(wrenches), [0.0] * model.nv

    @subroutine
    def dynamics(q: Scalars, v: Scalars, tau: Scalars, inertia: Scalars, loads: Scalars) -> Scalars:
        armature = [rotor + x for rotor, x in zip(model.armature, inertia, strict=True)]
        heavier = replace(model, gravity=Vector(*loads[:3])).with_armature(armature)
        forces = [(link, Force.of(loads[3 + 6 * n :][:6])) for n, (link, _) in enumerate(wrenches)]
        if model.closures:
            a, _, closing = constrained_dynamics(heavier, q, v, tau, forces)
            return [*a, *closing]
        return forward_dynamics(heavier, q, v, tau, forces)

    def solve(
        modes: Sequence[Mode],
        held: Scalars,
        q: Scalars,
        v: Scalars,
        tau: Scalars,
        inertia: Scalars,
        loads: Scalars,
    ) -> Scalars:
        """Accelerations: `held` for the held joints, and what `tau` causes for the free ones.
        With closed loops, the torque of those follows."""
        tau = [where(modes[k].free, tau[k], _IMMOVABLE * held[k]) for k in ks]
        a = dynamics(q, v, tau, [where(modes[k].free, inertia[k], _IMMOVABLE) for k in ks], loads)
        return [*(where(modes[k].free, a[k], held[k]) for k in ks), *a[model.nv :]]

    def drive(modes: Sequence[Mode], q: Scalars, v: Scalars) -> Scalars:
        tau = tau_at(q, v)
        return [tau[k] - joints[k].damping * v[k] + resist[k].sliding_torque(modes[k]) for k in ks]

    def jumps(modes: Sequence[Mode]) -> Scalars:
        return [where(modes[k].free, 0.0, modes[k].low - v[k]) for k in ks]

    def foresee(modes: Sequence[Mode]) -> tuple[Scalars, Scalars]:
        """By one Euler step, implicit in all damping."""
        inertia, torque = [dt * joint.damping for joint in joints], drive(modes, q, v)
        a = solve(modes, [x * (1.0 / dt) for x in jumps(modes)], q, v, torque, inertia, loads)
        a, closing = a[: model.nv], a[model.nv :] or zero
        any_held = less(sum(mode.free for mode in modes), float(model.nv))
        needed = only_if(any_held, lambda: rnea(model, q, v, a, wrenches), zero)
        return [v[k] + dt * a[k] for k in ks], [
            needed[k] + inertia[k] * a[k] - torque[k] - closing[k] for k in ks
        ]

    # A joint that starts beyond a stop goes no farther.
    at = [model.q_indices[i][0] for i in model.independent for _ in model.v_indices[i]]
    lower = [minimum(joints[k].lower, q[at[k]]) for k in ks]
    upper = [maximum(joints[k].upper, q[at[k]]) for k in ks]
    resist = [
        Resistance((lower[k] - q[at[k]]) / dt, (upper[k] - q[at[k]]) / dt, joints[k].friction)
        for k in ks
    ]
    modes = settle(resist, v, foresee)

    # The impact that brings each held joint to its velocity, and its effect on the others.
    jump, implicit = jumps(modes), [joint.implicit for joint in joints]
    kick = only_if(
        less(0.0, dot(jump, jump)),
        lambda: solve(modes, jump, q, zero, zero, implicit, [0.0] * len(loads))[: model.nv],
        zero,
    )
    kicked = [where(modes[k].free, v[k] + kick[k], modes[k].low) for k in ks]

    # The smooth motion.
    def slope(y: Scalars) -> Scalars:
        q, v = y[:nq], y[nq:]
        a = solve(modes, zero, q, v, drive(modes, q, v), implicit, loads_of(wrenches_at(q, v)))
        return [*configuration.rate(model, q, v), *a[: model.nv]]

    # The torque jumps at each step, so a multistep method starts anew in each.
    ys, errors = zip(
        *islice(march(method, slope, [*q, *kicked], dt / substeps), substeps), strict=True
    )
    y = ys[-1]

    # The modes came from a first-order forecast, which can miss a stop by a little.
    end = configuration.normalised(model, y[:nq])
    for k in ks:
        held = 1.0 - modes[k].free
        inside = clip(end[at[k]], lower[k], upper[k])
        inside = where(held * less(modes[k].low, 0.0), lower[k], inside)
        end[at[k]] = where(held * less(0.0, modes[k].low), upper[k], inside)
    if not model.closures:
        return end, y[nq:], sum(errors)

    # Any method drifts off the loops, so the state is put back on them.
    free = [mode.free for mode in modes]
    end = assembled(model, end, free)
    return end, Projection(model, end, free).velocity(y[nq:]), sum(errors)
