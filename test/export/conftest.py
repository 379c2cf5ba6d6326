import os

import pytest
from exported import built


@pytest.fixture(scope="session")
def builds(tmp_path_factory):
    """A folder for all workers."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture
def panda(builds):
    """Gives the command of a build. The plain functions use these parameters."""
    values = {"urdf": "panda", "robot_adds_gravity": False}
    return lambda build="gcc": built(builds / f"panda_{build}", values, build)
