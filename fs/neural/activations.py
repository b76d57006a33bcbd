"""Activations and losses of float32 rows, each in one compiled pass."""

from math import factorial

import numpy as np

from featsift.base import Array
from featsift.compiled import reordered

LINEAR, RELU, SIGMOID, TANH = range(4)

_ZERO, _HALF, _ONE, _TWO = np.array([0, 0.5, 1, 2], dtype=np.float32)
_LN2, _PER_LN2 = np.float32(np.log(2)), np.float32(1 / np.log(2))
_SERIES = tuple(np.float32(1 / factorial(power)) for power in range(7, -1, -1))
# Exponents stop here, since denormal numbers are slow.
_FURTHEST = np.float32(40)


@reordered
def _exp(value: np.float32) -> np.float32:
    """A power of two times a short series. Unlike the C library's, the compiler can vectorise this."""
    value = _FURTHEST if value > _FURTHEST else value
    value = -_FURTHEST if value < -_FURTHEST else value
    power = np.floor(value * _PER_LN2 + _HALF)
    rest, total = value - power * _LN2, _ZERO
    for coefficient in _SERIES:
        total = total * rest + coefficient
    return total * np.int32((np.int32(power) + 127) << 23).view(np.float32)


@reordered
def activate(products: Array, bias: Array, kind: int) -> Array:
    """The activation of ``products + bias``. Columns past the end of ``bias`` are not read."""
    result = np.empty((len(products), len(bias)), np.float32)
    for row in range(len(products)):
        for at in range(len(bias)):
            result[row, at] = products[row, at] + bias[at]
    flat = result.ravel()
    if kind == RELU:
        for at in range(len(flat)):
            flat[at] = _ZERO if flat[at] < _ZERO else flat[at]
    elif kind == SIGMOID:
        for at in range(len(flat)):
            flat[at] = _ONE / (_ONE + _exp(-flat[at]))
    elif kind == TANH:
        for at in range(len(flat)):
            flat[at] = _TWO / (_ONE + _exp(-_TWO * flat[at])) - _ONE
    return result


@reordered
def pass_back(gradient: Array, outputs: Array, kind: int, by_bias: Array) -> None:
    """Carry ``gradient`` back through ``activate`` in place, and give its sum over the rows."""
    flat, values = gradient.ravel(), outputs.ravel()
    if kind == RELU:
        for at in range(len(flat)):
            flat[at] *= _ONE if values[at] > _ZERO else _ZERO
    elif kind == SIGMOID:
        for at in range(len(flat)):
            flat[at] *= values[at] * (_ONE - values[at])
    elif kind == TANH:
        for at in range(len(flat)):
            flat[at] *= _ONE - values[at] * values[at]
    by_bias[:] = 0
    for row in range(len(gradient)):
        for at in range(len(by_bias)):
            by_bias[at] += gradient[row, at]


def sigmoid(values: Array) -> Array:
    rows = np.atleast_2d(values)
    return activate(rows, np.zeros(rows.shape[1], dtype=np.float32), SIGMOID).reshape(values.shape)


@reordered
def softmax(rows: Array) -> Array:
    """The softmax of each row. No value falls below e^-40 of the row's largest."""
    result = np.empty_like(rows)
    for row in range(len(rows)):
        peak = rows[row, 0]
        for at in range(rows.shape[1]):
            peak = rows[row, at] if rows[row, at] > peak else peak
        for at in range(rows.shape[1]):
            result[row, at] = rows[row, at] - peak
    flat = result.ravel()
    for at in range(len(flat)):
        flat[at] = _exp(flat[at])
    for row in range(len(rows)):
        total = _ZERO
        for at in range(rows.shape[1]):
            total += result[row, at]
        share = _ONE / total
        for at in range(rows.shape[1]):
            result[row, at] *= share
    return result


def losses(outputs: Array, truth: Array) -> tuple[Array, Array]:
    """Each sample's loss, and the gradient of their mean: squared error for one output, or cross-entropy."""
    if outputs.shape[1] == 1:
        error = outputs - truth[:, None]
        return error[:, 0] ** 2, error * (2 / len(truth))
    gradient = softmax(outputs)
    return -np.log(_to_gradient(gradient, truth)), gradient


@reordered
def _to_gradient(chances: Array, truth: Array) -> Array:
    """Overwrite ``chances`` with the gradient, and return each true class's probability."""
    right, flat, share = np.empty(len(truth), np.float32), chances.ravel(), np.float32(1 / len(truth))
    for row in range(len(truth)):
        right[row] = chances[row, truth[row]]
        chances[row, truth[row]] -= _ONE
    for at in range(len(flat)):
        flat[at] *= share
    return right
