"""A folder for each study. The shared code finds them, and names none."""
