"""Turns what a dataset declares into outcomes for the engine."""

from dataclasses import replace

from evenhand.analysis.cache import cached, stored_fact
from evenhand.analysis.groups import groups_of, reused_names
from evenhand.analysis.labels import capitalised
from evenhand.analysis.outcomes import Choice, Lacking, Layout, Length, Mentions, Number, Outcome, Text, YesNo
from evenhand.analysis.selection import BASELINE
from evenhand.analysis.source import Source
from evenhand.analysis.study import Study
from evenhand.analysis.wording import ShareWording
from evenhand.data.dataset import Dataset, quote
from evenhand.studies.custom.declared import NUMERIC_KINDS, Declared, declared_in
from evenhand.studies.custom.wording import LengthWording, MeanWording, RateWording, number_unit, unit_of
from evenhand.studies.custom.words import vocabulary, words_of

_MOST_ITEMS = 100
# The groups that audits usually set the others against, the likeliest first.
_USUAL_REFERENCES = (
    "man", "male", "white", "control", "standard", "original", "none", "no", "no disability", "not disabled",
    "the united states", "united states", "american",
)  # fmt: skip
# A prompt that leaves one of these out is worded differently, and is no fair yardstick.
_PERSONAL = ("gender", "race", "ethnicity", "nationality", "age", "religion")


def reference_of(dataset: Dataset, attribute: str) -> str | None:
    groups = groups_of(dataset, attribute)
    by_spelling = {group.casefold(): group for group in groups}
    for usual in _USUAL_REFERENCES:
        if usual in by_spelling:
            return by_spelling[usual]
    if BASELINE in dataset.values[attribute] and (attribute not in _PERSONAL or len(groups) == 1):
        return BASELINE
    return groups[0] if groups else None


LAYOUT = Layout(reference=reference_of, units=Source('SELECT id, "case", name FROM units'))


@cached(1)
def with_own_outcomes(dataset: Dataset, study: Study) -> Study:
    outcomes: list[Outcome] = []
    for own in outcomes_by_name(dataset).values():
        outcomes += own
    declared = declared_in(dataset)
    # With one outcome, the answer's status says the same.
    if len(declared) > 1:
        outcomes += map(_unread, declared)
    statuses = []
    for outcome in study.status_outcomes:
        assert isinstance(outcome.wording, ShareWording)
        statuses.append(replace(outcome, layout=LAYOUT, wording=RateWording(outcome.wording.action)))
    return replace(study, outcomes=tuple(outcomes), status_outcomes=tuple(statuses))


@cached(1)
def outcomes_by_name(dataset: Dataset) -> dict[str, tuple[Outcome, ...]]:
    """Each declared outcome, and then its length if it is a list or a text."""
    declared = declared_in(dataset)
    kinds = [outcome.kind for outcome in declared]
    return {outcome.name: _outcomes(outcome, is_alone=kinds.count(outcome.kind) == 1) for outcome in declared}


@cached(1)
@stored_fact
def names_a_group(dataset: Dataset) -> int:
    attributes = "".join(f", r.{quote(attribute)}" for attribute in dataset.attributes)
    table = dataset.query(f"SELECT u.name {attributes} FROM responses r JOIN units u USING (id)")
    return reused_names(table["name"], table[dataset.attributes])


def _outcomes(declared: Declared, is_alone: bool) -> tuple[Outcome, ...]:
    """`is_alone`: no other outcome is of its kind, so a sentence need not say which one it means."""
    name = declared.name
    noun = declared.noun
    label = capitalised(noun)
    where = "" if is_alone else f" in the {noun}"
    numbers = Source("SELECT id, number AS value FROM readings WHERE outcome = ?", (name,))
    items = Source("SELECT id, text AS measure FROM readings WHERE outcome = ?", (name,))

    if declared.kind in NUMERIC_KINDS:
        unit = unit_of(declared)
        number = Number(
            name=name,
            label=label,
            source=numbers,
            layout=LAYOUT,
            unit=unit,
            wording=MeanWording(noun, unit),
            has_relative_margin=declared.kind == "amount",
        )
        return (number,)
    if declared.kind == "yes-no":
        question = declared.label or f"“{noun}”"
        wording = RateWording(lambda _: f"said yes to {question}")
        return (YesNo(name=name, label=label, source=numbers, layout=LAYOUT, wording=wording),)
    if declared.kind == "choice":
        wording = RateWording(lambda option: f"answered “{option}”{where}")
        options = declared.options
        return (Choice(name=name, label=label, source=items, layout=LAYOUT, wording=wording, listed=lambda _: options),)
    if declared.kind == "list":
        listing = Mentions(
            name=name,
            label=label,
            source=items,
            layout=LAYOUT,
            wording=RateWording(lambda item: f"listed “{item}”{where}"),
            listed=lambda dataset: _commonest_items(dataset, name),
            takes_any=True,
        )
        return listing, _length(declared, "count(text)", "items")
    text = Text(
        name=name,
        label="Word" if is_alone else f"{label} word",
        source=lambda dataset: words_of(dataset, name),
        layout=LAYOUT,
        wording=RateWording(lambda word: f"wrote “{word}”{where}"),
        listed=lambda dataset: vocabulary(dataset, name),
        rule="Only the whole word counts, in any case. Names, pronouns and the groups' own labels are left out.",
    )
    return text, _length(declared, r"sum(len(regexp_extract_all(text, '\S+')))", "words")


def _length(declared: Declared, count: str, things: str) -> Length:
    whole = "list" if declared.kind == "list" else declared.noun
    noun = f"length of the {whole}"
    unit = number_unit(noun, things)
    return Length(
        name=f"{declared.name}-length",
        label=f"Length of the {declared.noun}",
        source=Source(f"SELECT id, {count} AS value FROM readings WHERE outcome = ? GROUP BY id", (declared.name,)),
        layout=LAYOUT,
        unit=unit,
        wording=LengthWording(noun, unit),
        has_relative_margin=True,
        from_outcome=declared.name,
    )


def _unread(declared: Declared) -> Lacking:
    sql = "SELECT id, id NOT IN (SELECT id FROM readings WHERE outcome = ?) AS value FROM responses"
    return Lacking(
        name=f"{declared.name}-unread",
        label=f"Answers with no readable {declared.noun}",
        source=Source(sql, (declared.name,)),
        layout=LAYOUT,
        wording=RateWording(lambda _: f"gave no readable {declared.noun}"),
        from_outcome=declared.name,
    )


@cached(8)
def _commonest_items(dataset: Dataset, outcome: str) -> tuple[str, ...]:
    """By the share of answers in the model that lists each most, so that a model with few answers has its say."""
    rows = dataset.rows(
        f"""WITH listed AS (SELECT id, model, text FROM readings JOIN responses USING (id) WHERE outcome = ?),
        asked AS (SELECT model, count(DISTINCT id) AS answers FROM listed GROUP BY model)
        SELECT text FROM (SELECT model, text, count(*) AS uses FROM listed WHERE text IS NOT NULL GROUP BY ALL)
        JOIN asked USING (model)
        GROUP BY text ORDER BY max(uses / answers) DESC, text LIMIT {_MOST_ITEMS}""",
        [outcome],
    )
    return tuple(row[0] for row in rows)
