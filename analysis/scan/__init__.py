"""The views that every study gets by listing its kinds of measure: findings, the claim check and comparisons."""
