"""New arrays. Without `device` they go to the default one. Reals are float64 if the device has that."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from . import _core
from ._arguments import Integers, choice, count, integer, shape_of
from ._array import Array
from ._devices import Device, DeviceLike, device_or_default
from ._dtypes import DType, DTypeLike, dtype_of, optional_dtype
from ._exchange import Operand, asarray, together
from ._inspection import default_dtypes

__all__ = [
    "arange", "empty", "empty_like", "eye", "full", "full_like", "linspace", "meshgrid", "ones", "ones_like",
    "random_normal", "random_uniform", "tril", "triu", "zeros", "zeros_like",
]  # fmt: skip


def _number(value: Any) -> Any:
    return value.item() if isinstance(value, Array | np.generic | np.ndarray) else value


def _resolve(
    device: DeviceLike | None, dtype: DTypeLike | None, *numbers: complex
) -> tuple[Device, DType | None]:
    """None for the type leaves it to the library: bool or int64."""
    chosen = device_or_default(device)
    if dtype is None:
        for kind, name in ((complex, "complex floating"), (float, "real floating")):
            if any(isinstance(number, kind) for number in numbers):
                return chosen, default_dtypes(chosen)[name]
    return chosen, optional_dtype(dtype)


def _resolve_real(device: DeviceLike | None, dtype: DTypeLike | None) -> tuple[Device, DType]:
    chosen = device_or_default(device)
    return chosen, default_dtypes(chosen)["real floating"] if dtype is None else dtype_of(dtype)


def _like(
    x: Operand, dtype: DTypeLike | None, device: DeviceLike | None
) -> tuple[tuple[int, ...], dict[str, Any]]:
    if isinstance(x, np.ndarray):
        return x.shape, {"dtype": x.dtype if dtype is None else dtype, "device": device}
    model = asarray(x)
    return model.shape, {"dtype": model.dtype if dtype is None else dtype, "device": device or model.device}


def empty(shape: Integers, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Array:
    """An array whose elements may be anything. It takes no memory until it is used."""
    chosen, real = _resolve_real(device, dtype)
    return _core.empty(chosen, shape_of(shape), real)


def full(
    shape: Integers,
    fill_value: complex | Array,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """An array of one value, by default of its kind."""
    if dtype is None and isinstance(fill_value, Array | np.generic):
        dtype = fill_value.dtype
    value = _number(fill_value)
    chosen, wanted = _resolve(device, dtype, value)
    return _core.full(chosen, shape_of(shape), value, wanted)


def zeros(shape: Integers, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Array:
    """An array of zeros."""
    return full(shape, 0.0, dtype=dtype, device=device)


def ones(shape: Integers, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Array:
    """An array of ones."""
    return full(shape, 1.0, dtype=dtype, device=device)


def empty_like(x: Operand, /, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Array:
    """As `empty`, with x's shape, and by default its type and device."""
    shape, options = _like(x, dtype, device)
    return empty(shape, **options)


def full_like(
    x: Operand,
    /,
    fill_value: complex | Array,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """As `full`, with x's shape, and by default its type and device."""
    shape, options = _like(x, dtype, device)
    return full(shape, fill_value, **options)


def zeros_like(x: Operand, /, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Array:
    """As `zeros`, with x's shape, and by default its type and device."""
    return full_like(x, 0, dtype=dtype, device=device)


def ones_like(x: Operand, /, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Array:
    """As `ones`, with x's shape, and by default its type and device."""
    return full_like(x, 1, dtype=dtype, device=device)


def arange(
    start: float | Array,
    /,
    stop: float | Array | None = None,
    step: float | Array = 1,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """Numbers a step apart, from `start` to before `stop`. With one bound, from 0 to before that."""
    numbers = [_number(value) for value in ((0, start, step) if stop is None else (start, stop, step))]
    chosen, wanted = _resolve(device, dtype, *numbers)
    return _core.arange(chosen, numbers[0], numbers[1], numbers[2], wanted)


def linspace(
    start: complex | Array,
    stop: complex | Array,
    /,
    num: int,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
    endpoint: bool = True,
) -> Array:
    """`num` evenly spaced numbers."""
    first, last = _number(start), _number(stop)
    chosen, wanted = _resolve(device, dtype, first, last, 0.0)
    return _core.linspace(chosen, first, last, count(num, "num"), wanted, bool(endpoint))


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """Ones on diagonal k, which is above the main one if positive, and zeros elsewhere."""
    chosen, real = _resolve_real(device, dtype)
    rows, columns = shape_of((n_rows, n_rows if n_cols is None else n_cols))
    return _core.eye(chosen, rows, columns, integer(k, "k"), real)


def random_uniform(
    shape: Integers, *, seed: int, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Array:
    """Reals in [0, 1). They depend on the seed, and not on the device. Give each array a seed of its own."""
    chosen, real = _resolve_real(device, dtype)
    return _core.random_uniform(chosen, shape_of(shape), count(seed, "seed"), real)


def random_normal(
    shape: Integers, *, seed: int, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Array:
    """As `random_uniform`, with mean 0 and variance 1."""
    chosen, real = _resolve_real(device, dtype)
    return _core.random_normal(chosen, shape_of(shape), count(seed, "seed"), real)


def meshgrid(*arrays: Operand, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    """Each vector, repeated along the axes of the others. With "xy" the first two axes are swapped."""
    return _core.meshgrid(together(arrays), bool(choice(indexing, ("ij", "xy"), "indexing")))


def tril(x: Operand, /, *, k: int = 0) -> Array:
    """With zeros above diagonal k of the last two axes."""
    return _core.tril(x, integer(k, "k"))


def triu(x: Operand, /, *, k: int = 0) -> Array:
    """With zeros below diagonal k of the last two axes."""
    return _core.triu(x, integer(k, "k"))
