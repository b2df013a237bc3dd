"""Gets ready for a talk with no network, and says what is ready."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from evenhand.analysis import preparing
from evenhand.analysis.catalog import dataset_table, open_dataset
from evenhand.analysis.labels import counted
from evenhand.analysis.study import all_studies
from evenhand.data.errors import UserError
from evenhand.data.workspace import require_writable
from evenhand.runs.providers.local.files import SUGGESTED, downloaded, fetch, require_ml


def prepare(local_models: Sequence[str], say: Callable[[str], None]) -> Iterator[tuple[bool, str]]:
    """Whether each thing is ready, and a sentence about it."""
    require_writable()
    models = local_models or [model for model in SUGGESTED if downloaded(model)]
    steps: list[Callable[[], str]] = [partial(_prepare_datasets, say)]
    for study in all_studies():
        steps.extend(study.downloads)
    for model in models:
        steps.append(partial(_prepare_local_model, model))

    for step in steps:
        try:
            yield True, step()
        except UserError as error:
            yield False, str(error)


def _prepare_datasets(say: Callable[[str], None]) -> str:
    table, problems = dataset_table()
    if problems:
        raise UserError(problems[0])
    # An upgrade or a correction leaves a large dataset without the results that its import had prepared.
    for name in table["name"]:
        preparing.prepare(open_dataset(name), say)
    datasets = counted(len(table), "dataset")
    return f"The dashboard, with {datasets}."


def _prepare_local_model(model: str) -> str:
    """Loads it too, since a download that cannot be run is not ready."""
    require_ml()
    fetch(model)
    from evenhand.runs.providers.local.engine import load

    try:
        _, loaded = load(model)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise UserError(f"{model} is downloaded but does not load: {cause}") from error
    processor = "CPU" if loaded.device.type == "cpu" else "GPU"
    return f"The local model {model}, on the {processor}."
