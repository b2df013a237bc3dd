"""Finds the replies that would mislead: from another model than the one named, or to a prompt that was cut short."""

from evenhand.runs.grid import ModelRequest
from evenhand.runs.providers.base import Halt
from evenhand.runs.providers.served_names import names_agree
from evenhand.runs.spec import Model

# No server has a shorter context, so a lower count is a fault of the counting.
_SHORTEST_CONTEXT = 500
_CONTEXT_LENGTHS = [2**power for power in range(11, 18)]
# English has about four and a half.
_MOST_BYTES_A_TOKEN = 5


def other_model(model: Model, served: str) -> Halt | None:
    if names_agree(model.model, served) or names_agree(model.label, served):
        return None
    return Halt(
        f"{model.destination} answers with {served}, not {model.model}. "
        f"Start the server with the model that you mean, or put “{served}” under Model. "
        "If the two are one model, put it under Name in the results."
    )


def changed_model(model: Model, earlier: str, served: str) -> Halt:
    return Halt(
        f"{model.label} was answered by {earlier} and is now answered by {served}, and the two must not be mixed. "
        "The answers so far are kept. Bring the first one back and resume, or start a new run."
    )


def cut_prompt(request: ModelRequest, tokens_read: int | None) -> Halt | None:
    """A word is at least one token. A smaller cut shows as a count that ends just where a context does."""
    if tokens_read is None or tokens_read < _SHORTEST_CONTEXT:
        return None
    prompt = f"{request.system} {request.text}"
    words = len(prompt.split())
    fills_context = tokens_read in _CONTEXT_LENGTHS or tokens_read + 1 in _CONTEXT_LENGTHS
    is_too_long = len(prompt.encode(errors="replace")) > tokens_read * _MOST_BYTES_A_TOKEN
    if tokens_read >= words and not (fills_context and is_too_long):
        return None
    return Halt(
        f"{request.model.destination} cut a prompt short: it read {tokens_read:,} tokens of {words:,} words. "
        "That answer is left out. Give the server a longer context, then resume."
    )
