"""What really answered for each model of a run, and how, going by the parameters of its first answer."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from evenhand.analysis.labels import listed
from evenhand.runs.journal import read_records

Parameters = dict[str, Any]


def first_parameters(journal: Path, labels: Collection[str]) -> dict[str, Parameters]:
    """By the model's label. A prompt that a filter stopped reached no model, so it counts only while it is alone."""
    first: dict[str, Parameters] = {}
    unanswered = set(labels)
    for record in read_records(journal):
        if record["event"] != "answer" or record["model"] not in unanswered:
            continue
        first[record["model"]] = record["parameters"]
        if record["finish_reason"] != "content_filter" or "served_by" in record["parameters"]:
            unanswered.remove(record["model"])
        if not unanswered:
            break
    return first


def label_in_results(label: str, parameters: Parameters) -> str:
    """An alias, such as an Azure deployment's name, can be that of another model."""
    if not parameters.get("is_alias"):
        return label
    served = parameters["served_by"].rpartition("/")[2]
    return f"{served} (asked as {label.rpartition('/')[2]})"


def how_served(label: str, parameters: Parameters) -> list[str]:
    """Sentences for the dataset's notes."""
    sentences = []
    # Without a server, the run is from before these were recorded, and its notes must stay as they are.
    if "server" in parameters and parameters.get("served_by", label) != label:
        sentences.append(f"The server calls it {parameters['served_by']}.")
    if "effort" in parameters:
        sentences.append(f"The thinking effort asked for was {parameters['effort']}.")
    if "thinking_tokens" in parameters:
        sentences.append(f"It had {parameters['thinking_tokens']:,} more tokens for thinking.")
    other_sampling = parameters.get("other_sampling")
    if other_sampling == "unknown":
        sentences.append("Other sampling settings, such as top-k, were the server's own and are not known.")
    elif other_sampling:
        settings = [f"{name} {value:g}" for name, value in other_sampling.items()]
        sentences.append(f"The server's own sampling was turned off with {listed(settings)}.")
    return sentences
