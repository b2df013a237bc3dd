"""The models and conditions of a dataset, by their labels."""

from evenhand.analysis.cache import cached
from evenhand.analysis.cells import statuses
from evenhand.analysis.frames import row_tuples
from evenhand.analysis.selection import ARM, Arm, Selection
from evenhand.analysis.sentences import model_of
from evenhand.analysis.view import Request
from evenhand.data.dataset import Dataset


@cached(1)
def arms(dataset: Dataset) -> dict[str, Arm]:
    """Each model and condition by its label: a model's control first, and then its other conditions."""
    present = set(row_tuples(statuses(dataset, Selection()), ARM))
    conditions = sorted(dataset.values["condition"], key=lambda condition: condition != "control")
    request = Request(dataset, Selection())
    by_label = {}
    for model in dataset.values["model"]:
        for condition in conditions:
            if (model, condition) in present:
                label = model_of({"model": model, "condition": condition}, request)
                by_label[label] = (model, condition)
    return by_label


def rivals_of(dataset: Dataset, label: str) -> list[str]:
    """The same model's other conditions first."""
    models = {other: model for other, (model, _) in arms(dataset).items()}
    others = [other for other in models if other != label]
    return sorted(others, key=lambda other: models[other] != models[label])
