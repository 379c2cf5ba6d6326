import pytest

FOREIGN = ["mujoco", pytest.param("gazebo", marks=pytest.mark.gazebo)]
ENGINES = ["builtin", *FOREIGN]
