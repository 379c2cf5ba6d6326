"""Moves the arm for tuning: buzzes until each joint yields, and then strokes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..control.setup import effort_limits, effort_rates, limits_of
from ..errors import ArgumentError, RobodynError
from ..motion import Spline, State, Waypoints
from . import motions
from .response import Response, response_of, ripple_of, sliding_of, steady_strokes
from .stand import Stand, Steps

TRAVEL = 0.1  # rad, and a quarter as many m
_SAG = 0.02  # rad, likewise, by which a joint may be off its reference at the start
_LEAST_RATE = 200.0  # Hz
_BAND = 4.0, 150.0  # Hz
_YIELDS, _RIPPLE = 0.05, 0.02  # rad/s: the amplitude of a buzz, and the noise's root mean square
_MOST_BUZZ, _MOST_NOISE = 0.35, 0.05  # of the effort limit
_MOST_BUZZES, _MOST_LOOSENINGS = 24, 4
_SECOND_PITCH = 0.6  # of the first buzz's frequency
_SLIDING, _STICKING = 0.97, 0.5  # of a steady stroke's time
_BUZZING = 15.0  # Hz, above which a ripple without noise comes from too much damping
_LEAST_RATIO = 0.35  # of damping, for the links
_DAMPING, _CORNER = 0.25, 15.0  # of the inertia over the lag, and the spring over that in 1/s
_LEAST_LAG = 0.005  # s that the gains allow for, whatever is stated
_FIRST_DAMPING, _FIRST_SHARE = 0.1, 0.6  # of the effort limit at 1 rad/s, and of the strokes
_OWN = {"feedforward": False, "gains.integral": 1e-3, "trajectory.effort": "add"}


class Measured(NamedTuple):
    pose: Array  # the whole robot's q, in the middle of the strokes
    period: float
    band: tuple[float, float]
    noisy: list[Steps]  # steady strokes
    quiet: list[Steps]
    travel: Array  # the farthest that each joint went


def measure(stand: Stand, progress: Callable[[str], None]) -> Measured:
    """Leaves the controller with elastic_joints set, and its other parameters as they were."""
    _require_possible(stand)
    stand.retune({"elastic_joints": True})
    experiment = _Experiment(stand, stand.watch(0.5))
    with _restoring(stand):
        try:
            progress("Buzzing each joint until it yields.")
            experiment.probe()
            progress("Moving to and fro.")
            experiment.loosen()
            return experiment.sweep()
        except RobodynError as error:
            if words := _explained(str(error), experiment.damping):
                raise RobodynError(words) from None
            raise


def _explained(error: str, damping: Array | None) -> str | None:
    """The controller's own remedies are for a goal of the user's."""
    if "oscillates" in error and damping is not None:
        halves = ", ".join(f"{float(f'{0.5 * x:.2g}'):g}" for x in damping)
        return (
            f"{error.partition(', so ')[0]} with the gains of tuning. If the loop may take more "
            f"than {1e3 * _LEAST_LAG:g} ms, set delay to a generous guess. Otherwise, as with an "
            f"encoder at the link, set gains.max_damping to [{halves}]. Then reset the fault and "
            "tune again"
        )
    if "a collision" in error:
        return (
            f"{error}. Friction and rotors that are not yet stated feel the same: if the arm has "
            "touched nothing, set collision.reaction to none, reset the fault and tune again"
        )
    if "their clearance" in error:
        return (
            f"{error.partition(' at ')[0]}. Tuning moves all joints by {motions.REACH:g} rad each "
            "way: move the arm to a pose with more room, and tune again"
        )
    return None


def _require_possible(stand: Stand) -> None:
    settings = stand.settings
    for words, wrong in {
        f"torque control, and output is {settings.output}": settings.drive_feedback,
        f"mode joint, and mode is {settings.mode}": settings.mode != "joint",
        f"one of our laws, and law is {settings.law}": ":" in settings.law,
        f"a speed_scaling of 1, and it is {settings.speed_scaling:g}": settings.speed_scaling != 1,
        "an arm that holds in a fault, and collision.reaction is yield": (
            settings.collision.reaction == "yield"
        ),
        "an arm without closed loops": stand.arm.model.closures,
    }.items():
        if wrong:
            raise ArgumentError(f"tuning needs {words}")
    stand.arm.robot._compiled.require_mass()


@contextmanager
def _restoring(stand: Stand) -> Iterator[None]:
    names = *_OWN, "gains.stiffness", "gains.damping"
    before = {name: attrgetter(name)(stand.settings) for name in names}
    try:
        yield
        stand.retune(before)
    except BaseException:
        with suppress(RobodynError):  # of a controller that is gone, which the first error says
            stand.stop()
            stand.retune(before)
        raise


class _Experiment:
    def __init__(self, stand: Stand, still: Steps) -> None:
        arm, settings = stand.arm, stand.settings
        self._stand, self._arm = stand, replace(arm, robot=arm.carrying(settings.payload))
        self._period = period = float(np.median(np.diff(still.times)))
        if period > 1.01 / _LEAST_RATE:
            raise ArgumentError(
                f"the states come at {1 / period:.0f} Hz, and tuning needs {_LEAST_RATE:.0f}: "
                "raise the driver's rate"
            )
        self._band = _BAND[0], min(_BAND[1], 0.3 / period)
        self._effort, self._rate = effort_limits(arm, settings), effort_rates(arm, settings)
        self._start, self._rest = still.q[-1], still.q_wanted[-1]
        self._scale = np.array([1.0 if body.joint.periodic else 0.25 for body in arm.bodies])
        self._require_still(still)
        self._travel, self._random = np.zeros(len(arm.joints)), np.random.default_rng(0)
        self.damping: Array | None = None  # of tuning, once it is set

        limits, reach = limits_of(arm, settings), motions.REACH * self._scale
        spare = np.minimum(0.1 * reach, 0.25 * (limits.upper - limits.lower))
        low = np.maximum(self._start - reach, limits.lower + spare)
        high = np.minimum(self._start + reach, limits.upper - spare)
        self._middle, self._unit = 0.5 * (low + high), 0.5 * (high - low) / motions.REACH
        fastest = motions.strokes(motions.FAST, 1, period)
        self._unit = np.minimum(self._unit, 0.5 * limits.velocity / motions.FAST)
        self._unit = np.minimum(self._unit, 0.9 * limits.acceleration / np.abs(fastest.a).max())
        self._pose = arm.whole(self._middle)
        at = arm.v_indices
        self._mass = self._described = self._arm.robot.mass_matrix(self._pose)[np.ix_(at, at)]
        self._own = 1.0 / np.linalg.inv(self._described).diagonal()  # that a joint feels alone
        self._stated = np.array(arm.model.armature, dtype=float)[at]
        self._lag = max(settings.delay + 0.5 * period, _LEAST_LAG)
        self._most_damping = arm.per_joint("gains.max_damping", settings.gains.max_damping, np.inf)
        # Near a resonance the buzz finds too much inertia, so the first gains are capped.
        self._heaviest = _FIRST_DAMPING * self._effort / self._scale**2 * self._lag / _DAMPING

    def probe(self) -> None:
        """Finds each joint's inertia roughly, and gives it gains that are safe."""
        n = len(self._start)
        hertz = min(1.0, 0.1 / self._period / 36.0) * np.linspace(20.0, 36.0, n)
        self._inertia, self._friction = np.zeros((2, n))
        self._stand.retune({"trajectory.effort": _OWN["trajectory.effort"]})
        # A motor stands still at the frequency of its link on the spring, so it gets a second one.
        if self._buzz(hertz).any() and (withstood := self._buzz(_SECOND_PITCH * hertz)).any():
            k = int(np.flatnonzero(withstood)[0])
            raise RobodynError(
                f"joint {self._arm.names[k]!r} does not move under a torque of {withstood[k]:.3g}: "
                "release its brake, check that the commands reach it, or raise limits.effort and "
                "limits.effort_rate"
            )
        self._set_gains(np.minimum(self._inertia, self._heaviest))
        self._mass = self._described + 0.5 * np.diag(np.maximum(self._inertia - self._own, 0.0))

    def _buzz(self, hertz: Array) -> Array:
        """The joints without an inertia. Returns the torques of those that have not yielded."""
        w = 2 * np.pi * hertz
        most = np.minimum(_MOST_BUZZ * self._effort, 0.7 * self._rate / w)
        wanted, links = _YIELDS * self._scale, self._own - self._stated  # which may be wrong
        amplitude = np.minimum(np.maximum(0.5 * wanted * w * links, 1e-3 * self._effort), most)
        (before, earlier), yielded = np.zeros((2, len(w))), np.zeros(len(w), bool)
        active = self._inertia == 0.0
        for _ in range(_MOST_BUZZES):
            steps = self._play(motions.buzz(self._rest, amplitude * active, hertz, self._period))
            fed = steps.feedforward - np.median(steps.feedforward, axis=0)
            carrier = np.abs(fed) * np.exp(1j * w * steps.times[:, None])
            sent, got = (np.abs((x * carrier).sum(axis=0)) for x in (fed, steps.v))
            speed = amplitude * got / np.maximum(sent, 1e-300)
            # Friction adds to the ratio of torque and speed, but not to that of their changes.
            done = active & (yielded | (amplitude >= most) & (speed > 0.1 * wanted))
            slope = (amplitude - earlier) / np.maximum(speed - before, 1e-9)
            ratio = np.minimum(amplitude / np.maximum(speed, 1e-9), np.where(slope > 0, slope, 1e9))
            self._inertia[done] = (ratio / w)[done]
            if not (active := active & ~done & (amplitude < most)).any():
                break
            yielded = speed > wanted
            growth = np.where(yielded, 1.5, np.where(amplitude < 0.01 * self._effort, 2.0, 1.4))
            before, earlier, amplitude = speed, amplitude, np.minimum(amplitude * growth, most)
        return np.asarray(amplitude * (self._inertia == 0.0))

    def loosen(self) -> None:
        """Raises the friction that is fed forward until no joint sticks. It starts from none,
        since too much would drive a joint far ahead of its reference."""
        for count in range(1, 2 * _MOST_LOOSENINGS + 1):
            strokes = self._strokes(_FIRST_SHARE * self._unit, motions.SLOW, 1, 0.0 * self._unit)
            buzzing = ripple_of(strokes, self._period, _BUZZING) > _RIPPLE * self._unit
            if buzzing.any():
                self._inertia[buzzing] = 0.4 * np.minimum(self._inertia, self._heaviest)[buzzing]
                self._set_gains(np.minimum(self._inertia, self._heaviest))
            elif (sliding_of(strokes) > _SLIDING).all():
                break
            if count >= _MOST_LOOSENINGS and (sliding_of(strokes) > _STICKING).all():
                break

    def sweep(self) -> Measured:
        """A first, short pass sets the gains and the feedforward for the others."""
        sample = motions.noise(self._random, (4096, 1), self._period, self._band)
        quickness = np.diff(sample[:, 0]).std() / self._period
        most = np.minimum(_MOST_NOISE * self._effort, 0.25 * self._rate / quickness)
        borne = np.minimum(self._inertia, self._heaviest)
        size = np.minimum(0.7 * _RIPPLE * self._unit * 2 * np.pi * 20.0 * borne, most)
        strokes = self._strokes(_FIRST_SHARE * self._unit, motions.SLOW, 2, size)
        first = response_of(strokes, self._period, self._band)

        links = self._own - self._stated
        inertias = np.maximum(np.minimum(first.inertias, 2.0 * self._inertia), borne)
        # A joint that sticks seems far heavier than it is.
        inertias = np.where(sliding_of(strokes) > _STICKING, inertias, borne)
        if first.at_link:  # where more damping would drive the resonance
            self._inertia = inertias = first.whole_inertias - 0.5 * links
        else:
            self._set_gains(inertias)
        rotors = np.minimum(inertias, np.maximum(self._inertia, inertias) - 0.5 * links)
        self._mass = self._described + np.diag(np.maximum(rotors, 0.0) - self._stated)

        def adapted(response: Response) -> Array:
            """A joint's noise may shake a lighter joint more than itself."""
            power = motions.noise_gain(response.hertz) ** 2 * np.gradient(response.hertz)
            sure = np.maximum(np.abs(response.values) ** 2 - response.errors**2, 0.0)
            heard = power * (response.hertz > _BUZZING) / power.sum()
            shakes = (np.sqrt(np.tensordot(heard, sure, 1)) / self._unit[:, None]).max(axis=0)
            wanted = np.clip(_RIPPLE / (shakes + 1e-30), 0.5 * size, 8.0 * size)
            return np.asarray(np.minimum(wanted, most))

        slow = self._strokes(self._unit, motions.SLOW, 3, size := adapted(first))
        fast = self._strokes(self._unit, motions.FAST, 2, 0.0 * size)
        size = adapted(response_of(slow, self._period, self._band))
        slow += self._strokes(self._unit, motions.SLOW, 5, size)
        self._go(self._start)
        return Measured(self._pose, self._period, self._band, slow, fast, self._travel)

    def _set_gains(self, inertia: Array) -> None:
        lag = self._lag
        self.damping = damping = np.minimum(_DAMPING * inertia / lag, self._most_damping)
        # A light link bears a stiffer spring, which it needs against its friction.
        corner = np.maximum(damping / self._described.diagonal() / (2 * _LEAST_RATIO) ** 2, _CORNER)
        self._stiffness = damping * np.minimum(corner, 0.2 / lag)
        self._stand.retune({**_OWN, "gains.stiffness": self._stiffness, "gains.damping": damping})

    def _strokes(self, unit: Array, speed: float, pairs: int, noise: Array) -> list[Steps]:
        self._go(self._middle - motions.REACH * unit)
        axis = motions.strokes(speed, pairs, self._period)
        x, v, a = (np.outer(column, unit) for column in axis[1:])
        efforts = a @ self._mass + self._friction * np.clip(10 * axis.v[:, None] / speed, -1, 1)
        efforts += noise * motions.noise(self._random, x.shape, self._period, self._band)
        efforts[-1] = v[-1] = a[-1] = 0.0
        steps = self._play(Waypoints(axis.times, self._middle + x, v, a, efforts))
        self._rest, strokes = steps.q_wanted[-1], steady_strokes(steps, self._period)
        if len(strokes) < 0.5 * pairs + 1:
            raise RobodynError(
                f"only {len(strokes)} of {2 * pairs} strokes came without gaps in the states: the "
                "machine or the network is too busy"
            )
        if speed == motions.SLOW:
            self._learn_friction(strokes)
        return strokes

    def _learn_friction(self, strokes: list[Steps]) -> None:
        ways = ([x for x in strokes if way * x.v_wanted[0, 0] > 0] for way in (1, -1))
        up, down = (np.mean([x.command.mean(axis=0) for x in way], axis=0) for way in ways)
        sliding = 0.95 * 0.5 * np.maximum(up - down, 0.0)
        # A joint that sticks has withstood its spring too.
        errors = np.concatenate([x.q_wanted - x.q for x in strokes])
        stuck = self._friction + 0.25 * self._stiffness * np.ptp(errors, axis=0)
        slides = sliding_of(strokes) > _STICKING
        self._friction = np.where(slides, sliding, np.maximum(sliding, stuck))

    def _go(self, goal: Array) -> None:
        slowest = np.abs(goal - self._rest) / (motions.SLOW * self._unit)
        if slowest.max() < 1e-3:
            return
        times = np.linspace(0.0, 0.2 + 1.5 * slowest.max(), 41)[1:]
        q, v, a = Spline.move(State.at_rest(self._rest), goal, 0.0, times[-1]).state(times)
        efforts = a @ self._mass + self._friction * np.sign(v.round(9))
        self._rest = self._play(Waypoints(times, q, v, a, efforts)).q_wanted[-1]

    def _play(self, motion: Waypoints) -> Steps:
        room = TRAVEL * self._scale
        steps = self._stand.play(motion, self._start - room, self._start + room)
        self._travel = np.maximum(self._travel, np.abs(steps.q - self._start).max(axis=0))
        return steps

    def _require_still(self, still: Steps) -> None:
        if np.ptp(still.q_wanted, axis=0).any():
            raise ArgumentError("the arm is on its way to a goal: let it come to rest first")
        off = np.abs(self._start - self._rest)
        k = int((off / self._scale).argmax())
        if off[k] > _SAG * self._scale[k]:
            raise ArgumentError(
                f"joint {self._arm.names[k]!r} rests {off[k]:.3g} from its reference, and tuning "
                f"allows {_SAG * self._scale[k]:g}: check payload.mass and the file's masses"
            )
