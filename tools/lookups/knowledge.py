"""Search in the documents that the shop has added."""

from typing import Annotated

from pydantic import Field

from tools.core.context import Context
from tools.core.tool import tool
from tools.lookups.views import ShortView, View
from tools.rules.stated_windows import other_window
from tools.storage.database import StorageError
from tools.values.personal import FreeText
from tools.values.result import NotFound, Refusal
from tools.values.text import ShownText, _

MOST_PASSAGES = 3


class PassageView(View, frozen=True):
    source: str
    text: FreeText
    link: str | None = None


class KnowledgeView(ShortView, frozen=True):
    say_first: ShownText | None = None  # the enforced rule, where a passage disagrees with it
    passages: tuple[PassageView, ...]  # best first


@tool(effect="read")
async def search_knowledge(
    context: Context,
    query: Annotated[
        FreeText,
        Field(max_length=2000, title=_("a question"), description="One short question, in any language."),
    ],
) -> KnowledgeView:
    """Search the shop's policies and FAQs: opened or used goods, warranty, delivery and the like. Name the
    source in your answer. If the passages don't answer the question, say that the documents don't say.
    """
    try:
        if context.knowledge is None or context.knowledge.is_empty():
            raise NotFound(_("No documents have been added yet, so I can't look that up."))
        found = await context.knowledge.search(query, MOST_PASSAGES)
    except StorageError as error:
        raise Refusal(_("I could not read the shop's documents."), retryable=True) from error
    if not found:
        raise NotFound(_("I found nothing about that in the shop's documents."))
    overruled = (other_window(context.rules.returns, f"{each.source}\n{each.text}") for each in found)
    return KnowledgeView(
        say_first=next(filter(None, overruled), None),
        passages=tuple(PassageView(source=each.source, text=each.text, link=each.link) for each in found),
    )
