import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import polykern as pk


@pk.fuse
def step(u):
    """A Jacobi step."""
    return 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])


def launches_of(device, call):
    before = device.activity().launches
    call()
    return device.activity().launches - before


def test_a_function_is_one_kernel_at_every_size(device):
    values = np.random.default_rng(1).random((40, 50))
    assert_array_equal(step(pk.asarray(values, copy=True)), step.__wrapped__(values))
    assert_array_equal(step(values), step.__wrapped__(values))
    if device.info.backend != "openmp":
        u, compilations = pk.asarray(values[:31, :17], copy=True), device.activity().compilations
        assert launches_of(device, lambda: step(u)) == 1
        assert device.activity().compilations == compilations


def test_what_is_fused_takes_no_memory(one_device):
    @pk.fuse
    def corner(n):
        rows = pk.arange(n)
        return pk.sum((rows[:, None] * rows)[-1, -1:])

    assert int(corner(10**7)) == (10**7 - 1) ** 2


def test_updates_and_writes_to_other_arrays_fuse(device):
    @pk.fuse
    def accumulate(result, x):
        total = x * x
        for power in (1, 2):
            total += x * power
        result[1:] = total[:-1] + 1

    x, result = pk.arange(5.0), pk.zeros(5)
    assert launches_of(device, lambda: accumulate(result, x)) == (device.info.backend != "openmp")
    assert result.tolist() == [0, 1, 5, 11, 19]


def overwrites_an_input(x):
    before = x + 1
    x[:] = 0
    return before, x * 2


def writes_through_a_view(x):
    doubled = x * 2
    view, earlier = doubled[1:], doubled + 1
    view += 10
    doubled *= 2
    return doubled, view, earlier


def shifts_in_place(x):
    x[1:] = x[:-1] * 3
    flipped = x[::-1] + 0
    x += flipped
    return x, flipped


def branches_on_a_value(x):
    y = x - 2
    while pk.max(y) < 20:
        y = y * 2
    return {"list": [pk.reshape(y, (2, 3)).T]}["list"][0], pk.reshape(pk.reshape(y, (2, 3)).T, 6)


def indexes_with_arrays(x):
    y, kept = x * 2, x + 1
    y[y > 4] = -1
    x[[0, 0, 1]] = y[-3:]
    return y[pk.asarray([2, 0])] + 1, kept, x, y - pk.mean(y)


def hands_an_input_to_numpy(x):
    kept = x + 1
    np.asarray(x)[0] = 7
    return (kept,)


def calls_another(x):
    inner = step(pk.reshape(pk.tile(x, 2), (3, 4)))
    return (inner + 1,)


@pytest.mark.parametrize(
    "function",
    [
        overwrites_an_input,
        writes_through_a_view,
        shifts_in_place,
        branches_on_a_value,
        indexes_with_arrays,
        hands_an_input_to_numpy,
        calls_another,
    ],
)
def test_the_answer_is_that_without_fuse(one_device, function):
    for fused, plain in zip(pk.fuse(function)(pk.arange(6.0)), function(pk.arange(6.0)), strict=True):
        assert_array_equal(fused, plain, strict=True)


def test_arrays_that_escape_keep_their_values(one_device):
    kept = []

    @pk.fuse
    def keep(x, fails):
        kept.append(x + 1)
        if fails:
            raise KeyError("mine")

    x = pk.zeros(2)
    keep(x, False)
    with pytest.raises(KeyError, match="mine"):
        keep(x, fails=True)
    x += 5
    assert [array.tolist() for array in kept] == [[1, 1], [1, 1]]


def test_a_numpy_argument_is_written(device):
    values = np.ones(4)
    pk.fuse(lambda x: x.__setitem__(slice(1, None), x[:-1] + 1))(values)
    assert values.tolist() == [1, 2, 2, 2]


def test_it_looks_like_its_function():
    assert (step.__name__, step.__doc__) == ("step", "A Jacobi step.")
    assert pickle.loads(pickle.dumps(step)) is step


def test_your_own_elementwise_function(device):
    soft_clip = pk.elementwise("float soft_clip(float x, float edge) { return edge * tanh(x / edge); }")
    soft_clip = pickle.loads(pickle.dumps(soft_clip))
    values = np.linspace(-9, 9, 50, dtype="f4")
    assert_allclose(pk.fuse(lambda x: soft_clip(x, 4) + 9)(values), 4 * np.tanh(values / 4) + 9, rtol=1e-5)
    with pytest.raises(TypeError, match="2 parameters"):
        soft_clip(values)


def test_after_an_exception_nothing_is_left_deferred(one_device):
    kept = []

    @pk.fuse
    def fails(x, values):
        kept.extend([x[pk.asarray([99])], values * 2])
        raise KeyError

    x, values = pk.ones(3), np.ones(3)
    with pytest.raises(KeyError):
        fails(x, values)
    values[:] = x[:] = 50
    assert kept[1].tolist() == [2, 2, 2]
    with pytest.raises(IndexError, match="99"):
        kept[0] + 1


def test_a_numpy_argument_that_must_be_copied_is_only_read(device):
    column = np.ones(3, [("tag", "u1"), ("value", "f8")])["value"]
    for values in (column, np.ones(3, ">f8")):
        assert pk.fuse(lambda x: x + 1)(values).tolist() == [2, 2, 2]
        with pytest.raises(ValueError, match="read-only"):
            pk.fuse(lambda x: x.__iadd__(1))(values)


def test_a_long_loop_is_stored_as_it_goes(one_device):
    @pk.fuse
    def iterate(values, turns, reduces):
        u = values * 1
        for _ in range(turns):
            u = u + (pk.min(u * 0 + 1) if reduces else 1)
        first[:] = np.nan  # only a chain that had not been stored would read it again
        return u

    for turns, reduces in [(3000, False), (20, True)]:
        first = np.zeros(2)
        assert iterate(first, turns, reduces).tolist() == [turns] * 2
