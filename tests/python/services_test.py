import json
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest

import polykern as pk

SCALE = """kernel void scale(global const float* x, global float* y, float by) {
  y[get_global_id(0)] = by * x[get_global_id(0)] + (WRONG); }"""


def job_of(**fields):
    values = np.random.default_rng(1).random(256, dtype="f4")
    return pk.KernelJob(
        source=SCALE, global_size=256, arguments=[values, pk.zeros_like(values), 0.5], **fields
    )


def test_bench(device, tmp_path):
    results = pk.bench("add", devices=[device], size=[1000, 2000], seconds=0.01)
    assert results.ok and [row["parameters"]["size"] for row in results.rows] == [1000, 2000]
    heading, *rows = str(results).splitlines()
    assert (
        heading.split()[:3] == ["case", "device", "variant"]
        and "add size=2000" in rows[1]
        and "B/s" in rows[1]
    )
    assert results._repr_html_().count("<tr>") == 3
    pickle.loads(pickle.dumps(results)).save(tmp_path / "results.json")
    assert json.loads((tmp_path / "results.json").read_text())["results"] == results.rows
    with pytest.raises(ValueError, match="colour"):
        pk.bench("add", devices=device, colour=1)


def test_results_and_their_files_make_one_report(device, tmp_path):
    small, large = (pk.bench("add", devices=device, size=size, seconds=0.01) for size in (1000, 4000))
    large.save(tmp_path / "large.json")
    runs = (small, tmp_path / "large.json")
    files = pk.save_figures(tmp_path / "figures", *runs)
    assert sorted(files) == sorted((tmp_path / "figures").iterdir())
    chart = ElementTree.parse(tmp_path / "figures" / "add-f32-time.svg")
    assert {"1000", "4000", "kernel time"} <= {label.text for label in chart.findall("{*}text")}
    pk.report(tmp_path / "page.html", *runs)
    assert pk.findings(*runs)[0].startswith("add f32, size 4000: ")
    assert pk.findings(*runs)[0] in (tmp_path / "page.html").read_text(encoding="utf-8")
    with pytest.raises(TypeError, match="one or more"):
        pk.report(tmp_path / "page.html")


def test_compare_a_function(device):
    values = np.arange(100, dtype="f4")
    same = pk.compare(lambda x: pk.sqrt(x) + 1, values, devices=[device, "serial"], seconds=0.02)
    assert same.ok and [trial.device for trial in same.trials] == [device.id, "serial"]
    assert all(trial.total_seconds > 0 for trial in same.trials)

    def differs(x):
        x[:3] += x.device.id == "serial"

    wrong = pk.compare(differs, values, devices=[device, "serial"], expected=values, seconds=0.02)
    assert [(trial.agrees, trial.differing) for trial in wrong.trials] == [(True, 0), (False, 3)]
    assert "NO, in 3 elements" in str(wrong) and values[0] == 0


def test_compare_reports_a_device_that_fails_and_passes_on_other_errors():
    def fails_on_serial(x):
        return x.device.build("#error <b>") if x.device.id == "serial" else x

    comparison = pk.compare(fails_on_serial, np.ones(2), devices="serial,openmp", seconds=0.01)
    assert [trial.agrees for trial in comparison.trials] == [False, True]
    assert (
        "<b>" in str(comparison)
        and "&lt;b&gt;" in comparison._repr_html_()
        and "<b>" not in comparison._repr_html_()
    )
    with pytest.raises(ZeroDivisionError):
        pk.compare(lambda: 1 / 0, devices="serial")


def test_compare_a_kernel(device):
    assert pk.compare(job_of(defines={"WRONG": 0}), devices=[device, "serial"], seconds=0.02).ok
    crashing = job_of(defines={"WRONG": "*(global volatile float*)8"})
    assert "only one device" in str(pk.compare(job_of(defines={"WRONG": 0}), devices=device, seconds=0.02))
    results = pk.compare(crashing, devices="serial", seconds=0.02)
    assert not results.ok and results.rows[0]["status"] == "failed"


def test_tune_a_kernel(device):
    tunings = pk.tune(job_of(local_size="GROUP"), devices=device, WRONG=[0, 1], GROUP=[16], seconds=30)
    assert tunings.best_defines == {device.id: {"WRONG": "0", "GROUP": "16"}}
    assert "WRONG=0 GROUP=16" in str(tunings) and "<table>" in tunings._repr_html_()


def test_tune_a_workload():
    tunings = pk.tune("add", devices="openmp", size=1000, seconds=1)
    (search,) = tunings.searches
    assert search["default_seconds"] > 0 and "add size=1000" in str(tunings)


def test_doctor_writes_a_report(tmp_path):
    assert [tried.id for tried in pk.doctor("openmp", report=tmp_path / "report.json").devices] == ["openmp"]
    assert [one["id"] for one in json.loads((tmp_path / "report.json").read_text())["devices"]] == ["openmp"]
    with pytest.raises(pk.InputError, match="does not exist"):
        pk.doctor("openmp", report=tmp_path / "missing/report.json")


def test_doctor(device):
    diagnosis = pk.doctor(device.id)
    assert [(tried.id, tried.works) for tried in diagnosis.devices] == [(device.id, True)]
    assert str(diagnosis).splitlines()[1].startswith(device.id) and device.id in diagnosis._repr_html_()
