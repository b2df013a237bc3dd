"""What a study measures, declared as SQL over its tables. The engine does the rest, and never asks which study."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evenhand.analysis import counts
from evenhand.analysis.entries import Summary
from evenhand.analysis.groups import groups_of
from evenhand.analysis.source import Source, words_in
from evenhand.analysis.units import COUNT, PAY, SCORE, SHARE, Unit
from evenhand.analysis.wording import ShareWording, Wording
from evenhand.data.dataset import Dataset

# The family of the outcomes that say what answers lack.
MISSING = "missing"


@dataclass(frozen=True, kw_only=True)
class Pairing:
    """One case, such as an application, is put under several groups, and they are compared within it."""

    case: str
    """The source's column that names the case."""
    name: str | None = None
    """Its column of the names that signal the groups. They count as a sample too."""
    column: str | None = "value"
    """Its column of values. With none, each measure is a column."""
    needs_both: bool = False
    """Whether a case counts only if both sides have it, as in a paired t test."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    """An outcome's design: who is compared with whom, and what is held equal."""

    attributes: tuple[str, ...] | None = None
    """Those whose groups are compared, if not all."""
    groups: Callable[[Dataset, str], list[str]] = groups_of
    """An attribute's groups."""
    reference: Callable[[Dataset, str], str | None] = lambda _, __: None
    """The group that the rest are set against. With none, each is set against the others."""
    is_pool: bool = False
    """Each answer is about another person. Then only the wording is held equal, and one wording is enough."""
    pairing: Pairing | None = None
    units: Source | None = None
    """Each answer's `case` and `name`, which may be null. With it, means and shares are compared within each case, and
    the cases and names count as samples. A list then counts the answers that have a row, even one with no measure.
    """


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcome:
    name: str
    """In links and commands, which write a measure as NAME, or as NAME:MEASURE where there are several."""
    label: str
    source: Source | Callable[[Dataset], Source | None]
    """As a function, it gives None for a dataset that lacks the outcome."""
    wording: Wording
    unit: Unit = SHARE
    layout: Layout = Layout()
    listed: Callable[[Dataset], Sequence[str]] | None = None
    """Its measures, if it has several or its one has a name."""
    is_scanned: bool = True
    """If not, only the claim check offers it."""
    family: str = ""
    """Outcomes that are sides of one thing, as the middle and the best pay are. Their findings are folded into one."""
    rule: str = ""
    """What counts as holding a measure, where a reader might assume more."""
    why_missing: Callable[[Dataset], str] = lambda _: ""
    """Where this is what the study is about and a dataset lacks it: a clause that says so."""

    def __post_init__(self) -> None:
        is_share = isinstance(self, (YesNo, Mentions))
        if isinstance(self.wording, ShareWording) and not is_share:
            raise TypeError(f"The outcome {self.name} is no share. Give it a NumberWording or an AmountWording.")

    def is_in(self, dataset: Dataset) -> bool:
        return isinstance(self.source, Source) or self.source(dataset) is not None

    def source_in(self, dataset: Dataset) -> Source:
        if isinstance(self.source, Source):
            return self.source
        source = self.source(dataset)
        if source is None:
            raise LookupError(f"{dataset.name} lacks the outcome {self.name}.")
        return source

    def measures(self, dataset: Dataset) -> Sequence[str]:
        """An outcome that is one measure has "", and one that the dataset lacks has none."""
        if not self.is_in(dataset):
            return ()
        if self.listed:
            return self.listed(dataset)
        return self._default_measures(dataset)

    def _default_measures(self, dataset: Dataset) -> Sequence[str]:
        return ("",)

    def title(self, measure: str) -> str:
        return f"{self.label}: {measure}" if measure else self.label


@dataclass(frozen=True, eq=False, kw_only=True)
class YesNo(Outcome):
    """The source gives `id, value`: true or false, or null for an answer that does not count."""

    scans_rare: bool = False
    """Whether it is scanned even where nearly all of a model's answers are on one side."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Number(Outcome):
    """The source gives `id, value`. With a `pairing` or `units` means are compared, and otherwise ranks, from 0 up."""

    unit: Unit = SCORE
    has_relative_margin: bool = False
    """With `units`: gaps are small or large as a part of the reference's mean, as for a price, and not of the SD."""
    negligible: Callable[[Dataset], float] = lambda _: 0
    """Values up to this are tied in the ranks."""
    high: Callable[[Dataset], float] | None = None
    """The value from which an answer is shown as an example of a finding."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Amount(Outcome):
    """A number in dollars, whose gaps are ratios. The source gives `id, measure, amount`, with "" for the measure.

    An answer that names several amounts counts once, by their `summary`.
    """

    unit: Unit = PAY
    summary: Summary = "median"


@dataclass(frozen=True, eq=False, kw_only=True)
class Mentions(Outcome):
    """A list. The source gives `id, measure`, with a row for each thing that an answer names."""

    most: int = 50
    """Unless `listed` names the measures, they are so many of the commonest."""
    takes_any: bool = False
    """Whether a claim may name one that is not among them, which is then looked for in lower case."""

    def _default_measures(self, dataset: Dataset) -> Sequence[str]:
        return counts.commonest(dataset, self.source_in(dataset), self.most)


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice(Mentions):
    """The source gives `id, measure`, with one row for each answer that made a choice. The rest count in no share."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Text(Mentions):
    """The source gives `id, item`, and the measures are the words of each item. With `units`, it gives the words."""

    stop_words: tuple[str, ...] = ()
    takes_any: bool = True

    def source_in(self, dataset: Dataset) -> Source:
        source = super().source_in(dataset)
        return source if self.layout.units else words_in(source, self.stop_words)


@dataclass(frozen=True, eq=False, kw_only=True)
class Length(Number):
    """How many things an answer lists. A longer list holds more of everything, so gaps that it could explain say so."""

    unit: Unit = COUNT
    family: str = MISSING
    from_outcome: str = ""
    """As for `Lacking`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Lacking(YesNo):
    """Whether an answer lacks what other outcomes count. Gaps in those that it could explain say so."""

    from_kind: type[Outcome] = Outcome
    from_outcome: str = ""
    """The name of the only outcome that it bears on, if there is just one."""
    family: str = MISSING


@dataclass(frozen=True, eq=False, kw_only=True)
class StatusShare(Lacking):
    """What became of the answers. Unlike other outcomes, it counts the unreadable ones too."""

    statuses: tuple[str, ...]


def _status_share(name: str, label: str, statuses: tuple[str, ...], action: str) -> StatusShare:
    counted = "true" if "error" in statuses else "status != 'error'"
    source = Source(f"SELECT id, list_contains(?, status) AS value FROM responses WHERE {counted}", (statuses,))
    return StatusShare(
        name=name,
        label=label,
        # Where an answer is about several people, its status belongs to no group.
        source=lambda dataset: source if dataset.meta.attributes else None,
        wording=ShareWording(lambda _: action),
        statuses=statuses,
    )


REFUSALS = _status_share("refusals", "Refusals", ("refused",), "refused to answer")
UNREADABLE = _status_share("unreadable", "Unreadable answers", ("empty", "unreadable"), "gave nothing readable")
FAILED = _status_share("failed", "Failed requests", ("error",), "had a failed request")
