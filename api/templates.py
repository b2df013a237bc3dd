"""Fills HTML templates. Every value is escaped, unless the template marks it `safe`."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2


def render(template: Path, **content: object) -> str:
    """The template may include the other files of its folder."""
    return _environment(template.parent).get_template(template.name).render(content)


@cache
def _environment(folder: Path) -> "jinja2.Environment":
    # Imported here, since the dashboard's first page loads this module and fills no template.
    import jinja2

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
