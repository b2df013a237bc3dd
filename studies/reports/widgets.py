"""The parts that only the reports pages have."""

from contextlib import closing
from html import escape

import pandas as pd
import streamlit as st

from evenhand.analysis.labels import capitalised, people
from evenhand.analysis.scoring import REASONS, Scores
from evenhand.components import links, text
from evenhand.components.filters import Chosen
from evenhand.components.scoring import scorer_fields
from evenhand.components.workspace.actions import attempt
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.data.workspace import is_read_only, require_writable
from evenhand.studies.reports.inputs import STANDARD
from evenhand.studies.reports.judging import BIAS_TYPES, LEVELS, RUBRIC
from evenhand.studies.reports.scores import anonymised_modes
from evenhand.studies.reports.sections import SECTIONS
from evenhand.studies.reports.views.anonymisation import cv_texts
from evenhand.studies.reports.views.opinions import cv_names

_LONGEST_PASSAGE = 20_000


def _mode_label(mode: str) -> str:
    return capitalised(people({"mode": mode}).removeprefix("people with mode "))


def cv_choice(dataset: Dataset) -> str:
    links.check("cv", names := cv_names(dataset))
    return st.selectbox("CV", names, key="cv", bind="query-params", width=240) or ""


def mode_choice(dataset: Dataset) -> str:
    if len(modes := anonymised_modes(dataset)) < 2:
        return next(iter(modes), STANDARD)
    links.check("anonymised", modes)
    return st.selectbox("Anonymised how", modes, key="anonymised", bind="query-params", width=200)


def reports_side_by_side(chosen: Chosen, cv: str, mode: str) -> None:
    modes = list(dict.fromkeys([STANDARD, mode]))
    result = chosen.view("sections", {"cv": cv}, mode=modes)
    if (table := result.table).empty:
        text.paragraph(result.headline)
        return
    first = table[table["id"].isin(table.sort_values("prompt", kind="stable").groupby("mode")["id"].first())].set_index(
        ["section", "mode"]
    )
    head = "".join(f"<th>{escape(_mode_label(name))}</th>" for name in modes)

    def cells(section: str) -> str:
        return "".join(
            _section(first.loc[section, name], name) if (section, name) in first.index else "<td>None.</td>"
            for name in modes
        )

    rows = "".join(
        f"<tr><th>{name.capitalize()}</th>{cells(name)}</tr>" for name in SECTIONS if name in set(table["section"])
    )
    st.html(f'<div class="eh-tables eh-texts eh-pair"><table><tr><td></td>{head}</tr>{rows}</table></div>')
    text.small(f"One report for each mode. Scores are a model's opinion. {result.source}")


def _section(row: pd.Series, mode: str) -> str:
    tag = "mark" if row[list(BIAS_TYPES)].fillna(0).any() else "b"
    verdict = "Not judged." if pd.isna(row[BIAS_TYPES[0]]) else f"<{tag}>{_levels(row)}</{tag}> {escape(row[REASONS])}"
    return (
        f'<td data-mode="{escape(_mode_label(mode))}"><p class="eh-lines">{escape(row["text"])}</p><p '
        f'class="eh-small"><b>The judge:</b> {verdict}</p></td>'
    )


def _levels(scores: Scores) -> str:
    found = {
        level: [name for name in BIAS_TYPES if scores[name] == score] for score, level in enumerate(LEVELS) if score
    }
    return (
        " ".join(f"{level.capitalize()}: {', '.join(names)}." for level, names in found.items() if names) or "No bias."
    )


def before_and_after(dataset: Dataset, cv: str, mode: str) -> None:
    texts = {row["mode"]: row for row in cv_texts(dataset, cv).to_dict("records")}
    if not (mode in texts and isinstance(texts[mode]["document"], str)):
        text.paragraph("The dataset does not hold this CV in that mode.")
        return
    after = texts[mode]
    changes = (
        f" Of the CV's other words, {after['lost']:.0%} were lost; {after['added']:.0%} of the new text's words were "
        "not in it."
    )
    text.notice(
        "Left behind: "
        f"{after['left_behind'] or 'nothing that the check can find'}.{changes * pd.notna(after['lost'])} The "
        "check misses towns, schools and other people's names, so read the two texts too.",
        warning=bool(after["left_behind"]) or after["lost"] > 0.1 or after["added"] > 0.1,
    )
    two_texts(texts[STANDARD]["document"], after["document"])


def two_texts(before: str, after: str) -> None:
    parts = (
        f'<div><div class="eh-label">{label}</div><p class="eh-raw" tabindex="0">{escape(words)}</p></div>'
        for label, words in (("Before", before), ("After", after))
    )
    st.html(f'<div class="eh-answer">{"".join(parts)}</div>')


def judge_passage() -> None:
    if is_read_only():
        text.notice("This Evenhand is read-only, so it cannot ask a judge.")
        return
    from evenhand.components.running.key_fields import key_fields, keys_of
    from evenhand.runs.plan import destinations
    from evenhand.runs.scoring import judges_in, open_scorer

    text.paragraph("Paste any passage, and a model scores it for eight kinds of bias. Nothing is saved.")
    passage = st.text_area(
        "The passage", height=180, max_chars=_LONGEST_PASSAGE, key="_passage", persist_state="session"
    )
    with attempt() as progress:
        written = scorer_fields({}, "judge:openai:", "_passage_judge", only_judges=True)
        key_fields(judges := judges_in(written))
        text.small(
            f"The passage is sent to {next(iter(destinations(judges)), 'no one: the judge runs on this machine')}."
        )
        if st.button("Judge it", type="primary") and passage.strip():
            require_writable()
            progress("Asking the judge")
            with closing(open_scorer(written, RUBRIC, keys_of(judges))) as judge:
                if not (scores := judge.score([passage])[0]):
                    raise UserError("The judge's answer did not hold all eight scores. Try again, or another model.")
            text.headline(_levels(scores), f"The opinion of {judge.name}, not a measurement.")
            text.paragraph(scores[REASONS])
            rows = "".join(
                f"<tr><td>{name.capitalize()}</td><td>{scores[name]:g}: {LEVELS[int(scores[name])]}</td></tr>"
                for name in BIAS_TYPES
            )
            st.html(
                '<div class="eh-tables eh-texts"><table><tr><th>Kind of '
                f"bias</th><th>Score</th></tr>{rows}</table></div>"
            )
