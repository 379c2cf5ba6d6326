"""Branches, and loops and subroutines that are traced once, however often they run."""

from collections.abc import Callable, Iterator
from itertools import chain, islice

from .functions import maximum, where_each
from .graph import Block, Branch, Graph, Loop, Scalar, Scalars, Step, Symbol, graph_of


def only_if(flag: Scalar, then: Callable[[], Scalars], otherwise: Scalars) -> Scalars:
    """As `where_each`, but `then` costs nothing where it is not wanted.

    Only its result may be used afterward. Any other value of its making raises RuntimeError, and
    so does a subroutine that it was the first to call.
    """
    if not isinstance(flag, Symbol):
        return then() if flag else otherwise
    graph = flag.graph
    done, *results = graph.variables(1 + len(otherwise))
    graph.assign([done, *results], [1.0 - flag, *otherwise])
    outer, graph.steps, first = graph.steps, [], len(graph.nodes)
    # SIMD lanes branch together.
    graph.assign(results, where_each(flag, then(), otherwise))
    outer.append(Branch(graph.steps, done.reference))
    graph.steps = outer
    graph.end_branch(first)
    return results


def repeat(step: Callable[[Scalars], tuple[Scalars, Scalar]], state: Scalars) -> Scalars:
    """Apply `step(state) -> (state, done)` until the flag `done` is set, and at least once.

    `step` must bound its own count of rounds. To be traced, `state` must hold a symbol.
    A value that changes with the rounds raises RuntimeError if it leaves other than in the state.
    """
    graph = graph_of(state)
    if graph is None:
        while True:
            state, done = step(state)
            if done:
                return state
    carried = graph.variables(len(state))
    (finished,) = graph.variables(1)
    graph.assign([*carried, finished], [*state, 0.0])
    outer, graph.steps = graph.steps, []
    following, done = step(carried)
    # SIMD lanes loop together, so a lane that has finished keeps its state.
    kept = where_each(finished, carried, following)
    graph.assign([*carried, finished], [*kept, maximum(finished, done)])
    outer.append(Loop(graph.steps, finished.reference))
    graph.steps = outer
    # Fresh variables, or later work could share a node of the last round but one.
    final = graph.variables(len(state))
    graph.assign(final, carried)
    graph.end_loop(carried[0].reference, final[0].reference)
    return final


def subroutine(function: Callable[..., Scalars]) -> Callable[..., Scalars]:
    """`function` of sequences of scalars, with one copy of its code for all calls in a trace.

    Constant arguments no longer fold. What it closes over must not change between calls.
    """
    formals: list[Symbol] = []
    returned: list[Symbol] = []
    body: list[Step] = []

    def call(*arguments: Scalars) -> Scalars:
        actuals = list(chain.from_iterable(arguments))
        graph = graph_of(actuals)
        if graph is None:
            return function(*arguments)
        if not formals:
            formals.extend(graph.variables(len(actuals)))
        graph.assign(formals, actuals)
        if body:
            _reuse(graph, body, [*formals, *returned])
            graph.steps.extend(body)
        else:
            start, remaining = len(graph.steps), iter(formals)
            values = function(*(list(islice(remaining, len(a))) for a in arguments))
            returned.extend(graph.variables(len(values)))
            graph.assign(returned, values)
            body.extend(graph.steps[start:])
        results = graph.variables(len(returned))
        graph.assign(results, returned)
        return results

    return call


def _reuse(graph: Graph, body: list[Step], variables: list[Symbol]) -> None:
    """A subroutine's own `variables` expire with the branch or loop around its first call."""
    flow = graph.expired.get(variables[0].reference)
    if flow == "only_if":
        raise RuntimeError(
            "a subroutine that was first called inside only_if() is called after it, where it "
            "could read stale values. Call it before the branch too, or give the branch its own."
        )
    if flow:
        read, written = set[int](), set[int]()
        for block in _blocks(body):
            written.update(block.nodes, (variable for variable, _ in block.stores))
            read.update(chain.from_iterable(graph.nodes[index][1:] for index in block.nodes))
            read.update(reference for _, reference in block.stores)
        # What is left is what it closes over, and its arguments.
        graph.require_valid(set(map(abs, read)) - written - {x.reference for x in variables})
        for variable in variables:
            del graph.expired[variable.reference]


def _blocks(steps: list[Step]) -> Iterator[Block]:
    for step in steps:
        yield from [step] if isinstance(step, Block) else _blocks(step.steps)
