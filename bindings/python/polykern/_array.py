"""The array class. Its storage and its work are the library's."""

from __future__ import annotations

import math
import sys
import warnings
from collections.abc import Iterator
from types import ModuleType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _core, _devices, _exchange, _indexing
from ._devices import DeviceLike
from ._dtypes import DTypeLike
from ._errors import InputError, InputTypeError, UnsupportedError
from ._exchange import Operand
from ._indexing import Key
from ._products import matmul

__all__ = ["Array"]

_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

# numpy calls these for `ndarray + Array` and the like, and they stay on the device.
_OPERATOR_UFUNCS = {"power": "pow", "left_shift": "bitwise_left_shift", "right_shift": "bitwise_right_shift"}
_OPERATOR_UFUNCS |= {
    name: name
    for name in """add subtract multiply divide floor_divide remainder bitwise_and bitwise_or bitwise_xor
        equal not_equal less less_equal greater greater_equal""".split()
}


class Array(_core.Array):
    """An array on one device, as the array API standard defines it. `asarray` and `zeros` make one.

    Each operation is queued at once, and only reading elements on the host waits. Slices, transposes and most
    reshapes are views, which share the elements and keep them alive.
    """

    __slots__ = ()
    __module__ = "polykern"

    def __new__(cls, *args: object, **kwargs: object) -> Self:
        raise InputTypeError("an Array is made by asarray, zeros or another function")

    def __matmul__(self, other: Operand, /) -> Array:
        return matmul(self, other)

    def __rmatmul__(self, other: Operand, /) -> Array:
        return matmul(other, self)

    def __imatmul__(self, other: Operand, /) -> Self:
        product = matmul(self, other)
        if product.shape != self.shape:
            raise InputError(
                f"a product of shape {product.shape} cannot replace an array of shape {self.shape}"
            )
        _core.assign(self, product)
        return self

    @property
    def T(self) -> Array:
        """A view with its axes in reverse order."""
        return _core.permute_dims(self, list(range(self.ndim))[::-1])

    @property
    def mT(self) -> Array:
        """A view with its last two axes swapped."""
        return _core.matrix_transpose(self)

    @property
    def nbytes(self) -> int:
        """The size of its elements in bytes."""
        return self.size * self.dtype.itemsize

    def to_device(self, device: DeviceLike, /, *, stream: None = None) -> Array:
        """Itself if it is on that device, or else a copy there."""
        if stream is not None:
            raise InputError("a device has one queue, so to_device takes no stream")
        return _exchange.asarray(self, device=_devices.device(device))

    def __getitem__(self, key: Key, /) -> Array:
        items = key if isinstance(key, tuple) else (key,)
        view = _core.slice(self, items)
        return _indexing.read(self, items) if view is None else view

    def __setitem__(self, key: Key, values: Operand, /) -> None:
        items = key if isinstance(key, tuple) else (key,)
        view = _core.slice(self, items)
        if view is None:
            _indexing.write(self, items, values)
        else:
            _core.assign(view, values)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise InputTypeError("an array with no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

    def __contains__(self, value: Operand, /) -> bool:
        return bool(_core.any(_core.elementwise("equal", (self, value)), None, False))

    def item(self) -> Any:
        """Its only element, as a Python number."""
        if self.size != 1:
            raise InputTypeError(
                f"an array of shape {self.shape} is not one number: reduce it first, as with any or all"
            )
        return _exchange.to_numpy(self, copy=True).item()

    def tolist(self) -> Any:
        """Its elements as nested lists of Python numbers."""
        return _exchange.to_numpy(self).tolist()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        value = self.item()
        return (
            complex(math.nan, math.nan) if isinstance(value, float) and math.isnan(value) else complex(value)
        )

    def __index__(self) -> int:
        if self.dtype.kind not in "iu" or self.ndim != 0:
            raise InputTypeError(f"an index is one integer, not {self.dtype} of shape {self.shape}")
        return int(self)

    def __repr__(self) -> str:
        elements = np.array2string(_exchange.to_numpy(self), separator=", ", prefix="Array(")
        shape = (
            f", shape={self.shape}"
            if self.size == 0 or self.size > np.get_printoptions()["threshold"]
            else ""
        )
        return f"Array({elements}{shape}, dtype={self.dtype}, device='{self.device}')"

    def __str__(self) -> str:
        return str(_exchange.to_numpy(self))

    def __format__(self, specification: str, /) -> str:
        return format(_exchange.to_numpy(self), specification)

    def __copy__(self) -> Array:
        return _core.astype(self, self.dtype)

    def __deepcopy__(self, memo: object) -> Array:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (_exchange.to_numpy(self), self.device.id)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(_exchange.to_numpy(self, copy), dtype, copy=False if copy is False else None)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
        if method == "__call__" and not options:
            if ufunc is np.matmul:
                return matmul(*inputs)
            if ufunc.__name__ in _OPERATOR_UFUNCS:
                return _core.operate(_OPERATOR_UFUNCS[ufunc.__name__], *inputs)
        # numpy would write to a copy of an array on a GPU.
        if any(
            isinstance(target, Array) for target in (inputs[:1] if method == "at" else options.get("out", ()))
        ):
            return NotImplemented
        if isinstance(options.get("where"), Array):
            options["where"] = np.asarray(options["where"])
        return getattr(ufunc, method)(
            *(np.asarray(x) if isinstance(x, Array) else x for x in inputs), **options
        )

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in _VERSIONS:
            raise InputError(
                f"polykern follows the array API up to {_VERSIONS[-1]}, and knows no {api_version!r}"
            )
        return sys.modules["polykern"]

    def __dlpack_device__(self, /) -> tuple[int, int]:
        return _exchange.dlpack_device(self.device)

    def __dlpack__(
        self,
        /,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return _exchange.to_dlpack(self, stream, max_version, dl_device, copy)


def _unpickle(values: NDArray[Any], selector: str) -> Array:
    """Users' pickles name this function, so it keeps its name, place and parameters."""
    try:
        device = _devices.device(selector)
    except (InputError, UnsupportedError):
        device = _devices.default_device()
        warnings.warn(
            f"an array from {selector}, which is not here, goes to {device}", RuntimeWarning, stacklevel=2
        )
    return _exchange.asarray(values, device=device, copy=True)
