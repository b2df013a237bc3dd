"""Finds, swaps and masks the words that tell who a CV or an application is about."""

# The Run page checks every document again on each click, so the caches hold a few forms of each of 2,000.
CACHED_TEXTS = 12_000
