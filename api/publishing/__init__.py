"""One claim as a folder, or a zip of it, that can be printed, checked and repeated."""

# In pixels.
USUAL_WIDTH = 900
