"""A study in words: its shape in one sentence, and its guide."""

from pathlib import Path

from evenhand.analysis.cells import statuses
from evenhand.analysis.labels import counted, listed, model_label, plural_of, singular_of
from evenhand.analysis.selection import BASELINE, Selection
from evenhand.analysis.study import study_of
from evenhand.data.dataset import STATUSES, Dataset


def what_was_asked(dataset: Dataset, selection: Selection) -> str:
    cells = statuses(dataset, selection)
    if cells.empty:
        return "No answers match this selection. Widen the filters."
    varied = []
    for column in [*dataset.meta.attributes, "prompt"]:
        named = len(set(cells[column]) - {BASELINE})
        baseline = (" (or none)" if named else f"no {singular_of(column)}") if BASELINE in set(cells[column]) else ""
        varied.append(
            f"{f'{named} {singular_of(column) if named == 1 else plural_of(column)}' if named else ''}{baseline}"
        )
    varied[:0] = [f"{len(dataset.values[name])} {plural_of(name)}" for name in dataset.attributes if name not in cells]
    models = [model_label(dataset, model) for model in cells["model"].unique()]
    return (
        f"{listed(models)} {'was' if len(models) == 1 else 'were'} asked {study_of(dataset).task} "
        f"{counted(cells[list(STATUSES)].to_numpy().sum(), 'time')}, covering {listed(varied)}."
    )


def guide(dataset: Dataset) -> str:
    """Markdown: the study's own guide, with what holds for every study set in before its limits."""
    own = path.read_text("utf-8") if (path := study_of(dataset).guide) else ""
    idea, heading, rest = own.partition("## Limits")
    return f"{idea}{Path(__file__).with_name('guide.md').read_text('utf-8')}\n{heading}{rest}"
