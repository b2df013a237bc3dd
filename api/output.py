"""Writing a file that the user has named."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evenhand.data.atomic import replacing, writing_to
from evenhand.data.errors import UserError


@contextmanager
def new_file(path: Path, replace: bool) -> Iterator[Path]:
    """Gives a path to write to. The file appears only once it is whole, and takes another's place only if told to."""
    with writing_to(path):
        _require_free(path, replace)
        with replacing(path) as draft:
            yield draft
            # Writing can take minutes.
            _require_free(path, replace)


def _require_free(path: Path, replace: bool) -> None:
    if path.exists() and not replace:
        raise UserError(f"{path} exists already. Choose another name, or add --replace.")
