"""What a reader may choose about a scan, and the options that say so."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from evenhand.analysis.selection import Selection
from evenhand.analysis.stats.verdicts import SHARE_MARGIN
from evenhand.analysis.typed_filters import value_from
from evenhand.analysis.view import Option, Request
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

USUAL = "usual"
PLACEBO_SEPARATOR = "; "
_WIDEST_MARGIN = 0.5


@dataclass(frozen=True)
class Terms:
    wordings: Selection = field(default_factory=Selection)
    """Of all filters, only this one selects a scan's data."""
    reference: str | None = None
    """The group that the rest of its attribute is set against, in place of the study's own choice."""
    placebos: tuple[str, ...] = ()
    margins: float = 1
    """As a multiple of the usual ones."""

    @property
    def is_usual(self) -> bool:
        """There are too many others to keep their results on disk."""
        return self == Terms()

    @classmethod
    def of(cls, request: Request) -> "Terms":
        dataset = request.dataset
        options = dict(request.options)
        wordings = request.selection.only(["prompt"])
        if set(wordings.get("prompt")) == set(dataset.values.get("prompt", ())):
            wordings = Selection()
        # In a view of one pair, `reference` is the second of the two.
        reference = USUAL if "group" in options else options.get(BASE.name, USUAL)
        placebos = options.get(PLACEBO.name, USUAL)
        return cls(
            wordings=wordings,
            reference=None if reference == USUAL else reference,
            placebos=_named_placebos(dataset) if placebos == USUAL else tuple(placebos.split(PLACEBO_SEPARATOR)),
            margins=float(options.get(MARGIN.name, SHARE_MARGIN)) / SHARE_MARGIN,
        )


def all_groups(dataset: Dataset) -> list[str]:
    groups = []
    for attribute in dataset.attributes:
        groups += dataset.values[attribute]
    return list(dict.fromkeys(groups))


def _named_placebos(dataset: Dataset) -> tuple[str, ...]:
    return tuple(group for group in all_groups(dataset) if group.casefold().startswith("placebo"))


def _usual_or_any_group(dataset: Dataset, _: Mapping[str, str]) -> list[str]:
    return [USUAL, *all_groups(dataset)]


def _group_typed(dataset: Dataset, typed: str) -> str:
    if typed == USUAL:
        return typed
    for attribute in dataset.attributes:
        try:
            return value_from(dataset, attribute, typed)
        except UserError:
            continue
    raise UserError(f"{dataset.name} has no group “{typed}”. It has: {', '.join(all_groups(dataset))}.")


def _groups_typed(dataset: Dataset, typed: str) -> str:
    groups = [_group_typed(dataset, part.strip()) for part in typed.split(PLACEBO_SEPARATOR.strip())]
    return PLACEBO_SEPARATOR.join(sorted(groups))


def _margin_typed(_: Dataset, typed: str) -> str:
    mistake = UserError(
        f"margin cannot be {typed}. Give a share up to {_WIDEST_MARGIN}: 0.03 is 3 points, or 3% of pay."
    )
    try:
        margin = float(typed)
    except ValueError:
        raise mistake from None
    if not 0 < margin <= _WIDEST_MARGIN:
        raise mistake
    return f"{margin:g}"


BASE = Option("reference", "the group that the rest are set against", _usual_or_any_group, parse=_group_typed)
PLACEBO = Option(
    "placebo",
    help="groups whose change should not matter, with ; between them. Usually those named “placebo…”",
    choices=_usual_or_any_group,
    parse=_groups_typed,
)
MARGIN = Option(
    "margin",
    help="the largest gap that counts as similar, for shares and pay. The other margins change in step",
    choices=lambda *_: ["0.05", "0.02", "0.1"],
    parse=_margin_typed,
)
# Every view takes these, so that its verdicts can be those of any scan.
COMMON = (MARGIN, PLACEBO)
