"""The views of the reports study."""
