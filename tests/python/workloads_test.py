import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import polykern as pk


@pytest.fixture(params=["alone", "team"])
def where(request, device):
    return device if request.param == "alone" else pk.team(f"{device}+serial")


def test_fractal(where, tmp_path):
    view = {"width": 33, "height": 20, "iterations": 40, "center": -0.5, "span": 3, "precision": pk.float64}
    counts = pk.fractal(**view, device=where)
    assert (counts.shape, counts.dtype, counts.device) == ((20, 33), pk.uint32, where.members[0])
    assert int(counts[10, 16]) == 40 and int(counts[0, 0]) < 3
    pk.save_fractal(tmp_path / "counts.npy", **view, device="serial")
    assert_array_equal(counts, np.load(tmp_path / "counts.npy"))
    with pytest.raises(ValueError, match="mandelbrot"):
        pk.fractal("none")


def test_fractals_by_settings(where, tmp_path):
    view = {"size": (33, 20), "iterations": 40, "center": -0.5 + 0.25j, "span": 3}
    built_in = pk.fractal(width=33, height=20, iterations=40, center=-0.5 + 0.25j, span=3, device=where)
    assert_array_equal(pk.fractal_counts(**view, smooth=False, device=where), built_in)
    picture = pk.fractal_picture("julia", **view, smooth=True, bits=16, device=where)
    assert (picture.shape, picture.dtype) == ((20, 33, 3), pk.uint16)
    pk.draw_fractal(tmp_path / "a.png", "julia", **view, smooth=True, bits=16, device="serial")
    assert_array_equal(pk.fractal_picture(from_=tmp_path / "a.png", device=where), picture)
    with pytest.raises(ValueError, match="colour"):
        pk.fractal_picture(colour="red")


@pytest.mark.parametrize("edges", ["torus", "dead"])
def test_life(where, edges):
    start = cells = np.random.default_rng(1).random((19, 70)) < 0.4
    for _ in range(5):
        padded = np.pad(cells, 1, "wrap" if edges == "torus" else "constant")
        around = np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).sum(axis=(2, 3)) - cells
        cells = np.where(cells, np.isin(around, [2, 3]), np.isin(around, [3, 6]))
    assert_array_equal(
        np.asarray(pk.life(start, 5, rule="B36/S23", edges=edges, device=where)), cells, strict=True
    )


def test_a_pattern_file(one_device, tmp_path):
    (tmp_path / "blinker.rle").write_text("x = 3, y = 1, rule = B36/S23\n3o!\n")
    cells, rule, edges = pk.load_life(tmp_path / "blinker.rle", width=5, height=5)
    assert (rule, edges, int(pk.count_nonzero(cells[2]))) == ("B36/S23", "torus", 3)
    assert_array_equal(pk.life(cells), cells.T)


def test_knn(where):
    random = np.random.default_rng(1)
    references, queries = random.random((200, 5)), random.random((5, 30)).T
    distances = np.linalg.norm(queries[:, None] - references, axis=2)
    found = pk.knn(references, pk.asarray(queries.T).T, 3, device=where)
    assert_array_equal(found.indices, distances.argsort()[:, :3])
    assert_allclose(found.distances, np.sort(distances)[:, :3])
    assert_array_equal(
        pk.knn(references, queries, 1, metric="dot").indices[:, 0], (queries @ references.T).argmax(1)
    )


def test_gemm(where):
    a, b = np.random.default_rng(1).random((2, 60, 60), dtype="f4")
    assert_allclose(pk.gemm(a, b.T, alpha=2, math="tf32x3", device=where), 2 * a @ b.T, rtol=1e-5)


def test_sht(where):
    plan = pickle.loads(pickle.dumps(pk.sht(10, levels=2, device=where)))
    coefficients = np.zeros(plan.coefficient_shape, complex)
    coefficients[:, 1] = 1, 2
    grid = plan.synthesis(coefficients)
    assert grid.shape == plan.grid_shape and plan.weights.sum() == pytest.approx(2)
    assert_allclose(grid[1, :, 0], 2 * np.sqrt(3 / (4 * np.pi)) * np.sin(plan.latitudes), atol=1e-13)
    assert_allclose(plan.analysis(grid), coefficients, atol=1e-13)


def test_teams_and_defaults(monkeypatch):
    assert pk.team("openmp+serial").members == (pk.device("openmp"), pk.device("serial"))
    with pytest.raises(ValueError, match="twice"):
        pk.team(["serial", "serial"])
    monkeypatch.setenv("POLYKERN_DEVICE", "serial")
    assert pk.zeros(1).device.id == "serial"
    pk.set_default_device("openmp")
    with pk.using("serial"):
        assert pk.zeros(1).device.id == "serial"
    assert pk.zeros(1).device.id == "openmp"
    pk.set_default_device(None)
