"""Hiring audits: correspondence experiments, adverse impact ratios and rankings."""
