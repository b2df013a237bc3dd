"""Finds, swaps and masks the words that tell who a CV or an application is about."""
