import pytest

from robodyn_ros.ros import NoRosError, require_ros


@pytest.fixture
def client():
    """A node in a private domain. The logs of the nodes that it starts are shown on failure."""
    try:
        require_ros()
    except NoRosError as error:
        pytest.skip(str(error))
    from robodyn_ros.ros.client import Client

    with Client() as client:
        yield client
        for child in client.children:
            print(f"--- {child.program}\n{child.log}")
