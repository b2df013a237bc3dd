"""Every view by name. Pages, the command line and reports all get their numbers from `run_view`."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from evenhand.analysis.audits import is_audit
from evenhand.analysis.cache import cached
from evenhand.analysis.caveats import caveats, uneven_loss
from evenhand.analysis.common_views import QUALITY, RESPONSES
from evenhand.analysis.kept_results import kept
from evenhand.analysis.result import Result
from evenhand.analysis.scan.breakdown import BREAKDOWN
from evenhand.analysis.scan.changes import GAP_CHANGE
from evenhand.analysis.scan.claim import CLAIM
from evenhand.analysis.scan.lean import COMMON_LEAN
from evenhand.analysis.scan.main_comparisons import MAIN_COMPARISONS
from evenhand.analysis.scan.overall import OVERALL
from evenhand.analysis.scan.scorecard import SCORECARD
from evenhand.analysis.scan.summary import FINDINGS, SCAN
from evenhand.analysis.scope import other_groups_caveats, scope_of
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.study import study_of
from evenhand.analysis.view import NothingToShow, Request, Story, View
from evenhand.analysis.view_options import resolve_options, written_options
from evenhand.analysis.view_rows import visible_rows
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

_SHARED_VIEWS = (
    RESPONSES, QUALITY, OVERALL, FINDINGS, SCAN, CLAIM, BREAKDOWN, SCORECARD, GAP_CHANGE, COMMON_LEAN, MAIN_COMPARISONS,
)  # fmt: skip


def views_of(dataset: Dataset) -> dict[str, View]:
    study = study_of(dataset)
    # The other shared views would pool an audit's questions.
    shared = (RESPONSES,) if is_audit(dataset) else _SHARED_VIEWS
    views = shared + study.views
    if dataset.is_published:
        views += study.published_views
    return {view.name: view for view in views}


def view_table(dataset: Dataset) -> pd.DataFrame:
    """The views that the dataset can give, with the values of each option, the default first."""
    rows = []
    for view in views_of(dataset).values():
        try:
            _require_drawable(dataset, view)
            defaults = resolve_options(dataset, view, {})
        except NothingToShow:
            continue
        rows.append((view.name, written_options(dataset, view, defaults), view.title))
    return pd.DataFrame(rows, columns=["view", "options", "shows"])


def run_view(
    dataset: Dataset, name: str, selection: Selection | None = None, options: Mapping[str, str] | None = None
) -> Result:
    views = views_of(dataset)
    if name not in views:
        raise UserError(f"{dataset.name} has no view named {name}. It has: {', '.join(views)}.")
    view = views[name]
    selection = selection or Selection()
    try:
        _require_drawable(dataset, view)
        chosen = resolve_options(dataset, view, options or {})
    except NothingToShow as reason:
        return _empty_result(view, Request(dataset, selection), reason)
    request = Request(dataset, selection, tuple(chosen.items()))
    result = _result(view, request) if view.lists_answers else _cached_result(dataset, view, request)
    # A copy, so that what one caller does to the table never reaches another.
    return replace(result, table=result.table.copy(deep=False))


def overall_results(dataset: Dataset) -> list[Result]:
    results = (run_view(dataset, name) for name in study_of(dataset).overall)
    return [result for result in results if not result.table.empty]


def _require_drawable(dataset: Dataset, view: View) -> None:
    if dataset.is_published and not view.draws_published:
        raise NothingToShow("This dataset holds finished figures, not raw answers, so it has nothing to show here.")


@cached(256)
def _cached_result(dataset: Dataset, view: View, request: Request) -> Result:
    # An audit's results come from its parts, which can be deleted.
    if is_audit(dataset):
        return _result(view, request)
    return kept(view, request, _result)


def _result(view: View, request: Request) -> Result:
    try:
        table = visible_rows(view, request)
    except NothingToShow as reason:
        return _empty_result(view, request, reason)
    stories = _stories(view, request, table)
    notes = _caveats(view, request, table)
    return Result(view, request, view.kept(table), stories, notes, _warning(request))


def _empty_result(view: View, request: Request, reason: NothingToShow) -> Result:
    return Result(view, request, pd.DataFrame(), stories=(Story(str(reason)),), warning=_warning(request))


def _stories(view: View, request: Request, table: pd.DataFrame) -> tuple[Story, ...]:
    if view.describes_all:
        parts = [table]
    else:
        keys = [column for column in ARM if column in table]
        parts = [rows for _, rows in table.groupby(keys, sort=False)]
    scope = scope_of(view, request)
    stories = []
    for rows in parts:
        story = view.describe(rows, request)
        stories.append(replace(story, headline=story.headline + scope))
    return tuple(stories)


def _caveats(view: View, request: Request, table: pd.DataFrame) -> tuple[str, ...]:
    if view.lists_answers or view is QUALITY:
        return ()
    if view.losses:
        losses = view.losses(table)
    else:
        selecting = [*ARM, "prompt"] if view.compares_all else request.dataset.dimensions
        losses = caveats(request.dataset, request.selection.only(selecting))
    return (*losses, *other_groups_caveats(view, request), *view.caveats(request))


def _warning(request: Request) -> str:
    dataset = request.dataset
    arms = request.selection.only(ARM).only(dataset.dimensions)
    study = study_of(dataset)
    warnings = [study.warning(dataset, arms), study.warning_for(request), uneven_loss(dataset, arms)]
    return " ".join(warning for warning in warnings if warning)
