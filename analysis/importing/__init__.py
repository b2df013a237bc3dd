"""The steps of an import that every study shares: which column is which, and what its groups are called."""
