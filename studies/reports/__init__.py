"""Bias in interview reports, and whether anonymising CVs removes it."""
