"""A correction such as "no, it's 12 not 21" replaces the old value."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.memory.conversation import Conversation
from bot.memory.records import StaffMessage
from bot.memory.wording import own_sentences, swapped_value
from bot.privacy.scrubbed import Scrubbed, replaced
from bot.privacy.scrubber import Scrubber


@dataclass(frozen=True)
class Correction:
    source: str  # the message that was wrong
    old: str
    new: str
    before: Scrubbed
    after: Scrubbed

    def applied_to(self, text: Scrubbed) -> Scrubbed:
        return replaced(text, self.before, self.after)


def find_correction(
    text: Scrubbed,
    conversation: Conversation,
    just_before: Sequence[tuple[str, Scrubbed]],
    scrubber: Scrubber,
) -> Correction | None:
    """The sentence of staff's that `text` corrects. `just_before` is what they sent since the last turn.

    The value may be inside a placeholder, where a model could not mend it: a house number, say.
    """
    if (swap := swapped_value(text)) is None:
        return None
    said = [
        (t.source, t.messages[0].text) for t in conversation.turns if isinstance(t.messages[0], StaffMessage)
    ]
    said = [(source, each) for source, each in (*said, *just_before) if swapped_value(each) is None]
    candidates = [(source, sentence) for source, each in said[-1:] for sentence in own_sentences(each)]
    # A single digit could mean anything, so it reaches back no further than the last message.
    if len(swap[0]) > 1:
        candidates[:0] = [(each.source, each.text) for each in conversation.facts.constraints]
    for source, before in reversed(candidates):
        if (after := scrubber.with_value_swapped(before, *swap)) != before:
            return Correction(source, *swap, before, after)
    return None
