"""Arrays from and to numpy and, through DLPack, other libraries."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _devices
from ._devices import Device, DeviceLike, device_among, device_or_default
from ._dtypes import DType, DTypeLike, complex64, dtype_of, float32, optional_dtype
from ._errors import InputError, InputTypeError

if TYPE_CHECKING:
    from ._array import Array

__all__ = ["asarray", "astype", "from_dlpack"]

# DLPack's numbers for kinds of device, and for CUDA's default stream.
_CPU, _CUDA, _PINNED, _OPENCL, _MANAGED = 1, 2, 3, 4, 13
_DEFAULT_STREAM = 1


class SupportsDLPack(Protocol):
    def __dlpack__(self, /, *, stream: Any = None) -> Any: ...
    def __dlpack_device__(self, /) -> tuple[Any, int]: ...


Operand: TypeAlias = "Array | ArrayLike | SupportsDLPack"


def is_shareable(values: NDArray[Any]) -> bool:
    return (
        values.dtype.isnative
        and values.flags.aligned
        and not any(stride % values.itemsize for stride in values.strides)
    )


def borrow(values: NDArray[Any], device: Device | None) -> Array:
    """An array over numpy's memory, or over a copy if kernels could not address its elements."""
    dtype = dtype_of(values.dtype)
    if type(values) is not np.ndarray and isinstance(
        values, np.ma.MaskedArray
    ):  # numpy.ma loads on first use
        raise InputTypeError("a masked array would lose its mask: pass its filled() or its data")
    return _core.import_array(values if is_shareable(values) else np.array(values, dtype), device)


def _compacted(values: NDArray[Any]) -> NDArray[Any]:
    # A device is sent everything from the first element to the last, which for a column is the whole matrix.
    span = sum(
        abs(stride) * (extent - 1) for stride, extent in zip(values.strides, values.shape, strict=True)
    )
    return values.copy() if span > 2 * values.nbytes else values


def as_operand(given: Any) -> Array | None:
    """For the native half: anything that is neither an Array nor a Python number."""
    if isinstance(given, np.ndarray):
        return borrow(_compacted(given), None)
    if isinstance(given, np.generic | list | tuple | range):
        return borrow(_from_python(given, None), None)
    if hasattr(given, "__dlpack_device__"):
        return _import(given, None)
    return as_operand(np.asarray(given)) if hasattr(given, "__array__") else None


def _from_python(given: Any, dtype: DType | None) -> NDArray[Any]:
    values = np.asarray(given, dtype)
    if values.dtype.kind in "OUS":
        raise InputTypeError(
            f"an array holds numbers of up to 64 bits, which this {type(given).__name__} does not"
        )
    return values


def _import(source: SupportsDLPack, on_host: Device | None) -> Array:
    kind, number = source.__dlpack_device__()
    if kind not in (_CPU, _PINNED, _CUDA, _MANAGED):
        raise BufferError(
            f"memory of DLPack's device type {int(kind)} cannot be shared: copy it to the host first"
        )
    is_cuda = kind in (_CUDA, _MANAGED)
    # The producer orders its work before the default stream, which each of our calls on the array then joins.
    stream = _DEFAULT_STREAM if is_cuda else None
    try:
        capsule = cast(Any, source).__dlpack__(stream=stream, max_version=(1, 1))
    except TypeError:  # a producer from before DLPack 1.0
        capsule = source.__dlpack__(stream=stream)
    return _core.import_array(capsule, _devices.device(f"cuda:{number}") if is_cuda else on_host)


def _placed(shared: Array, device: Device, dtype: DType | None, copy: bool | None) -> Array:
    """The elements of `shared` on a device, which may share them only if it is theirs."""
    dtype = shared.dtype if dtype is None else dtype
    is_there = shared.device == device
    if is_there and dtype == shared.dtype and not copy:
        return shared
    if copy is False:
        change = f"converting {shared.dtype} to {dtype}" if is_there else f"moving these elements to {device}"
        raise InputError(f"{change} needs a copy, and copy is False")
    if is_there:
        return _core.astype(shared, dtype)
    # Converting on the host spares a device that has no float64.
    return _upload(to_numpy(shared), device, dtype)


def _upload(values: NDArray[Any], device: Device, dtype: DType | None) -> Array:
    if dtype is None or dtype == dtype_of(values.dtype):
        return _core.upload(device, borrow(_compacted(values), None))
    return _core.upload(device, _core.astype(borrow(_compacted(values), _devices.device("openmp")), dtype))


def asarray(
    obj: Operand,
    /,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
    copy: bool | None = None,
) -> Array:
    """An array of these elements. It shares their memory where it can, unless `copy` is True.

    A CPU device shares with numpy, and `cuda:N` with PyTorch and CuPy. Without `device`, an array that is on
    one stays there, and anything else goes to the default device.
    """
    if isinstance(obj, _core.Array):
        if dtype is None and device is None and not copy:
            return obj
        return _placed(
            obj,
            obj.device if device is None else _devices.device(device),
            optional_dtype(dtype),
            copy,
        )
    wanted = optional_dtype(dtype)
    if not isinstance(obj, np.ndarray) and hasattr(obj, "__dlpack_device__"):
        source = cast(SupportsDLPack, obj)
        if source.__dlpack_device__()[0] in (_CUDA, _MANAGED):
            return asarray(_import(source, None), dtype=wanted, device=device, copy=copy)
        obj = to_numpy(_import(source, _devices.device("openmp")))
    target = device_or_default(device)
    if isinstance(obj, np.ndarray):
        values = obj
    elif isinstance(obj, int | float | complex | list | tuple | range):
        if copy is False:
            raise InputError(f"an array of a {type(obj).__name__} needs a copy, and copy is False")
        values, copy = _from_python(obj, wanted), True
        if wanted is None and not target.info.f64 and values.dtype.kind in "fc":
            wanted = float32 if values.dtype.kind == "f" else complex64
    else:
        values = _from_python(obj, None)
    if target.info.type == "cpu" and is_shareable(values) and not copy:
        return _placed(borrow(values, target), target, wanted, copy)
    if copy is False:
        raise InputError(f"moving these elements to {target} needs a copy, and copy is False")
    return _upload(values, target, wanted)


def together(given: Sequence[Operand]) -> list[Array]:
    """As arrays. Those that are not yet go to the device of the others."""
    device = device_among(given)
    return [asarray(one, device=None if isinstance(one, _core.Array) else device) for one in given]


def astype(x: Operand, dtype: DTypeLike, /, *, copy: bool = True, device: DeviceLike | None = None) -> Array:
    """The elements in another type. Integers wrap round, and reals are truncated to an integer's limits."""
    return asarray(x, dtype=dtype_of(dtype), device=device, copy=copy or None)


def from_dlpack(x: SupportsDLPack, /, *, device: DeviceLike | None = None, copy: bool | None = None) -> Array:
    """An array that shares the memory of another library's, unless `device` or `copy` asks for a copy.

    Host memory goes to the default device if that is a CPU, and otherwise to `openmp`.
    """
    kind = x.__dlpack_device__()[0]
    if device is None and not isinstance(x, _core.Array) and kind in (_CPU, _PINNED):
        default = _devices.default_device()
        device = default if default.info.type == "cpu" else "openmp"
    return asarray(x, device=device, copy=copy)


def to_numpy(x: Array, copy: bool | None = None) -> NDArray[Any]:
    if x.device.info.type == "cpu" and not copy and x.size != 0:
        return np.from_dlpack(_core.export_array(x, None, None))
    if copy is False and x.size != 0:
        raise InputError(f"an array on {x.device} reaches numpy only as a copy, and copy is False")
    values = np.empty(x.shape, x.dtype)
    _core.download(x, values)
    return values


def dlpack_device(device: Device) -> tuple[int, int]:
    if device.info.type == "cpu":
        return _CPU, 0
    return _CUDA if device.info.backend == "cuda" else _OPENCL, int(device.id.partition(":")[2])


def to_dlpack(
    x: Array,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    kind, number = dlpack_device(x.device)
    wanted = (kind, number) if dl_device is None else (int(dl_device[0]), dl_device[1])
    if wanted == (_CPU, 0) and (kind == _CPU or copy is not False):
        if stream is not None and kind == _CPU:
            raise InputError("memory on the host has no stream")
        return to_numpy(x, copy).__dlpack__(max_version=max_version)
    if wanted != (_CUDA, number) or kind != _CUDA:
        raise BufferError(
            f"an array on {x.device} cannot be shared on DLPack's device {wanted}: copy it with numpy.asarray"
        )
    if stream is not None and (stream == 0 or stream < -1):
        raise InputError(f"{stream} is no CUDA stream for DLPack: the default one is 1")
    # PyTorch aborts on a negative stride.
    is_reversed = any(stride < 0 for stride in _core.strides(x))
    if is_reversed and copy is False:
        raise BufferError("a reversed view can be exported only as a copy, and copy is False")
    if copy or is_reversed:
        x = _core.astype(x, x.dtype)
    consumer = None if stream == -1 else stream or _DEFAULT_STREAM
    return _core.export_array(x, number, consumer).__dlpack__(max_version=max_version)
