"""Finds oscillations, and lowers the gains that drive them.

Too much gain for the delay, or more armature than the joint has, makes a fast oscillation that does
not die down. All of that joint's gains back off, and it is an alarm. Less armature than the joint
has makes it swing slowly. That dies down unless the integrator drives it, so only that backs off.
"""

from collections.abc import Sequence
from functools import reduce

from ...scalar import Scalar, Scalars, clip, less, magnitude, maximum, minimum, sqrt, where
from .situation import Situation
from .terms import Alarm, Demand, Memory

_TORQUE, _ERROR = 0.1, 0.004  # of the effort limit, and rad or m: either makes a swing of size 1
_LARGE = 4.0  # a swing of this size is no noise, however irregular
_UNDAMPED = 0.85  # of the size a period earlier
_LASTING = 0.15  # s
_SLOWEST = 0.5  # s for a swing
_UNFORCED = 0.04  # s: neither a reference nor a hand makes a quicker swing
_GROWTH, _VIOLENT = 1.3, 0.16  # over the swing before, and s at most: two such swings are enough
_LEAST_GAIN = 0.04  # of what the links alone would get, which is calm behind any delay
_LEAST_INTEGRAL = 1e-4
_ON_REFERENCE, _OFF_REFERENCE = 5e-4, 2e-3  # rad or m
_OVERSHOOT = 0.4


def calmed(s: Situation, demand: Demand, joints: Sequence[Memory]) -> list[Memory]:
    tracks = s.structure.law in ("joint", "given")
    speeding_up = [less(1e-6, a) for a in s.now.a]
    turned = _any(
        [magnitude(x - old.speeding_up) for x, old in zip(speeding_up, joints, strict=True)]
    )
    known = _any([less(0.0, old.backoff) for old in joints])
    feedback, after = demand.uneased or demand.feedback, []
    for k, memory in enumerate(joints):
        error = tracks * (s.now.q[k] - s.q[k])
        torque = feedback[k] if tracks else memory.asked - demand.pushing[k]
        x = torque / (_TORQUE * s.joints[k].effort) + error / _ERROR
        memory = memory._replace(speeding_up=speeding_up[k], forced=maximum(memory.forced, turned))
        memory = _swung(memory, x, s.timing.dt, known, _SLOWEST if tracks else _UNFORCED)
        if s.structure.law == "joint":
            rotor = s.model.armature[s.model.v_indices[s.structure.joints[k]][0]]
            least = _LEAST_GAIN * maximum(1.0 - rotor / maximum(s.mass[k][k], 1e-12), 1e-5)
            memory = memory._replace(backoff=minimum(memory.backoff, 1.0 - least))
        if demand.loops:
            error, rate, w = demand.loops[k]
            memory = _overshot(memory, error, rate / w, s.timing.dt * w, turned)
        after.append(memory)
    return after


def _any(flags: Scalars) -> Scalar:
    return reduce(maximum, flags)


def _swung(old: Memory, x: Scalar, dt: Scalar, known: Scalar, slowest: float) -> Memory:
    """A swing ends when `x` has come back from its extreme by 1. It counts if it is as large and
    as long as the one a period earlier, which those of noise seldom are."""
    sign, time = 2.0 * old.rising - 1.0, old.swing_time + dt
    back = sign * (old.extreme - x)
    ends, size = less(1.0, back), magnitude(old.extreme - old.origin)
    large = less(_LARGE, size)
    alike = less(magnitude(time - old.earlier_time), where(large, 0.6, 0.25) * time)
    free = less(time, where(old.forced, _UNFORCED, slowest))
    counts = alike * free * less(_UNDAMPED * old.earlier_size, size)
    count = clip(old.swings + where(counts, 1.0, -1.5), 0.0, 4.0)
    lasted = maximum(old.lasted + time * where(counts, 1.0 + 3.0 * large, -1.5), 0.0)
    lasts = counts * maximum(known, less(1.9, count) * less(_LASTING, lasted))
    quick = less(
        maximum(time, old.last_time), minimum(2.0 * minimum(time, old.last_time), _VIOLENT)
    )
    grows = large * free * quick * less(where(known, _UNDAMPED, _GROWTH) * old.last_size, size)
    grows *= less(1.0, old.last_size)  # the first swing follows none
    backs_off, kept = ends * maximum(lasts, grows), where(grows, 0.35, 0.5)

    def then(new: Scalar, otherwise: Scalar) -> Scalar:
        return where(ends, new, otherwise)

    return old._replace(
        rising=then(1.0 - old.rising, old.rising),
        extreme=where(maximum(ends, less(back, 0.0)), x, old.extreme),
        origin=then(old.extreme, old.origin),
        swing_time=then(0.0, time),
        last_time=then(time, old.last_time),
        earlier_time=then(old.last_time, old.earlier_time),
        last_size=then(size, old.last_size),
        earlier_size=then(old.last_size, old.earlier_size),
        forced=then(0.0, old.forced),
        swings=then(count, old.swings),
        lasted=then(minimum(lasted, 2.0 * _LASTING), old.lasted),
        backoff=where(backs_off, 1.0 - kept * (1.0 - old.backoff), old.backoff),
        alarm=where(backs_off, Alarm.OSCILLATING, old.alarm),
    )


def _overshot(old: Memory, error: Scalar, rate: Scalar, phase: Scalar, forced: Scalar) -> Memory:
    """`rate` is the error's, and `phase` the time step, both in the joint's intended frequency.

    With the inertia 1 / r times the model's, the joint swings at √r of that frequency, and an
    integrator is stable below 2 r of stiffness times frequency. It is left half of that.
    """
    size = magnitude(error)
    crosses = less(error * old.peak, 0.0) * less(_ON_REFERENCE, size)
    before = where(forced, 0.0, where(crosses, magnitude(old.peak), old.peak_before))
    grows = maximum(crosses, less(magnitude(old.peak), size))
    peak = where(maximum(forced, grows), error, old.peak)
    crossing = where(crosses, magnitude(rate), old.crossing)
    # At the turn, the integral has none of the swing in it.
    turns = less(size, 0.95 * magnitude(peak)) * less(_OVERSHOOT * before, magnitude(peak))
    overshot = turns * less(_OFF_REFERENCE, before)
    slowness = crossing / maximum(before, _OFF_REFERENCE)
    share = 1.0 - old.integral_backoff
    stable = where(overshot, 10.0 * slowness * slowness, 1.0)
    # Whether the joint swings on without its integrator remains to be seen.
    swings, share = where(less(stable, 0.5 * share), 0.0, old.swings), minimum(share, stable)

    # An error that stays for a whole period is a load, which needs the integrator again.
    swept = phase * sqrt(0.1 * share)
    off = less(_OFF_REFERENCE, size) * (old.off_reference + swept)
    share *= 1.0 + less(6.3, off) * swept
    return old._replace(
        swings=swings,
        peak=peak,
        peak_before=where(overshot, 0.0, before),
        crossing=crossing,
        off_reference=where(crosses, 0.0, off),
        integral_backoff=1.0 - clip(share, _LEAST_INTEGRAL, 1.0),
        load=where(less(size + 10.0 * magnitude(rate), _ON_REFERENCE), old.integral, old.load),
    )
