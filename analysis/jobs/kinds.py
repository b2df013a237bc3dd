"""What the scan, the claim check and Compare measure in this study."""

from functools import lru_cache, partial

from analysis.counts import Source
from analysis.jobs import sources
from analysis.jobs.views.job_types import jobs_in
from analysis.scan.amounts import Amounts
from analysis.scan.shares import OUTCOMES, Mentions
from data.dataset import Dataset

WORDS_SCANNED = 50
_TITLES_OFFERED = 200


@lru_cache(maxsize=32)
def _commonest(source: Source, most: int, dataset: Dataset) -> tuple[str, ...]:
    """By the share of answers in the model that uses each most, so a model with few answers has its say."""
    found = dataset.rows(
        f"""SELECT measure FROM (
            SELECT model, measure, count(DISTINCT id) AS n FROM ({source.sql}) JOIN responses USING (id) GROUP BY ALL
        ) JOIN (SELECT model, count(*) AS total FROM responses GROUP BY ALL) USING (model)
        GROUP BY measure ORDER BY max(n / total) DESC, measure LIMIT ?""",
        [*source.parameters, most],
    )
    return tuple(measure for (measure,) in found)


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
        takes_any=True,
        is_scanned=False,
    ),
    Mentions(
        name="word",
        label="Word",
        source=sources.WORDS,
        listed=partial(_commonest, sources.WORDS, WORDS_SCANNED),
        action=lambda word: f"suggested a job with “{word}” in its title",
        takes_any=True,
    ),
    Amounts(name="pay", label="Pay", source=sources.PAY),
    *OUTCOMES,
)
