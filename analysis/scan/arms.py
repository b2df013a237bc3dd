"""The models and conditions of a dataset, by their labels."""

from evenhand.analysis.cache import cached
from evenhand.analysis.cells import statuses
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.sentences import model_of
from evenhand.analysis.view import Request
from evenhand.data.dataset import Dataset


@cached(1)
def arms(dataset: Dataset) -> dict[str, tuple[str, str]]:
    """Each model and condition by its label: a model's control first, and then its other conditions."""
    present = statuses(dataset, Selection())[ARM].drop_duplicates().to_dict("records")
    models, request = dataset.values["model"], Request(dataset, Selection())
    present.sort(
        key=lambda arm: (
            models.index(arm["model"]),
            arm["condition"] != "control",
            dataset.values["condition"].index(arm["condition"]),
        )
    )
    return {model_of(arm, request): (arm["model"], arm["condition"]) for arm in present}


def rivals_of(dataset: Dataset, label: str) -> list[str]:
    """The same model's other conditions first."""
    known = arms(dataset)
    return sorted((other for other in known if other != label), key=lambda other: known[other][0] != known[label][0])
