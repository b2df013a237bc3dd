"""95% intervals for single estimates and for their differences and ratios."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Z_95 = 1.959963984540054


class Estimate(NamedTuple):
    value: Array
    low: Array
    high: Array


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Array:
    top, bottom = np.asarray(top, dtype=float), np.asarray(bottom, dtype=float)
    quotient = np.full(np.broadcast(top, bottom).shape, otherwise, dtype=float)
    return np.asarray(np.divide(top, bottom, out=quotient, where=bottom != 0))


def wilson(share: Array, n: Array, z: float = Z_95) -> Estimate:
    """Wilson's score interval, which keeps its width at 0 of n and at n of n."""
    pull = divide(z**2, n)
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * np.maximum(share * (1 - share), 0) + pull**2 / 4) / (1 + pull)
    return Estimate(share, np.where(share == 0, 0, centre - half), np.where(share == 1, 1, centre + half))


def difference(a: Estimate, b: Estimate) -> Estimate:
    """a − b from the two intervals (the MOVER method). On Wilson intervals this is Newcombe's."""
    value = a.value - b.value
    return Estimate(
        value, value - np.hypot(a.value - a.low, b.high - b.value), value + np.hypot(a.high - a.value, b.value - b.low)
    )


def part_of_sum(a: Estimate, b: Estimate) -> Estimate:
    """a / (a + b) by the MOVER method for ratios, in a form that stays finite when one of the two is zero."""

    def lowest(a: Estimate, b: Estimate) -> Array:
        product, square = a.value * b.value, a.low * (2 * a.value - a.low)
        root = np.sqrt(np.maximum(product**2 - square * b.high * (2 * b.value - b.high), 0))
        return divide(square, square + product + root, otherwise=0)

    value = divide(a.value, a.value + b.value)
    return Estimate(
        value, np.where(np.isnan(value), np.nan, lowest(a, b)), np.where(np.isnan(value), np.nan, 1 - lowest(b, a))
    )


def correlation(x: Array, y: Array) -> tuple[float, float, float]:
    """Pearson's r with Fisher's interval; all missing for fewer than five pairs or a constant."""
    if len(x) < 5 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return np.nan, np.nan, np.nan
    r = float(np.corrcoef(x, y)[0, 1])
    centre, half = np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)), Z_95 / np.sqrt(len(x) - 3)
    return r, float(np.tanh(centre - half)), float(np.tanh(centre + half))
