"""What the services find. Each result prints as a table, and shows as HTML in a notebook."""

from __future__ import annotations

import html
import json
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from . import _core
from ._devices import FilePath

__all__ = ["Comparison", "Diagnosis", "Results", "Trial", "Tunings", "findings", "report", "save_figures"]


class _Tabular:
    def _table(self) -> tuple[list[str], list[list[str]], list[str]]:
        """Headings, rows, and notes to go below. A heading that starts with > aligns its column right."""
        raise NotImplementedError

    def __repr__(self) -> str:
        headings, rows, notes = self._table()
        return "\n".join([_core.table_text(headings, rows).rstrip("\n"), *notes])

    def _repr_html_(self) -> str:
        headings, rows, notes = self._table()

        def line(tag: str, cells: list[str]) -> str:
            sides = ("right" if heading.startswith(">") else "left" for heading in headings)
            return (
                "<tr>"
                + "".join(
                    f'<{tag} style="text-align:{side}">{html.escape(cell)}</{tag}>'
                    for side, cell in zip(sides, cells, strict=True)
                )
                + "</tr>"
            )

        head = line("th", [heading.removeprefix(">") for heading in headings])
        body = "".join(line("td", row) for row in rows)
        below = "".join(f"<pre>{html.escape(note)}</pre>" for note in notes)
        return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>{below}"


def _time(seconds: float | None) -> str:
    return _core.describe_seconds(seconds) if seconds else "-"


def _pairs(values: dict[str, Any]) -> str:
    return " ".join(f"{name}={value}" for name, value in values.items() if value != [])


@dataclass(frozen=True, repr=False)
class Results(_Tabular):
    """From `bench`, or `compare` of a KernelJob. `data` is the content of a results file."""

    data: dict[str, Any]
    notices: list[str]  # of what was skipped or assumed

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One for each case on each device, with keys such as "device", "status" and "kernel_seconds"."""
        return list(self.data["results"])

    @property
    def ok(self) -> bool:
        """Whether something ran, and all that ran was right."""
        statuses = {row["status"] for row in self.rows}
        return "ok" in statuses and statuses <= {"ok", "unsupported"}

    def save(self, path: FilePath, /) -> None:
        """Writes .json, which `polykern report` and `diff` read, or .csv, .md, or .html with charts."""
        report(path, self)

    def _table(self) -> tuple[list[str], list[list[str]], list[str]]:
        rows, notes = [], []
        for row in self.rows:
            case = f"{row['workload']} {_pairs(row['parameters'])}".rstrip()
            variant = row["variant"] if row["implementation"] == "polykern" else f"({row['implementation']})"
            rate = (
                _core.describe_rate(row["rate"], row["rate_unit"].removesuffix("/s"))
                if "rate" in row
                else "-"
            )
            times = [_time(row.get(f"{part}_seconds")) for part in ("kernel", "call", "total")]
            limit = f"{row['share_of_limit']:.0%}" if row.get("share_of_limit") else "-"
            rows.append([case, row["device"], variant, *times, rate, limit, row["status"]])
            notes += [f"{row['device']}: {note}" for note in [*row["notes"], row.get("message")] if note]
        headings = ["case", "device", "variant", ">kernel", ">call", ">total", ">rate", ">limit", "status"]
        return headings, rows, list(dict.fromkeys(notes + self.notices))


@contextmanager
def _as_files(runs: tuple[Results | FilePath, ...]) -> Iterator[list[Path]]:
    if not runs:
        raise TypeError("a report needs one or more Results, or results files")
    with tempfile.TemporaryDirectory() as folder:
        files = []
        for index, run in enumerate(runs):
            if isinstance(run, Results):
                files.append(Path(folder, f"{index}.json"))
                files[-1].write_text(json.dumps(run.data), encoding="utf-8")
            else:
                files.append(Path(run))
        yield files


def report(path: FilePath, /, *runs: Results | FilePath) -> None:
    """Merges Results, or results files, from any machines into one .html, .md or .csv file."""
    with _as_files(runs) as files:
        _core.report(Path(path), files)


def findings(*runs: Results | FilePath) -> list[str]:
    """The sentences that a report of these opens with. They claim no difference within the noise."""
    with _as_files(runs) as files:
        return _core.findings(files)


def save_figures(folder: FilePath, /, *runs: Results | FilePath) -> list[Path]:
    """Saves each chart of their report as NAME.svg and NAME.pdf, and each table as NAME.tex.

    It makes the folder if need be, and returns the files. A build without PDF saves the rest, and warns.
    """
    with _as_files(runs) as files:
        saved, notices = _core.save_figures(Path(folder), files)
    for notice in notices:
        warnings.warn(notice.removeprefix("warning: "), stacklevel=2)
    return saved


class Trial(NamedTuple):
    """How one device did. The times are medians, and 0 unless it agrees."""

    device: str
    agrees: bool
    differing: int  # elements
    error: str  # why it did not run
    build_seconds: float
    kernel_seconds: float
    total_seconds: float


@dataclass(frozen=True, repr=False)
class Comparison(_Tabular):
    """From `compare` of a function."""

    trials: list[Trial]

    @property
    def ok(self) -> bool:
        """Whether every device ran, and agrees."""
        return all(trial.agrees for trial in self.trials)

    def _table(self) -> tuple[list[str], list[list[str]], list[str]]:
        rows = [
            [
                trial.device,
                *map(_time, (trial.build_seconds, trial.kernel_seconds, trial.total_seconds)),
                "yes" if trial.agrees else "failed" if trial.error else f"NO, in {trial.differing} elements",
            ]
            for trial in self.trials
        ]
        notes = [f"{trial.device}: {trial.error}" for trial in self.trials if trial.error]
        return ["device", ">build", ">kernel", ">total", "agrees"], rows, notes


@dataclass(frozen=True, repr=False)
class Tunings(_Tabular):
    """From `tune`: one search for each case on each device, with the keys of `polykern tune --json`."""

    searches: list[dict[str, Any]]
    notices: list[str]

    @property
    def best_defines(self) -> dict[str, dict[str, str]]:
        """For a KernelJob: by device, the macros to give `build`."""
        return {
            search["device"]: dict(define.split("=", 1) for define in search["winner"]["defines"])
            for search in self.searches
            if "defines" in search.get("winner", {})
        }

    def _table(self) -> tuple[list[str], list[list[str]], list[str]]:
        rows = []
        for search in self.searches:
            winner = search.get("winner", {})
            values = winner.get("defines") or [
                winner.get("variant", ""),
                _pairs(winner.get("variant_parameters", {})),
            ]
            times = map(_time, (search.get("default_seconds"), winner.get("kernel_seconds")))
            case = search.get("problem") or search["workload"]
            rows.append(
                [
                    case,
                    search["device"],
                    str(len(search["attempts"])),
                    *times,
                    " ".join(values).strip() or "nothing beat the first",
                ]
            )
        notes = [
            f"{search['device']}: {search['message']}" for search in self.searches if "message" in search
        ]
        return ["case", "device", ">tried", ">first", ">best", "winner"], rows, notes + self.notices


class TriedDevice(NamedTuple):
    id: str
    name: str
    works: bool


class Problem(NamedTuple):
    what: str
    fix: str


@dataclass(frozen=True, repr=False)
class Diagnosis(_Tabular):
    """From `doctor`. The remarks are what it saw that is no fault."""

    devices: list[TriedDevice]
    problems: list[Problem]
    remarks: list[str]

    @property
    def ok(self) -> bool:
        """Whether it found no problem."""
        return not self.problems

    def _table(self) -> tuple[list[str], list[list[str]], list[str]]:
        rows = [[device.id, device.name, "yes" if device.works else "NO"] for device in self.devices]
        problems = [f"problem: {what}\n    fix: {fix}" for what, fix in self.problems]
        return ["device", "name", "works"], rows, self.remarks + (problems or ["no problems"])
