"""What a model costs, from the price list that `genai-prices` ships. Nothing here uses the network."""

from game.research.llm.call import Endpoint, Price
from game.research.llm.urls import redact_url

SAMPLE_TOKENS = 1000
"""Few enough to be priced below any surcharge for long prompts."""


def find_price(endpoint: Endpoint, *, cached: bool = False) -> Price | None:
    """Return `endpoint.price`, or else the listed price of uncached or `cached` tokens, or None."""
    input_cost = compute_token_cost(endpoint, tokens_in=SAMPLE_TOKENS, cache_read=SAMPLE_TOKENS if cached else 0)
    output_cost = compute_token_cost(endpoint, tokens_out=SAMPLE_TOKENS)
    if endpoint.price or input_cost is None or output_cost is None:
        return endpoint.price
    scale = 1_000_000 / SAMPLE_TOKENS
    return Price(input=round(input_cost * scale, 6), output=round(output_cost * scale, 6))


def compute_token_cost(
    endpoint: Endpoint, *, tokens_in: int = 0, tokens_out: int = 0, cache_read: int = 0, cache_written: int = 0
) -> float | None:
    """Return the cost in dollars, or None if the price is unknown. `endpoint.price` has no cache discount."""
    if endpoint.price:
        return endpoint.price.compute_cost(tokens_in, tokens_out)
    from genai_prices import Usage, calc_price  # The list is slow to load, and most commands never need it.

    usage = Usage(
        input_tokens=tokens_in, output_tokens=tokens_out, cache_read_tokens=cache_read, cache_write_tokens=cache_written
    )
    try:
        if endpoint.base_url:
            return float(calc_price(usage, endpoint.model, provider_api_url=redact_url(endpoint.base_url)).total_price)
        return float(calc_price(usage, endpoint.model, provider_id=endpoint.provider).total_price)
    except LookupError, ValueError:
        return None
