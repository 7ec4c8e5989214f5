"""What the model cost."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from assistants.capabilities.reports.periods import Period, Since
from assistants.capabilities.reports.usage import usage_in
from gateway import spend
from gateway.capability.decorators import query
from gateway.capability.types import Trusted
from gateway.days import Day
from gateway.db import Db
from gateway.language import Phrase

_DECIMALS = 4  # A turn can cost less than a cent.


@dataclass
class ModelSpend:
    name: Trusted
    turns: int
    input_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    output_tokens: int
    cost: Decimal | None


@dataclass
class SpendDay:
    date: date
    cost: Decimal


@dataclass
class Spend:
    since: date
    until: date
    currency: Trusted
    cost: Decimal
    unpriced_models: list[Trusted]
    models: list[ModelSpend]
    days: list[SpendDay]


@query(scopes=["reports:read"], title=Phrase("Model spend", "Gasto en el modelo", "Gasto com o modelo"))
def reports_spend(db: Db, since: Since = None, until: Day | None = None, daily: bool = False) -> Spend:
    """The AI model's tokens, and their estimated cost at list prices. It leaves out `unpriced_models`."""
    period = Period.of(db, since, until)
    usage = usage_in(period)
    by_model = defaultdict(list)
    for used in usage.values():
        for name, figures in used["models"].items():
            by_model[name].append(figures)
    totals = {name: [sum(each) for each in zip(*days, strict=True)] for name, days in by_model.items()}
    models = [_spent(name, *figures) for name, figures in totals.items()]
    return Spend(
        period.since,
        period.until,
        spend.CURRENCY,
        _cost_of(totals),
        [each.name for each in models if each.cost is None],
        sorted(models, key=lambda each: -each.turns),
        [
            SpendDay(day, _cost_of(usage[day]["models"] if day in usage else {}))
            for day in period.days
            if daily
        ],
    )


def _spent(name: str, turns: int, fresh: int, read: int, written: int, output: int) -> ModelSpend:
    cost = spend.cost_of(name, fresh, read, written, output)
    return ModelSpend(name, turns, fresh, read, written, output, cost and round(cost, _DECIMALS))


def _cost_of(models: Mapping[str, Sequence[int]]) -> Decimal:
    costs = (spend.cost_of(name, *tokens) for name, (_, *tokens) in models.items())
    return round(sum(filter(None, costs), Decimal(0)), _DECIMALS)
