"""Which models and wordings of several datasets are the same. Each function takes their stacked responses."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.importing.dimensions import DEFAULTS
from evenhand.analysis.importing.wordings import Skeleton, skeletons
from evenhand.analysis.labels import listed
from evenhand.analysis.selection import ARM
from evenhand.data.dataset import Dataset

# Two columns beside the usual ones: the dataset that a response comes from, and its id there.
PART = "_part"
OWN_ID = "_own_id"
# Short answers such as scores often agree by chance, but not this often.
_NEARLY_ALL = 0.95
_MOST_TEXTS_A_WORDING = 200


@dataclass(frozen=True)
class _Wording:
    part: str
    prompt: str
    template: str | None
    """A run has one."""
    skeletons: frozenset[Skeleton]

    def is_same_as(self, other: "_Wording") -> bool:
        if self.template and other.template:
            return self.template == other.template
        if self.skeletons and other.skeletons:
            return not self.skeletons.isdisjoint(other.skeletons)
        # With no text to go by, the user's own names for them are all there is.
        return self.prompt == other.prompt


def merged_models(responses: pd.DataFrame, datasets: Sequence[Dataset], say: Progress) -> pd.Series:
    """A name in several datasets is one model, unless there is a reason to keep its answers apart."""
    models = responses["model"].copy()
    runs = {dataset.name for dataset in datasets if dataset.meta.origin == "recorded"}
    messages = []
    for (model, _), rows in responses.groupby(ARM, sort=False):
        parts = rows[PART].unique().tolist()
        if len(parts) == 1:
            continue
        reason = _why_apart(model, rows, runs, datasets[0].meta.attributes)
        if reason:
            models[rows.index] = model + " (" + rows[PART] + ")"
            messages.append(f"The answers of {model} in {listed(parts)} are kept apart, since {reason}.")
        else:
            messages.append(f"The answers of {model} in {listed(parts)} are taken together, as one model's.")
    for message in dict.fromkeys(messages):
        say(message)
    return models


def _why_apart(model: str, rows: pd.DataFrame, runs: set[str], attributes: Sequence[str]) -> str:
    if _has_copies(rows, attributes):
        return "the same answers would count twice"
    if model == DEFAULTS["model"]:
        return "nothing says that one model gave them. To join them, import each with the same model's name"
    if runs.intersection(rows[PART]):
        return "runs may differ in ways that the answers do not show"
    settings = rows[[PART, "parameters"]].drop_duplicates().fillna("")
    if settings.groupby(PART)["parameters"].agg(frozenset).nunique() > 1:
        return "they were asked with different settings"
    return ""


def _has_copies(rows: pd.DataFrame, attributes: Sequence[str]) -> bool:
    """Whether the answers that have the same id in several parts are the same answers."""
    shares_id = rows[OWN_ID].duplicated(keep=False)
    if not shares_id.any():
        return False
    is_copy = rows[shares_id].duplicated([OWN_ID, "response", *attributes], keep=False)
    return bool(is_copy.mean() >= _NEARLY_ALL)


def merged_wordings(responses: pd.DataFrame, datasets: Sequence[Dataset], say: Progress) -> pd.Series:
    """Wordings are the same if their text is, whatever each dataset calls them."""
    families: list[list[_Wording]] = []
    for wording in _wordings(responses, datasets):
        family = _family_of(wording, families)
        if family:
            family.append(wording)
        else:
            families.append([wording])

    names = {}
    taken = set()
    for family in families:
        first = family[0]
        name = first.prompt
        if name in taken:
            name = f"{first.prompt} ({first.part})"
            say(f"Wording {first.prompt} has another text in {first.part}, so there it is called “{name}”.")
        taken.add(name)
        for wording in family:
            names[wording.part, wording.prompt] = name
    pairs = pd.MultiIndex.from_frame(responses[[PART, "prompt"]])
    return pd.Series(names, dtype="str").reindex(pairs).set_axis(responses.index)


def _family_of(wording: _Wording, families: list[list[_Wording]]) -> list[_Wording] | None:
    """One dataset's wordings stay different. Among several that fit, that of the same name comes first."""
    for family in sorted(families, key=lambda family: family[0].prompt != wording.prompt):
        is_free = all(other.part != wording.part for other in family)
        if is_free and family[0].is_same_as(wording):
            return family
    return None


def _wordings(responses: pd.DataFrame, datasets: Sequence[Dataset]) -> list[_Wording]:
    attributes = datasets[0].meta.attributes
    asked = responses[[PART, "prompt", "prompt_text", *attributes]].drop_duplicates().fillna("")
    # Sorted, so that a sample of each dataset has the same texts if the whole has.
    sample = asked.sort_values("prompt_text").groupby([PART, "prompt"]).head(_MOST_TEXTS_A_WORDING)
    found = skeletons(sample["prompt_text"].tolist(), sample[attributes])
    by_wording = sample.assign(_skeleton=found).groupby([PART, "prompt"])["_skeleton"].agg(frozenset)
    templates = {dataset.name: dataset.meta.spec.get("prompts") for dataset in datasets}
    wordings = []
    for part, prompt in asked[[PART, "prompt"]].drop_duplicates().itertuples(index=False):
        prompts = templates[part]
        template = prompts.get(prompt) if isinstance(prompts, dict) else None
        wordings.append(_Wording(part, prompt, template, by_wording[part, prompt] - {()}))
    return wordings
