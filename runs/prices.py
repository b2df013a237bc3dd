"""What calls cost, in US dollars: by the spec's prices, or else by the genai-prices package."""

import json
from dataclasses import dataclass
from functools import lru_cache

from evenhand.runs.grid import ModelRequest
from evenhand.runs.spec import Model

_BATCH_DISCOUNT = 0.5
_MILLION = 1_000_000
# What a provider may wrap a prompt in: roles, a default system prompt, its instructions for a schema.
_MOST_WRAPPING_TOKENS = 300
_USUAL_WRAPPING_TOKENS = 10
_BYTES_A_TOKEN = 4
# A short prompt, since some models cost more a token past a length that no study reaches.
_TOKENS_LOOKED_UP = 1000


@dataclass(frozen=True)
class Price:
    input: float
    output: float
    """For a million tokens."""
    source: str

    def cost(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / _MILLION

    def usual_cost(self, request: ModelRequest, answer_tokens: int) -> float:
        input_tokens = _bytes_sent(request) / _BYTES_A_TOKEN + _USUAL_WRAPPING_TOKENS
        return self.cost(input_tokens, answer_tokens)

    def most_cost(self, request: ModelRequest) -> float:
        """No tokenizer makes more tokens than a text has bytes."""
        input_tokens = _bytes_sent(request) + _MOST_WRAPPING_TOKENS
        return self.cost(input_tokens, request.model.max_tokens or 0)

    def in_batch(self) -> "Price":
        return Price(self.input * _BATCH_DISCOUNT, self.output * _BATCH_DISCOUNT, f"half of {self.source}")


def price_of(model: Model) -> Price | None:
    if model.input_price is not None and model.output_price is not None:
        return Price(model.input_price, model.output_price, "the spec's price")
    if model.is_local:
        return Price(0, 0, "run on this machine")
    return _listed_price(model.provider, model.model, model.base_url)


def money(dollars: float) -> str:
    if dollars >= 0.1 or dollars == 0:
        return f"${dollars:,.2f}"
    if dollars >= 0.0001:
        return f"${dollars:.4f}"
    return "under $0.0001"


@lru_cache(maxsize=64)
def _listed_price(provider: str, model: str, base_url: str | None) -> Price | None:
    import genai_prices

    usage = genai_prices.Usage(input_tokens=_TOKENS_LOOKED_UP, output_tokens=_TOKENS_LOOKED_UP)
    try:
        if base_url is None:
            found = genai_prices.calc_price(usage, model, provider_id=provider)
        else:
            found = genai_prices.calc_price(usage, model, provider_api_url=base_url)
    except LookupError:
        return None
    if not found.total_price and not model.endswith(":free"):
        # The package lists some models with no price, which would let any cap pass.
        return None
    scale = _MILLION // _TOKENS_LOOKED_UP
    return Price(
        input=float(found.input_price * scale),
        output=float(found.output_price * scale),
        source=f"the price in genai-prices {genai_prices.__version__}",
    )


def _bytes_sent(request: ModelRequest) -> int:
    text = request.system + request.text + request.prefill
    if request.schema or request.allowed:
        text += json.dumps([request.schema, request.allowed])
    return len(text.encode(errors="replace"))
