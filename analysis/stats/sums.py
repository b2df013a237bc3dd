"""Sums of rows by a code for each row, as one sparse product."""

import numpy as np
import scipy

from evenhand.analysis.stats.intervals import Array


def membership_of(codes: Array, weights: Array | None = None) -> "scipy.sparse.csc_array":
    """A row for each code and a column for each member, which holds the member's weight, or 1."""
    # With wider numbers here, a product would first widen those of the other factor.
    places = (codes.astype(np.int32), np.arange(len(codes) + 1, dtype=np.int32))
    return scipy.sparse.csc_array((np.ones(len(codes)) if weights is None else weights, *places))


def sums_by(values: Array, codes: Array, weights: Array | None = None) -> Array:
    """For each code, the weighted sum of its rows."""
    return np.asarray(membership_of(codes, weights) @ values)
