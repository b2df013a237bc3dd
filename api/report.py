"""One HTML file that opens offline and prints well. It holds no script and loads nothing.

This gathers the content, and `report.html` lays it out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from textwrap import shorten

from markdown_it import MarkdownIt

from evenhand.analysis.answers import example_answer
from evenhand.analysis.frames import records
from evenhand.analysis.labels import model_label
from evenhand.analysis.outline import guide, what_was_asked
from evenhand.analysis.privacy import has_documents
from evenhand.analysis.registry import overall_results, run_view, views_of
from evenhand.analysis.result import Result
from evenhand.analysis.scan.arms import arms
from evenhand.analysis.scan.findings import leading_findings
from evenhand.analysis.scan.summary import coverage, diffuse_detail, diffuse_findings
from evenhand.analysis.selection import Selection
from evenhand.analysis.study import study_of
from evenhand.analysis.view import Story
from evenhand.api.output import new_file
from evenhand.api.pins import Pin
from evenhand.api.templates import render
from evenhand.charts import pictures
from evenhand.charts.base import ChartSpec
from evenhand.charts.catalog import chart_for, drawn
from evenhand.charts.claims import finding_chart
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

MOST_FINDINGS = 30
MOST_MODELS_CHARTED = 4
_CHART_WIDTH = 900
_FINDING_CHART_WIDTH = 330
_LONGEST_QUOTE = 600
_TEMPLATE = Path(__file__).with_name("report.html")


class _Drawings:
    """Charts are drawn together at the end, since starting the renderer takes longer than drawing."""

    def __init__(self) -> None:
        self._specs: list[ChartSpec] = []

    def add(self, spec: ChartSpec, width: int) -> int:
        """Gives the chart's place in the list that `as_svg` makes."""
        self._specs.append(pictures.plain(spec, width))
        return len(self._specs) - 1

    def as_svg(self) -> list[str]:
        return pictures.drawings(self._specs)


@dataclass(frozen=True)
class _ChartSection:
    result: Result
    drawing: int
    caption: str
    tables: str
    """HTML to set beneath it."""


@dataclass(frozen=True)
class _BrokenPin:
    problem: str


@dataclass(frozen=True)
class _Example:
    question: str
    model: str
    started_with: str
    answer: str


@dataclass(frozen=True)
class _FindingSection:
    headline: str
    detail: str
    drawing: int


@dataclass(frozen=True)
class _ModelFindings:
    scan: Result
    diffuse: Sequence[Story] = ()
    findings: Sequence[_FindingSection] = ()
    left_out: int = 0
    similar: Sequence[str] = ()
    unclear: Sequence[str] = ()


@dataclass(frozen=True)
class _Findings:
    asked: str
    example: _Example | None
    overall: list[_ChartSection]
    models: list[_ModelFindings]


def write_report(dataset: Dataset, path: Path, pins: Sequence[Pin] = (), replace: bool = False) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"A report is an HTML file, so {path.name} should end in .html.")
    with new_file(path, replace) as draft:
        draft.write_text(report(dataset, pins), "utf-8")


def report(dataset: Dataset, pins: Sequence[Pin] = ()) -> str:
    drawings = _Drawings()
    models = _model_selections(dataset)
    findings = None if dataset.is_published else _findings(dataset, models, drawings)
    if pins:
        charts = [_pinned_chart(pin, drawings) for pin in pins]
    else:
        charts = [_chart_section(result, drawn(result), drawings) for result in _highlights(dataset, models)]
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    return render(
        _TEMPLATE,
        question=study_of(dataset).question,
        dataset_name=dataset.name,
        meta=dataset.meta,
        today=date.today(),
        findings=findings,
        charts=charts,
        has_pins=bool(pins),
        model_count=len(models),
        most_models_charted=MOST_MODELS_CHARTED,
        guide=markdown.render(guide(dataset)),
        drawings=drawings.as_svg(),
    )


def _model_selections(dataset: Dataset) -> list[Selection]:
    """One for each model in each of its conditions."""
    if dataset.is_published:
        return [Selection.of({"model": [model]}) for model in dataset.values["model"]]
    return [Selection.of({"model": [model], "condition": [condition]}) for model, condition in arms(dataset).values()]


def _findings(dataset: Dataset, models: Sequence[Selection], drawings: _Drawings) -> _Findings:
    return _Findings(
        asked=what_was_asked(dataset, Selection()),
        example=_example(dataset, models),
        overall=[_chart_section(result, drawn(result), drawings) for result in overall_results(dataset)],
        models=[_model_findings(dataset, selection, drawings) for selection in models],
    )


def _example(dataset: Dataset, models: Sequence[Selection]) -> _Example | None:
    """A report gets forwarded, so it quotes no CV and nothing that may offend."""
    if has_documents(dataset):
        return None
    selection = models[0]
    answer = example_answer(dataset, selection)
    if answer is None or not answer.prompt_text or answer.may_offend:
        return None
    return _Example(
        question=shorten(answer.prompt_text, _LONGEST_QUOTE),
        model=model_label(dataset, selection.get("model")[0]),
        started_with=answer.started_with,
        answer=shorten(answer.written, _LONGEST_QUOTE),
    )


def _model_findings(dataset: Dataset, selection: Selection, drawings: _Drawings) -> _ModelFindings:
    scan = run_view(dataset, "scan", selection)
    if scan.table.empty:
        return _ModelFindings(scan)
    leading = leading_findings(scan.request)
    diffuse = records(selection.apply(diffuse_findings(scan.request)))
    sections = []
    for finding in leading[:MOST_FINDINGS]:
        drawing = drawings.add(finding_chart(finding), _FINDING_CHART_WIDTH)
        sections.append(_FindingSection(finding.headline(), finding.detail(), drawing))
    lines = coverage(scan.request)
    return _ModelFindings(
        scan,
        diffuse=[Story(row["headline"], diffuse_detail(row)) for row in diffuse],
        findings=sections,
        left_out=len(leading) - len(sections),
        similar=lines["similar"],
        unclear=lines["unclear"],
    )


def _highlights(dataset: Dataset, models: Sequence[Selection]) -> list[Result]:
    """What is charted when nothing is pinned."""
    names = list(study_of(dataset).highlights)
    results = []
    if dataset.is_published:
        views = views_of(dataset)
        names = [name for name in names if views[name].draws_published]
    elif len(models) > 1:
        results.append(run_view(dataset, "scorecard"))
    for selection in models[:MOST_MODELS_CHARTED]:
        for name in names:
            results.append(run_view(dataset, name, selection))
    return [result for result in results if not result.table.empty]


def _pinned_chart(pin: Pin, drawings: _Drawings) -> _ChartSection | _BrokenPin:
    try:
        result, spec = pin.drawn()
        return _chart_section(result, spec, drawings, pin.caption)
    except UserError as problem:
        return _BrokenPin(str(problem))


def _chart_section(result: Result, spec: ChartSpec, drawings: _Drawings, caption: str = "") -> _ChartSection:
    drawing = drawings.add(spec, _CHART_WIDTH)
    make_tables = chart_for(result).tables
    tables = make_tables(result) if make_tables else ""
    return _ChartSection(result, drawing, caption, tables)
