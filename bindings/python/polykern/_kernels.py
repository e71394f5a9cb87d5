"""Your own kernels."""

from __future__ import annotations

import ctypes
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _core
from ._arguments import choice, count, listed, text
from ._array import Array
from ._core import Event
from ._devices import Device, FilePath
from ._dtypes import DType, dtype_of, uint8
from ._errors import InputError, InputOverflowError, InputTypeError
from ._exchange import Operand, as_operand, borrow, is_shareable
from ._interrupt import interruptibly

__all__ = ["Event", "Kernel", "Parameter", "Program", "image", "local", "sampler"]

_ADDRESSING = ("none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat")
_PACKINGS = ("", "rgb565", "rgb555", "rgb101010")
# OpenCL numbers its channel orders from CL_R.
_CL_R = 0x10B0
_ORDERS = "r a rg ra rgb rgba bgra argb intensity luminance rx rgx rgbx".split()


def local(nbytes: int, /) -> _core.Argument:
    """So many bytes for a `__local` pointer."""
    return _core.local(count(nbytes, "the size of local memory"))


def sampler(
    *,
    addressing: Literal["none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"] = "clamp_to_edge",
    linear: bool = False,
    normalized_coordinates: bool = False,
) -> _core.Argument:
    """A value for a `sampler_t`."""
    return _core.sampler(
        choice(addressing, _ADDRESSING, "addressing"), bool(linear), bool(normalized_coordinates)
    )


def image(array: Operand, /, *, order: str | None = None, normalized: bool | None = None) -> _core.Image:
    """An array as an image of a format other than the usual one. For that, pass the array itself.

    `order` is OpenCL's, such as "bgra", or "rgb565", "rgb555" or "rgb101010" for packed pixels. By default,
    8- and 16-bit integers are `normalized` to fractions if the kernel calls read_imagef or write_imagef on
    them.
    """
    pixels = array if isinstance(array, Array) else _memory_of(array, "this is an image", may_write=True)
    packing = _PACKINGS.index(order) if order in _PACKINGS else 0
    channels = 0 if not order or packing else _CL_R + choice(order, _ORDERS, "order")
    return _core.image(pixels, None if normalized is None else bool(normalized), channels, packing)


class Parameter(NamedTuple):
    """A kernel's parameter, as its source declares it."""

    name: str
    type: str
    kind: Literal["buffer", "local", "value", "image", "sampler", "unsupported"]
    dtype: DType | None  # of the value, or of what it points to; None for a struct
    lanes: int
    nbytes: int  # of the same, or 0 if that is not known
    is_written: bool


def _memory_of(given: Any, described: str, may_write: bool) -> Array:
    if isinstance(given, np.ndarray):
        if given.dtype.names:
            given = given[..., None].view(np.uint8)
        if not may_write or is_shareable(given):
            return borrow(given, None)
        raise InputError(
            f"{described}, which a kernel may write, so its array must be aligned and in native byte order"
        )
    array = (
        None
        if isinstance(given, np.generic) or (may_write and not hasattr(given, "__dlpack__"))
        else as_operand(given)
    )
    if array is None:
        raise InputTypeError(f"{described}, and needs an array, not {type(given).__name__}")
    return array


def _vector_of(given: Any, parameter: Parameter, described: str) -> _core.Argument:
    assert parameter.dtype is not None
    lanes = np.asarray(given)
    if lanes.shape not in ((), (parameter.lanes,)) or lanes.dtype.kind not in (
        "biuf" if parameter.dtype.kind == "f" else "biu"
    ):
        kind = "real numbers" if parameter.dtype.kind == "f" else "integers"
        raise InputTypeError(f"{described}, and needs {parameter.lanes} {kind}")
    converted = np.broadcast_to(lanes, parameter.lanes).astype(parameter.dtype)
    if parameter.dtype.kind != "f" and np.any(converted != lanes):
        raise InputOverflowError(f"{described}, and {lanes} does not fit in it")
    # A vector of three takes the room of four.
    return _core.value(converted.tobytes().ljust(parameter.nbytes, b"\0"), parameter.dtype)


def _value_of(given: Any, parameter: Parameter, described: str) -> object:
    if parameter.dtype is None:
        if not isinstance(given, bytes | np.generic | np.ndarray | ctypes.Structure | ctypes.Union):
            raise InputTypeError(f"{described}, and needs a numpy record, a ctypes structure or bytes")
        return _core.value(
            given.tobytes() if isinstance(given, np.generic | np.ndarray) else bytes(given), None
        )
    if (
        parameter.lanes == 2
        and parameter.dtype.kind == "f"
        and isinstance(given, complex | np.complexfloating)
    ):
        given = given.real, given.imag
    if parameter.lanes > 1:
        return _vector_of(given, parameter, described)
    if isinstance(given, np.generic | np.ndarray | Array) and given.ndim == 0:
        return given.item()
    raise InputTypeError(f"{described}, and needs a number, not {type(given).__name__}")


@dataclass(frozen=True)
class Recipe:
    """All that a program is built from. It has either source text or files."""

    source: str
    files: Sequence[FilePath]
    defines: Mapping[str, object] | None
    include_folders: Sequence[FilePath]
    options: str | Sequence[str]
    language: str
    instantiations: Sequence[str]

    def build_options(self) -> _core.BuildOptions:
        is_cuda = bool(choice(self.language, ("opencl", "cuda"), "language"))
        defines = [
            (text(name, "a macro's name"), macro_text(value)) for name, value in (self.defines or {}).items()
        ]
        folders = [os.fspath(folder) for folder in listed(self.include_folders)]
        options = " ".join(listed(self.options))
        templates = [text(name, "an instantiation") for name in listed(self.instantiations)]
        return _core.BuildOptions(
            defines, folders, "" if is_cuda else options, options if is_cuda else "", is_cuda, templates
        )

    @contextmanager
    def as_files(self) -> Iterator[list[FilePath]]:
        """For what the library builds only from files."""
        if self.files:
            for file in self.files:
                os.stat(file)  # raises FileNotFoundError
            yield list(self.files)
            return
        with tempfile.TemporaryDirectory(prefix="polykern-") as folder:
            file = Path(folder, "source.cu" if self.language == "cuda" else "source.cl")
            file.write_text(self.source, encoding="utf-8")
            yield [file]


def macro_text(value: object) -> str:
    return str(int(value) if isinstance(value, bool) else value)


class Program:
    """Built kernels, from `Device.build` or `Team.build`."""

    def __init__(self, members: tuple[Device, ...], recipe: Recipe) -> None:
        self._members = members
        self._recipe = recipe
        if recipe.files:
            with recipe.as_files() as files:
                self._native = _core.build_files(members[0], files, recipe.build_options())
        else:
            self._native = _core.build(members[0], recipe.source, recipe.build_options())

    @property
    def kernel_names(self) -> list[str]:
        """The names of its kernels."""
        return self._native.kernel_names()

    def kernel(self, name: str, /) -> Kernel:
        """One of its kernels."""
        return Kernel(self, name) if len(self._members) == 1 else _TeamKernel(self, name)

    def __repr__(self) -> str:
        return f"<polykern.Program of {', '.join(self.kernel_names) or 'no kernels'}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self._members, self._recipe)


class Kernel(_core.Kernel):
    """A kernel of a Program. Calling it queues a launch, and returns an Event:

        kernel(*arguments, global_size, local_size=None, offset=None, shared_bytes=0, timed=False)

    Numbers are converted by the signature. A pointer or an image takes any array or view, or None; a vector,
    a sequence; a struct, a numpy record. See also `local`, `sampler` and `image`. The call waits only if it
    is given another library's array.

    Sizes are in work-items, fastest axis first. `shared_bytes` is a CUDA kernel's dynamic shared memory, and
    `timed` enables `Event.seconds`.
    """

    def __init__(self, program: Program, name: str) -> None:
        super().__init__(program._members[0], program._native, text(name, "a kernel's name"))
        self.name = name
        self._program = program
        declared = _core.parameters_of(self)
        self.parameters = None if declared is None else tuple(Parameter(*fields) for fields in declared)
        """None if only the device's compiler could read the source."""

    def _convert(self, index: int, given: Any) -> object:
        """For the native half, which takes only arrays and plain numbers itself."""
        if self.parameters is None:
            described = f"argument {index + 1} of {self.name} has no known type"
            if isinstance(given, np.generic):
                return _core.value(given.tobytes(), None if given.dtype.names else dtype_of(given.dtype))
            if isinstance(given, int | float):
                raise InputTypeError(f"{described}, so give it one, as in numpy.float32(1)")
            return _memory_of(given, described, may_write=True)
        parameter = self.parameters[index]
        described = f"argument {index + 1} ({parameter.name}) of {self.name} is a {parameter.type}"
        if parameter.kind == "value":
            return _value_of(given, parameter, described)
        if parameter.kind not in ("buffer", "image"):
            needs = {"local": "local(bytes)", "sampler": "sampler()"}.get(
                parameter.kind, "what no launch can give"
            )
            raise InputTypeError(f"{described}, and needs {needs}")
        if given is None:
            given = np.empty(0, uint8 if parameter.dtype is None else parameter.dtype)
        if (
            isinstance(given, np.ndarray)
            and given.dtype.names
            and parameter.nbytes not in (0, given.itemsize)
        ):
            raise InputTypeError(
                f"{described}, and needs records of {parameter.nbytes} bytes, not {given.itemsize}: "
                f"make their dtype with align=True"
            )
        return _memory_of(given, described, parameter.is_written)

    def __repr__(self) -> str:
        declared = (
            ", ".join(f"{one.type} {one.name}" for one in self.parameters)
            if self.parameters is not None
            else "..."
        )
        return f"<polykern.Kernel {self.name}({declared})>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._program, self.name)


class _TeamKernel(Kernel):
    """A kernel that a team shares. A call splits the last axis, needs `local_size`, and waits.

    Each index of that axis owns an equal part of the arrays that are written, and of those named in
    `divided`.
    """

    def __init__(self, program: Program, name: str) -> None:
        super().__init__(program, name)
        with program._recipe.as_files() as files:
            self._shared = _core.shared_kernel(program._members, files, name, program._recipe.build_options())

    def __call__(self, *arguments: Any, divided: Sequence[str] = (), **sizes: Any) -> Event:
        names = [parameter.name for parameter in self.parameters or ()]
        parts = {choice(name, names, "a divided parameter") for name in listed(divided)}
        parts |= {index for index, parameter in enumerate(self.parameters or ()) if parameter.is_written}
        members = self._program._members
        return interruptibly(
            lambda stop: self._shared.launch(stop, self, members, arguments, sizes, sorted(parts))
        )
