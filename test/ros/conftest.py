import pytest


@pytest.fixture
def client(robodyn):
    """For tests that start a node alone, or stand in for one."""
    return robodyn.client
