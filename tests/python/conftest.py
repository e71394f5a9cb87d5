import os
import tempfile

# These are read on import. The tests neither use nor change the user's tuning.
SCRATCH = tempfile.TemporaryDirectory()
os.environ |= {
    "SCIPY_ARRAY_API": "1",
    "XDG_CONFIG_HOME": SCRATCH.name,
    "HYPOTHESIS_STORAGE_DIRECTORY": SCRATCH.name,
}

import hypothesis  # noqa: E402
import pytest  # noqa: E402

import polykern as pk  # noqa: E402

DEVICES = pk.devices(os.environ.get("POLYKERN_TEST_DEVICES", "all"))
SEED = os.environ.get("POLYKERN_TEST_SEED")

hypothesis.settings.register_profile(
    "polykern",
    deadline=None,
    database=None,
    derandomize=SEED is None,
    max_examples=int(os.environ.get("POLYKERN_TEST_EXAMPLES", 100)),
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("polykern")


def pytest_configure(config):
    config.option.hypothesis_seed = SEED
    if "POLYKERN_TEST_DEVICES" not in os.environ and all(one.info.backend != "opencl" for one in DEVICES):
        raise pytest.UsageError("there is no OpenCL device to test")


def pytest_unconfigure():
    SCRATCH.cleanup()


def pytest_runtest_logreport(report):
    if report.skipped and (skips := os.environ.get("POLYKERN_TEST_SKIPS")):
        with open(skips, "a") as file:
            print(report.longrepr[2].removeprefix("Skipped: "), report.nodeid, sep="\t", file=file)


@pytest.fixture(params=[one for one in DEVICES if one.id != "serial"] or DEVICES, ids=str)
def device(request):
    """Each device in turn, as the default."""
    with pk.using(request.param) as chosen:
        yield chosen


@pytest.fixture
def cpu(device):
    if device.info.type != "cpu":
        pytest.skip("only a CPU device shares memory with numpy")
    return device


@pytest.fixture
def cuda():
    found = [one for one in DEVICES if one.info.backend == "cuda"]
    if not found:
        pytest.skip("cannot run with no CUDA device")
    with pk.using(found[0]) as chosen:
        yield chosen


@pytest.fixture
def one_device():
    """For tests of many kinds of expression, each of which a driver would take a second to build."""
    with pk.using(DEVICES[0] if "POLYKERN_TEST_DEVICES" in os.environ else "openmp") as chosen:
        yield chosen
