"""Devices, teams of them, and the default one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from . import _core
from ._arguments import count
from ._errors import InputError, InputTypeError

if TYPE_CHECKING:
    from ._kernels import Program

__all__ = [
    "Activity", "Device", "DeviceInfo", "Runtime", "Team", "default_device", "device", "devices",
    "set_default_device", "team", "using",
]  # fmt: skip

FilePath: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class DeviceInfo:
    """A device's properties. A string is empty, and a number 0, where the driver does not report it."""

    id: str
    name: str
    backend: Literal["opencl", "cuda", "openmp", "serial"]
    type: Literal["cpu", "gpu", "accelerator", "other"]
    vendor: str
    platform: str
    api_version: str
    driver_version: str
    architecture: str
    compute_units: int
    warp_width: int
    memory_bytes: int
    max_allocation_bytes: int
    local_memory_bytes: int
    max_group_size: int
    unified_memory: bool
    f16: bool
    f64: bool
    images: bool
    extensions: tuple[str, ...]


class Activity(NamedTuple):
    """What a device has done since it was first used."""

    launches: int
    compilations: int
    uploaded_bytes: int
    downloaded_bytes: int


class _Builder:
    """What a device and a team both do."""

    @property
    def members(self) -> tuple[Device, ...]:
        raise NotImplementedError

    def build(
        self,
        source: str,
        *,
        defines: Mapping[str, object] | None = None,
        include_folders: Sequence[FilePath] = (),
        options: str | Sequence[str] = "",
        language: Literal["opencl", "cuda"] = "opencl",
        instantiations: Sequence[str] = (),
    ) -> Program:
        """Builds a program, or finds it in the cache. OpenCL C builds on every back end.

        `options` go to the compiler. `instantiations` are CUDA kernel templates to make, such as
        "blur<float>".
        """
        from ._kernels import Program, Recipe

        if not isinstance(source, str):
            raise InputTypeError(
                f"build takes source text, not {type(source).__name__}: for a file, use build_file"
            )
        return Program(
            self.members, Recipe(source, (), defines, include_folders, options, language, instantiations)
        )

    def build_file(
        self,
        *files: FilePath,
        defines: Mapping[str, object] | None = None,
        include_folders: Sequence[FilePath] = (),
        options: str | Sequence[str] = "",
        instantiations: Sequence[str] = (),
    ) -> Program:
        """As `build`, for files that are one program, in order. A name that ends in .cu is CUDA."""
        from ._kernels import Program, Recipe

        if not files:
            raise InputError("build_file needs a file")
        language = "cuda" if _core.are_cuda([os.fspath(file) for file in files]) else "opencl"
        return Program(
            self.members, Recipe("", files, defines, include_folders, options, language, instantiations)
        )

    def finish(self) -> None:
        """Waits for everything launched so far."""
        for member in self.members:
            _core.finish(member)


class Device(_core.Device, _Builder):
    """One CPU or GPU, through one back end. Get it from `device` or `devices`."""

    def __init__(self, native: _core.Device, /) -> None:
        if not isinstance(native, _core.Device):
            raise InputTypeError(f"a Device comes from polykern.device({native!r})")
        super().__init__(native)

    @cached_property
    def info(self) -> DeviceInfo:
        """Its properties."""
        return DeviceInfo(**_core.facts_of(self))

    @property
    def id(self) -> str:
        """The selector that names it: "opencl:0", "cuda:1", "openmp" or "serial"."""
        return self.info.id

    @property
    def name(self) -> str:
        """The hardware's name."""
        return self.info.name

    @property
    def members(self) -> tuple[Device, ...]:
        """Itself, as a team of one."""
        return (self,)

    def activity(self) -> Activity:
        """Counts of its launches and transfers."""
        return Activity(**_core.activity_of(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and _core.same_device(self, other)

    def __hash__(self) -> int:
        return hash(self.id)

    def __str__(self) -> str:
        return self.id

    def __repr__(self) -> str:
        return f"<polykern.Device {self.id}: {self.name}>"

    def __copy__(self) -> Device:
        return self

    def __deepcopy__(self, memo: object) -> Device:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return device, (self.id,)


class Team(_Builder):
    """Devices that share one job. The workloads take a team wherever they take a device."""

    def __init__(self, members: Iterable[DeviceLike]) -> None:
        self._members = tuple(map(device, members))
        if not self._members or len(set(self._members)) != len(self._members):
            raise InputError("a team needs at least one device, and none twice")

    @property
    def members(self) -> tuple[Device, ...]:
        """Its devices. Results belong to the first."""
        return self._members

    @property
    def id(self) -> str:
        """The selector that names it, such as "cuda:0+openmp"."""
        return "+".join(member.id for member in self._members)

    def __repr__(self) -> str:
        return f"<polykern.Team {self.id}>"


DeviceLike: TypeAlias = Device | str
TeamLike: TypeAlias = Team | Device | str


class Runtime:
    """Finds devices. The functions `device`, `devices` and `team` use one with the default options.

    `threads` is for `openmp`. `memory_limit` is in bytes, for each OpenCL or CUDA device. With `guard_zones`,
    a launch waits, and raises CheckError if the kernel wrote outside a buffer.
    """

    def __init__(self, *, threads: int = 0, memory_limit: int = 0, guard_zones: bool = False) -> None:
        self._native = _core.Runtime(
            min(count(threads, "threads"), 2**31), count(memory_limit, "memory_limit"), bool(guard_zones)
        )

    def device(self, selector: str = "auto") -> Device:
        """As the function `device`."""
        return Device(self._native.device(_text(selector)))

    def devices(self, selectors: str = "all") -> list[Device]:
        """As the function `devices`."""
        return [Device(found) for found in self._native.devices(_text(selectors))]

    def teams(self, selectors: str = "all") -> list[Team]:
        """The devices and teams in a list, such as "cuda:0,cuda:0+openmp"."""
        return [Team(map(Device, members)) for members in self._native.teams(_text(selectors))]


def _text(selector: str) -> str:
    if not isinstance(selector, str):
        raise InputTypeError(
            f"a device is a Device or a selector such as 'cuda:0', not {type(selector).__name__}"
        )
    return selector


RUNTIME = Runtime()
_device_named = lru_cache(RUNTIME.device)
_process_default: Device | None = None
_scoped_default: ContextVar[Device | None] = ContextVar("polykern.using", default=None)


def device(selector: DeviceLike = "auto") -> Device:
    """The device that a selector names.

    "opencl:1", "cuda:0", "openmp" or "serial"; "opencl", "cuda", "gpu" or "cpu" for the best of that kind;
    part of a name; or "auto" for the best of all.
    """
    return selector if isinstance(selector, Device) else _device_named(_text(selector))


def devices(selectors: str = "all") -> list[Device]:
    """Every device, or those in a list such as "cuda:0,openmp"."""
    return RUNTIME.devices(selectors)


def team(members: TeamLike | Iterable[DeviceLike] = "together") -> Team:
    """A team: "cuda:0+openmp", a list of devices, or "together" for each piece of hardware once."""
    if isinstance(members, Team | Device):
        return Team(members.members)
    if not isinstance(members, str):
        return Team(members)
    first, *others = RUNTIME.teams(members)
    if others:
        raise InputError(f"{members!r} names several teams: join one team's members with +")
    return first


def default_device() -> Device:
    """Where new arrays go: by `using`, `set_default_device` or POLYKERN_DEVICE, or else "auto"."""
    return _scoped_default.get() or _process_default or device(os.environ.get("POLYKERN_DEVICE") or "auto")


def set_default_device(selector: DeviceLike | None, /) -> None:
    """Sets the default device for every thread. None undoes that."""
    global _process_default
    _process_default = None if selector is None else device(selector)


@contextmanager
def using(selector: DeviceLike, /) -> Iterator[Device]:
    """Makes a device the default within a `with` block."""
    chosen = device(selector)
    token = _scoped_default.set(chosen)
    try:
        yield chosen
    finally:
        _scoped_default.reset(token)


def device_or_default(selector: DeviceLike | None) -> Device:
    return default_device() if selector is None else device(selector)


def device_among(objects: Iterable[object]) -> Device:
    """That of the first array, or else the default."""
    for one in objects:
        if isinstance(one, _core.Array):
            return one.device
    return default_device()
