"""The views of the hiring study."""
