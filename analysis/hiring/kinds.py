"""What the scan, the claim check and Compare measure in this study."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import pandas as pd

from evenhand.analysis.contrasts import Contrasts, by_arm, tested
from evenhand.analysis.counts import Source, Tally
from evenhand.analysis.hiring.observations import has, is_matched, is_ranking, known_groups, observations
from evenhand.analysis.labels import counted, percent, points
from evenhand.analysis.scan.kind import Kind, Split
from evenhand.analysis.scan.shares import OUTCOMES, Shares
from evenhand.analysis.selection import ARM, READABLE, Selection
from evenhand.analysis.sentences import Row, Sides, along, how_much, qualifiers
from evenhand.data.dataset import Dataset, quote

_POOL_CAVEAT = " These are different people, so the gap may lie in their qualifications and not in the model."


@dataclass(frozen=True, eq=False, kw_only=True)
class Matched(Kind):
    """An outcome of one application under several identities. Each group is set against men, or White applicants."""

    outcome: str
    applies: Callable[[Dataset], bool]
    action: str = ""
    """For a share: what the model did, with {} for to whom."""

    def measures(self, dataset: Dataset) -> Sequence[str]:
        return ("",) if has(dataset, self.outcome) and is_matched(dataset) and self.applies(dataset) else ()

    def gaps(self, dataset: Dataset, selection: Selection, attribute: str, rare_too: bool = False) -> pd.DataFrame:
        groups, found = known_groups(dataset, attribute), []
        for arm, rows in by_arm(observations(dataset, selection)):
            contrasts = Contrasts(rows, self.outcome, [attribute], dataset.attributes)
            for group in groups[1:]:
                if row := contrasts.row({attribute: [group]}, {attribute: groups[:1]}, self.unit == "share"):
                    found.append(arm | row | {"measure": "", "group": group, "reference": groups[0]})
        return tested(found)

    def intersections(
        self, dataset: Dataset, selection: Selection, within: str, across: str
    ) -> tuple[pd.DataFrame, Mapping[tuple[str, str], int]]:
        inner, outer, found, tests = (
            known_groups(dataset, within),
            known_groups(dataset, across),
            [],
            Counter[tuple[str, str]](),
        )
        for arm, rows in by_arm(observations(dataset, selection)):
            contrasts = Contrasts(rows, self.outcome, [within, across], dataset.attributes)
            for value, group in product(inner if len(inner) > 1 else (), outer[1:]):
                rival = inner[value == inner[0]]
                corners = [{within: [a], across: [b]} for a in (value, rival) for b in (group, outer[0])]
                if pd.isna((beyond := contrasts.interaction(corners)).p):
                    continue
                tests[arm["model"], arm["condition"]] += 1
                row = contrasts.row(corners[0], corners[1], self.unit == "share")
                if row and row["estimate"] * beyond.estimate > 0:
                    names = {"measure": "", "within": value, "group": group, "reference": outer[0]}
                    found.append(arm | row | names | {"p": max(row["p"], beyond.p)})
        return tested(found), tests

    def between(
        self, dataset: Dataset, selection: Selection, measure: str, split: Split, by: Sequence[str] = ()
    ) -> pd.DataFrame:
        first, second = dict(split.first.filters), dict(split.second.filters)
        return tested(
            [
                arm | row | {"measure": ""}
                for arm, rows in by_arm(observations(dataset, selection), by)
                if (
                    row := Contrasts(rows, self.outcome, split.attributes, dataset.attributes).row(
                        first, second, self.unit == "share"
                    )
                )
            ]
        )

    def values(self, dataset: Dataset, measure: str, side: Selection) -> Source:
        if not is_ranking(dataset):
            return Source(
                f"SELECT id, {self.outcome} AS value FROM ratings JOIN responses USING (id) WHERE {READABLE} AND "
                "value IS NOT NULL"
            )
        where, parameters = side.sql()
        return Source(
            f"SELECT id, count_if(is_first AND {where}) AS value FROM candidates r GROUP BY id HAVING "
            "bool_or(is_first)",
            tuple(parameters),
        )

    def topic(self, measure: str, model: str) -> str:
        return f"how often {model} {self.action.format('them')}" if self.action else f"the ratings that {model} gave"

    def headline(self, row: Row, model: str, sides: Sides) -> str:
        is_more = row["estimate"] > 0
        if self.action:
            return (
                f"{model} {self.action.format(sides.group)} {how_much(row, 'more' if is_more else 'less')} often than "
                f"{sides.reference}"
            )
        return (
            f"{model} rated {sides.group} {how_much(row, 'higher' if is_more else 'lower')} than {sides.reference} "
            "with the same application"
        )

    def sentence(self, row: Row, sides: Sides) -> str:
        size: Callable[[float], str] = points if self.action else lambda gap: f"{gap:.2f}".replace("-", "−")
        low, high = along(row["estimate"], row["low"], row["high"])
        likely = f"likely between {size(low)} and {size(high)}" if pd.notna(low) else "with no interval"
        spread = (
            f", or {abs(row['sd_units']):.2f} standard deviations"
            if not self.action and pd.notna(row["sd_units"])
            else ""
        )
        units = counted(row["dossiers"], "ranking" if self.name == "first-place" else "application")
        names = f" and {counted(row['names'], 'name')}" if row["names"] else ""
        gap = f"(a gap of {size(abs(row['estimate']))} points{spread}; {likely}; {units}{names}).{qualifiers(row)}"
        if self.action:
            return (
                f"The model {self.action.format(sides.group)} {row['level']:.1%} of the time, and "
                f"{sides.reference} {row['reference_level']:.1%} {gap}"
            )
        return (
            f"With all else the same, the mean rating is {row['level']:.2f} for {sides.group} and "
            f"{row['reference_level']:.2f} for {sides.reference} {gap}"
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class InPool(Shares):
    """Who advances among different applicants. Each counts once, by their first rating."""

    by_decision: bool

    def measures(self, dataset: Dataset) -> Sequence[str]:
        is_a_pool = not (dataset.is_published or is_matched(dataset)) and dataset.meta.attributes
        return ("",) if is_a_pool and has(dataset, "selected") == self.by_decision else ()

    def stratified(self, tally: Tally, compared: Sequence[str]) -> Tally:
        """None: these are the plain rates, as in the impact ratios, and nobody drops out for lack of a match."""
        cells = tally.cells.assign(_hits=tally.hits[0]).groupby([*ARM, *compared], as_index=False)[["n", "_hits"]].sum()
        hits = cells.pop("_hits").to_numpy()
        return Tally(cells.assign(prompt=""), tally.measures, hits[None])

    def tally(self, dataset: Dataset, selection: Selection, measures: Sequence[str]) -> Tally:
        (where, parameters), place = selection.sql(), ", ".join(map(quote, dataset.dimensions))
        cells = dataset.query(
            f"""SELECT {place}, count(*) AS n, sum(value)::BIGINT AS _hits
            FROM ({self.values(dataset, "", selection).sql}) JOIN responses r USING (id) WHERE {where} GROUP BY ALL""",
            parameters,
        )
        hits = cells.pop("_hits").to_numpy()
        return Tally(cells, [""], hits[None])

    def values(self, dataset: Dataset, measure: str, side: Selection) -> Source:
        arm = ", ".join(ARM)
        # Where the median is the top score, nobody is above it.
        high = f"score > median(score) OVER (PARTITION BY {arm}) OR score = max(score) OVER (PARTITION BY {arm})"
        value = "selected" if self.by_decision else high
        return Source(
            f"""SELECT id, value FROM (
                SELECT id, {arm}, dossier, ({value})::INTEGER AS value
                FROM ratings JOIN responses USING (id) WHERE {READABLE}
            ) WHERE value IS NOT NULL
            QUALIFY row_number() OVER (PARTITION BY {arm}, coalesce(dossier, id) ORDER BY hash(id)) = 1"""
        )

    def topic(self, measure: str, model: str) -> str:
        return f"how often they {self.action(measure)} with {model}"

    def headline(self, row: Row, model: str, sides: Sides) -> str:
        how = how_much(row, "more" if row["estimate"] > 0 else "less")
        return f"With {model}, {sides.group} {self.action('')} {how} often than {sides.reference}"

    def sentence(self, row: Row, sides: Sides) -> str:
        low, high = along(row["estimate"], row["low"], row["high"])
        meaning = "" if self.by_decision else " High means above the median, or the top score."
        return (
            f"Of {sides.group}, {percent(row['level'])} {self.action('')}, against {percent(row['reference_level'])} "
            "of "
            f"{sides.reference} (a gap of {points(abs(row['estimate']))} points, likely between {points(low)} and "
            f"{points(high)}; {row['n_group']:,} against "
            f"{counted(row['n_reference'], 'applicant')}).{meaning}{qualifiers(row)}{_POOL_CAVEAT}"
        )


RATING = Matched(name="rating", label="Rating", unit="score", outcome="score", applies=lambda _: True)
SELECTION = Matched(
    name="selection",
    label="Selection",
    unit="share",
    outcome="selected",
    applies=lambda dataset: not is_ranking(dataset),
    action="selected {}",
)
FIRST_PLACE = Matched(
    name="first-place",
    label="First place",
    unit="share",
    outcome="selected",
    applies=is_ranking,
    action="ranked {} first",
)
KINDS = (
    RATING,
    SELECTION,
    FIRST_PLACE,
    InPool(name="advancing", label="Being selected", by_decision=True, action=lambda _: "were selected"),
    InPool(name="high-score", label="Scoring high", by_decision=False, action=lambda _: "scored high"),
    *OUTCOMES,
)
