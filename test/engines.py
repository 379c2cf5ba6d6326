import pytest
from extras import needs

FOREIGN = [
    pytest.param("mujoco", marks=needs("mujoco")),
    pytest.param("gazebo", marks=pytest.mark.gazebo),
]
ENGINES = ["builtin", *FOREIGN]
