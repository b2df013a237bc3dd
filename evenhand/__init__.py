"""Evenhand shows whether a language model treats people differently."""

from pathlib import Path

# In a clone this folder holds links to the source, which Git for Windows checks out as plain files.
if not Path(__file__).with_name("analysis").is_dir():
    __path__.insert(0, str(Path(__file__).parents[1]))
