"""The `[agent]` and `[limits]` tables of `countersign.toml`."""

from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field


class Voice(BaseModel, extra="forbid", frozen=True):
    """What the shop adds to the prompt."""

    tone: str = Field(default="", max_length=500)
    instructions: str = Field(default="", max_length=4000)
    signature: str = Field(default="", max_length=500)  # under a drafted reply
    banned_words: tuple[Annotated[str, Field(min_length=1)], ...] = ()


class Limits(BaseModel, extra="forbid", frozen=True):
    """Costs are in the currency of the models' configured prices."""

    steps: int = Field(default=8, ge=1, le=50)
    turn_seconds: float = Field(default=120, gt=0)
    turn_tokens: int = Field(default=150_000, gt=0)
    turn_cost: Decimal | None = Field(default=None, gt=0)
    channel_daily_cost: Decimal | None = Field(default=None, gt=0)
    read_seconds: float = Field(default=3, gt=0, le=7)
