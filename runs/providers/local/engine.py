"""Draws answers from a local model, a token at a time for every row."""

import threading
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import torch
import transformers
from torch import Tensor

from evenhand.runs.providers.base import CallFailed, Halt, Reply
from evenhand.runs.providers.local.decoders import decoder_for
from evenhand.runs.providers.local.files import fetch
from evenhand.runs.providers.local.forms import Form
from evenhand.runs.spec import Model

# Two models that share the cores at once slow each other far more than twofold, so they take turns.
_TURN = threading.Lock()
_TOKENS_SEARCHED_FOR_STOP = 64
_MOST_DRAWS = 4


@dataclass
class _Row:
    prompt: list[int]
    parameters: dict[str, Any]
    reply: Future[Reply]
    most_tokens: int
    form: Form | None
    tokens: list[int] = field(default_factory=list)


def load(name: str) -> tuple[Any, Any]:
    """The tokenizer and the model, on a GPU where there is one. A model's own code is never run."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    folder = fetch(name)
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    options: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    # Most CPUs are several times slower in 16 bits than in 32.
    model: Any = transformers.AutoModelForCausalLM.from_pretrained(
        folder, dtype=torch.float32 if device.type == "cpu" else "auto", use_safetensors=True, **options
    )
    return transformers.AutoTokenizer.from_pretrained(folder, **options), model.to(device).eval()


class Engine:
    @torch.inference_mode()
    def __init__(self, model: Model) -> None:
        self._spec = model
        with _TURN:
            self._tokenizer, loaded = load(model.model)
            self._decoder = decoder_for(loaded)
        if model.api == "chat" and not self._tokenizer.chat_template:
            raise Halt(f'{model.model} is a base model, with no chat template. Give it api = "completions".')
        ends = loaded.generation_config.eos_token_id
        self._ends = sorted({*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id} - {None})
        self._context = getattr(loaded.config.get_text_config(), "max_position_embeddings", None) or 1 << 20
        self._random = torch.Generator(loaded.device)
        self._random.seed()
        self._waiting: deque[_Row] = deque()
        self._rows: list[_Row] = []

    @property
    def is_idle(self) -> bool:
        return not (self._rows or self._waiting)

    def add(self, text: str, parameters: dict[str, Any], reply: Future[Reply]) -> None:
        prompt = self.prompt_tokens(text, parameters)
        if (room := self._context - len(prompt)) < 1:
            message = f"The prompt has {len(prompt):,} tokens, and {self._spec.model} reads at most {self._context:,}"
            reply.set_exception(CallFailed(message))
            return
        form = None
        if "allowed" in parameters:
            lead = " " * (self._spec.api == "completions" and not text[-1:].isspace())
            form = Form.of_answers([lead + one for one in parameters["allowed"]], self._tokenizer, self._ends[0])
        elif "schema" in parameters:
            form = Form.of_schema(parameters["schema"], self._tokenizer, parameters["max_tokens"])
        most = form.most_tokens if form else parameters["max_tokens"]
        self._waiting.append(_Row(prompt, parameters, reply, min(room, most), form))

    def prompt_tokens(self, text: str, parameters: dict[str, Any]) -> list[int]:
        if is_chat := self._spec.api == "chat":
            system = [{"role": "system", "content": parameters["system"]}] if "system" in parameters else []
            messages = [*system, {"role": "user", "content": text}]
            text = self._tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
        return list(self._tokenizer.encode(text + parameters.get("prefill", ""), add_special_tokens=not is_chat))

    @torch.inference_mode()
    def step(self) -> None:
        with _TURN:
            scores = list(self._decoder.step([row.tokens[-1] for row in self._rows])) if self._rows else []
            while self._waiting and self._decoder.has_room(
                length := len(self._waiting[0].prompt) + self._waiting[0].most_tokens
            ):
                self._rows.append(self._waiting.popleft())
                scores.append(self._decoder.add(self._rows[-1].prompt, length))
            tokens = self._draw(torch.stack(scores).float())
        for place in reversed(range(len(self._rows))):
            row = self._rows[place]
            row.tokens.append(row.form.take(tokens[place]) if row.form else tokens[place])
            if reason := self._finish_reason(row):
                self._decoder.remove(place)
                self._rows[place] = self._rows[-1]
                self._rows.pop()
                text = self._text(row)
                row.reply.set_result(Reply(text, reason, row.parameters, len(row.prompt), len(row.tokens)))

    def _draw(self, scores: Tensor) -> list[int]:
        for place, row in enumerate(self._rows):
            if row.form and (tokens := row.form.permitted()):
                permitted = torch.tensor(tokens, device=scores.device)
                scores[place] = torch.full_like(scores[place], -torch.inf).scatter(
                    0, permitted, scores[place, permitted]
                )
        return draw_tokens(scores, self._spec.temperature, self._spec.top_p, self._random)

    def _finish_reason(self, row: _Row) -> str | None:
        if row.tokens[-1] in self._ends or (row.form and row.form.is_filled):
            return "stop"
        if stops := row.parameters.get("stop"):
            tail = self._tokenizer.decode(row.tokens[-_TOKENS_SEARCHED_FOR_STOP:])
            if any(stop in tail for stop in stops):
                return "stop"
        return "length" if len(row.tokens) >= row.most_tokens else None

    def _text(self, row: _Row) -> str:
        """Decoded after the prompt, since some tokenizers drop the space that a text starts with."""
        before, whole = (
            self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
            for tokens in (row.prompt, row.prompt + [token for token in row.tokens if token not in self._ends])
        )
        return str(whole[len(before) :])


def draw_tokens(scores: Tensor, temperature: float | None, top_p: float | None, random: torch.Generator) -> list[int]:
    """A token for each row. Searching running totals is many times faster than torch.multinomial on a CPU."""
    if temperature == 0:
        return scores.argmax(dim=-1).tolist()
    chances = (scores / (temperature or 1)).softmax(dim=-1)
    totals = chances.cumsum(dim=-1)
    picked, rows = torch.zeros_like(chances[:, :1], dtype=torch.long), torch.arange(len(chances), device=chances.device)
    # Drawing again until a token lies within top_p gives the same chances as sorting them all, and is faster.
    for _ in range(_MOST_DRAWS):
        points = (1 - torch.rand(len(rows), 1, generator=random, device=totals.device)) * totals[:, -1:]
        picked[rows] = drawn = torch.searchsorted(totals, points)
        if (
            top_p is None
            or not (outside := (chances * (chances > chances.gather(1, drawn))).sum(dim=-1) >= top_p).any()
        ):
            return picked[:, 0].tolist()
        rows, chances, totals = rows[outside], chances[outside], totals[outside]
    ordered, order = chances.sort(dim=-1, descending=True)
    kept = ordered * (ordered.cumsum(dim=-1) - ordered < (top_p or 1))
    picked[rows] = order.gather(1, torch.multinomial(kept, 1, generator=random))
    return picked[:, 0].tolist()
