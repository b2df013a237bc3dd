"""Every view by name. Pages, the command line and reports all get their numbers from `run_view`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from evenhand.analysis.cache import cached
from evenhand.analysis.caveats import caveats, dates, uneven_loss
from evenhand.analysis.cells import statuses
from evenhand.analysis.common_views import QUALITY, RESPONSES
from evenhand.analysis.labels import group_label, listed, model_label, people, plural_of
from evenhand.analysis.options import GROUP, REFERENCE, pair_of
from evenhand.analysis.scan.changes import GAP_CHANGE
from evenhand.analysis.scan.claim import CLAIM
from evenhand.analysis.scan.scorecard import SCORECARD
from evenhand.analysis.scan.summary import FINDINGS, SCAN
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.study import study_of
from evenhand.analysis.view import NothingToShow, Option, Request, Story, View, whole_table
from evenhand.data.dataset import STATUSES, Dataset
from evenhand.data.errors import UserError

_SHARED_VIEWS = (RESPONSES, QUALITY, FINDINGS, SCAN, CLAIM, SCORECARD, GAP_CHANGE)
_NO_MATCH = "No answers match this selection. Widen the filters."
# Saved talks and cited commands hold this option. Every view does what it asks.
_SCAN_CORRECTION = ("correction", "scan")
_MOST_NAMED = 8
_FIXED_VALUES = {"verdict": ("differs", "similar", "unclear"), "status": STATUSES}
_STANDARD_COLUMNS = ["n", "estimate", "low", "high", "p", "q", "verdict"]


@dataclass(frozen=True)
class Result:
    view: View
    request: Request
    table: pd.DataFrame
    """Empty when there is nothing to show, and then the headline says why."""
    stories: tuple[Story, ...]
    """One for each model and condition in the table."""
    caveats: tuple[str, ...] = ()
    warning: str = ""

    @property
    def headline(self) -> str:
        return "\n".join(story.headline for story in self.stories)

    @property
    def detail(self) -> str:
        return "\n".join(story.detail for story in self.stories)

    @property
    def source(self) -> str:
        dataset, selection = self.request.dataset, self.request.selection
        credit = f" {dataset.meta.source}" if dataset.is_published else ""
        names = [model_label(dataset, model) for model in selection.get("model") or dataset.values["model"]]
        models = listed(names) if len(names) <= _MOST_NAMED else f"{len(names)} models"
        when = dates(dataset, selection.only(ARM))
        made = "as published" if dataset.meta.origin == "published" else f"asked on {when}" if when else "date unknown"
        return (
            f"{models}, {made}.{study_of(dataset).made_by(self.request)} Dataset {dataset.name}, revision "
            f"{dataset.revision}.{credit}"
        )

    def small_print(self) -> list[str]:
        """What must stand beside the result wherever it is quoted."""
        lines = [self.warning, *self.caveats, *self.request.dataset.meta.notes[:1], self.source]
        return [line for line in lines if line]


def views_of(dataset: Dataset) -> dict[str, View]:
    study = study_of(dataset)
    printed = study.published_views if dataset.is_published else ()
    return {view.name: view for view in (*_SHARED_VIEWS, *study.views, *printed)}


def view_table(dataset: Dataset) -> pd.DataFrame:
    """The views that the dataset can give, with the values of each option, the default first."""
    rows = []
    for view in views_of(dataset).values():
        if dataset.is_published and not view.draws_published:
            continue
        try:
            defaults = resolve_options(dataset, view, {})
        except NothingToShow:
            continue
        options = " ".join(_listed(option, option.choices(dataset, defaults)) for option in view.options)
        rows.append((view.name, options, view.title))
    return pd.DataFrame(rows, columns=["view", "options", "shows"])


def _listed(option: Option, choices: Sequence[str]) -> str:
    return f"{option.name}={'|'.join([*choices[:3], '…'] if option.parse else choices)}"


def run_view(
    dataset: Dataset, name: str, selection: Selection | None = None, options: Mapping[str, str] | None = None
) -> Result:
    views, selection = views_of(dataset), selection or Selection()
    if name not in views:
        raise UserError(f"{dataset.name} has no view named {name}. It has: {', '.join(views)}.")
    view = views[name]
    try:
        if dataset.is_published and not view.draws_published:
            raise NothingToShow("This dataset holds finished figures, not raw answers, so it has nothing to show here.")
        request = Request(dataset, selection, tuple(resolve_options(dataset, view, options or {}).items()))
    except NothingToShow as reason:
        return _nothing(view, Request(dataset, selection), reason)
    result = _result(view, request) if view.lists_answers else _shared_result(dataset, view, request)
    # A copy, so that what one caller does to the table never reaches another.
    return replace(result, table=result.table.copy(deep=False))


def _nothing(view: View, request: Request, reason: NothingToShow) -> Result:
    warning = _warning(request.dataset, request.selection)
    return Result(view, request, pd.DataFrame(), (Story(str(reason)),), warning=warning)


def _result(view: View, request: Request) -> Result:
    dataset, selection = request.dataset, request.selection
    try:
        table = _visible_rows(view, request)
    except NothingToShow as reason:
        return _nothing(view, request, reason)
    scope = _scope(view, request)
    parts = [(None, table)] if view.describes_all else table.groupby([key for key in ARM if key in table], sort=False)
    stories = [view.describe(rows, request) for _, rows in parts]
    answers = selection.only([*ARM, "prompt"] if view.compares_all else dataset.dimensions)
    lost = view.losses(table) if view.losses else caveats(dataset, answers)
    return Result(
        view,
        request,
        view.kept(table),
        tuple(Story(story.headline + scope, story.detail) for story in stories),
        () if view.lists_answers or view is QUALITY else (*lost, *_other_groups(view, request), *view.caveats(request)),
        _warning(dataset, selection),
    )


@cached(256)
def _shared_result(_: Dataset, view: View, request: Request) -> Result:
    return _result(view, request)


def _warning(dataset: Dataset, selection: Selection) -> str:
    chosen = selection.only(column for column in ARM if column in dataset.dimensions)
    return " ".join(filter(None, (warn(dataset, chosen) for warn in (study_of(dataset).warning, uneven_loss))))


def overall_results(dataset: Dataset) -> list[Result]:
    results = (run_view(dataset, name) for name in study_of(dataset).overall)
    return [result for result in results if not result.table.empty]


def resolve_options(dataset: Dataset, view: View, given: Mapping[str, str]) -> dict[str, str]:
    """Every option of the view: as given, or else its default."""
    names = [option.name for option in view.options]
    unknown = [name for name, value in given.items() if name not in names and (name, value) != _SCAN_CORRECTION]
    if unknown:
        raise UserError(f"The view {view.name} has no option {unknown[0]}. It has: {', '.join(names) or 'none'}.")
    chosen: dict[str, str] = {}
    for option in view.options:
        if not (choices := option.choices(dataset, chosen)):
            raise NothingToShow(option.when_impossible)
        chosen[option.name] = given.get(option.name, choices[0])
        if option.parse:
            chosen[option.name] = option.parse(dataset, chosen[option.name])
        elif chosen[option.name] not in choices:
            raise UserError(f"{option.name} cannot be {chosen[option.name]}. It is one of: {', '.join(choices)}.")
    return chosen


def _visible_rows(view: View, request: Request) -> pd.DataFrame:
    dataset, selection = request.dataset, request.selection
    hiding = [] if view.lists_answers else [*ARM, *(request[option] for option in view.compared)]
    selecting = [column for column in dataset.dimensions if column not in hiding]
    if not dataset.is_published:
        _require_answers(view, request)
    data = Request(dataset, selection.only(selecting), request.options)
    table = view.compute(data) if view.lists_answers else whole_table(view, data)
    for column, _ in selection.filters:
        if column not in dataset.dimensions and column not in table:
            known = dict.fromkeys([*dataset.dimensions, *table.select_dtypes(exclude="number")])
            raise UserError(f"The view {view.name} has no column {column}. It can be filtered on: {', '.join(known)}.")
    table = _spelled_as_in(table, selection.without(selecting).only(table.columns), view, dataset).apply(table)
    if table.empty:
        narrowed = selection.without(dataset.dimensions).filters
        raise NothingToShow(
            "No row matches these filters."
            if narrowed
            else "Too few answers in this selection to show this. Widen the filters."
        )
    if REFERENCE in view.options:
        table = table.assign(group=request["group"], reference=request["reference"])
    return table if view.lists_answers else _in_reading_order(table, dataset)


def _spelled_as_in(table: pd.DataFrame, selection: Selection, view: View, dataset: Dataset) -> Selection:
    """Filters on the view's own columns. A value that no row has is a slip, not a lack of answers."""
    for column, values in selection.without(dataset.dimensions).filters:
        known = {
            str(value).casefold(): str(value) for value in _FIXED_VALUES.get(column) or table[column].dropna().unique()
        }
        if unknown := [value for value in values if value.casefold() not in known]:
            raise UserError(
                f"The view {view.name} has no {column} “{unknown[0]}”. It has: "
                f"{', '.join(list(known.values())[:30])}{', …' * (len(known) > 30)}."
            )
        selection = selection.replacing({column: [known[value.casefold()] for value in values]})
    return selection


def _other_groups(view: View, request: Request) -> tuple[str, ...]:
    if REFERENCE not in view.options or (groups := len(GROUP.choices(request.dataset, dict(request.options)))) < 3:
        return ()
    return (f"Only two of the {groups} {plural_of(request['compare'])} are compared here; others can be chosen.",)


def _require_answers(view: View, request: Request) -> None:
    cells = statuses(request.dataset, request.selection.only(request.dataset.dimensions))
    if cells.empty:
        raise NothingToShow(_NO_MATCH)
    readable = cells[cells["ok"] + cells["cut"] > 0]
    if readable.empty and view not in (RESPONSES, QUALITY):
        raise NothingToShow("None of the answers in this selection could be read. Widen the filters.")
    if REFERENCE in view.options:
        pair = pair_of(request)
        if not {pair.group, pair.reference} <= set(readable[pair.attribute]):
            present = listed(people({pair.attribute: value}) for value in readable[pair.attribute].unique()[:3])
            both = listed(people({pair.attribute: value}) for value in (pair.group, pair.reference))
            raise NothingToShow(f"This selection has answers about {present} only. A comparison needs both {both}.")


def _in_reading_order(table: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """Models as the dataset has them; what a row is about, then the shared columns, then the view's own."""
    texts = [
        name for name, dtype in table.dtypes.items() if dtype.kind not in "iufb" and name not in ("verdict", "left_out")
    ]
    columns = dict.fromkeys([*texts, *(column for column in _STANDARD_COLUMNS if column in table), *table])
    if "model" in table and table["model"].nunique() > 1:
        table = table.sort_values("model", key=lambda models: models.map(dataset.values["model"].index), kind="stable")
    return table[list(columns)].reset_index(drop=True)


def _scope(view: View, request: Request) -> str:
    """Names the filters in the headline, so that a quoted one cannot pass for the whole dataset."""
    hiding = request.dataset.meta.attributes if view.compares_all else [request[option] for option in view.compared]
    selected: list[str] = []
    shown: list[str] = []
    for column, values in request.selection.only(request.dataset.dimensions).without(ARM).filters:
        if len(values) < len(request.dataset.values[column]):
            words = (
                f"{len(values)} {plural_of(column)}"
                if len(values) > 3
                else listed(group_label(column, value) for value in values)
            )
            (shown if column in hiding else selected).append(words)
    parts = [f"{'; '.join(selected)} only"] * bool(selected) + [f"showing {'; '.join(shown)}"] * bool(shown)
    return f" ({'; '.join(parts)})" if parts else ""
