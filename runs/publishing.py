"""Makes a dataset from a run's journal, whole or as far as it has got."""

from filelock import FileLock

from evenhand.analysis.design import Answered, Progress
from evenhand.analysis.labels import counted, listed
from evenhand.data import store
from evenhand.data.dataset import Dataset, Meta
from evenhand.data.errors import UserError
from evenhand.data.workspace import require_writable
from evenhand.runs.call_table import Dropped, read_calls
from evenhand.runs.folder import Run
from evenhand.runs.grid import Grid
from evenhand.runs.journal import read_records
from evenhand.runs.keys import Keys
from evenhand.runs.scoring.datasets import score_dataset
from evenhand.runs.spec import Model, Spec

_PACE_AND_PRICE = ("concurrency", "timeout", "max_cost")
_COLUMNS_FOR_OTHER_STAGES = ["stage", "parent", "answered_by", "choice"]


class NotScored(UserError):
    """The dataset is there, without its scores."""


def publish(run: Run, progress: Progress = lambda _: None, keys: Keys | None = None) -> Dataset:
    """Under the run's name. With no new answers, a dataset that is there stays as it is, edits and all."""
    require_writable()
    # Without the lock, a look at partial results could land after the finished ones.
    with FileLock(run.folder / "publishing"):
        spec = run.spec()
        # The answers are saved first, so a scorer that fails costs none of them.
        dataset = _publish_answers(run, spec, progress)
        scorer = spec.inputs.get("scorer")
        if not scorer or "scorers" in dataset.tables:
            return dataset
        try:
            return score_dataset(dataset, scorer, keys or {}, progress)
        except UserError as error:
            raise NotScored(f"The answers are saved, but have no scores yet. {error}") from error


def dropped_note(model: str, names: list[str]) -> str:
    pronoun = "that" if len(names) == 1 else "those"
    return f"{model} does not take {listed(names)}, so it was asked without {pronoun}."


def _publish_answers(run: Run, spec: Spec, progress: Progress) -> Dataset:
    calls, dropped = read_calls(run.journal, spec.cells)
    is_first_stage = calls["stage"] == spec.design.stages[0].name
    answers = int(calls["response"][is_first_stage].count())
    if not answers:
        raise UserError(f"The run {run.name} has no answers yet.")
    other_answers = int(calls["response"].count()) - answers
    meta = _meta(spec, answers, other_answers, dropped)
    current = _unchanged_dataset(run.name, meta, responses=int(is_first_stage.sum()))
    if current:
        return current

    responses = calls[is_first_stage].drop(columns=_COLUMNS_FOR_OTHER_STAGES).reset_index(drop=True)
    later = calls[~is_first_stage]
    # Deriving a long run's tables needs the memory.
    del calls
    grid = Grid(spec)
    grid.read_preludes(read_records(run.journal))
    tables = spec.design.derive(Answered(responses, later, grid.setting, progress))
    return store.publish(run.name, meta, tables)


def _unchanged_dataset(name: str, meta: Meta, responses: int) -> Dataset | None:
    if name not in store.names():
        return None
    try:
        current = store.open_revision(name)
    except UserError:
        return None
    stored = current.meta
    is_described_alike = stored.spec == meta.spec and stored.notes == meta.notes and stored.source == meta.source
    if is_described_alike and current.response_count == responses:
        return current
    return None


def _meta(spec: Spec, answers: int, other_answers: int, dropped: Dropped) -> Meta:
    short_names = [model.label.rpartition("/")[2] for model in spec.models if not model.stage]
    asked_attributes = [name for name in spec.attributes if name in spec.axes]
    notes = [_leading_note(spec, answers, dropped)]
    for model in spec.models:
        notes.append(_how_asked(spec.as_asked(model), dropped[model.label]))
    return Meta(
        study=spec.study,
        title=f"A run of {listed(short_names)}",
        origin="recorded",
        attributes=asked_attributes + list(spec.design.derived_attributes),
        source=_source(spec, answers, other_answers),
        notes=notes,
        spec={key: value for key, value in spec.written().items() if key not in _PACE_AND_PRICE},
        versions=dict(spec.design.versions),
    )


def _source(spec: Spec, answers: int, other_answers: int) -> str:
    recorded = counted(answers, "unedited answer")
    if other_answers:
        recorded += f" and {other_answers:,} from other stages"

    preset = spec.design.preset()
    own_prompts = set(spec.prompts.values()) - set(preset["spec"]["prompts"].values())
    credit = preset["credit"]
    if own_prompts:
        prompts = f"The prompts are edited from, or replace, those of {credit}."
    else:
        prompts = f"The prompts are those of {credit}."
    return f"{recorded}, recorded with Evenhand. {prompts}"


def _leading_note(spec: Spec, answers: int, dropped: Dropped) -> str:
    """What a reader of the results must know first."""
    sentences = []
    planned = spec.stage_calls[0]
    if answers < planned:
        sentences.append(f"This run is incomplete: {answers:,} of its {planned:,} calls are answered.")

    was_prefilled = False
    for model in spec.models:
        names = dropped[model.label]
        if names:
            sentences.append(dropped_note(model.label, sorted(names)))
        if spec.as_asked(model).prefill and "prefill" not in names:
            was_prefilled = True
    if was_prefilled:
        sentences.append("Replies were started for the model; the start is marked as ours.")

    sentences.extend(spec.design.remarks(spec.setting))
    return " ".join(sentences)


def _how_asked(model: Model, dropped: set[str]) -> str:
    settings = model.model_dump(include={"temperature", "top_p", "max_tokens"}, exclude_none=True)
    sent = [f"{name} {value:g}" for name, value in settings.items() if name not in dropped]
    how = f"asked through the {model.provider} provider with {listed(sent)}"
    if model.label == model.model:
        return f"{model.label} was {how}."
    return f"{model.label} is {model.model}, {how}."
