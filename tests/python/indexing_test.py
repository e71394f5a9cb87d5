"""Indexing against numpy, whose rules include the standard's."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_array_equal

import polykern as pk


@st.composite
def indexed_arrays(draw):
    shape = draw(hnp.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4))
    of_indices = draw(hnp.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=3))
    key, axis = [], 0
    while axis < len(shape) and draw(st.integers(0, 7)):
        extent = shape[axis]
        kind = draw(st.sampled_from(["slice", "int", "ints", "ints", "mask", "new", "ellipsis", "flag"]))
        places = st.integers(-extent, extent - 1) if extent else st.just(0)
        width = 1
        if kind == "slice":
            key.append(draw(st.slices(extent + 2)))
        elif kind == "int":
            key.append(draw(places))
        elif kind == "ints":
            key.append(
                draw(hnp.arrays("int32", st.sampled_from([of_indices, of_indices[1:]]), elements=places))
            )
        elif kind == "mask":
            width = draw(st.integers(1, len(shape) - axis))
            key.append(draw(hnp.arrays(bool, shape[axis : axis + width])))
        elif kind == "ellipsis":
            width = draw(st.integers(0, len(shape) - axis))
            key.append(...)
        else:
            width = 0
            key.append(None if kind == "new" else np.array(draw(st.booleans())))
        axis += width
    return np.arange(np.prod(shape, dtype=int)).reshape(shape), tuple(key)


def on_device(key):
    return tuple(pk.asarray(item) if isinstance(item, np.ndarray) else item for item in key)


@settings(max_examples=15 * settings().max_examples)
@given(case=indexed_arrays(), fills=st.booleans())
def test_reads_and_writes_as_numpy_does(one_device, case, fills):
    values, key = case
    x = pk.asarray(values, copy=True)
    try:
        expected = values[key]
    except (IndexError, DeprecationWarning):
        if values.size != 0:
            with pytest.raises(IndexError):
                x[key]
        return
    if values.size == 0 and any(np.asarray(item).dtype.kind == "i" for item in key):
        return  # numpy does not check indices that select nothing
    assert_array_equal(np.asarray(x[key]), expected, strict=True)
    new = -1 if fills else -np.arange(expected.size).reshape(expected.shape)
    values[key] = new
    x[on_device(key)] = new
    assert_array_equal(np.asarray(x), values)


def test_arrays_of_indices_on_each_device(device):
    values = np.arange(60.0).reshape(3, 4, 5)
    x = pk.asarray(values, copy=True)
    for key in [np.s_[:, [3, 0, 3]], np.s_[[0, 2], :, [1, 1]], values % 7 == 0]:
        assert_array_equal(x[key], values[key])
        new = np.random.default_rng(1).random(values[key].shape)
        values[key] = x[key] = new
        assert_array_equal(x, values)


def test_a_bad_index_changes_nothing(one_device):
    x = pk.arange(6)
    for key, message in [
        (6, "index 6"),
        (2**80, "out of range"),
        ([0, 9], "index 9"),
        ((0, 0), "too many"),
        ([0.5], "float64"),
        (1.0, "float"),
        ("a", "str"),
        ([True], r"shape \(1,\)"),
        ((..., ...), "ellipsis"),
    ]:
        with pytest.raises(IndexError, match=message):
            x[key] = 7
    assert x.tolist() == list(range(6))


def test_slices_take_any_bounds(one_device):
    x = pk.arange(4)
    for key in np.s_[-(2**70) : 2**70, :: 2**70, :: -(2**70), np.int8(1) : pk.asarray(3)]:
        assert x[key].tolist() == list(range(4))[key]
