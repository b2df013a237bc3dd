"""Gets the other pages ready while the first screen is being read."""

import time
from contextlib import suppress

from evenhand.components import startup
from evenhand.components.menu import opening_study, pages_of
from evenhand.data.errors import UserError
from evenhand.pages.navigation import PAGES

# A hosted server may have no visitor for hours.
_LONGEST_WAIT_SECONDS = 15
# The browser still has scripts to fetch for the page that it was sent.
_DRAWING_SECONDS = 0.7


def warm_up() -> None:
    """For a thread of its own. A visitor who is quicker waits for the same work, and pages report any problem."""
    startup.first_page_is_sent.wait(_LONGEST_WAIT_SECONDS)
    time.sleep(_DRAWING_SECONDS)
    startup.load_engine()
    for page in pages_of(opening_study()).values():
        startup.function_named(page.function)
    with suppress(UserError):
        _draw_first_charts()
    for page in PAGES.values():
        startup.function_named(page.function)
    with suppress(UserError):
        _scan_each_wording()


def _draw_first_charts() -> None:
    """Those of the first dataset's own pages, with the sidebar as it opens."""
    from evenhand.analysis.catalog import dataset_names, open_dataset, published_datasets
    from evenhand.analysis.registry import run_view
    from evenhand.analysis.selection import Selection
    from evenhand.analysis.study import study_of
    from evenhand.charts.catalog import charts_of, drawn

    dataset = open_dataset(dataset_names()[0])
    first_model = Selection.of({"model": dataset.values["model"][:1]})
    run_view(dataset, "scan", first_model)
    for view in study_of(dataset).views:
        if charts_of(dataset, view.name):
            result = run_view(dataset, view.name, first_model)
            if not result.table.empty:
                drawn(result)
    # Findings quotes these.
    published_datasets()


def _scan_each_wording() -> None:
    """Of all the filters, a wording takes the longest to apply."""
    from evenhand.analysis.catalog import dataset_names, open_dataset
    from evenhand.analysis.registry import run_view
    from evenhand.analysis.selection import Selection

    dataset = open_dataset(dataset_names()[0])
    for wording in dataset.values["prompt"]:
        run_view(dataset, "overall", Selection.of({"prompt": [wording]}))
