"""The pytest fixture `robodyn`, for tests against the real nodes over their topics.

pytest loads this module in every run, so it imports nothing heavy until the fixture is used.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .stand import Stand

__all__ = ["robodyn"]


@pytest.fixture
def robodyn() -> Iterator["Stand"]:
    """Call it to start a controller and a simulator, in lockstep, in a private ROS domain."""
    from ..ros import NoRosError, require_ros

    try:
        require_ros()
    except NoRosError as error:
        pytest.skip(str(error))
    from ..ros.tools.sandbox import Sandbox
    from .stand import Stand

    with Sandbox() as sandbox:
        yield Stand(sandbox)
        for child in sandbox.started:  # pytest shows this if the test has failed
            print(f"--- {child.program}\n{child.log}")
