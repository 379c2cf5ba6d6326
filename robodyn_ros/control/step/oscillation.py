"""Finds oscillations, and lowers the gains that drive them.

Too much gain for the delay, or more armature than the joint has, makes a fast oscillation that does
not die down. All of that joint's gains back off, and it is an alarm. Less armature than the joint
has makes it swing slowly. That dies down unless the integrator drives it, so only that backs off.
"""

from ...scalar import Scalar, clip, either, less, magnitude, maximum, minimum, sqrt, when, where
from .codes import Cause
from .context import Context, greatest, note
from .faults import stop_for
from .inputs import StepInputs
from .records import Joint, Swing

_TORQUE, _ERROR = 0.1, 0.004  # of the effort limit, and rad or m: either makes a swing of size 1
_LARGE = 8.0  # times that
_UNDAMPED = 0.85  # of the size a period earlier
_LASTING = 0.15  # s
_SLOWEST = 7.0  # rad at the bandwidth, for a swing: the loop cannot drive a slower one, a hand can
_UNFORCED = 0.04  # s: neither a reference nor a hand makes a quicker swing
_NOISY = 0.035, 6.0  # s or periods: noise makes no longer swings
_GROWTH = 1.3  # over the swing before
_LEAST_INTEGRAL = 1e-4
ON_REFERENCE, _OFF_REFERENCE = 5e-4, 2e-3  # rad or m
_OVERSHOOT = 0.4


def calm(c: Context, s: StepInputs) -> None:
    speeding_up, swings = [less(1e-6, a) for a in s.now.a], [joint.swing for joint in s.state]
    turned = either(*(magnitude(speeding_up[k] - swings[k].speeding_up) for k in s.each))
    c.state.turned, signals, ends = turned, [], []
    for k, swing in enumerate(swings):
        error = c.stiff * (s.now.q[k] - s.q[k])
        signals.append(x := s.state[k].law.swing / (_TORQUE * s.joints[k].effort) + error / _ERROR)
        # A swing ends when the signal has come back from its extreme by 1.
        back = where(swing.rising, swing.extreme - x, x - swing.extreme)
        ends.append(less(1.0, back))
        swing.extreme, swing.time = (
            where(less(back, 0.0), x, swing.extreme),
            swing.time + s.timing.dt,
        )
        swing.speeding_up, swing.forced = speeding_up[k], maximum(swing.forced, turned)
    for _ in when(0.0 if s.structure.drive_feedback else either(*ends)):  # where no gain is ours
        _back_off(c, s, signals, ends)


def _back_off(c: Context, s: StepInputs, signals: list[Scalar], ends: list[Scalar]) -> None:
    known, sizes, frequencies = less(0.0, c.state.oscillation.cause), [], []
    for k, joint in enumerate(s.state):
        slowest = where(c.stiff, _SLOWEST / s.timing.bandwidth, _UNFORCED)
        frequencies.append(1.0 / (joint.swing.time + joint.swing.last_time + 1e-9))
        kept = _ended(joint.swing, signals[k], ends[k], known, slowest, s.timing.period)
        joint.backoff = 1.0 - kept * (1.0 - joint.backoff)
        sizes.append(less(kept, 1.0) * joint.swing.last_size)
    size, index, frequency = greatest(sizes, frequencies)
    for _ in when(size * (1.0 - known)):
        note(c.state.oscillation, 1.0, Cause.OSCILLATING, index, frequency)
        for _ in when(either(1.0 - c.in_fault, c.state.floats)):
            stop_for(c, Cause.OSCILLATING, index, frequency)


def _ended(
    swing: Swing, x: Scalar, ends: Scalar, known: Scalar, slowest: Scalar, period: Scalar
) -> Scalar:
    """Returns the share of its gains that the joint keeps.

    A swing counts if it is as large and as long as the one a period earlier. Those of noise now and
    then are, so short ones must agree more closely, and short or small ones more often.
    """
    time, size, earlier = swing.time, magnitude(swing.extreme - swing.origin), swing.earlier_size
    free = less(maximum(time, swing.last_time), where(swing.forced, _UNFORCED, slowest))
    short = less(time, maximum(_NOISY[0], _NOISY[1] * period))
    counts = free * less(magnitude(time - swing.earlier_time), 0.3 * time)
    counts *= less(_UNDAMPED * earlier, size) * less(short * _UNDAMPED * size, earlier)
    weight = where(short, 0.2, 1.0) * clip(0.5 * (size - 1.0), 0.3, 1.0)
    count = where(counts, swing.count + weight, 0.5 * swing.count)
    lasted = where(counts, swing.lasted + time, 0.5 * swing.lasted)
    lasts = counts * less(2.9, count) * less(_LASTING, lasted)
    # Growth far beyond the usual swings is not waited for.
    grows = less(_GROWTH * swing.last_size, size) * less(_GROWTH * earlier, swing.last_size)
    grows *= less(1.0, earlier) * less(3.0 * swing.usual_size, size)
    violent = free * less(_LARGE, size) * maximum(grows, known * less(_UNDAMPED * earlier, size))
    for _ in when(ends):
        swing.rising, swing.origin, swing.extreme = 1.0 - swing.rising, swing.extreme, x
        swing.earlier_time, swing.last_time, swing.time = swing.last_time, time, 0.0
        swing.earlier_size, swing.last_size, swing.forced = swing.last_size, size, 0.0
        swing.count, swing.lasted = count * (1.0 - either(lasts, violent)), lasted
        swing.usual_size += 0.05 * (size - swing.usual_size)
    return where(ends * violent, 0.35, where(ends * lasts, 0.5, 1.0))


def calm_integrator(
    joint: Joint, error: Scalar, rate: Scalar, phase: Scalar, forced: Scalar
) -> None:
    """`rate` is the error's, and `phase` the time step, both in the joint's intended frequency.

    With the inertia 1 / r times the model's, the joint swings at √r of that frequency, and an
    integrator is stable below 2 r of stiffness times frequency. It is left a third of that.
    """
    swing, size = joint.swing, magnitude(error)
    crosses = less(error * swing.peak, 0.0) * less(ON_REFERENCE + 0.2 * magnitude(swing.peak), size)
    before = where(forced, 0.0, where(crosses, magnitude(swing.peak), swing.peak_before))
    swing.peak = where(
        either(forced, crosses, less(magnitude(swing.peak), size)), error, swing.peak
    )
    # A lobe that was soon over was no slow swing, but noise.
    lobe, fastest = swing.lobe + phase, maximum(swing.fastest, magnitude(rate))
    swing.crossing = where(crosses, maximum(fastest, 2.0 * before / lobe), swing.crossing)
    swing.lobe, swing.fastest = where(crosses, 0.0, lobe), where(crosses, 0.0, fastest)
    # At the turn, the integral has none of the swing in it.
    peak, slowness = magnitude(swing.peak), swing.crossing / maximum(before, _OFF_REFERENCE)
    overshot = (
        less(size, 0.95 * peak) * less(_OVERSHOOT * before, peak) * less(_OFF_REFERENCE, before)
    )
    share, stable = 1.0 - joint.integral_backoff, where(overshot, 7.0 * slowness * slowness, 1.0)
    # Whether the joint swings on without its integrator remains to be seen.
    swing.count, share = where(less(stable, 0.5 * share), 0.0, swing.count), minimum(share, stable)
    swing.peak_before = where(overshot, 0.0, before)

    # An error that stays for a whole period is a load, which needs the integrator again.
    swept = phase * sqrt(0.1 * share)
    off = less(_OFF_REFERENCE, size) * (swing.off_reference + swept)
    swing.off_reference = where(crosses, 0.0, off)
    joint.integral_backoff = 1.0 - clip(
        share * (1.0 + less(6.3, off) * swept), _LEAST_INTEGRAL, 1.0
    )
