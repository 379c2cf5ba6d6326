"""Exact derivatives, by the chain rule on the recorded graph (forward mode)."""

from .functions import cos, is_zero, select, sin
from .graph import LEAVES, Graph, Scalar, Scalars, Symbol


def directional_derivative(
    outputs: Scalars, inputs: Scalars, direction: Scalars, held: Scalars = ()
) -> list[Scalar]:
    """The rate at which `outputs` change when the kernel's `inputs` change at `direction`.

    Values in `held` count as constants. The work between inputs and outputs must be
    straight-line: no `repeat` and no `subroutine`.
    """
    rates: dict[int, Scalar] = {}
    graph = None
    for x, rate in zip(inputs, direction, strict=True):
        assert isinstance(x, Symbol), "only traced inputs can be differentiated"
        graph, rates[x.reference] = x.graph, rate
    if graph is None:
        return [0.0] * len(outputs)

    def rate_of(reference: int) -> Scalar:
        rate = rates.get(abs(reference), 0.0)
        return -rate if reference < 0 else rate

    references = [graph.reference(y) for y in outputs]
    for index in _ancestors(graph, references, {abs(graph.reference(x)) for x in held}):
        operation, *operands = graph.nodes[index]
        changes = [rate_of(r) for r in operands]
        if not all(map(is_zero, changes)):
            values = [graph.scalar(r) for r in operands]
            rates[index] = _chain_rule(operation, Symbol(graph, index), values, changes)
    return [rate_of(r) for r in references]


def _ancestors(graph: Graph, references: list[int], held: set[int]) -> list[int]:
    needed = set(map(abs, references))
    found = []
    for index in range(max(needed, default=0), 0, -1):
        node = graph.nodes[index]
        if index in needed and index not in held and node[0] not in LEAVES:
            found.append(index)
            needed.update(map(abs, node[1:]))
    return found[::-1]


def _chain_rule(operation: str, y: Symbol, x: Scalars, dx: Scalars) -> Scalar:
    match operation:
        case "add":
            return dx[0] + dx[1]
        case "mul":
            return dx[0] * x[1] + x[0] * dx[1]
        case "div":
            return (dx[0] - y * dx[1]) * (1.0 / x[1])
        case "sin":
            return cos(x[0]) * dx[0]
        case "cos":
            return -sin(x[0]) * dx[0]
        case "sqrt":
            return dx[0] * (0.5 / y)
        case "atan2":
            return (x[1] * dx[0] - x[0] * dx[1]) / (x[0] * x[0] + x[1] * x[1])
        case "abs":
            return select(x[0], 0.0, -dx[0], dx[0])
        case "select":
            return select(x[0], x[1], dx[2], dx[3])
    assert operation == "round"
    return 0.0
