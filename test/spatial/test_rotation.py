import numpy as np
import pinocchio as pin
import pytest

from robodyn_ros.spatial import Matrix, rotation


@pytest.mark.parametrize("angle", [0, 1e-12, 1e-6, 1e-3, 1, 3, np.pi - 1e-6, np.pi - 1e-12])
def test_the_logarithm_holds_near_the_identity_and_near_a_half_turn(angle):
    for axis in [*np.eye(3), *np.random.default_rng(0).normal(size=(20, 3))]:
        vector = angle * axis / np.linalg.norm(axis)
        R = pin.exp3(vector)
        quaternion = rotation.quaternion_of(Matrix.from_rows(R.tolist()))
        assert [*rotation.log(quaternion)] == pytest.approx(vector, abs=1e-12)
        assert np.array([[*row] for row in rotation.matrix_of(quaternion)]) == pytest.approx(
            R, abs=1e-14
        )
