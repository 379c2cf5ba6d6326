import gc
import os
import signal
import tempfile
from pathlib import Path

import pytest

SHARED_ROBOTS = Path(__file__).resolve().parents[2] / "shared" / "robots"


def pytest_configure(config):
    # The workers and every process that a test starts inherit it, and so compile a kernel once.
    if "ROBODYN_CACHE" not in os.environ:
        folder = tempfile.TemporaryDirectory(prefix="robodyn-kernels-")
        config.add_cleanup(folder.cleanup)
        os.environ["ROBODYN_CACHE"] = folder.name
    # The matrices are small, and an idle thread of OpenBLAS spins on the other worker's core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A background job ignores Ctrl-C, and so would each process that a test interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    # A collection that goes through all modules takes time, and stalls a test that plays a driver.
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)  # compiling makes many objects and no cycles


@pytest.fixture(scope="session")
def shared_robots():
    """A folder of published robot files, which are not ours to ship."""
    if not SHARED_ROBOTS.is_dir():
        pytest.skip(f"needs the published robot files in {SHARED_ROBOTS}")
    return SHARED_ROBOTS


@pytest.fixture
def geared(name, request):
    """The simulated arm with gears that the test's parameter `name` names."""
    from benchmarks import geared_arms  # after pytest_configure has set the environment

    if name in ("panda", "ur5e"):
        return geared_arms.bundled(name)
    return geared_arms.published(name, request.getfixturevalue("shared_robots"))


@pytest.fixture(params=["llvm", "python"])
def backend(request, monkeypatch):
    monkeypatch.setenv("ROBODYN_BACKEND", request.param)
    return request.param


def _fail_if_skipped(report):
    # A skip in CI would hide a missing install step. Only launch_ros has no wheel.
    if os.environ.get("CI") and report.skipped and "launch_ros" not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    _fail_if_skipped((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    _fail_if_skipped((yield).get_result())
