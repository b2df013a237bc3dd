"""The parts of the Data page: all that adds to or changes the workspace from the browser."""
