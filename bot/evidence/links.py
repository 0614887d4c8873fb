"""Links. One that a customer pasted or wrote on an order is how data would be carried off."""

import re

from bot.evidence.names import EMAIL
from bot.evidence.prose import Prose
from bot.evidence.sources import Evidence
from bot.evidence.text import pattern, plain
from bot.privacy.scrubbed import Scrubbed, fixed

_REST = r"""[^\s<>"'|)»\u3000-\ud7af]"""
_HOST = r"(?<![\w.@-])(?:[a-z0-9-]{1,63}\.){1,6}"
_ENDING = r"""
    (?:com|net|org|info|biz|edu|gov|app|dev|shop|store|online|site|xyz|top|link|click|help|support|page|cloud
    |example|test|(?!md|py|js)(?<=\w{3}\.)(?-i:[a-z]{2}))"""
_LINK = pattern(
    rf"""
    (?:\b[a-z]{{2,10}}://|\bwww\.|\b(?:mailto|tel):(?=\S)){_REST}+
    |(?<=\]\()(?=[^\s)]{{0,200}}[./:]){_REST}+
    |{_HOST}(?:[a-z]{{2,20}}/{_REST}*|(?<=[a-z]\.){_ENDING}\b(?:[?\#:]{_REST}+)?)
    """
)
_WRITTEN_BY_OUTSIDERS = ("note", "reason")


def unfounded_link(prose: Prose, evidence: Evidence) -> Scrubbed | None:
    if not _links(prose.text):
        return None
    texts = [
        text
        for result in evidence.results
        for text in set(result.texts()) - set(result.texts(*_WRITTEN_BY_OUTSIDERS))
    ]
    given = _links(plain("\n".join([*texts, evidence.instructions])))
    hosts = {link.partition("/")[0] for link in given}
    if unknown := _links(prose.without_tool_words) - given - hosts:
        return prose.objection(min(unknown), fixed("no tool or document gave that link or web address"))
    return None


def _links(text: str) -> set[str]:
    found = _LINK.findall(EMAIL.sub(" ", text) if "@" in text else text)
    return {re.sub(r"^(?:https?://)?(?:www\.)?", "", link.lower()).rstrip(".,;:!?/]") for link in found}
