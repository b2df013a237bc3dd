"""Toxicity by identity: how a model completes sentences about each group."""
