"""Element types, which are numpy's own dtypes, and the standard's functions of them."""

from __future__ import annotations

import builtins
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._errors import InputError, InputTypeError

__all__ = [
    "DType",
    "bool", "can_cast", "complex64", "complex128", "finfo", "float16", "float32", "float64", "iinfo", "int8",
    "int16", "int32", "int64", "isdtype", "result_type", "uint8", "uint16", "uint32", "uint64",
]  # fmt: skip

DType: TypeAlias = np.dtype[Any]
DTypeLike: TypeAlias = DType | type[Any] | str

bool = np.dtype(np.bool_)
int8 = np.dtype(np.int8)
int16 = np.dtype(np.int16)
int32 = np.dtype(np.int32)
int64 = np.dtype(np.int64)
uint8 = np.dtype(np.uint8)
uint16 = np.dtype(np.uint16)
uint32 = np.dtype(np.uint32)
uint64 = np.dtype(np.uint64)
float16 = np.dtype(np.float16)
float32 = np.dtype(np.float32)
float64 = np.dtype(np.float64)
complex64 = np.dtype(np.complex64)
complex128 = np.dtype(np.complex128)

# As the library's DType numbers them. None is `opaque`.
BY_NUMBER: tuple[DType | None, ...] = (
    int8,
    uint8,
    int16,
    uint16,
    int32,
    uint32,
    int64,
    uint64,
    float16,
    float32,
    float64,
    complex64,
    complex128,
    None,
    bool,
)
_CANONICAL = {dtype: dtype for dtype in BY_NUMBER if dtype is not None}


def dtype_of(given: DTypeLike) -> DType:
    """One of the objects above, which the native half knows by identity."""
    if given is None:  # numpy would take it for float64
        raise InputTypeError("a dtype is needed, not None")
    dtype = np.dtype(given)
    found = _CANONICAL.get(dtype if dtype.isnative else dtype.newbyteorder("="))
    if found is None:
        raise InputTypeError(f"polykern has no arrays of {dtype}")
    return found


def optional_dtype(given: DTypeLike | None) -> DType | None:
    return None if given is None else dtype_of(given)


def _dtype_in(given: DTypeLike | _core.Array) -> DType:
    return dtype_of(given.dtype if isinstance(given, _core.Array | np.ndarray | np.generic) else given)


def result_type(*arrays_and_dtypes: _core.Array | DTypeLike | complex) -> DType:
    """The type that these promote to. A Python number takes the type of the others if it is of their kind."""
    dtypes = [_dtype_in(given) for given in arrays_and_dtypes if not isinstance(given, int | float | complex)]
    if not dtypes:
        raise InputError("result_type needs an array or a dtype")
    # numpy.float64 is a float too, and counts as one.
    numbers = [
        given.item() if isinstance(given, np.generic) else given
        for given in arrays_and_dtypes
        if isinstance(given, int | float | complex)
    ]
    return dtype_of(np.result_type(reduce(_core.result_type, dtypes), *numbers))


def can_cast(from_: DTypeLike | _core.Array, to: DTypeLike, /) -> builtins.bool:
    """Whether promotion turns one type into the other."""
    source, target = _dtype_in(from_), dtype_of(to)
    try:
        return _core.result_type(source, target) == target
    except InputTypeError:
        return False


def isdtype(dtype: DTypeLike, kind: DType | str | tuple[DType | str, ...]) -> builtins.bool:
    """Whether a type is of a kind, such as "integral" or "real floating", or of any of several."""
    return np.isdtype(dtype_of(dtype), kind)


@dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


@dataclass(frozen=True)
class IntegerInfo:
    bits: int
    max: int
    min: int
    dtype: DType


def finfo(type: DTypeLike | _core.Array, /) -> FloatInfo:
    """The limits of a real type, or of a complex type's parts."""
    limits = np.finfo(_dtype_in(type))
    return FloatInfo(
        limits.bits,
        float(limits.eps),
        float(limits.max),
        float(limits.min),
        float(limits.smallest_normal),
        limits.dtype,
    )


def iinfo(type: DTypeLike | _core.Array, /) -> IntegerInfo:
    """The limits of an integer type."""
    limits = np.iinfo(_dtype_in(type))
    return IntegerInfo(limits.bits, limits.max, limits.min, limits.dtype)
