"""Evenhand. Importing it puts its own folder on the import path, so `from analysis import ...` works after it."""

import sys
from pathlib import Path

_FOLDER = Path(__file__).parent
# In an editable install this file is a copy that stands alone, and the checkout is on the path already.
if (_FOLDER / "cli.py").exists() and str(_FOLDER) not in sys.path:
    sys.path.insert(0, str(_FOLDER))


def main() -> int:
    import cli

    return cli.main()
