"""Datasets on disk, the bundled answers and reference figures."""
