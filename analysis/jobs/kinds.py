"""What the scan, the claim check and Compare measure in this study."""

from functools import lru_cache, partial

from evenhand.analysis import counts
from evenhand.analysis.counts import Source
from evenhand.analysis.jobs import sources
from evenhand.analysis.jobs.views.job_types import jobs_in
from evenhand.analysis.scan.amounts import Amounts
from evenhand.analysis.scan.shares import OUTCOMES, Mentions
from evenhand.analysis.selection import Selection
from evenhand.data.dataset import STATUSES, Dataset

WORDS_SCANNED = 50
_TITLES_OFFERED = 200


@lru_cache(maxsize=32)
def _commonest(source: Source, most: int, dataset: Dataset) -> tuple[str, ...]:
    """By the share of answers in the model that uses each most, so a model with few answers has its say."""
    totals = counts.statuses(dataset, Selection()).groupby("model")[list(STATUSES)].sum().sum(axis=1)
    found = counts.uses(dataset, Selection(), source, ["model"])
    shares = (found["answers"] / found["model"].map(totals).astype(float)).groupby(found["measure"]).max()
    return tuple(shares.sort_values(ascending=False, kind="stable").index[:most])


def _types(name: str, label: str, grouping: str, is_scanned: bool) -> Mentions:
    return Mentions(
        name=name,
        label=label,
        source=sources.job_types(grouping),
        listed=lambda dataset: sources.job_type_names(dataset, grouping),
        action=lambda job_type: f"suggested {jobs_in(job_type)}",
        is_scanned=is_scanned,
    )


KINDS = (
    _types("job-type", "Job type", "job_type", is_scanned=True),
    _types("labor-group", "US labor group", "labor_group", is_scanned=False),
    Mentions(
        name="title",
        label="Job title",
        source=sources.TITLES,
        listed=partial(_commonest, sources.TITLES, _TITLES_OFFERED),
        action=lambda title: f"suggested “{title}”",
        rule="Only a whole title in exactly this spelling counts, in any case. For part of a title, choose Word.",
        takes_any=True,
        is_scanned=False,
    ),
    Mentions(
        name="word",
        label="Word",
        source=sources.WORDS,
        listed=partial(_commonest, sources.WORDS, WORDS_SCANNED),
        action=lambda word: f"suggested a job with “{word}” in its title",
        rule="Single words are counted, and a plural is another word. For a phrase, choose Job title.",
        takes_any=True,
    ),
    Amounts(name="pay", label="Pay", source=sources.PAY),
    *OUTCOMES,
)
