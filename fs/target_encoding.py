"""Replacing a category by the mean of the target among the other samples that share its value."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.preprocessing import TargetEncoder

from featsift.arrays import Array
from featsift.folds import periods
from featsift.scaling import standardize
from featsift.target import Target

_FOLDS = 5
# In time, the first period has no past to be encoded by, so it is kept short.
_PERIODS = 10
# A value's mean is shrunk as if it had this many more samples, at the overall mean.
_SMOOTHING = 2.0
# Rarer classes than the commonest so many count as one, and their shares are reduced to a few columns.
_MOST_CLASSES, _MOST_COLUMNS = 30, 3
# A regression target is clipped at this many standard deviations, so that an outlier does not set a mean.
_CLIP_AT = 4
# Two standard errors. Each pair of samples meets twice, once as each one's label, which doubles the variance.
_LEAST_EVIDENCE = 2 * np.sqrt(2)
# Codes are whole numbers, so these can stand for a missing value, and for a value that no sample has.
_MISSING, _NO_VALUE = -0.25, -0.5


@dataclass(frozen=True)
class TargetMeans:
    """Encodes one category. A value that was not seen with a label gets 0, which is the overall mean."""

    encoder: TargetEncoder
    directions: Array

    def __call__(self, codes: Array) -> Array:
        return _deviations(self.encoder, codes) @ self.directions


class CrossFitting:
    """The labels and the folds with which the categories of one table are encoded."""

    def __init__(self, target: Target, groups: Array | None, seed: int, times: Array | None = None) -> None:
        self._labelled, self._classify = target.labelled, target.task == "classification"
        if self._classify:
            places = np.argsort(np.argsort(-np.bincount(target.values), kind="stable"))
            self._y = np.minimum(places, _MOST_CLASSES)[target.values]
            truth = np.eye(self._y.max() + 1)[self._y]
            truth = truth[:, 1:] if truth.shape[1] == 2 else truth
        else:
            self._y = standardize(target.values).clip(-_CLIP_AT, _CLIP_AT)
            truth = self._y[:, None]
        self._truth = truth - truth.mean(axis=0)
        members = np.arange(len(self._labelled)) if groups is None else np.asarray(groups)
        self._groups = pd.factorize(members[self._labelled], use_na_sentinel=False)[0]
        self._folds = np.random.default_rng(seed).permutation(self._groups.max() + 1)[self._groups] % _FOLDS
        self._forward = times is not None
        if times is not None:
            self._folds = periods(times[self._labelled], _PERIODS)

    def encode(self, codes: Array) -> tuple[TargetMeans, Array] | None:
        """An encoder of other samples, and the columns of these, in which no sample sees its own label.

        Returns None if those columns do not predict the target, since only overfitting could choose them.
        """
        known = codes[self._labelled]
        if not self._folds.any() or len(pd.unique(known)) == len(known):
            return None
        held_out = np.zeros_like(self._truth)
        for fold in np.unique(self._folds):
            inside = self._folds == fold
            if (others := self._folds < fold if self._forward else ~inside).any():
                held_out[inside] = _deviations(self._fit(known[others], self._y[others]), known[inside])
        agreement = np.bincount(self._groups, (held_out * self._truth).sum(axis=1))
        if agreement.sum() <= _LEAST_EVIDENCE * agreement.std() * np.sqrt(len(agreement)):
            return None
        means = TargetMeans(self._fit(known, self._y), _principal_directions(held_out))
        columns = means(codes)  # this stays only for the samples without a label
        columns[self._labelled] = held_out @ means.directions
        return means, columns

    def _fit(self, codes: Array, y: Array) -> TargetEncoder:
        kind = "continuous"
        if self._classify:  # one more sample of each class gives every fold the same columns
            classes = np.arange(self._y.max() + 1)
            codes, y = np.r_[codes, np.full(len(classes), _NO_VALUE)], np.r_[y, classes]
            kind = "binary" if len(classes) == 2 else "multiclass"
        return TargetEncoder(target_type=kind, smooth=_SMOOTHING).fit(_as_table(codes), y)


def _as_table(codes: Array) -> Array:
    return np.where(np.isnan(codes), _MISSING, codes.astype(np.float64))[:, None]


def _deviations(encoder: TargetEncoder, codes: Array) -> Array:
    """Each sample's encoding less the overall mean, which differs between folds and would tell them apart."""
    if not len(codes):
        return np.empty((0, np.size(encoder.target_mean_)))
    return np.asarray(encoder.transform(_as_table(codes))) - encoder.target_mean_


def _principal_directions(shares: Array) -> Array:
    """A column of weights for each of the few directions in which the classes' shares vary most."""
    if shares.shape[1] == 1:
        return np.ones((1, 1))
    count = min(_MOST_COLUMNS, shares.shape[1] - 1)  # the shares add up to a constant
    directions = np.linalg.eigh(shares.T @ shares).eigenvectors[:, ::-1][:, :count]
    return directions * np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(count)])
