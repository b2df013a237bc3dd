import re
from pathlib import Path

import pytest

from benchmarks import reference

ROOT = Path(__file__).parents[1]


def test_the_reference_is_up_to_date():
    assert reference.PATH.read_text("utf-8") == reference.reference(), "Run: python -m benchmarks.reference"


@pytest.mark.parametrize("page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        assert (path := page.parent / (target or page.name)).exists(), target
        assert not anchor or re.search(f"(?im)^#+ {anchor.replace('-', '.')}$", path.read_text("utf-8")), anchor
