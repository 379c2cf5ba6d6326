"""Finds oscillations, and lowers the gains that drive them.

Too much gain for the delay, or more armature than the joint has, makes a fast oscillation that does
not die down. All of that joint's gains back off, and it is an alarm. Less armature than the joint
has makes it swing slowly. That dies down unless the integrator drives it, so only that backs off.
"""

from collections.abc import Sequence
from functools import reduce

from ...scalar import Scalar, Scalars, clip, less, magnitude, maximum, minimum, sqrt, where
from .situation import Situation
from .terms import Alarm, Demand, Memory, Timing

_TORQUE, _ERROR = 0.1, 0.004  # of the effort limit, and rad or m: either makes a swing of size 1
_LARGE = 8.0  # times that
_UNDAMPED = 0.85  # of the size a period earlier
_LASTING = 0.15  # s
_SLOWEST = 7.0  # rad at the bandwidth, for a swing: the loop cannot drive a slower one, a hand can
_UNFORCED = 0.04  # s: neither a reference nor a hand makes a quicker swing
_NOISY = 0.035, 6.0  # s or periods: noise makes no longer swings
_GROWTH = 1.3  # over the swing before
_LEAST_GAIN = 0.1  # of what the links alone would get, which is calm behind a tenth of a second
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
        slowest = _SLOWEST / s.timing.bandwidth if tracks else _UNFORCED
        if not s.structure.drive_feedback:  # where no gain is ours
            memory = _swung(memory, x, s.timing, known, slowest)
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


def _swung(old: Memory, x: Scalar, timing: Timing, known: Scalar, slowest: Scalar) -> Memory:
    """A swing ends when `x` has come back from its extreme by 1. It counts if it is as large and
    as long as the one a period earlier. Those of noise now and then are, so short ones must agree
    more closely, and short or small ones more often."""
    sign, time = 2.0 * old.rising - 1.0, old.swing_time + timing.dt
    back = sign * (old.extreme - x)
    ends, size = less(1.0, back), magnitude(old.extreme - old.origin)
    free = less(maximum(time, old.last_time), where(old.forced, _UNFORCED, slowest))
    short, earlier = less(time, maximum(_NOISY[0], _NOISY[1] * timing.period)), old.earlier_size
    counts = free * less(magnitude(time - old.earlier_time), 0.3 * time)
    counts *= less(_UNDAMPED * earlier, size) * less(short * _UNDAMPED * size, earlier)
    weight = where(short, 0.2, 1.0) * clip(0.5 * (size - 1.0), 0.3, 1.0)
    count = where(counts, old.swings + weight, 0.5 * old.swings)
    lasted = where(counts, old.lasted + time, 0.5 * old.lasted)
    lasts = counts * less(2.9, count) * less(_LASTING, lasted)
    # Growth far beyond the usual swings is not waited for.
    grows = less(_GROWTH * old.last_size, size) * less(_GROWTH * earlier, old.last_size)
    grows *= less(1.0, earlier) * less(3.0 * old.usual_size, size)
    violent = free * less(_LARGE, size) * maximum(grows, known * less(_UNDAMPED * earlier, size))
    backs_off, kept = ends * maximum(lasts, violent), where(violent, 0.35, 0.5)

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
        usual_size=then(old.usual_size + 0.05 * (size - old.usual_size), old.usual_size),
        swings=then(count * (1.0 - backs_off), old.swings),
        lasted=then(lasted, old.lasted),
        backoff=where(backs_off, 1.0 - kept * (1.0 - old.backoff), old.backoff),
        alarm=where(backs_off, Alarm.OSCILLATING, old.alarm),
    )


def _overshot(old: Memory, error: Scalar, rate: Scalar, phase: Scalar, forced: Scalar) -> Memory:
    """`rate` is the error's, and `phase` the time step, both in the joint's intended frequency.

    With the inertia 1 / r times the model's, the joint swings at √r of that frequency, and an
    integrator is stable below 2 r of stiffness times frequency. It is left a third of that.
    """
    size = magnitude(error)
    crosses = less(error * old.peak, 0.0) * less(_ON_REFERENCE + 0.2 * magnitude(old.peak), size)
    before = where(forced, 0.0, where(crosses, magnitude(old.peak), old.peak_before))
    grows = maximum(crosses, less(magnitude(old.peak), size))
    peak = where(maximum(forced, grows), error, old.peak)
    # A lobe that was soon over was no slow swing, but noise.
    lobe, fastest = old.lobe + phase, maximum(old.fastest, magnitude(rate))
    crossing = where(crosses, maximum(fastest, 2.0 * before / lobe), old.crossing)
    # At the turn, the integral has none of the swing in it.
    turns = less(size, 0.95 * magnitude(peak)) * less(_OVERSHOOT * before, magnitude(peak))
    overshot = turns * less(_OFF_REFERENCE, before)
    slowness = crossing / maximum(before, _OFF_REFERENCE)
    share = 1.0 - old.integral_backoff
    stable = where(overshot, 7.0 * slowness * slowness, 1.0)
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
        fastest=where(crosses, 0.0, fastest),
        lobe=where(crosses, 0.0, lobe),
        off_reference=where(crosses, 0.0, off),
        integral_backoff=1.0 - clip(share, _LEAST_INTEGRAL, 1.0),
    )
