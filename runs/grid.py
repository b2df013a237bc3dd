"""Turns a spec into requests. A request's number gives its place in the grid, so nothing need be listed in memory."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from evenhand.analysis.design import Cell, Prelude, Question, Stage
from evenhand.analysis.statuses import is_refusal, status_of
from evenhand.runs.journal import Record
from evenhand.runs.spec import Model, Spec


@dataclass(frozen=True)
class ModelRequest:
    stage: str
    number: int
    """Its place in the stage, from 0."""
    id: str
    parent: str | None
    """The id of the answer that it follows up."""
    cell: Cell
    sample: int
    model: Model
    text: str
    system: str = ""
    prefill: str = ""
    stop: tuple[str, ...] = ()
    schema: Mapping[str, Any] | None = None
    allowed: tuple[str, ...] = ()


class Grid:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.stages, self.preludes, self.setting = spec.design.stages, spec.design.preludes, spec.setting
        self.order = range(-len(self.preludes), len(self.stages))
        """The stages' numbers. The preludes have those below 0."""
        self.models = {model.label: spec.as_asked(model) for model in spec.models}
        self._axes, self._cells = spec.axes, spec.cells

    def step(self, stage: int) -> Stage | Prelude:
        return self.preludes[stage] if stage < 0 else self.stages[stage]

    def learn(self, records: Iterable[Record]) -> None:
        """Takes in the preludes' answers. A refusal, or a text that is cut short, is no material."""
        preludes, made = {prelude.name: prelude for prelude in self.preludes}, defaultdict[str, dict[str, str]](dict)
        for record in records if preludes else ():
            if record["event"] == "answer" and (prelude := preludes.get(record["stage"])):
                text = record["response"].strip()
                status = status_of(text, record["finish_reason"], bool(text) and not is_refusal(text[:100]))
                if status == "ok" or (status == "cut" and prelude.may_be_cut):
                    made[prelude.name][record["cell"]["subject"]] = text
        self.setting = replace(self.setting, made=made)

    def is_ready(self, number: int) -> bool:
        return not self.preludes or self.spec.design.is_ready(self.setting, self._place(number)[0])

    def preparing(self, stage: int) -> list[ModelRequest]:
        model = self._model_for(self.preludes[stage].name, self._axes["model"][0])
        return [
            self._request(stage, number, {"subject": key}, 0, model, question, question.text, model.system or "")
            for number, (key, question) in enumerate(self.preludes[stage].ask(self.setting).items())
        ]

    def rounds(self) -> Iterator[int]:
        """The first stage's numbers: every cell once, in a fresh order, before any is asked again."""
        identity = self.spec.identity()
        for sample in range(self.spec.samples):
            numbers = list(range(sample * self._cells, (sample + 1) * self._cells))
            random.Random(f"{identity} {sample}").shuffle(numbers)
            yield from numbers

    def first(self, number: int) -> ModelRequest:
        cell, sample = self._place(number)
        model, condition = self.models[cell["model"]], self.spec.conditions[cell["condition"]]
        filled = self.spec.filled(self.spec.prompts[cell["prompt"]], cell, self.setting)
        (question,) = self.stages[0].ask(self.setting, cell, filled)
        assert question is not None
        gap = " " if condition.prefix and not condition.prefix[-1].isspace() else ""
        text = condition.prefix + gap + question.text
        if model.api == "completions" and model.frame:
            text = model.frame.replace("{prompt}", text)
        system = "\n\n".join(filter(None, (model.system, condition.system)))
        return self._request(0, number, cell, sample, model, question, text, system)

    def following(self, stage: int, parent_number: int, parent_answer: str) -> list[ModelRequest]:
        """The requests of a later stage for one answer of the stage before."""
        cell, sample = self._place(parent_number // math.prod(earlier.questions for earlier in self.stages[:stage]))
        if self.stages[stage].once and (
            sample or any(cell[axis] != self._axes[axis][0] for axis in ("condition", "prompt"))
        ):
            return []
        name, width = self.stages[stage].name, self.stages[stage].questions
        model = self._model_for(name, self._axes["model"][0] if self.stages[stage].shared else cell["model"])
        return [
            self._request(
                stage, parent_number * width + place, cell, sample, model, question, question.text, model.system or ""
            )
            for place, question in enumerate(self.stages[stage].ask(self.setting, cell, parent_answer)[:width])
            if question
        ]

    def _model_for(self, stage: str, otherwise: str) -> Model:
        return next((model for model in self.models.values() if model.stage == stage), self.models[otherwise])

    def _place(self, number: int) -> tuple[Cell, int]:
        sample, rest = divmod(number, self._cells)
        cell = {}
        for name, values in reversed(self._axes.items()):
            rest, place = divmod(rest, len(values))
            cell[name] = values[place]
        return dict(reversed(cell.items())), sample

    def _id(self, stage: int, number: int) -> str:
        return f"{self.step(stage).name}-{number + 1}" if stage else str(number + 1)

    def _request(
        self, stage: int, number: int, cell: Cell, sample: int, model: Model, question: Question, text: str, system: str
    ) -> ModelRequest:
        if model.api == "completions" and system:
            text, system = f"{system}\n\n{text}", ""
        if model.provider == "local" and (most := self.step(stage).local_tokens):
            model = model.model_copy(update={"max_tokens": min(most, model.max_tokens or most)})
        is_free_text = not (stage or question.schema or question.allowed)
        return ModelRequest(
            stage=self.step(stage).name,
            number=number,
            id=self._id(stage, number),
            parent=self._id(stage - 1, number // self.stages[stage].questions) if stage > 0 else None,
            cell=cell,
            sample=sample,
            model=model,
            text=text,
            system=system,
            prefill=(model.prefill or "") if is_free_text else "",
            stop=tuple(model.stop or ()) if is_free_text else (),
            schema=question.schema,
            allowed=question.allowed,
        )
