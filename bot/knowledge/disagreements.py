"""Documents that tell staff something else than the rules enforce."""

from bot.knowledge.base import KnowledgeBase
from tools.rules.settings import Returns
from tools.rules.stated_windows import other_window
from tools.values.text import _, joined

_MOST_NAMED = 5


def disagreements(knowledge: KnowledgeBase, rules: Returns) -> list[str]:
    """A sentence for each such document."""
    sentences: list[str] = []
    for document in knowledge.documents():
        for passage in knowledge.passages_of(document.name):
            if other := other_window(rules, f"{passage.source}\n{passage.text}"):
                where = _("Update {document}, at {place}.", document=document.name, place=passage.source)
                sentences.append(joined([where, other]))
                break
    return sentences[:_MOST_NAMED]
