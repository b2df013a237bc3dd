"""How much each stratum counts when two sides are compared across strata."""

from evenhand.analysis.stats.intervals import Array, divide


def mantel_haenszel_weights(n: Array, other_n: Array) -> Array:
    """Half the harmonic mean of the two sizes, so 0 for a stratum that lacks a side."""
    return divide(n * other_n, n + other_n, 0)


def stratum_weights(n: Array, other_n: Array) -> Array:
    """Mantel–Haenszel weights that add up to 1 over the last axis. Missing where no stratum has both sides."""
    weights = mantel_haenszel_weights(n, other_n)
    return divide(weights, weights.sum(axis=-1, keepdims=True))


def answers_compared(n: Array, weights: Array) -> Array:
    """One side's answers in the strata that have both sides."""
    compared: Array = (n * (weights > 0)).sum(axis=-1)
    return compared.astype(int)
