"""What may leave a branch or a loop, and what may not."""

from functools import cached_property

import numpy as np
import pytest

from robodyn_ros.codegen import Kernel, trace
from robodyn_ros.scalar import cos, less, only_if, repeat, sin, subroutine


def traced(function):
    return trace(lambda _, x: [[function(*x)]], {"x": (2,)}, [(1,)])


def in_branch(x, work):
    return only_if(less(0.0, x), lambda: [work(x)], [x])[0]


def in_loop(x, work):
    return repeat(lambda s: ([work(s[0]), s[1] + 1.0], less(x, s[1])), [x, 0.0])[0]


def in_loop_in_branch(x, work):
    return in_branch(x, lambda x: in_loop(x, work))


def in_branch_in_loop(x, work):
    return in_loop(x, lambda x: in_branch(x, work))


BRANCHES = in_branch, in_loop_in_branch, in_branch_in_loop
MAKERS = {
    "operation": sin,
    "branch": lambda x: in_branch(x, sin),
    "loop": lambda x: in_loop(x, sin),
    "subroutine": lambda x: subroutine(lambda a: [sin(a[0])])([x])[0],
}
USES = {
    "result": lambda value, y: value,
    "negated": lambda value, y: y - value,
    "argument": lambda value, y: subroutine(lambda a: a)([value])[0],
    "next branch": lambda value, y: in_branch(y, lambda y: y * value),
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("inside", [*BRANCHES, in_loop])
def test_a_value_cannot_leave_through_a_closure(inside, make, use):
    def function(x, y):
        kept = []
        inside(x, lambda x: kept.append(MAKERS[make](x)) or x)
        return USES[use](kept[0], y)

    flow = "repeat" if inside is in_loop else "only_if"
    with pytest.raises(RuntimeError, match=rf"inside {flow}\(\) is used after it"):
        traced(function)


def test_the_state_of_a_round_cannot_leave_its_loop():
    def function(x, y):
        kept = []
        in_loop(x, lambda x: kept.append(x) or sin(x))
        return kept[0] * y

    with pytest.raises(RuntimeError, match="inside repeat"):
        traced(function)


class Angle:
    def __init__(self, x):
        self.x = x

    @cached_property
    def sine(self):
        return sin(self.x)


def cached(inside, *, beforehand=False):
    def function(x, y):
        angle = Angle(y)
        first = angle.sine if beforehand else 0.0
        return first + inside(x, lambda x: x * angle.sine) + angle.sine

    return function


def called_twice(inside, *, beforehand=False):
    def function(x, y):
        work = subroutine(lambda a: [in_loop(a[0], sin) * cos(y)])
        first = work([y])[0] if beforehand else 0.0
        return first + inside(x, lambda x: work(work([x]))[0]) + work([y])[0] + work([x])[0]

    return function


@pytest.mark.parametrize("inside", BRANCHES)
def test_a_branch_cannot_fill_a_cache_or_trace_a_subroutine_for_later_work(inside):
    with pytest.raises(RuntimeError, match="cached property"):
        traced(cached(inside))
    with pytest.raises(RuntimeError, match="first called inside only_if"):
        traced(called_twice(inside))


@pytest.mark.parametrize("body", [lambda a, state: a * state, lambda a, state: state])
def test_a_subroutine_cannot_take_the_state_of_a_loop_out_of_it(body):
    def function(x, y):
        states = []
        work = subroutine(lambda a: [body(a[0], states[0])])
        in_loop(x, lambda x: states.append(x) or work([y])[0])
        return work([y])[0]

    with pytest.raises(RuntimeError, match="inside repeat"):
        traced(function)


@pytest.mark.parametrize(
    "function",
    [
        *(form(x, beforehand=True) for form in (cached, called_twice) for x in BRANCHES),
        cached(in_loop),
        called_twice(in_loop),
        lambda x, y: in_branch(x, MAKERS["subroutine"]) + y,
    ],
)
def test_what_cannot_be_stale_is_allowed_and_right(backend, function):
    rows = np.random.default_rng(0).uniform(-3, 3, (21, 2))
    call, wanted = Kernel(traced(function), backend).bind(), [function(*r) for r in rows.tolist()]
    assert call(rows)[:, 0] == pytest.approx(wanted, abs=1e-12)
    assert [call(row)[0] for row in rows] == pytest.approx(wanted, abs=1e-12)
