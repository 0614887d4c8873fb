"""The documents that a scenario is played with."""

from collections.abc import Sequence
from contextlib import suppress

from bot.evals.scenario import GivenPassage
from bot.knowledge import KnowledgeBase, add_sample_policy
from bot.knowledge.document import Document, Heading, Paragraph
from bot.ml.embedding import EmbedderUnavailable


async def set_documents(
    base: KnowledgeBase, passages: Sequence[GivenPassage] | None, *, sample: bool
) -> None:
    """They are embedded ahead, so that no scenario's time includes that."""
    for document in base.documents():
        base.remove(document.name)
    if passages is None and sample:
        await add_sample_policy(base)
    for number, passage in enumerate(passages or (), 1):
        title, *headings = passage.source.split(" › ")
        above = [Heading(level, text) for level, text in enumerate([title, *headings], 1)]
        name = f"passage {number}"
        base.add_document(Document([*above, Paragraph(passage.text)], title, passage.link), name, name)
    with suppress(EmbedderUnavailable):  # it has said why, and search goes on by keywords
        await base.get_ready()
