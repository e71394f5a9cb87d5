"""SciPy and scikit-learn in their array API modes, and mypy on a user's program."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.cluster.vq
import scipy.integrate
import scipy.special
import scipy.stats
import sklearn
from numpy.testing import assert_allclose
from sklearn import metrics, model_selection, naive_bayes, preprocessing

import polykern as pk

VALUES = np.random.default_rng(1).random((40, 5))
LABELS = np.arange(40) % 3


@pytest.mark.parametrize(
    "call",
    [
        lambda x, y: scipy.special.softmax(x, axis=1),
        lambda x, y: scipy.special.logsumexp(x, axis=0),
        lambda x, y: scipy.stats.zscore(x),
        lambda x, y: scipy.stats.skew(x),
        lambda x, y: scipy.stats.ttest_ind(x[:20], x[20:]).pvalue,
        lambda x, y: scipy.stats.pearsonr(x[:, 0], x[:, 1]).statistic,
        lambda x, y: scipy.stats.quantile(x, 0.3),
        lambda x, y: scipy.integrate.trapezoid(x),
        lambda x, y: scipy.cluster.vq.whiten(x),
        lambda x, y: preprocessing.StandardScaler().fit_transform(x),
        lambda x, y: preprocessing.MinMaxScaler().fit_transform(x),
        lambda x, y: preprocessing.PolynomialFeatures().fit_transform(x),
        lambda x, y: preprocessing.LabelEncoder().fit_transform(y),
        lambda x, y: naive_bayes.GaussianNB().fit(x, y).predict_proba(x),
        lambda x, y: metrics.pairwise.rbf_kernel(x),
        lambda x, y: metrics.pairwise.cosine_similarity(x),
        lambda x, y: metrics.r2_score(x[:20], x[20:], multioutput="raw_values"),
        lambda x, y: model_selection.train_test_split(x, y, random_state=1)[0],
    ],
)
def test_the_result_is_our_array_with_numpys_values(one_device, call):
    with sklearn.config_context(array_api_dispatch=True):
        result = call(pk.asarray(VALUES, copy=True), pk.asarray(LABELS, copy=True))
    assert isinstance(result, pk.Array) and result.device == one_device
    assert_allclose(result, call(VALUES, LABELS), rtol=1e-9, atol=1e-12)


PROGRAM = """
import numpy as np, polykern as pk

@pk.fuse
def step(u: pk.Array, rate: float) -> pk.Array:
    u[1:] += rate * u[:-1]
    return 1 - pk.sin(u.T) @ np.ones(3)

x: pk.Array = step(pk.zeros((3, 3), dtype=pk.float32, device="openmp"), 0.5)
mask: pk.Array = (x > 0) & (x == x)
pk.device().build("").kernel("k")(x, 1, global_size=x.size).wait()
print(pk.knn(x, x, 1).indices.shape, pk.bench("add").ok, pk.unique_counts(x).counts)
step(x, "fast")  # wrong
pk.sum(x, axes=1)  # wrong
pk.knn(x, x, 1, metric="taxi")  # wrong
text: str = x + 1  # wrong
pk.no_such_function()  # wrong
"""


def test_mypy_finds_just_the_mistakes_in_a_program(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    environment = os.environ | {"PYTHONPATH": str(Path(pk.__file__).parent.parent)}
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "program.py"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    found = {int(line.split(":")[1]) for line in done.stdout.splitlines() if ": error:" in line}
    assert found == {number for number, line in enumerate(PROGRAM.splitlines(), 1) if "# wrong" in line}, (
        done.stdout
    )


def test_the_stub_names_what_the_native_module_has():
    stub = {}
    source = Path(pk.__file__).with_name("_core.pyi").read_text()
    for line in source.splitlines():
        if line.startswith(("def ", "class ")):
            stub[line.split()[1].split("(")[0].rstrip(":")] = line
        elif line[:1].islower() and not line.startswith("from "):
            stub |= dict.fromkeys(line.replace(":", " =").split(" = ")[:-1])
    assert stub.keys() == {name for name in vars(pk._core) if not name.startswith("_")}
