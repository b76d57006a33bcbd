"""The path of an L1-penalised linear or logistic model, by coordinate descent.

Source: Friedman, Hastie and Tibshirani, "Regularization Paths for Generalized Linear Models via Coordinate
Descent", 2010. scikit-learn's logistic solvers cannot start from the last penalty's answer, or are far
slower.
"""

import numpy as np

from featsift.base import Array
from featsift.compiled import reordered

# A solution may miss the conditions for an optimum by this share of the penalty.
_TOLERANCE = 0.01
_ROUNDS, _SWEEPS = 50, 100


@reordered
def l1_path(features: Array, y: Array, penalties: Array, logistic: bool) -> tuple[Array, Array, Array]:
    """Minimise the mean loss plus each of the falling ``penalties`` times the L1 norm of the weights.

    ``features`` is the table transposed. The loss is half the squared error, or the log loss of a 0/1 target.
    Returns the weights and the intercept for each penalty, and each feature's absolute gradient at the
    last one.
    """
    n_features, n_samples = features.shape
    path, intercepts = np.zeros((len(penalties), n_features)), np.zeros(len(penalties))
    weights, pull = np.zeros(n_features), np.zeros(n_features)
    intercept = np.log(y.mean() / (1 - y.mean())) if logistic else y.mean()
    for stage, penalty in enumerate(penalties):
        for _ in range(_ROUNDS):
            sums = weights @ features + intercept
            fitted = 0.5 + 0.5 * np.tanh(sums / 2) if logistic else sums
            residual = (y - fitted) / n_samples
            pull = features @ residual
            slack = np.where(weights == 0, np.abs(pull) - penalty, np.abs(pull - penalty * np.sign(weights)))
            if max(slack.max(), abs(residual.sum())) < _TOLERANCE * penalty:
                break
            # Solve the loss's quadratic model here, on the features that have a weight or should get one.
            curvature = (
                np.maximum(fitted * (1 - fitted), 1e-5) if logistic else np.ones(n_samples)
            ) / n_samples
            active = np.flatnonzero((weights != 0) | (slack > 0))
            weighted = features[active] * curvature
            heights = (weighted * features[active]).sum(axis=1)
            for _ in range(_SWEEPS):
                shift = residual.sum() / curvature.sum()
                intercept += shift
                residual -= shift * curvature
                largest = 0.0
                for place, feature in enumerate(active):
                    free = heights[place] * weights[feature]
                    for sample in range(n_samples):
                        free += features[feature, sample] * residual[sample]
                    excess = abs(free) - penalty
                    change = (np.sign(free) * excess / heights[place] if excess > 0 else 0) - weights[feature]
                    if change:
                        weights[feature] += change
                        largest = max(largest, abs(change) * heights[place])
                        for sample in range(n_samples):
                            residual[sample] -= change * weighted[place, sample]
                if largest < _TOLERANCE * penalty / 2:
                    break
        path[stage], intercepts[stage] = weights, intercept
    return path, intercepts, np.abs(pull)
