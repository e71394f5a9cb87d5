"""Arrays as Python objects."""

import copy
import gc
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import polykern as pk


def test_a_chain_stays_on_the_device(device):
    values = np.random.default_rng(1).random((70, 70))
    x = pk.asarray(values, copy=True)
    before = device.activity().downloaded_bytes
    y = pk.sum(pk.exp(-x.T * x) + 1, axis=1) @ x
    assert (y.device, device.activity().downloaded_bytes) == (device, before)
    assert_allclose(y, np.sum(np.exp(-values.T * values) + 1, axis=1) @ values, rtol=1e-13)


def test_a_view_shares_its_base_and_keeps_it_alive(device):
    base = pk.reshape(pk.arange(12), (3, 4))
    view = base.T[1:, ::-1]
    view += 100
    assert base[:, 0].tolist() == [0, 4, 8] and int(base[2, 1]) == 109
    del base
    gc.collect()
    pk.full(12, -1)  # would reuse its memory
    assert view.tolist() == [[109, 105, 101], [110, 106, 102], [111, 107, 103]]


def test_reshape_copies_only_when_it_must_or_is_told_to(one_device):
    x = pk.zeros((2, 3))
    pk.reshape(x, 6, copy=True)[0] = 1
    pk.reshape(x.T, 6)[1] = 2
    pk.reshape(x, -1, copy=False)[2] = 3
    assert x.tolist() == [[0, 0, 3], [0, 0, 0]]
    with pytest.raises(ValueError, match="only as a copy"):
        pk.reshape(x.T, 6, copy=False)


def test_results_never_share_their_operands(one_device):
    x = pk.ones(3)
    for result in (
        +x,
        pk.real(x),
        pk.astype(x, pk.float64),
        pk.roll(x, 0),
        pk.tile(x, 1),
        pk.diff(x, n=0),
        pk.clip(x),
        copy.copy(x),
        copy.deepcopy(x),
    ):
        result[0] = 5
    assert x.tolist() == [1, 1, 1]
    assert pk.astype(x, pk.float64, copy=False) is x and pk.asarray(x) is x and x.to_device(x.device) is x


def test_numpy_arrays_pass_for_ours(device):
    values = np.arange(6, dtype="f4").reshape(2, 3)
    x = pk.asarray(values, copy=True)
    for result in (
        x + values,
        values + x,
        pk.add(values, values),
        x * np.float32(2),
        pk.concat([x[:1] * 2, values[1:] * 2]),
    ):
        assert (result.device, result.dtype) == (device, pk.float32)
        assert_array_equal(result, 2 * values)
    assert_array_equal(values.T @ x, values.T @ values)
    assert_array_equal(x[:, 0] + values.astype(">f4")[:, 0], 2 * values[:, 0])
    target = values
    target += x
    assert target is values and values[1, 2] == 10
    assert np.sum(x) == 15 and np.sqrt(x)[1, 1] == 2


def test_writing_narrows_within_a_kind_and_refuses_the_rest(one_device):
    x = pk.zeros(2, dtype=pk.float32)
    x[:] = np.array([[0.1, 5]])
    x[[1]] = np.array([[2.0]])
    x += pk.asarray([1.0, 1.0])
    assert_array_equal(x, np.float32([1.1, 3]), strict=True)
    counts = pk.zeros(2, dtype=pk.uint8)
    with pytest.raises(TypeError, match="cannot hold"):
        counts += 0.5
    with pytest.raises(OverflowError, match="300 does not fit in u8"):
        counts[0] = 300
    with pytest.raises(ValueError, match="cannot be written"):
        pk.broadcast_to(counts, (2, 2))[...] = 1
    assert counts.tolist() == [0, 0]


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda x: x + pk.ones(2), ValueError, r"shapes \(3,\) and \(2,\)"),
        (lambda x: x & x, TypeError, "bitwise_and is not defined for f64"),
        (lambda x: x + "text", TypeError, "unsupported operand"),
        (lambda x: pk.sin("text"), TypeError, "not str"),
        (lambda x: pk.arange(3) + 2**64, OverflowError, "64 bits"),
        (lambda x: pk.sum(x, axis=1), IndexError, "no axis 1"),
        (lambda x: pk.sum(x, axis=2**40), IndexError, "no axis"),
        (lambda x: pk.zeros(-1), ValueError, "negative"),
        (lambda x: pk.zeros(2.0), TypeError, "must be an integer"),
        (lambda x: pk.zeros(2**45), MemoryError, "memory|allocation"),
        (lambda x: pk.zeros((2**40, 2**40)), ValueError, "overflows"),
        (lambda x: pk.zeros(1, dtype="U3"), TypeError, "no arrays of"),
        (lambda x: pk.asarray([None]), TypeError, "holds numbers"),
        (lambda x: pk.asarray(np.ma.array([1], mask=[1])), TypeError, "mask"),
        (lambda x: x + x.to_device("serial"), ValueError, "an array is on serial"),
        (lambda x: bool(x), TypeError, "not one number"),
        (lambda x: hash(x), TypeError, "unhashable"),
        (lambda x: x.__iadd__(None), TypeError, "not NoneType"),
        (lambda x: pk.where(x, x, None), TypeError, "not NoneType"),
        (lambda x: pk.full(3, None), TypeError, "not NoneType"),
        (lambda x: pk.life(x, rule=None), TypeError, "rule must be a str"),
        (lambda x: pk.bench(["add"]), TypeError, "name must be a str"),
        (lambda x: pk.Device("openmp"), TypeError, r"polykern.device\('openmp'\)"),
        (lambda x: pk.Array(), TypeError, "asarray"),
        (lambda x: pk.device("no such card"), pk.Error, "no such card"),
    ],
)
def test_errors_are_of_the_usual_types(one_device, call, error, message):
    with pytest.raises(error, match=message):
        call(pk.ones(3))


def test_text(one_device):
    x = pk.asarray([[1.5, 2], [3, 4]], dtype=pk.float32)
    assert repr(x) == f"Array([[1.5, 2. ],\n       [3. , 4. ]], dtype=float32, device='{one_device}')"
    assert (str(x[0]), f"{x[0, 0]:.2f}") == ("[1.5 2. ]", "1.50")
    assert [row.tolist() for row in x] == x.tolist() and len(x) == 2 and 3 in x and (x == None) is False  # noqa: E711


def test_pickling(device):
    x = pk.reshape(pk.arange(12, dtype=pk.float32), (3, 4))[::2, 1:]
    for protocol in (2, 5):
        back, dtype, same = pickle.loads(pickle.dumps((x, x.dtype, device), protocol))
        assert (back.device, dtype, same, back.tolist()) == (device, pk.float32, device, x.tolist())
        back[0, 0] = -1
    assert float(x[0, 0]) == 1


def test_a_stored_pickle_still_opens():
    stored = b"cpolykern._array\n_unpickle\n(cnumpy\narange\n(I3\ntRVserial\ntR."
    array = pickle.loads(stored)
    assert (array.device.id, array.tolist()) == ("serial", [0, 1, 2])


def test_a_pickle_opens_where_its_device_is_missing(one_device):
    stored = pickle.dumps(pk.arange(3, device="openmp")).replace(b"openmp", b"cuda:9")
    with pytest.warns(RuntimeWarning, match="cuda:9"):
        assert pickle.loads(stored).tolist() == [0, 1, 2]


def test_functions_beyond_the_standard(device):
    x = pk.random_uniform(1000, seed=7, dtype=pk.float32)
    values = np.asarray(x)
    assert_array_equal(pk.random_uniform(1000, seed=7, dtype=pk.float32, device="serial"), values)
    assert abs(float(pk.std(pk.random_normal(10000, seed=1, device="openmp"))) - 1) < 0.05
    edges = np.float32([0, 0.1, 0.5, 1])
    assert_array_equal(pk.histogram(x, edges), np.histogram(values, edges)[0])
    assert pk.bincount(pk.asarray([1, 3, 1]), minlength=5).tolist() == [0, 2, 0, 1, 0]
    assert pk.bincount([1, 3, 1], [0.5, 1, 2], 0).tolist() == [0, 2.5, 0, 1]
