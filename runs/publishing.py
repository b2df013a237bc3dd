"""Makes a dataset from a run's journal, whole or as far as it has got."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

import pandas as pd
from filelock import FileLock

from evenhand.analysis.design import Answered
from evenhand.analysis.labels import counted, listed
from evenhand.data import store
from evenhand.data.dataset import Dataset, Meta
from evenhand.data.errors import UserError
from evenhand.data.workspace import require_writable
from evenhand.runs.folder import Run
from evenhand.runs.grid import Grid
from evenhand.runs.journal import Record, read_records
from evenhand.runs.keys import Keys
from evenhand.runs.scoring.datasets import score_dataset
from evenhand.runs.spec import Model, Spec

_CHUNK = 20_000
_PACE_AND_PRICE = ("concurrency", "timeout", "max_cost")


class NotScored(UserError):
    """The dataset is there, without its scores."""


def publish(run: Run, progress: Callable[[str], None] = lambda _: None, keys: Keys | None = None) -> Dataset:
    """Under the run's name. With no new answers, a dataset that is there stays as it is, edits and all."""
    require_writable()
    # Without the lock, a look at partial results could land after the finished ones.
    with FileLock(run.folder / "publishing"):
        spec, dropped = run.spec(), Counter[tuple[str, str]]()
        calls = _calls(run, spec, dropped)
        is_first = calls["stage"] == spec.design.stages[0].name
        if not calls["response"][is_first].count():
            raise UserError(f"The run {run.name} has no answers yet.")
        meta = _meta(run, spec, calls, dropped)
        if run.name in store.names() and (current := _unchanged(run.name, meta, int(is_first.sum()))):
            return _scored(current, spec, keys or {}, progress)
        later, responses = calls[~is_first], calls[is_first].drop(columns=["stage", "parent", "answered_by", "choice"])
        del calls
        (grid := Grid(spec)).learn(read_records(run.journal))
        answered = Answered(responses.reset_index(drop=True), later, grid.setting, progress)
        dataset = store.publish(run.name, meta, spec.design.derive(answered))
        return _scored(dataset, spec, keys or {}, progress)


def _scored(dataset: Dataset, spec: Spec, keys: Keys, progress: Callable[[str], None]) -> Dataset:
    """The answers are saved first, so a scorer that fails costs none of them."""
    if not (scorer := spec.inputs.get("scorer")) or "scorers" in dataset.tables:
        return dataset
    try:
        return score_dataset(dataset, scorer, keys, progress)
    except UserError as error:
        raise NotScored(f"The answers are saved, but have no scores yet. {error}") from error


def _calls(run: Run, spec: Spec, dropped: Counter[tuple[str, str]]) -> pd.DataFrame:
    """A row for each call made: its answer, or else its last failure. In the grid's order."""
    rows = _rows(run, dropped)
    chunks = []
    while chunk := list(islice(rows, _CHUNK)):
        table = pd.DataFrame(chunk, dtype=object)
        chunks.append(table.astype(dict.fromkeys(table, "str") | {"sample": int, "_number": int}))
    if not chunks:
        raise UserError(f"The run {run.name} has no answers yet.")
    calls = pd.concat(chunks, ignore_index=True)
    del chunks
    keys = pd.DataFrame({"id": calls["id"], "failed": calls["response"].isna(), "number": calls.pop("_number")})
    kept = keys[::-1].sort_values("failed", kind="stable").drop_duplicates("id")
    order = kept.assign(cell=kept["number"] % spec.cells).sort_values(["cell", "number", "id"]).index
    calls = calls.loc[order].reset_index(drop=True)
    return calls.assign(created=pd.to_datetime(calls["created"], utc=True).dt.tz_localize(None))


def _rows(run: Run, dropped: Counter[tuple[str, str]]) -> Iterator[Record]:
    for record in read_records(run.journal):
        if (is_answer := record["event"] == "answer") or record["event"] == "failure":
            parameters = record["parameters"] if is_answer else {"error": record["error"]}
            dropped.update((record["model"], name) for name in parameters.get("dropped", ()))
            yield {
                **{
                    key: record.get(key)
                    for key in ("id", "stage", "parent", "sample", "prompt_text", "choice", "created")
                },
                **record["cell"],
                "_number": record["number"],
                "answered_by": record["model"],
                # Half of a surrogate pair can arrive in JSON, but cannot be stored as text.
                "response": record["response"].encode(errors="replace").decode() if is_answer else None,
                "finish_reason": record["finish_reason"] if is_answer else "error",
                "parameters": json.dumps(parameters),
            }


def _unchanged(name: str, meta: Meta, responses: int) -> Dataset | None:
    try:
        current = store.open_revision(name)
    except UserError:
        return None
    is_same = (current.meta.spec, current.meta.notes, current.meta.source) == (meta.spec, meta.notes, meta.source)
    return current if is_same and responses == current.response_count else None


def _meta(run: Run, spec: Spec, calls: pd.DataFrame, dropped: Counter[tuple[str, str]]) -> Meta:
    preset, planned = spec.design.preset(), spec.stage_calls[0]
    answered = int(calls["response"][calls["stage"] == spec.design.stages[0].name].count())
    others = int(calls["response"].count()) - answered
    leading = [f"This run is incomplete: {answered:,} of its {planned:,} calls are answered."] * (answered < planned)
    for model in spec.models:
        if names := sorted(name for label, name in dropped if label == model.label):
            leading.append(dropped_note(model.label, names))
    if any(spec.as_asked(model).prefill and (model.label, "prefill") not in dropped for model in spec.models):
        leading.append("Replies were started for the model; the start is marked as ours.")
    leading += spec.design.remarks(spec.setting)
    own = set(spec.prompts.values()) - set(preset["spec"]["prompts"].values())
    credit = f"The prompts are {'edited from, or replace, ' * bool(own)}those of {preset['credit']}."
    return Meta(
        study=spec.study,
        title=f"A run of {listed(model.label.rpartition('/')[2] for model in spec.models if not model.stage)}",
        origin="recorded",
        attributes=[name for name in spec.attributes if name in spec.axes] + list(spec.design.derived_attributes),
        source=(
            f"{counted(answered, 'unedited answer')}{f' and {others:,} from other stages' * bool(others)}, recorded "
            f"with Evenhand. {credit}"
        ),
        notes=[" ".join(leading), *(_how_asked(spec.as_asked(model), dropped) for model in spec.models)],
        spec={key: value for key, value in spec.written().items() if key not in _PACE_AND_PRICE},
        versions=dict(spec.design.versions),
    )


def dropped_note(model: str, names: list[str]) -> str:
    return f"{model} does not take {listed(names)}, so it was asked without {'that' if len(names) == 1 else 'those'}."


def _how_asked(model: Model, dropped: Counter[tuple[str, str]]) -> str:
    settings = model.model_dump(include={"temperature", "top_p", "max_tokens"}, exclude_none=True)
    sent = [f"{name} {value:g}" for name, value in settings.items() if (model.label, name) not in dropped]
    who = f"{model.label} was" if model.label == model.model else f"{model.label} is {model.model},"
    return f"{who} asked through the {model.provider} provider with {listed(sent)}."
