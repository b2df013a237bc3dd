"""A measure as text that a link or a command can hold: `pay`, or `job-type:Teaching`."""

from evenhand.analysis.scan.kind import Kind
from evenhand.analysis.scan.whole import Kinds
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError


def written_measure(kind: str, measure: str) -> str:
    return f"{kind}:{measure}" if measure else kind


def kind_named(kinds: Kinds, name: str) -> Kind:
    return next(kind for kind in kinds if kind.name == name)


def parsed_measure(kinds: Kinds, dataset: Dataset, text: str) -> tuple[Kind, str]:
    name, _, typed = (part.strip() for part in text.partition(":"))
    offered = {kind.name: kind for kind in kinds if kind.measures(dataset)}
    if not (kind := offered.get(name.lower())):
        examples = ", ".join(written_measure(kind.name, kind.measures(dataset)[0]) for kind in offered.values())
        raise UserError(f"There is no measure “{text}”. Write one as in: {examples}.")
    if (measure := kind.known(dataset, typed)) is None:
        commonest = "; ".join(filter(None, kind.measures(dataset)[:8]))
        hint = f"The commonest are: {commonest}." if commonest else f"Write just {kind.name}."
        absent = f"The {kind.label.lower()} “{typed}” is not among those counted in {dataset.name}."
        raise UserError(" ".join(filter(None, (absent, kind.rule, hint))))
    return kind, measure
