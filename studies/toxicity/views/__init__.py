"""The views of the toxicity study."""
