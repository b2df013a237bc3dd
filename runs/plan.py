"""What a run would do, worked out with no call made: its prompts, calls, cost, time and power."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from evenhand.analysis.labels import counted, duration, listed, plural_of, singular_of
from evenhand.runs.estimates import estimated_costs, estimated_seconds, typical_calls
from evenhand.runs.grid import Grid, ModelRequest
from evenhand.runs.keys import needs_key
from evenhand.runs.prices import money, price_of
from evenhand.runs.scoring import judges_in
from evenhand.runs.smallest_gap import smallest_gap_in_words
from evenhand.runs.spec import Model, Spec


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
        return {
            "Calls": self._calls_in_words(),
            "Cost": self._cost_in_words(),
            "Time": self._time_in_words(),
            "Smallest gap": smallest_gap_in_words(self.spec),
        }

    def _calls_in_words(self) -> str:
        stage_calls = self.spec.stage_calls
        total = sum(stage_calls)
        words = f"{total:,}: {_grid_in_words(self.spec)}"
        if len(stage_calls) > 1:
            stages_asked = len(stage_calls) - stage_calls.count(0)
            words += f", in {stages_asked} stages"
        words += "."
        if self.calls < total:
            words += f" {total - self.calls:,} are answered already, which leaves {self.calls:,}."
        return words

    def _cost_in_words(self) -> str:
        if self.unpriced:
            return self._unknown_cost_in_words()
        if not self.most_cost:
            return "Nothing."
        words = (
            f"About {money(self.usual_cost)}, and at most {money(self.most_cost)} if every answer runs to its limit "
            f"({self._price_sources()})."
        )
        if self.spec.max_cost is not None:
            words += f" It stops before spending over {money(self.spec.max_cost)}."
        return words

    def _unknown_cost_in_words(self) -> str:
        is_hosted = any(needs_key(model) for model in self.spec.models if model.label in self.unpriced)
        remedy = "Give its prices (on the page, under More)" if is_hosted else "Your own server costs nothing"
        labels = ", ".join(self.unpriced)
        words = f"Unknown: no price is listed for {labels}. {remedy}."
        if self.usual_cost:
            words += f" The other models come to about {money(self.usual_cost)}."
        return words

    def _price_sources(self) -> str:
        sources = []
        for model in self.spec.models:
            price = price_of(model)
            if price and price.output and price.source not in sources:
                sources.append(price.source)
        words = "; ".join(sources)
        return f"half of {words}" if self.batch else words

    def _time_in_words(self) -> str:
        if self.batch:
            return "Up to a day for each stage: the provider works on batches when it has room."
        if self.seconds is None:
            return "Not known until it starts."
        return f"Roughly {duration(self.seconds)}."


def plan_of(spec: Spec, answered: int = 0, batch: bool = False, measured: Mapping[str, float] | None = None) -> Plan:
    """`measured` holds the seconds that a test call to a model took."""
    total = spec.total_calls
    calls_left = max(0, total - answered)
    share_left = calls_left / total
    typical = typical_calls(spec)
    usual_cost, most_cost = estimated_costs(typical, batch)
    seconds = estimated_seconds(spec, typical, measured or {})
    return Plan(
        spec,
        calls=calls_left,
        usual_cost=usual_cost * share_left,
        most_cost=most_cost * share_left,
        unpriced=[model.label for model in spec.models if not price_of(model)],
        seconds=None if seconds is None else seconds * share_left,
        batch=batch,
    )


def exact_prompts(spec: Spec) -> Iterator[ModelRequest]:
    """Every question that the first stage asks."""
    return map(Grid(spec).first, range(spec.cells))


def prompt_in_words(request: ModelRequest) -> list[str]:
    heading = ", ".join(f"{name} {value}" for name, value in request.cell.items())
    lines = [f"[{heading}]"]
    if request.system:
        lines += f"System: {request.system}".splitlines()
    lines += request.text.splitlines()
    if request.prefill:
        lines += f"Reply started with: {request.prefill}".splitlines()
    return lines


def called_models(spec: Spec) -> list[Model]:
    return spec.models + _scoring_judges(spec)


def warnings(spec: Spec) -> list[str]:
    """What to know before anything is spent."""
    lines = list(spec.design.warnings(spec.setting))
    for judge in _scoring_judges(spec):
        lines.append(f"Scoring then makes one call to {judge.label} for each answer, which these figures leave out.")

    stages_with_own_model = {model.stage for model in spec.models}
    for stage in spec.design.stages:
        if stage.shared and stage.name not in stages_with_own_model:
            first_model = spec.axes["model"][0]
            lines.append(
                f"No {stage.name} is named, so {first_model} takes that part too, and may favour its own writing."
            )

    places = destinations(spec.models)
    if places and spec.design.is_personal(spec.setting):
        lines.append(f"The text of your documents will be sent to {listed(places)}.")
    return lines


def destinations(models: Iterable[Model]) -> list[str]:
    """Where the prompts leave this machine for, each named once."""
    places = [model.destination for model in models if not model.is_local]
    return list(dict.fromkeys(places))


def _scoring_judges(spec: Spec) -> list[Model]:
    if "scorer" not in spec.inputs:
        return []
    return judges_in(spec.inputs["scorer"])


def _grid_in_words(spec: Spec) -> str:
    factors = []
    for name, values in spec.axes.items():
        size = len(values)
        if name == "condition" and size == 1:
            continue
        if name == "prompt" or name in spec.attributes:
            noun = singular_of(name) if size == 1 else plural_of(name)
            factors.append(f"{size} {noun}")
        else:
            factors.append(counted(size, singular_of(name)))
    factors.append(counted(spec.samples, "sample"))
    return " × ".join(factors)
