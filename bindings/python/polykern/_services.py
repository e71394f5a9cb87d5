"""Measuring, comparing, tuning and diagnosing. `devices` is a list, or selectors such as "cuda:0,openmp"."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias, overload

import numpy as np

from . import _core
from ._arguments import optional_real, real, text
from ._array import Array
from ._devices import RUNTIME, Device, DeviceLike, FilePath, Team, TeamLike, device, team, using
from ._errors import InputError, InputTypeError
from ._exchange import Operand, asarray, borrow
from ._interrupt import interruptibly
from ._kernels import Program, Recipe, macro_text
from ._results import Comparison, Diagnosis, Problem, Results, Trial, TriedDevice, Tunings

__all__ = ["KernelJob", "bench", "compare", "doctor", "tune"]

Devices: TypeAlias = DeviceLike | Iterable[DeviceLike]
Size: TypeAlias = int | str | Sequence[int | str]


@dataclass(frozen=True, kw_only=True)
class KernelJob:
    """A launch for `compare` and `tune`. They run it in a worker process, so it may crash.

    It has a `file` or `source`. Sizes may name macros, as in "N/TILE". An argument is an array, a number, a
    tuple for a vector, or text as for the command's --arg, such as "random:f32:N" or "local:1024".
    """

    file: FilePath | None = None
    source: str = ""
    language: Literal["opencl", "cuda"] = "opencl"
    kernel: str = ""  # which one, if there are several
    global_size: Size
    local_size: Size | None = None
    arguments: Sequence[Any] = ()
    defines: Mapping[str, object] = field(default_factory=dict)
    options: str = ""
    rtol: float | None = None
    atol: float | None = None


def _setting_text(value: object) -> str:
    return ",".join(map(macro_text, value)) if isinstance(value, list | tuple | range) else macro_text(value)


def _settings(given: Mapping[str, object]) -> list[tuple[str, str]]:
    return [(name, _setting_text(value)) for name, value in given.items()]


def _devices_of(given: Devices) -> list[Device]:
    found = (
        RUNTIME.devices(given)
        if isinstance(given, str)
        else [given]
        if isinstance(given, Device)
        else map(device, given)
    )
    if not (distinct := list(dict.fromkeys(found))):
        raise InputError("at least one device is needed")
    return distinct


def _written_parameters(job: KernelJob, recipe: Recipe, on: Device) -> list[bool]:
    program = Program((on,), recipe)
    if not job.kernel and len(program.kernel_names) != 1:
        raise InputError(f"the job must name its kernel, one of: {', '.join(program.kernel_names)}")
    return [one.is_written for one in program.kernel(job.kernel or program.kernel_names[0]).parameters or ()]


@contextmanager
def _native_job(
    job: KernelJob, devices: list[Device], trying: Mapping[str, object]
) -> Iterator[_core.KernelJob]:
    """A worker reads its arrays from files."""
    if (job.file is None) == (not job.source):
        raise InputError("a KernelJob has either a file or source")
    if any(isinstance(given, _core.Argument | _core.Image) for given in job.arguments):
        raise InputTypeError(
            'a KernelJob takes local memory and samplers as text: "local:1024" or "sampler:linear"'
        )
    language = "cuda" if _core.are_cuda([str(job.file)]) else job.language

    def recipe(defines: Mapping[str, object]) -> Recipe:
        return Recipe(
            job.source, [] if job.file is None else [job.file], defines, (), job.options, language, ()
        )

    with recipe({}).as_files() as (file,), tempfile.TemporaryDirectory(prefix="polykern-") as folder:
        arguments = [_setting_text(given) for given in job.arguments if not _is_array(given)]
        if len(arguments) != len(job.arguments):
            builder = next((one for one in devices if language in ("opencl", one.info.backend)), devices[0])
            written = _written_parameters(job, recipe({**job.defines, **trying}), builder)
            for index, given in enumerate(job.arguments):
                if _is_array(given):
                    np.save(path := Path(folder, f"{index}.npy"), np.asarray(given))
                    is_output = any(written[index : index + 1])
                    arguments.insert(
                        index, f"inout:{path}:{path.with_suffix('.out.npy')}" if is_output else f"in:{path}"
                    )
        yield _core.KernelJob(
            file,
            text(job.kernel, "kernel"),
            _setting_text(job.global_size),
            "" if job.local_size is None else _setting_text(job.local_size),
            arguments,
            recipe(job.defines).build_options(),
            optional_real(job.rtol, "rtol"),
            optional_real(job.atol, "atol"),
        )


def _is_array(given: object) -> bool:
    return isinstance(given, Array | np.ndarray) and given.ndim != 0


def bench(
    *workloads: str,
    devices: TeamLike | Iterable[TeamLike] = "all",
    seconds: float = 0.4,
    peers: bool = False,
    variant: str = "",
    **settings: object,
) -> Results:
    """Verifies and times built-in workloads, or all of them, on each device or team.

    The settings are the command's flags, and a list gives a case for each value: bench("matmul", size=[512,
    1024]). `seconds` is the most to spend sampling each row. `peers` measures vendors' libraries too, where
    built.
    """
    teams = (
        RUNTIME.teams(devices)
        if isinstance(devices, str)
        else map(team, [devices] if isinstance(devices, Team | Device) else devices)
    )
    members = [one.members for one in teams]
    names = [text(name, "a workload's name") for name in workloads]
    variant, seconds = text(variant, "variant"), real(seconds, "seconds")
    found, notices = interruptibly(
        lambda stop: _core.bench(stop, members, names, _settings(settings), variant, seconds, bool(peers))
    )
    return Results(json.loads(found), notices)


@overload
def compare(job: KernelJob, /, *, devices: Devices = "all", seconds: float = 0.5) -> Results: ...
@overload
def compare(
    function: Callable[..., Any],
    /,
    *arguments: Any,
    devices: Devices = "all",
    expected: Any = None,
    rtol: float | None = None,
    atol: float | None = None,
    seconds: float = 0.5,
) -> Comparison: ...
def compare(
    work: KernelJob | Callable[..., Any],
    /,
    *arguments: Any,
    devices: Devices = "all",
    expected: Any = None,
    rtol: float | None = None,
    atol: float | None = None,
    seconds: float = 0.5,
) -> Results | Comparison:
    """Runs a KernelJob or a function on each device, checks that the answers agree, and times them.

    A function is called many times, with that device as the default and fresh copies of its arrays there. Its
    answer is the array or the tuple of arrays that it returns, or else its array arguments. That is checked
    against `expected`, or else against the first device that runs.
    """
    chosen, seconds = _devices_of(devices), real(seconds, "seconds")
    rtol, atol = optional_real(rtol, "rtol"), optional_real(atol, "atol")
    if isinstance(work, KernelJob):
        if arguments or expected is not None or rtol is not None or atol is not None:
            raise InputError("a KernelJob holds its own arguments and tolerances")
        with _native_job(work, chosen, {}) as job:
            found, notices = interruptibly(lambda stop: _core.compare_job(stop, chosen, job, seconds))
        return Results(json.loads(found), notices)
    on_host = [np.asarray(given) if isinstance(given, Array) else given for given in arguments]

    def outputs_on(index: int) -> Sequence[Operand]:
        with using(chosen[index]):
            copies = [
                asarray(given, copy=True) if isinstance(given, np.ndarray) else given for given in on_host
            ]
            result = work(*copies)
        outputs = (
            [given for given in copies if isinstance(given, Array)]
            if result is None or isinstance(result, _core.Event)
            else _each(result)
        )
        if not outputs:
            raise InputError("the function returns no array and takes none, so there is nothing to compare")
        return outputs

    right = [] if expected is None else [borrow(np.array(one, order="C"), None) for one in _each(expected)]
    return Comparison(
        [Trial(*row) for row in _core.compare_work(chosen, outputs_on, right, rtol, atol, seconds)]
    )


def _each(arrays: Any) -> list[Any]:
    return list(arrays) if isinstance(arrays, tuple) else [arrays]


def tune(
    work: str | KernelJob, /, *, devices: Devices | None = None, seconds: float = 60, **values: object
) -> Tunings:
    """Searches for the fastest way that gives the right answer, by default on every device but `serial`.

    For a built-in workload, the values are its settings, as for `bench`, and later calls use the winner. For
    a KernelJob they are lists of each macro's values to try: tune(job, TILE=[8, 16, 32]).
    """
    chosen = (
        [one for one in RUNTIME.devices() if one.id != "serial"] if devices is None else _devices_of(devices)
    )
    seconds = real(seconds, "seconds")
    if isinstance(work, KernelJob):
        defines = [(name, tried.split(",")) for name, tried in _settings(values)]
        with _native_job(work, chosen, {name: tried[0] for name, tried in defines}) as job:
            searches, notices = interruptibly(
                lambda stop: _core.tune_job(stop, chosen, job, defines, seconds)
            )
    else:
        searches, notices = interruptibly(
            lambda stop: _core.tune_workload(
                stop, chosen, text(work, "work that is no KernelJob"), _settings(values), seconds
            )
        )
    return Tunings([json.loads(search) for search in searches], notices)


def doctor(devices: Devices = "all", *, timeout: float = 30, report: FilePath | None = None) -> Diagnosis:
    """Finds out why a device is missing or does not work. It tries each driver in another process.

    With `report`, it also tries every variant on each GPU, and writes all that it found to that file, as JSON
    with no names of users or machines.
    """
    # Text is left to the other process, since listing the devices here would load their drivers.
    selectors = devices if isinstance(devices, str) else ",".join(one.id for one in _devices_of(devices))
    file = None if report is None else os.fspath(report)
    tried, problems, remarks = interruptibly(
        lambda stop: _core.doctor(stop, selectors, real(timeout, "timeout"), file)
    )
    return Diagnosis([TriedDevice(*row) for row in tried], [Problem(*row) for row in problems], remarks)
