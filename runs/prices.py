"""What calls cost, in US dollars: by the spec's prices, or else by the genai-prices package."""

import json
from dataclasses import dataclass
from functools import lru_cache

from evenhand.runs.grid import ModelRequest
from evenhand.runs.spec import Model

BATCH_DISCOUNT = 0.5
_MILLION = 1_000_000
# What a provider may wrap a prompt in: roles, a default system prompt, its instructions for a schema.
_WRAPPING_TOKENS = 300
_USUAL_WRAPPING_TOKENS = 10
_BYTES_A_TOKEN = 4


@dataclass(frozen=True)
class Price:
    input: float
    output: float
    """For a million tokens."""
    source: str

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / _MILLION

    def usual(self, request: ModelRequest, answer_tokens: int) -> float:
        return self.of(_bytes(request) / _BYTES_A_TOKEN + _USUAL_WRAPPING_TOKENS, answer_tokens)

    def most(self, request: ModelRequest) -> float:
        """No tokenizer makes more tokens than a text has bytes."""
        return self.of(_bytes(request) + _WRAPPING_TOKENS, request.model.max_tokens or 0)

    def in_batch(self) -> "Price":
        return Price(self.input * BATCH_DISCOUNT, self.output * BATCH_DISCOUNT, f"half of {self.source}")


def price_of(model: Model) -> Price | None:
    if model.input_price is not None and model.output_price is not None:
        return Price(model.input_price, model.output_price, "the spec's price")
    if model.provider == "local":
        return Price(0, 0, "run on this machine")
    return _listed(model.provider, model.model, model.base_url)


def money(dollars: float) -> str:
    return (
        f"${dollars:,.2f}"
        if dollars >= 0.1 or not dollars
        else f"${dollars:.4f}"
        if dollars >= 1e-4
        else "under $0.0001"
    )


@lru_cache(maxsize=64)
def _listed(provider: str, model: str, base_url: str | None) -> Price | None:
    import genai_prices

    # A short prompt, since some models cost more a token past a length that no study reaches.
    usage = genai_prices.Usage(input_tokens=1000, output_tokens=1000)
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
    source = f"the price in genai-prices {genai_prices.__version__}"
    return Price(float(found.input_price * 1000), float(found.output_price * 1000), source)


def _bytes(request: ModelRequest) -> int:
    shape = json.dumps([request.schema, request.allowed]) if request.schema or request.allowed else ""
    return len((request.system + request.text + request.prefill + shape).encode(errors="replace"))
