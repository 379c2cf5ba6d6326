"""Trains the residual networks with scikit-learn."""

import warnings

import numpy as np

from ..codegen import Array
from ..errors import missing_extra
from ..logs.log import Progress, quietly
from ..parameters.residual import FEATURES, HIDDEN, MOST_TORQUE, Residual, features
from .fit import Fit

_MOST_SAMPLES = 3000
_SLOWEST = 0.005  # rad/s or m/s
_GAIN = 0.9  # a network is kept only if it leaves at most this share of the held-out error


def train(fit: Fit, progress: Progress = quietly) -> tuple[Residual, Array]:
    """On the first part of the log. Also gives each sample's error with the networks."""
    arm, samples, n = fit.arm, fit.samples, len(fit.arm.joints)
    load = fit.loaded.torques(arm.whole(samples.q), np.zeros(n), np.zeros(n))
    inputs, networks = np.stack([samples.v, samples.q, load], axis=2), []
    for k, limit in enumerate(arm.robot.effort_limit[arm.v_indices]):
        moving = np.abs(samples.v[: fit.split, k]) > _SLOWEST
        alone = not (fit.motors and fit.motors.ratios[:, k].any())  # or both would correct it
        rows = np.flatnonzero(moving & fit.verdict.efforts.trusted[k] & alone)
        rows = rows[:: 1 + len(rows) // _MOST_SAMPLES]
        networks.append(_network(inputs[rows, k], fit.after[rows, k], MOST_TORQUE * limit))
        progress("training", (k + 1) / n)
    arrays = {name: np.array([each[name] for each in networks]) for name in networks[0]}
    learnt = Residual.of(arm.names, arrays).torques(samples.v, samples.q, load)
    helps = fit.held_out_error(fit.after - learnt) < _GAIN * fit.held_out_error(fit.after)
    arrays["bound"] *= helps
    return Residual.of(arm.names, arrays), fit.after - learnt * helps


def _network(inputs: Array, torques: Array, most: float) -> dict[str, Array]:
    try:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPRegressor
    except ImportError:
        raise missing_extra("the residual network", "learn", "scikit-learn toppra") from None
    if len(torques) < 10 * HIDDEN:  # the joint has hardly moved
        inputs, torques = np.zeros((2, 3)), np.zeros(2)
    centre = 0.5 * (inputs.max(axis=0) + inputs.min(axis=0))
    reach, scale = np.maximum(0.5 * np.ptp(inputs, axis=0), 0.05), torques.std() + 1e-12
    X = np.reshape(
        [features(row, centre.tolist(), reach.tolist()) for row in inputs.tolist()], (-1, FEATURES)
    )
    model = MLPRegressor(
        hidden_layer_sizes=HIDDEN, solver="lbfgs", alpha=1.0, max_iter=300, random_state=0
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(X, torques / scale)
    return {
        "centre": centre,
        "reach": reach,
        "bound": np.minimum(np.percentile(np.abs(torques), 99.9), most),
        "hidden_weights": model.coefs_[0].T,
        "hidden_biases": model.intercepts_[0],
        "weights": scale * model.coefs_[1][:, 0],
        "bias": scale * model.intercepts_[1][0],
    }
