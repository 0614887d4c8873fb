"""Divides a message that asks for several things among them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.guided.action import Action
from bot.guided.actions import ACTIONS
from bot.guided.words import Stance, Words

_HAS_ITS_OWN_OBJECT = re.compile(r" (?:the |#|[a-z]\d{6})(?!money|refund|rest|same|right|difference)", re.I)


def prevailing(actions: Sequence[Action], words: Words) -> list[Action]:
    """Without those that are only part of another: "return it and refund her" is one request."""

    def start(action: Action) -> int:
        return found.start() if (found := action.cue.search(words.own)) else len(words.own)

    def is_part_of(action: Action, other: Action) -> bool:
        if other.kind == "errand" and not other.verb:  # what follows is the ticket's or the note's text
            return start(other) < start(action)
        return action.name in other.covers and not stand_apart(action, other, words)

    return sorted((a for a in actions if not any(is_part_of(a, other) for other in actions)), key=start)


def stand_apart(one: Action, other: Action, words: Words) -> bool:
    """As in "return the watch and exchange the lamp"."""
    clauses = [next((c.text for c in words.clauses() if a.cue.search(c.text)), "") for a in (one, other)]
    verbs = [action.cue.search(words.own) for action in (one, other)]
    return clauses[0] != clauses[1] and all(
        v and _HAS_ITS_OWN_OBJECT.match(words.own, v.end()) for v in verbs
    )


def share_of(action: Action, words: Words) -> Words:
    """The clauses from the one that asks for this change up to the one that asks for another."""
    writes = [a for a in ACTIONS if a.kind == "write" and words.stance(a.cue) is Stance.REQUESTED]
    if action not in (writes := prevailing(writes, words)) or len(writes) < 2:
        return words
    owner, own = writes[0], []
    for clause in words.clauses():
        named = [write for write in writes if write.cue.search(clause.text)]
        owner = action if action in named else named[0] if named else owner
        if owner is action:
            own.append(clause.text)
    share = replace(words, own=", ".join(own))
    return share if share.order_ids else replace(share, own=" ".join([share.own, *words.order_ids[:1]]))
