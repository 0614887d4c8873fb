"""What the team wants kept beyond one conversation."""

from typing import Annotated, Literal

from pydantic import Field

from tools.core.context import Context, Remembered
from tools.core.tool import tool
from tools.lookups.views import View
from tools.values.result import NotFound, Refusal
from tools.values.text import _


class NotedView(View, frozen=True):
    remembered_for: Literal["customer", "channel"]


class RecallView(View, frozen=True):
    notes: tuple[Remembered, ...]


@tool(effect="low_risk")
async def remember(
    context: Context,
    fact: Annotated[str, Field(max_length=500, description="In staff's own words.")],
    about: Annotated[
        Literal["customer", "channel"] | None,
        Field(description="By default the customer in hand, if there is one."),
    ] = None,
    replaces: Annotated[str | None, Field(description="The earlier note that this one corrects.")] = None,
) -> NotedView:
    """Keep a preference or instruction that staff stated, for later conversations. Never a guess or a
    status.
    """
    if context.notes is None:
        raise Refusal(_("I can't keep notes here."))
    return NotedView(remembered_for=await context.notes.remember(fact, about, replaces))


@tool(effect="low_risk")
async def recall(context: Context, query: Annotated[str, Field(max_length=500)] = "") -> RecallView:
    """Search the notes and past cases of the customer in hand, and this channel's notes, by meaning."""
    found = await context.notes.recall(query) if context.notes else []
    if not found:
        raise NotFound(_("I have no notes or past cases on that."))
    return RecallView(notes=tuple(found))
