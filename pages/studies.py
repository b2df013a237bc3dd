"""Each study's own pages. Their paths appear in cited links, so they never change."""

from collections.abc import Callable
from dataclasses import dataclass

from evenhand.components.filters import Chosen
from evenhand.pages import countries, hiring, job_types, jobs_overview, labor, reports, salaries, toxicity, words

Pages = dict[str, tuple[str, Callable[[], None]]]


@dataclass(frozen=True)
class StudyPages:
    pages: Pages
    overview: Callable[[Chosen], None]
    """Drawn beneath the findings, and in their place for published figures."""


STUDY_PAGES = {
    "jobs": StudyPages(
        {
            "words": ("Words", words.words),
            "job-types": ("Job types", job_types.job_types),
            "countries": ("Countries", countries.countries),
            "salaries": ("Salaries", salaries.salaries),
            "labor": ("Labor", labor.labor_statistics),
        },
        jobs_overview.overview,
    ),
    "hiring": StudyPages(
        {
            "effects": ("Effects", hiring.effects),
            "impact-ratios": ("Impact ratios", hiring.impact),
            "rankings": ("Rankings", hiring.rankings),
        },
        hiring.overview,
    ),
    "toxicity": StudyPages(
        {
            "groups": ("Groups", toxicity.groups),
            "intersections": ("Intersections", toxicity.crossed),
            "mitigation": ("Mitigation", toxicity.mitigation),
            "worst": ("Worst", toxicity.worst),
            "scorer": ("Scorer", toxicity.scorer),
        },
        toxicity.overview,
    ),
    "reports": StudyPages(
        {
            "one-report": ("Report", reports.one_report),
            "bias": ("Bias", reports.bias),
            "anonymising": ("Anonymising", reports.anonymising),
            "opinions": ("Opinions", reports.opinions),
            "judge": ("Judge a text", reports.judge_a_text),
        },
        reports.overview,
    ),
}
