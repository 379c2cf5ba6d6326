"""The native way in reads raw memory, so a mistake there would crash the process."""

import array
import gc
import sys
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

from robodyn_ros import ArgumentError
from robodyn_ros.codegen import Kernel, trace


@pytest.fixture
def affine(backend):
    """scale * A x, for a 2x3 matrix and a 3-vector, and the sum of x."""

    def function(scale, A, x):
        rows = [sum(a * b for a, b in zip(A[k : k + 3], x, strict=True)) for k in (0, 3)]
        return [[scale[0] * row for row in rows], [sum(x)]]

    return Kernel(trace(function, {"A": (2, 3), "x": (3,)}, [(2,), ()], 1), backend).bind([2.0])


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)


class Tagged(np.ndarray):
    pass


FORMS = [
    lambda x: x,
    lambda x: x.tolist(),
    lambda x: tuple(x.tolist()),
    *(lambda x, t=t: x.astype(t) for t in ("f4", "f2", "i8", "i1", ">f8", "O", np.longdouble)),
    lambda x: np.repeat(x, 2, axis=-1)[..., ::2],
    lambda x: x[..., ::-1].copy()[..., ::-1],
    lambda x: x[::-1].copy()[::-1],
    np.asfortranarray,
    read_only,
    unaligned,
    lambda x: x.view(Tagged),
    np.ma.array,
    lambda x: memoryview(x) if x.size else x,
]


def test_any_form_of_the_same_numbers_gives_the_same_result(affine):
    random = np.random.default_rng(0)
    for _ in range(2000):
        rows = random.integers(1, 20)
        A, x = (
            random.integers(-9, 9, (rows,) * random.integers(2) + shape).astype(float)
            for shape in ((2, 3), (3,))
        )
        product, total = affine(*(FORMS[random.integers(len(FORMS))](each) for each in (A, x)))
        assert type(product) is np.ndarray and product.flags.writeable
        assert (product == 2 * (A @ x[..., None])[..., 0]).all()
        assert (total == x.sum(axis=-1)).all()


def test_other_sequences(affine):
    A = np.ones((2, 3))
    for x in (array.array("d", [0, 1, 2]), range(3), [Fraction(0), True, np.float32(2)]):
        assert affine(A, x)[0].tolist() == [6, 6]
    assert affine(A, np.broadcast_to(1.0, 3))[0].tolist() == [6, 6]


def test_any_other_shape_is_refused(affine):
    random = np.random.default_rng(1)
    for _ in range(1000):
        shape = tuple(random.integers(0, 5, random.integers(4)))
        if shape[-1:] != (3,) or len(shape) > 2:
            with pytest.raises(ArgumentError, match="x must have shape"):
                affine(np.ones((2, 3)), np.ones(shape))
    for shape in ((3, 2), (6,), (1, 6)):
        with pytest.raises(ArgumentError, match="A must have shape"):
            affine(np.ones(shape), np.ones(3))


@pytest.mark.parametrize(
    "x",
    [
        *(None, "123", b"\0" * 24, {1: 2}, {1, 2, 3}, object(), [1, 2, [3]], [1, 2, "3"]),
        *([1, 2, None], [1, 2, 10**400], np.ones(3, complex), np.ones(3, "M8[s]")),
        *(np.array([1, 2, bad]) for bad in (np.nan, np.inf, -np.inf, 1e300)),
        np.ma.array([1.0, 2, 3], mask=[0, 1, 0]),
    ],
    ids=lambda x: type(x).__name__,
)
def test_what_is_no_vector_of_numbers_is_refused(affine, x):
    with pytest.raises(ArgumentError, match=r"^x"):
        affine(np.ones((2, 3)), x)


@pytest.mark.parametrize("count", [0, 1, 3, 50])
def test_a_wrong_count_of_arguments_is_refused(affine, count):
    with pytest.raises(ArgumentError, match="expected the arguments A, x"):
        affine(*[np.ones(3)] * count)


@pytest.mark.parametrize("backend", ["llvm"])
def test_a_million_calls_leak_no_memory_and_no_reference(affine):
    A, x, bad, batch = np.ones((2, 3)), np.ones(3), np.full(3, np.nan), np.ones((4, 3))

    def work(calls):
        for _ in range(calls):
            affine(A, x)
        for _ in range(calls // 200):
            affine(A, [1, 2, 3]), affine(A, batch)
            with pytest.raises(ArgumentError):
                affine(A, bad)
        gc.collect()
        watched = (A, x, bad, batch, A.dtype, np.ndarray)
        return [*map(sys.getrefcount, watched)], tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        (references, memory), (references_after, memory_after) = work(1000), work(1_000_000)
    finally:
        tracemalloc.stop()
    assert references_after == references and memory_after - memory < 20_000
