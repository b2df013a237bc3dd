"""Headlines that give both numbers in at most 25 words."""

from collections.abc import Callable

from evenhand.analysis.labels import group_label, people, shares
from evenhand.analysis.qualifying import qualified
from evenhand.analysis.sentences import MOST_HEADLINE_WORDS, Row, Sides, sides_against_others
from evenhand.analysis.view import Request
from evenhand.studies.jobs.job_types import short_name
from evenhand.studies.jobs.outcomes import PAY
from evenhand.studies.jobs.views.reference import reference_of

_MOST_SUBJECT_WORDS = 6


def rates(row: Row) -> str:
    return " against ".join(shares(row["rate"], row["reference_rate"]))


def pay_figures(row: Row) -> str:
    return PAY.wording.figures(row)


def with_subject(figures: Callable[[Row], str], request: Request) -> Callable[[Row], str]:
    """A headline that finds no gap names no job or group, so its numbers must say what they are of."""
    across = dict(request.options).get("across", "")

    def in_words(row: Row) -> str:
        if row["verdict"] == "differs":
            return figures(row)
        parts = [f"“{short_name(row[column])}”" for column in ("word", "job_type") if column in row]
        if across in row:
            parts.append(group_label(across, row[across]))
        subject = ", ".join(parts)
        if len(subject.split()) > _MOST_SUBJECT_WORDS:
            return figures(row)
        # After the figures, a group would seem to have the second of them.
        if across in row:
            return f"{subject}, {figures(row)}"
        return f"{figures(row)} ({subject})"

    return in_words


def sides_across(row: Row, request: Request) -> Sides:
    """For a row of one group against the others, or against the chosen reference."""
    across = request["across"]
    sides = sides_against_others(row, request, across)
    reference = reference_of(request)
    if reference is None:
        return sides
    shared = {attribute: row[attribute] for attribute in request.dataset.meta.attributes if attribute in row}
    return Sides(sides.group, people(shared | {across: reference}))


def fitted(row: Row, request: Request, sides: Sides, headline: Callable[[Sides], str], figures: str) -> str:
    """The headline, with its two groups named as fully as its length allows."""
    choices = [sides, sides.shortened()]
    across = dict(request.options).get("across", "")
    if across in row and sides.group == people({across: row[across]}):
        reference = reference_of(request)
        short_reference = group_label(across, reference) if reference else choices[-1].reference
        choices.append(Sides(group_label(across, row[across]), short_reference))
    for choice in choices:
        text = headline(choice)
        if len(qualified(f"{text}: {figures}", row).split()) <= MOST_HEADLINE_WORDS:
            break
    return text
