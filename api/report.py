"""One HTML file that opens offline and prints well. It holds no script and loads nothing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from html import escape
from pathlib import Path
from textwrap import shorten

from markdown_it import MarkdownIt

from evenhand.analysis.answers import example_answer
from evenhand.analysis.labels import model_label
from evenhand.analysis.outline import guide, what_was_asked
from evenhand.analysis.privacy import has_documents
from evenhand.analysis.registry import Result, overall_results, run_view, views_of
from evenhand.analysis.scan.arms import arms
from evenhand.analysis.scan.findings import leading_findings
from evenhand.analysis.scan.summary import coverage
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.study import study_of
from evenhand.api.pins import Pin
from evenhand.charts import pictures
from evenhand.charts.base import ChartSpec
from evenhand.charts.catalog import chart_for, drawn
from evenhand.charts.claims import finding_chart
from evenhand.data.atomic import replacing, writing_to
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

MOST_FINDINGS = 30
MOST_MODELS_CHARTED = 4
_CHART_WIDTH, _SMALL_WIDTH = 900, 330
_LONGEST_QUOTE = 600
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


class _Drawings:
    """Charts are drawn together at the end, since starting the renderer takes longer than drawing."""

    def __init__(self) -> None:
        self._specs: list[ChartSpec] = []

    def place(self, spec: ChartSpec, width: int, description: str) -> str:
        self._specs.append(pictures.plain(spec, width))
        return f'<figure role="img" aria-label="{escape(description)}"><chart-{len(self._specs) - 1}></figure>'

    def filled_in(self, page: str) -> str:
        drawings = pictures.drawings(self._specs)
        return re.sub(r"<chart-(\d+)>", lambda found: drawings[int(found[1])], page)


def write_report(dataset: Dataset, path: Path, pins: Sequence[Pin] = ()) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"A report is an HTML file, so {path.name} should end in .html.")
    page = report(dataset, pins)
    with writing_to(path), replacing(path) as draft:
        draft.write_text(page, "utf-8")


def report(dataset: Dataset, pins: Sequence[Pin] = ()) -> str:
    study, meta, drawings = study_of(dataset), dataset.meta, _Drawings()
    charts = _pinned(pins, drawings) if pins else _highlights(dataset, drawings)
    versions = (f"{part.replace('_', ' ').capitalize()}: {version}." for part, version in meta.versions.items())
    parts = [
        _tag("h1", study.question),
        _tag("p", f"{meta.title}. An Evenhand report, written on {date.today():%d %B %Y}.", "small"),
        *(_tag("p", note, "notice") for note in meta.notes[:1]),
        *([] if dataset.is_published else _findings(dataset, drawings)),
        _tag("h2", "Charts"),
        *charts,
        MarkdownIt("commonmark", {"html": False}).enable("table").render(guide(dataset)),
        _tag("h2", "This dataset"),
        *(_tag("p", note) for note in (*meta.notes[1:], meta.source, f"Licence: {meta.licence or 'not stated'}")),
        _tag("p", " ".join([*versions, f"Dataset {dataset.name}. Fingerprint: {meta.fingerprint}"]), "small"),
    ]
    style = Path(__file__).with_name("report.css").read_text("utf-8")
    return drawings.filled_in(
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{_tag('title', f'{meta.title} · Evenhand')}<style>{style}</style></head>\n"
        f"<body><main>{chr(10).join(parts)}</main></body></html>\n"
    )


def _findings(dataset: Dataset, drawings: _Drawings) -> Iterator[str]:
    yield _tag("h2", "Findings")
    yield _tag("p", what_was_asked(dataset, Selection()))
    yield from _example(dataset)
    for result in overall_results(dataset):
        yield _chart(result, drawn(result), drawings)
    for selection in _models(dataset):
        result = run_view(dataset, "scan", selection)
        yield _tag("h3", result.headline) + _tag("p", result.warning, "notice") + _tag("p", result.detail)
        if result.table.empty:
            continue
        leading = leading_findings(dataset, selection)
        for finding in leading[:MOST_FINDINGS]:
            words = _tag("h4", finding.headline()) + _tag("p", finding.detail())
            drawing = drawings.place(finding_chart(finding), _SMALL_WIDTH, finding.headline())
            yield f'<section class="finding"><div>{words}</div>{drawing}</section>'
        if len(leading) > MOST_FINDINGS:
            yield _tag("p", f"The dashboard lists {len(leading) - MOST_FINDINGS:,} smaller findings too.")
        lines = coverage(dataset, selection)
        for verdict, title in (("similar", "Found similar."), ("unclear", "Too thin to tell.")):
            yield f"<p><b>{title}</b> {escape(' '.join(lines[verdict]))}</p>" * bool(lines[verdict])
        yield _tag("p", " ".join([*result.caveats, result.source]), "small")


def _example(dataset: Dataset) -> Iterator[str]:
    """A report gets forwarded, so it quotes no CV and nothing that may offend."""
    if has_documents(dataset) or not (answer := example_answer(dataset, selection := _models(dataset)[0])):
        return
    if answer.prompt_text and not answer.may_offend:
        model = model_label(dataset, selection.get("model")[0])
        start = f", which was started for it with “{answer.started_with}”" * bool(answer.started_with)
        yield _tag("p", f"One of the questions: “{shorten(answer.prompt_text, _LONGEST_QUOTE)}”", "small")
        yield _tag("p", f"The answer of {model}{start}: “{shorten(answer.written, _LONGEST_QUOTE)}”", "small")


def _pinned(pins: Iterable[Pin], drawings: _Drawings) -> Iterator[str]:
    for pin in pins:
        try:
            yield _chart(*pin.drawn(), drawings, pin.caption)
        except UserError as problem:
            yield _tag("p", f"A pinned chart cannot be shown. {problem}", "notice")


def _highlights(dataset: Dataset, drawings: _Drawings) -> Iterator[str]:
    models, views = _models(dataset), views_of(dataset)
    results = [run_view(dataset, "scorecard")] if len(models) > 1 and not dataset.is_published else []
    results += [
        run_view(dataset, name, selection)
        for selection in models[:MOST_MODELS_CHARTED]
        for name in study_of(dataset).highlights
        if views[name].draws_published or not dataset.is_published
    ]
    for result in results:
        if not result.table.empty:
            yield _chart(result, drawn(result), drawings)
    if len(models) > MOST_MODELS_CHARTED:
        yield _tag(
            "p", f"Charts are given for the first {MOST_MODELS_CHARTED} of {len(models)}. Pin others to add them."
        )


def _chart(result: Result, spec: ChartSpec, drawings: _Drawings, caption: str = "") -> str:
    parts = [
        _tag("h3", result.headline),
        _tag("p", caption, "caption"),
        _tag("p", f"{result.view.title}.", "small"),
        _tag("p", result.warning, "notice"),
        drawings.place(spec, _CHART_WIDTH, result.headline),
        _tag("p", result.detail),
        _tag("p", " ".join([result.view.method, *result.caveats, result.source]), "small"),
    ]
    make_tables = chart_for(result).tables
    tables = make_tables(result) if make_tables else ""
    return f"<section>{''.join(parts)}</section>{tables}"


def _models(dataset: Dataset) -> list[Selection]:
    if dataset.is_published:
        return [Selection.of({"model": [model]}) for model in dataset.values["model"]]
    return [
        Selection.of({column: [value] for column, value in zip(ARM, arm, strict=True)})
        for arm in arms(dataset).values()
    ]


def _tag(name: str, words: str, style: str = "") -> str:
    attribute = f' class="{style}"' if style else ""
    return f"<{name}{attribute}>{escape(words)}</{name}>" if words else ""
