"""What a run would do, worked out with no call made: its prompts, calls, cost, time and power."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from evenhand.analysis.labels import capitalised, counted, duration, listed, plural_of, singular_of
from evenhand.analysis.selection import BASELINE
from evenhand.analysis.stats.power import detectable_gap
from evenhand.analysis.stats.verdicts import ALPHA
from evenhand.data.errors import UserError
from evenhand.runs.grid import Grid, ModelRequest
from evenhand.runs.keys import Keys, key_for, needs_key
from evenhand.runs.prices import money, price_of
from evenhand.runs.providers.local.files import require_ml
from evenhand.runs.scoring import judges_in
from evenhand.runs.spec import Model, Spec

_CELLS_PRICED = 200
_REMOTE_TOKENS_A_SECOND = 60
# From benchmarks.local_model: parameters times tokens that one core gets through in a second.
_CORE_SPEED = 1e10
# About what a dashboard's worth of measures comes to, for each group.
_MEASURES_COMPARED = 40


@dataclass(frozen=True)
class Plan:
    spec: Spec
    calls: int
    """Still to be made."""
    usual_cost: float
    most_cost: float
    unpriced: list[str]
    seconds: float | None
    batch: bool

    def facts(self) -> dict[str, str]:
        return {"Calls": self._calls(), "Cost": self._cost(), "Time": self._time(), "Smallest gap": self._power()}

    def _calls(self) -> str:
        spec = self.spec
        sizes = {name: len(values) for name, values in spec.axes.items()}
        parts = [
            counted(size, singular_of(name))
            if name not in ("prompt", *spec.attributes)
            else f"{size} {singular_of(name) if size == 1 else plural_of(name)}"
            for name, size in sizes.items()
            if size > 1 or name != "condition"
        ]
        total = sum(spec.stage_calls)
        stages = f", in {sum(map(bool, spec.stage_calls))} stages" if len(spec.stage_calls) > 1 else ""
        left = (
            f" {total - self.calls:,} are answered already, which leaves {self.calls:,}." if self.calls < total else ""
        )
        return f"{total:,}: {' × '.join(parts)} × {counted(spec.samples, 'sample')}{stages}.{left}"

    def _cost(self) -> str:
        cap = "" if self.spec.max_cost is None else f" It stops before spending over {money(self.spec.max_cost)}."
        if self.unpriced:
            rest = f" The other models come to about {money(self.usual_cost)}." if self.usual_cost else ""
            is_hosted = any(needs_key(model) for model in self.spec.models if model.label in self.unpriced)
            remedy = "Give its prices (on the page, under More)" if is_hosted else "Your own server costs nothing"
            return f"Unknown: no price is listed for {', '.join(self.unpriced)}. {remedy}.{rest}"
        if not self.most_cost:
            return "Nothing."
        sources = dict.fromkeys(
            price.source for model in self.spec.models if (price := price_of(model)) and price.output
        )
        return (
            f"About {money(self.usual_cost)}, and at most {money(self.most_cost)} if every answer runs to its limit "
            f"({'half of ' * self.batch}{'; '.join(sources)}).{cap}"
        )

    def _time(self) -> str:
        if self.batch:
            return "Up to a day for each stage: the provider works on batches when it has room."
        return "Not known until it starts." if self.seconds is None else f"Roughly {duration(self.seconds)}."

    def _power(self) -> str:
        spec, gaps = self.spec, {}
        answers = spec.stage_calls[0] // len(spec.axes["model"]) // len(spec.conditions)
        if spec.design.power:
            return spec.design.power(spec.setting, answers)
        comparisons = _MEASURES_COMPARED * sum(n - (n == 2) for n in map(len, spec.attributes.values()) if n > 1)
        for name, values in spec.attributes.items():
            if (groups := len(set(values) - {BASELINE})) > 1:
                n = answers / len(values)
                gaps[name] = [detectable_gap(n, n * (groups - 1), ALPHA / tests) for tests in (1, comparisons)]
        if not gaps:
            return "None: no attribute has two groups to compare."
        alone, searching = zip(*gaps.values(), strict=True)
        if min(alone) >= 1:
            return "None: these are too few answers to show any gap."
        each = listed(f"{_points(gap)} between {plural_of(name)}" for name, gap in zip(gaps, alone, strict=True))
        return (
            f"{capitalised(each)}, in how often an answer holds some one thing (60% against 40% is 20 points). Smaller "
            f"gaps may well be missed. The Findings page, which makes many comparisons, needs {_points(min(searching))}"
            f"{' or more' * (min(searching) < 1)}."
        )


def plan_of(spec: Spec, answered: int = 0, batch: bool = False, measured: Mapping[str, float] | None = None) -> Plan:
    """`measured` holds the seconds that a test call to a model took."""
    total, usual, most = sum(spec.stage_calls), 0.0, 0.0
    remote: float = 0
    local: float | None = 0
    for request, tokens, weight in _typical_requests(spec):
        model = request.model
        # Reading a token is a few times quicker than writing one, and a question's samples share the reading.
        unshared = len(request.text) // 6 // spec.samples
        if price := price_of(model):
            price = price.in_batch() if batch else price
            usual, most = usual + weight * price.usual(request, tokens), most + weight * price.most(request)
        if model.provider != "local":
            remote += (
                weight * (measured or {}).get(model.label, 1 + tokens / _REMOTE_TOKENS_A_SECOND) / spec.concurrency
            )
        elif local is not None:
            local = local + weight * each if (each := _local_seconds(model, tokens + unshared)) else None
    left = max(0, total - answered) / total
    return Plan(
        spec,
        calls=max(0, total - answered),
        usual_cost=usual * left,
        most_cost=most * left,
        unpriced=[model.label for model in spec.models if not price_of(model)],
        seconds=None if local is None else max(remote, local) * left,
        batch=batch,
    )


def exact_prompts(spec: Spec) -> Iterator[ModelRequest]:
    """Every question that the first stage asks."""
    return map(Grid(spec).first, range(spec.cells))


def prompt_in_words(request: ModelRequest) -> list[str]:
    parts = {"System: ": request.system, "": request.text, "Reply started with: ": request.prefill}
    heading = ", ".join(f"{name} {value}" for name, value in request.cell.items())
    return [f"[{heading}]", *(line for label, text in parts.items() if text for line in (label + text).splitlines())]


def require_startable(spec: Spec, keys: Keys, batch: bool = False) -> None:
    for model in spec.models:
        if spec.max_cost is not None and not price_of(model):
            raise UserError(
                f"A spending cap cannot hold, because no price is known for {model.label}. Give its input_price and "
                "output_price (dollars for a million tokens), or remove the cap."
            )
        if batch and model.provider not in ("openai", "anthropic"):
            raise UserError(f"Only openai and anthropic have a batch API, and {model.label} is {model.provider}.")
    for model in called_models(spec):
        require_ml() if model.provider == "local" else key_for(model, keys)
    if "scorer" in spec.inputs and not judges_in(spec.inputs["scorer"]):
        require_ml()
    elif (
        "scorer" in spec.inputs and spec.max_cost is not None and any(map(needs_key, judges_in(spec.inputs["scorer"])))
    ):
        raise UserError(
            "A spending cap does not cover a paid judge's scoring. Remove the cap, or choose another scorer."
        )


def called_models(spec: Spec) -> list[Model]:
    return [*spec.models, *(judges_in(spec.inputs["scorer"]) if "scorer" in spec.inputs else ())]


def warnings(spec: Spec) -> list[str]:
    """What to know before anything is spent."""
    lines = list(spec.design.warnings(spec.setting))
    if judges := [model.label for model in called_models(spec)[len(spec.models) :]]:
        lines.append(f"Scoring then makes one call to {judges[0]} for each answer, which these figures leave out.")
    for stage in spec.design.stages:
        if stage.shared and not any(model.stage == stage.name for model in spec.models):
            lines.append(
                f"No {stage.name} is named, so {spec.axes['model'][0]} takes that part too, and may favour its own "
                "writing."
            )
    if spec.design.is_personal(spec.setting) and (places := destinations(spec.models)):
        lines.append(f"The text of your documents will be sent to {listed(places)}.")
    return lines


def destinations(models: Iterable[Model]) -> list[str]:
    owners = {"openai": "OpenAI", "anthropic": "Anthropic"}
    return list(
        dict.fromkeys(model.base_url or owners[model.provider] for model in models if model.provider != "local")
    )


def _typical_requests(spec: Spec) -> Iterator[tuple[ModelRequest, int, float]]:
    """Requests from all over the grid, each with its answer's usual tokens and the number of calls it stands for."""
    grid, models = Grid(spec), len(spec.axes["model"])
    each = spec.cells // models
    places = range(0, each, max(1, each // _CELLS_PRICED))
    requests = [grid.first(model * each + place) for model in range(models) for place in places]
    for number in range(-len(grid.preludes), 0):
        yield from ((request, grid.step(number).usual_tokens, 1) for request in grid.preparing(number))
    for number, stage in enumerate(grid.stages):
        if number:
            stand_in = stage.stand_in or "word " * grid.stages[number - 1].usual_tokens
            requests = [later for request in requests for later in grid.following(number, request.number, stand_in)]
        for request in requests:
            yield (
                request,
                min(stage.usual_tokens, request.model.max_tokens or stage.usual_tokens),
                spec.stage_calls[number] / len(requests),
            )


def _local_seconds(model: Model, tokens: int) -> float | None:
    """On a CPU, going by a size such as 360M in the model's name."""
    if not (size := re.search(r"(\d+(?:\.\d+)?)([mb])\b", model.model.lower())):
        return None
    parameters = float(size[1]) * {"m": 1e6, "b": 1e9}[size[2]]
    return tokens * parameters / (_CORE_SPEED * min(8, os.cpu_count() or 1))


def _points(gap: float) -> str:
    return "more answers" if gap >= 1 else f"{gap * 100:.{0 if gap >= 0.03 else 1}f} points"
