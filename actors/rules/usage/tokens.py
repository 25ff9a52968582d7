"""Tokens by model, and their cost at the user's prices."""

from collections.abc import Iterable, Mapping

from dsh_queue.actors.rules.record import record

MILLION = 1_000_000


@record
class ModelTokens:
    model: str
    """Empty if DSH did not say."""
    input: int = 0
    """Not counting cache hits."""
    output: int = 0
    cached: int = 0


Usage = tuple[ModelTokens, ...]
"""One entry for each model."""


@record
class Price:
    """For a million tokens, in the board's `currency`."""

    input: float
    output: float
    cached: float


def summed(*parts: Iterable[ModelTokens]) -> Usage:
    totals: dict[str, ModelTokens] = {}
    for new in (each for part in parts for each in part):
        old = totals.get(new.model) or ModelTokens(model=new.model)
        totals[new.model] = ModelTokens(
            model=new.model, input=old.input + new.input, output=old.output + new.output, cached=old.cached + new.cached
        )
    return tuple(totals[model] for model in sorted(totals))


def token_count(usage: Usage) -> int:
    return sum(each.input + each.output + each.cached for each in usage)


def cost_of(usage: Usage, prices: Mapping[str, Price]) -> float | None:
    """Of the models that have a price. None if none has one: DSH knows no prices, and we do not guess."""
    costs = [
        (each.input * price.input + each.output * price.output + each.cached * price.cached) / MILLION
        for each in usage
        if (price := prices.get(each.model))
    ]
    return round(sum(costs), 9) if costs else None


def money(amount: float, currency: str) -> str:
    """A todo often costs less than a cent, which two decimals would show as nothing."""
    return f"{amount:,.{2 if amount >= 1 else 4}f} {currency}".strip()
