"""What the standard lets a library ask about this one."""

from __future__ import annotations

from . import _devices, _dtypes
from ._devices import Device, DeviceLike, device_or_default
from ._dtypes import DType

_MOST_AXES = 32


def default_dtypes(device: Device) -> dict[str, DType]:
    return {
        "real floating": _dtypes.float64 if device.info.f64 else _dtypes.float32,
        "complex floating": _dtypes.complex128 if device.info.f64 else _dtypes.complex64,
        "integral": _dtypes.int64,
        "indexing": _dtypes.int64,
    }


class __array_namespace_info__:
    """The standard's inspection functions."""

    def capabilities(self) -> dict[str, bool | int]:
        """Which optional features arrays have."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": _MOST_AXES}

    def default_device(self) -> Device:
        """Where arrays go when nothing says."""
        return _devices.default_device()

    def devices(self) -> tuple[Device, ...]:
        """Every device."""
        return tuple(_devices.devices())

    def default_dtypes(self, *, device: DeviceLike | None = None) -> dict[str, DType]:
        """The type of each kind that a device's arrays get when nothing says."""
        return default_dtypes(device_or_default(device))

    def dtypes(
        self, *, device: DeviceLike | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        """The standard's types that a device has, by name. float16 is not among them, but works too."""
        left_out = ["float16"] if device_or_default(device).info.f64 else ["float16", "float64", "complex128"]
        return {
            dtype.name: dtype
            for dtype in _dtypes.BY_NUMBER
            if dtype is not None
            and dtype.name not in left_out
            and (kind is None or _dtypes.isdtype(dtype, kind))
        }
