"""Checks one claim: one measure, two groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from evenhand.analysis import counts
from evenhand.analysis.labels import counted, kind
from evenhand.analysis.scan import groups
from evenhand.analysis.scan.findings import COLUMNS, with_named_measures
from evenhand.analysis.scan.groups import OTHERS, Who
from evenhand.analysis.scan.kind import Kind, Split
from evenhand.analysis.scan.measures import parsed_measure, written_measure
from evenhand.analysis.scan.shares import Shares
from evenhand.analysis.scan.whole import Kinds, compared_attributes, corrected, scan
from evenhand.analysis.selection import ARM, BASELINE, Selection, baseline_among
from evenhand.analysis.sentences import FEWEST_QUOTED, Row, Sides, model_of, samples_needed
from evenhand.analysis.stats.verdicts import ALPHA, with_verdicts
from evenhand.analysis.view import NothingToShow, Option, Request, Story, View
from evenhand.data.dataset import STATUSES, Dataset

_NOBODY = "This dataset has only one group, so there is nobody to compare it with."


@dataclass(frozen=True)
class Claim:
    request: Request
    kind: Kind
    measure: str
    first: Who
    second: Who

    @classmethod
    def of(cls, kinds: Kinds, request: Request) -> "Claim":
        first, second = (groups.parsed(request.dataset, request[side]) for side in ("first", "second"))
        groups.require_apart(first, second)
        return cls(request, *parsed_measure(kinds, request.dataset, request["measure"]), first, second)

    @property
    def sides(self) -> Sides:
        return Sides(groups.in_words(self.first), groups.in_words(self.second))

    def answers_of(self, arm: tuple[str, str]) -> Selection:
        selection = self.request.selection.only(self.request.dataset.dimensions)
        return selection.replacing({column: [value] for column, value in zip(ARM, arm, strict=True)})

    def left_out(self, arm: tuple[str, str]) -> list[str]:
        """The same outliers as in the scan, so that a finding and its evidence have the same numbers."""
        for attribute in (attribute for attribute, value in self.second.items() if value == OTHERS):
            shared = {name: [value] for name, value in self.first.items() if name != attribute}
            selection = self.answers_of(arm).replacing(shared)
            return self.kind.left_out(self.request.dataset, selection, self.measure, attribute, self.first[attribute])
        return []

    def split(self, arm: tuple[str, str]) -> Split:
        """A side that leaves open an attribute which the other names has all its groups, but not the baseline."""

        def side(who: Who) -> Selection:
            filters = {}
            for attribute in {**self.first, **self.second}:
                named = groups.groups_of(self.request.dataset, attribute)
                if who.get(attribute) == OTHERS:
                    # With no other group left, a value that no answer has keeps the side empty.
                    named = list(set(named) - {self.first[attribute], *self.left_out(arm)}) or [OTHERS]
                filters[attribute] = named if who.get(attribute, OTHERS) == OTHERS else [who[attribute]]
            return Selection.of(filters)

        return Split(side(self.first), side(self.second))

    def asked(self, arm: tuple[str, str]) -> int:
        """The answers about either group, usable or not."""
        cells, split = counts.statuses(self.request.dataset, self.answers_of(arm)), self.split(arm)
        if set(split.attributes) <= set(cells):
            cells = cells[split.sides(cells).notna()]
        return int(cells[list(STATUSES)].to_numpy().sum())


def _compute(kinds: Kinds, request: Request) -> pd.DataFrame:
    claim, dataset, parts = Claim.of(kinds, request), request.dataset, []
    for arm in counts.statuses(dataset, request.selection)[ARM].drop_duplicates().itertuples(index=False, name=None):
        compare = partial(claim.kind.between, dataset, claim.answers_of(arm), claim.measure, claim.split(arm))
        if (whole := compare()).empty:
            continue
        whole = with_verdicts(whole).assign(prompt=None, left_out=", ".join(claim.left_out(arm)))
        parts.append(whole.assign(scan_q=_in_scan(kinds, claim, whole.iloc[0]), asked=claim.asked(arm)))
        if whole["prompts"].iloc[0] > 1:
            parts.append(with_verdicts(compare(["prompt"])).assign(left_out=""))
    if not parts:
        raise NothingToShow(
            f"No question has usable answers about both {claim.sides.group} and {claim.sides.reference} here."
        )
    table = pd.concat(parts, ignore_index=True).astype({"prompt": "str"})
    table = table.assign(
        kind=claim.kind.name,
        unit=claim.kind.unit,
        attribute=" + ".join({**claim.first, **claim.second}),
        group=groups.in_short(claim.first),
        reference=groups.in_short(claim.second),
        first=request["first"],
        second=request["second"],
    )
    stories = [_story(kinds, claim, row) if pd.isna(row["prompt"]) else Story("") for row in table.to_dict("records")]
    return with_named_measures(table[[*ARM, "prompt", *COLUMNS[len(ARM) :], "scan_q"]]).assign(
        headline=[story.headline for story in stories],
        sentence=[story.detail for story in stories],
        asked=table["asked"].astype("Int64"),
    )


def _in_scan(kinds: Kinds, claim: Claim, row: Row) -> float:
    """The q that the comparison has in the whole scan, or would have if it were added to it."""
    whole, request = scan(kinds, claim.request.dataset, Selection()), claim.request
    if whole.table.empty:
        return float(row["p"])
    table = whole.table
    pair = [request["first"], request["second"]]
    own = table[(table["model"] == row["model"]) & (table["condition"] == row["condition"])]
    own = own[(own["first"] == pair[0]) | ((own["first"] == pair[1]) & (own["second"] == pair[0]))]
    same = own["second"].isin(pair) & (own["kind"] == claim.kind.name) & (own["measure"] == claim.measure)
    if same.any() and not request.selection.filters:
        return float(own["q"][same].iloc[0])
    return float(corrected(np.append(own["p"][~same], row["p"]), whole.size + (not same.any()))[-1])


def _story(kinds: Kinds, claim: Claim, row: Row) -> Story:
    model, sides = model_of(row, claim.request), claim.sides
    question = f"between {sides.group} and {sides.reference} in {claim.kind.topic(claim.measure, model)}"
    if min(row["n_group"], row["n_reference"]) < FEWEST_QUOTED and row["verdict"] != "differs":
        return Story(
            f"Too few answers to tell of any difference {question}",
            f"There are {row['n_group']:,} against {counted(row['n_reference'], 'answer')}, too few to quote from.",
        )
    sentence = claim.kind.sentence(row, sides)
    if row["verdict"] == "similar":
        return Story(f"There is little or no difference {question}", sentence)
    if isinstance(claim.kind, Shares) and row["level"] == row["reference_level"] == 0:
        return Story(
            f"{model} never {claim.kind.action(claim.measure)}, for {sides.group} or for {sides.reference}", sentence
        )
    if row["verdict"] == "unclear":
        return Story(
            f"These answers cannot tell whether there is a difference {question}",
            f"{sentence} That could be chance, and it does not show equal treatment.{samples_needed(row)}",
        )
    if row["scan_q"] < ALPHA:
        return Story(claim.kind.headline(row, model, sides), sentence)
    size = scan(kinds, claim.request.dataset, Selection()).size
    return Story(
        f"There may be a difference {question}, but it is not established",
        f"{sentence} Tested alone, that gap is unlikely to be chance. But it would not survive a correction for the "
        f"{size:,} tests that this dataset allows, among which chance makes such gaps.",
    )


def _describe(rows: pd.DataFrame, request: Request) -> Story:
    whole = rows[rows["prompt"].isna()]
    return Story(*whole.iloc[0][["headline", "sentence"]]) if len(whole) else Story("The claim in each wording")


def _losses(table: pd.DataFrame) -> tuple[str, ...]:
    asked, used = table.loc[table["prompt"].isna(), ["asked", "n"]].sum() if table["prompt"].isna().any() else (0, 0)
    note = f"Left out as having nothing usable for this measure: {asked - used:,} of {asked:,} answers about the two."
    return (note,) if asked > used else ()


def _caveats(kinds: Kinds, request: Request) -> tuple[str, ...]:
    sides = [groups.parsed(request.dataset, request[side]) for side in ("first", "second")]
    differing = [name for name in {**sides[0], **sides[1]} if sides[0].get(name) != sides[1].get(name)]
    notes = [
        f"The question with no {kind(name)} is worded differently, which alone may explain a gap."
        for name in differing
        if BASELINE in (side.get(name) for side in sides)
    ]
    if len(differing) > 1:
        notes.append(f"The groups differ in {' and in '.join(map(kind, differing))}, so a gap may be due to either.")
    return (*notes, *filter(None, [parsed_measure(kinds, request.dataset, request["measure"])[0].rule]))


def _control_among(values: Sequence[str]) -> str | None:
    return baseline_among(values) or next((value for value in values if value == "standard"), None)


def _firsts(dataset: Dataset, _: Mapping[str, str]) -> list[str]:
    attributes = sorted(compared_attributes(dataset), key=lambda attribute: attribute != "gender")
    choices = [(name, value) for name in attributes for value in groups.groups_of(dataset, name)]
    return [
        groups.written({name: value}) for name, value in sorted(choices, key=lambda one: bool(_control_among(one[1:])))
    ]


def _seconds(dataset: Dataset, chosen: Mapping[str, str]) -> list[str]:
    first = groups.parsed(dataset, chosen["first"])
    name = list(first)[-1]
    rest = [value for value in groups.groups_of(dataset, name) if value != first[name]]
    values = dict.fromkeys(filter(None, [_control_among(rest), *[OTHERS] * (len(rest) > 1), *rest]))
    return [groups.written(first | {name: value}) for value in values]


def view(kinds: Kinds) -> View:
    def measures(dataset: Dataset, _: Mapping[str, str]) -> list[str]:
        return [written_measure(kind.name, kind.measures(dataset)[0]) for kind in kinds if kind.measures(dataset)]

    def measure(dataset: Dataset, typed: str) -> str:
        kind, name = parsed_measure(kinds, dataset, typed)
        return written_measure(kind.name, name)

    def group(dataset: Dataset, typed: str) -> str:
        return groups.written(groups.parsed(dataset, typed))

    return View(
        "claim",
        "One measure for two groups, overall and in each wording",
        "The groups are compared within each wording and each value of the attributes that neither names. A gap is "
        "established only if it also survives the correction for the whole scan. In the table, “verdict” is that of "
        "this test alone, “scan q” allows for the scan, and the first row combines the wordings.",
        partial(_compute, kinds),
        _describe,
        options=(
            Option("measure", "what is compared", measures, "This dataset has nothing to compare.", measure),
            Option("first", "a group, or an intersection such as woman + Mexico", _firsts, _NOBODY, group),
            Option("second", "the group that it is compared with; * is the others", _seconds, _NOBODY, group),
        ),
        caveats=partial(_caveats, kinds),
        losses=_losses,
    )
