"""What a turn may spend, and what it has spent."""

from dataclasses import dataclass, field
from decimal import Decimal

from bot.config.agent import Limits
from bot.models.protocol import Usage
from tools.values.text import _


@dataclass
class Budget:
    limits: Limits
    spent_today: Decimal = Decimal(0)  # by the channel, before this turn
    steps: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: Decimal = Decimal(0)
    last: Usage = field(default_factory=Usage)

    def charge(self, usage: Usage) -> None:
        self.last = usage
        self.steps += 1
        self.input_tokens += usage.input_tokens
        self.output_tokens += usage.output_tokens
        self.cost += usage.cost

    @property
    def exhausted(self) -> str | None:
        """Why the model may not be called again, as a sentence for staff."""
        limits, smaller = self.limits, _("Try asking for one thing at a time.")
        if (
            limits.channel_daily_cost is not None
            and self.spent_today + self.cost >= limits.channel_daily_cost
        ):
            return _(
                "This channel has reached its daily cost limit for the model, until midnight UTC. "
                "Commands, cards and a bare order id still work."
            )
        if self.steps >= limits.steps:
            return _("I could not finish this in {steps} steps. {advice}", steps=limits.steps, advice=smaller)
        if self.input_tokens + self.output_tokens >= limits.turn_tokens:
            return _(
                "I could not finish this within the limit of {tokens} tokens. {advice}",
                tokens=f"{limits.turn_tokens:,}",
                advice=smaller,
            )
        if limits.turn_cost is not None and self.cost >= limits.turn_cost:
            return _(
                "I could not finish this within the cost limit for one request. {advice}", advice=smaller
            )
        return None
