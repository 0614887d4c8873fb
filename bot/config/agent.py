"""The `[agent]` and `[limits]` tables of `countersign.toml`."""

from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field


class Voice(BaseModel, extra="forbid", frozen=True):
    """What the shop adds to the prompt."""

    tone: str = Field("", max_length=500, description="How a hosted model should sound")
    instructions: str = Field("", max_length=4000, description="Added to the prompt")
    signature: str = Field("", max_length=500, description="Goes under a reply or a draft")
    banned_words: tuple[Annotated[str, Field(min_length=1)], ...] = Field((), description="Never in a reply")


class Limits(BaseModel, extra="forbid", frozen=True):
    """Costs are in the currency of the models' configured prices."""

    steps: int = Field(8, ge=1, le=50, description="Model calls in a turn")
    turn_seconds: float = Field(120, gt=0, description="Time for a turn")
    turn_tokens: int = Field(150_000, gt=0, description="Tokens for a turn")
    turn_cost: Decimal | None = Field(None, gt=0, description="Cost of a turn, at your prices")
    channel_daily_cost: Decimal | None = Field(None, gt=0, description="A channel's cost per UTC day")
    read_seconds: float = Field(3, gt=0, le=7, description="Time for one read of the shop")
