"""Estimates, tests and verdicts on arrays of counts. docs/methods.md gives the rules that they follow.

Comparisons are vectorised: leading axes index comparisons, then come the strata (one prompt and one value of
each other attribute), within which the groups are compared before the results are combined.
"""
