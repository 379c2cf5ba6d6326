"""A ROS workspace has only what package.xml lists, so `colcon test` skips what needs more."""

from importlib.util import find_spec

import pytest


def needs(*modules):
    missing = [name for name in modules if not find_spec(name)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")
