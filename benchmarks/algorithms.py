"""The formulations against the number of joints, and the integrators against their cost."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress
from timeit import timeit

import numpy as np
from matplotlib.figure import Figure
from scipy.integrate import solve_ivp

import robodyn_ros as rd
from robodyn_ros.files import write_new
from robodyn_ros.formulations.catalogue import CATALOGUE
from robodyn_ros.integration import METHODS
from robodyn_ros.robot import recipes

from .library.first_calls import chain
from .page import DOCS, machine, report, table

_SIZES = 2, 4, 8, 16, 32, 64
_EVALUATIONS = 256, 512, 1024, 2048, 4096, 8192
_PAGE = "algorithms.md"


def _robot(n: int) -> rd.Robot:
    """With Denavit-Hartenberg geometry, which the published counts assume."""
    general = 'xyz="0.01 0.02 0.1" rpy="0.3 0.2 1.0"'
    return rd.load(chain(n).replace(general, 'xyz="0.05 0 0.1" rpy="1.1 0 0"'))


def _costs(name: str, sizes: Iterable[int]) -> Iterator[tuple[int, object, Callable[[], object]]]:
    """For each size that it takes: the size, the counts, and a call."""
    for n in sizes:
        with suppress(rd.ModelError):
            way, q = _robot(n).formulation(name), np.full(n, 0.3)
            yield n, way.forward_cost, partial(way.forward_dynamics, q, q, q)


def _measured(names: Iterable[str], sizes: Sequence[int]) -> dict[str, np.ndarray]:
    """Multiplications, additions, depth and µs, by size. NaN where it refuses."""
    found = {name: np.full((4, len(sizes)), np.nan) for name in names}
    runs = [
        (found[name][:, sizes.index(n)], *rest)
        for name in found
        for n, *rest in _costs(name, sizes)
    ]
    # They take turns, so that a slow spell of the machine spoils no one's best time.
    for _ in range(41):
        for column, cost, call in runs:
            call()
            column[:] = *cost, np.fmin(column[3], 1e6 * timeit(call, number=100) / 100)
    return found


def _cells(values: object, form: str = ",.0f") -> list[str]:
    return ["refused" if np.isnan(x) else format(x, form) for x in values]


def _published() -> str:
    def mass_matrix(robot: rd.Robot) -> int:
        program = robot._compiled.kernels.program(recipes.by_crba)
        return sum(program.nodes[index][0] == "mul" for index in program.computed)

    robots, N = [*map(_robot, _SIZES)], np.array(_SIZES)
    inverse = [
        [r.formulation(n).inverse_cost[0] for r in robots] for n in ("aba", "recursive_lagrangian")
    ]
    rows = {
        "RNEA": inverse[0],
        "published: 93N - 108": 93 * N - 108,
        "CRBA, the matrix alone": map(mass_matrix, robots),
        "published: 10N² + 22N - 32": 10 * N**2 + 22 * N - 32,
        "ABA": [robot.formulation("aba").forward_cost[0] for robot in robots],
        "published: 224N - 259": 224 * N - 259,
        "Hollerbach's inverse dynamics": inverse[1],
    }
    return table(["Multiplications at N =", *_SIZES], [[k, *_cells(x)] for k, x in rows.items()])


def _crossings() -> str:
    sizes = range(2, 21)
    aba, crba = _measured(("aba", "crba"), sizes).values()
    by_count, by_time = (
        1 + max(compress(sizes, wins), default=1)  # the N from which ABA stays ahead
        for wins in (crba[:2].sum(axis=0) < aba[:2].sum(axis=0), crba[3] < aba[3])
    )
    return f"ABA overtakes CRBA at N = {by_count} in operations, and at N = {by_time} in time."


def _errors(slope: object, start: np.ndarray, seconds: float) -> dict[str, np.ndarray]:
    """Evaluations and the error at the end, for each method."""
    exact = solve_ivp(slope, (0, seconds), start, "DOP853", rtol=1e-13, atol=1e-14).y[:, -1]
    found = {}
    for method, per_step in zip(METHODS, (1, 2, 4, 2, 4), strict=True):
        rows = []
        for steps in np.array(_EVALUATIONS) // per_step:
            calls = []
            end = rd.integrate(
                lambda t, y, c=calls: c.append(t) or slope(t, y),
                start,
                seconds / steps,
                steps,
                method,
            )[-1]
            rows.append((len(calls), np.abs(end - exact).max()))
        found[method] = np.transpose(rows)
    return found


def main() -> None:
    measured = {name: x[[0, 2, 3]] for name, x in _measured(CATALOGUE, _SIZES).items()}
    titles = "Multiplications", "Depth", "Time in µs"
    tables = [
        table(
            [f"{title} at N =", *_SIZES],
            [[f"`{n}`", *_cells(x[k], form)] for n, x in measured.items()],
        )
        for k, (title, form) in enumerate(zip(titles, (",.0f", ",.0f", ",.1f"), strict=True))
    ]
    parts = [*tables, _crossings(), _published(), machine("numpy", "llvmlite")]
    report("formulations", "\n\n".join(parts), page=_PAGE)

    arm = rd.load("ur5e")
    systems = {
        "A pendulum, from 2 rad for 5 s": _errors(
            lambda _, y: [y[1], -9.81 * np.sin(y[0])], np.array([2.0, 0]), 5
        ),
        "A UR5e that falls for 1 s": _errors(
            lambda _, y: np.append(y[6:], arm.forward_dynamics(y[:6], y[6:], np.zeros(6))),
            np.append([0, -1, 1, -1, -1, 0], np.zeros(6)),
            1,
        ),
    }
    rows = [
        [title, *(f"{np.exp(np.interp(np.log(2048), *np.log(x))):.0e}" for x in found.values())]
        for title, found in systems.items()
    ]
    report("integrators", table(["Error for 2,048 evaluations", *METHODS], rows), page=_PAGE)

    figure = Figure(figsize=(13, 8), constrained_layout=True)
    places = figure.subplots(2, 3).ravel()
    for k, title in enumerate(titles):
        for name, x in measured.items():
            places[k].loglog(_SIZES, x[k], ".-", label=name)
        places[k].set(title=f"Forward dynamics: {title[0].lower()}{title[1:]}", xlabel="joints")
        places[k].set_xticks(_SIZES, map(str, _SIZES))
        places[k].set_xticks([], minor=True)
    places[5].legend(*places[0].get_legend_handles_labels(), loc="center", title="Formulations")
    places[5].axis("off")
    for axes, (title, found) in zip(places[3:], systems.items(), strict=False):
        for method, x in found.items():
            axes.loglog(*x, ".-", label=method)
        axes.set(title=title, xlabel="evaluations", ylabel="error at the end")
        axes.set_xticks(_EVALUATIONS, map(str, _EVALUATIONS))
        axes.set_xticks([], minor=True)
        axes.legend()
    for axes in places[:5]:
        axes.grid(alpha=0.3)
    figure.savefig(stream := io.BytesIO(), format="png", dpi=90)
    write_new(DOCS / "algorithms.png", stream.getvalue(), overwrite=True)


if __name__ == "__main__":
    main()
