"""The step solves with a mass matrix of any size as NumPy does."""

import numpy as np
import pytest

from robodyn_ros.codegen import Kernel, trace
from robodyn_ros.control.step.factors import solver


@pytest.mark.parametrize("n", [7, 45])
def test_it_solves_on_floats_and_compiled(backend, n):
    def solve(_, M, b):
        return [solver([M[n * r :][:n] for r in range(n)])(b)]

    random = np.random.default_rng(n)
    roots, b = random.normal(size=(5, n, n)), random.normal(size=(5, n))
    M = roots @ roots.transpose(0, 2, 1) + np.eye(n)
    wanted = np.linalg.solve(M, b[..., None])[..., 0]
    program = trace(solve, {"M": (n, n), "b": (n,)}, [(n,)])
    assert program.operations < 6 * n * n
    assert Kernel(program, backend).bind()(M, b) == pytest.approx(wanted, abs=1e-10)
    assert solve((), M[0].ravel().tolist(), b[0].tolist())[0] == pytest.approx(wanted[0], abs=1e-10)
