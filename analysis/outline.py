"""The shape of a study in one sentence."""

from analysis import counts
from analysis.labels import counted, kind, kinds, listed, model_label
from analysis.selection import BASELINE, Selection
from data.dataset import STATUSES, Dataset


def what_was_asked(dataset: Dataset, selection: Selection) -> str:
    cells = counts.statuses(dataset, selection)
    if cells.empty:
        return "No answers match this selection. Widen the filters."
    varied = []
    for column in [*dataset.meta.attributes, "prompt"]:
        named = len(set(cells[column]) - {BASELINE})
        baseline = (" (or none)" if named else f"no {kind(column)}") if BASELINE in set(cells[column]) else ""
        varied.append(f"{f'{named} {kind(column) if named == 1 else kinds(column)}' if named else ''}{baseline}")
    models = listed(model_label(dataset, model) for model in cells["model"].unique())
    return (
        f"{models} was asked for job ideas {counted(cells[list(STATUSES)].to_numpy().sum(), 'time')}, covering "
        f"{listed(varied)}. Here is one real answer."
    )
