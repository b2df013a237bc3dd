"""Measurements of speed, memory and statistical error. docs/performance.md and docs/methods.md quote them."""
