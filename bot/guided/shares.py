"""Divides a message among the requests in it, so that each is read alone."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bot.guided.action import Action
from bot.guided.actions import ACTIONS, ADDRESS, CANCEL, COMPLETE, CUSTOMER, ORDER, OTHER, REPORT, TRACK
from bot.guided.chooser import Chooser
from bot.guided.follow_ups import only_points
from bot.guided.names import names_any, thing_words
from bot.guided.pasted import as_request
from bot.guided.reasons import DISLIKE, FAULT
from bot.guided.words import Stance, Words, pattern
from tools import find_order_ids

_MOST_PIECES = 80
# Scores from which a clause may ask for a change: that of staff, a customer, and a customer who asks.
_LIKELY, _POSSIBLE, _CONCEIVABLE = 0.4, 0.28, 0.12
_BREAK = re.compile(r"(?<=[.!?;])(?= )|(?=\n)|(?<=[,:])(?= [^[])|(?= (?:and|but|plus|as well as|[-–—]) )")
_WRAPPED = re.compile(r"(?<=[\w,]) *\n(?=[a-z#\[])")
_ENDS_A_SENTENCE = re.compile(r"[.!?;]$")
_LIST_ENTRY = re.compile(
    r"(?i) (?:and |plus |as well as )?(?:#|(?:the|my|her|his|an?|both|one|order|same)\b)"
)
_VERB = pattern(r"i|we|you|is|are|was|were|ha[sd]|have|should|must|can|could|needs?|came|arrived|\w+n't")
_ASKING = pattern(
    r"please|(?:can|could|would|will) (?:you|i|we)|i(?:'d| \w+){0,2} (?:like|want|need|expect|prefer)"
)
_FURTHER = re.compile(
    r"\b(?:also|second(?:ly)?|separate\w*|addition\w*|(?:another|other|more) (?:thing|note|matter)|while"
    r"|as well|p\.?s)\b|^\s*(?:plus\b|[-*•] ?\w|\d[.)])",
    re.IGNORECASE,
)

Goods = Mapping[str, Sequence[str]]  # the names of each order's items


@dataclass(frozen=True)
class Piece:
    """A clause, with what it asks for, if anything."""

    text: str
    sentence: int
    action: Action | None


@dataclass(frozen=True)
class Share:
    words: Words
    heads: Sequence[Piece]  # the pieces that ask
    order_ids: Sequence[str]
    is_plain: bool  # its order and its goods can be read in one way only


def prevailing(actions: Sequence[Action], words: Words) -> list[Action]:
    """Without those that are only part of another: "return it and refund her" is one request."""

    def start(action: Action) -> int:
        return found.start() if (found := action.cue.search(words.own)) else len(words.own)

    def is_part_of(action: Action, other: Action) -> bool:
        return start(other) < start(action) if other.takes_any_text else action.name in other.covers

    return sorted((a for a in actions if not any(is_part_of(a, other) for other in actions)), key=start)


async def pieces_of(words: Words, chooser: Chooser) -> list[Piece]:
    """Empty unless several pieces ask for something."""
    texts = [""]
    for part in _BREAK.split(_WRAPPED.sub(" ", words.own if words.is_chinese else words.typed)):
        last = texts[-1]
        is_a_lead_in = len(last.split()) < 3 and (last.endswith(":") or not find_order_ids(last))
        is_apart = find_order_ids(last) and find_order_ids(part) and thing_words(part)
        is_listed = _has_no_verb(part) and not is_apart
        goes_on = not (part.startswith("\n") or _ENDS_A_SENTENCE.search(last))
        if (goes_on and (is_a_lead_in or is_listed)) or len(texts) == _MOST_PIECES:
            texts[-1] += part
        else:
            texts.append(part)
    pieces: list[Piece] = []
    sentence = 0
    for text in texts if texts[1:] else ():
        sentence += text.startswith("\n") or bool(pieces and _ENDS_A_SENTENCE.search(pieces[-1].text))
        action = await _asked_in(as_request(text.strip()), chooser, bool(words.pasted))
        if pieces and find_order_ids(text) and _has_no_verb(text) and text.startswith((" and", " Same")):
            action = pieces[-1].action or action
        pieces.append(Piece(text, sentence, action))
    asked = [piece.action for piece in pieces if piece.action]
    return pieces if asked[1:] and not (asked[0].takes_any_text and not words.pasted) else []


def _has_no_verb(text: str) -> bool:
    cues = (_VERB, FAULT, *(action.cue for action in ACTIONS if action.has_effect))
    return bool(_LIST_ENTRY.match(text)) and not any(cue.search(text) for cue in cues)


async def _asked_in(words: Words, chooser: Chooser, by_customer: bool) -> Action | None:
    """A form too many costs less than a customer's request that nobody sees."""
    (likeliest, score, _), *_ = ranked = await chooser.rank(words)
    least = Stance.ASKED_ABOUT if by_customer else Stance.CONSIDERED
    if by_customer:  # "from now on" in their words asks for no note
        ranked.sort(key=lambda each: each[0].kind == "errand")
    changes = [a for a in ACTIONS if a.has_effect and not (by_customer and a.takes_any_text)]
    if named := prevailing([a for a in changes if words.stance(a.cue) >= least], words):
        return likeliest if likeliest.opens_form and named[0].name in likeliest.covers else named[0]
    if by_customer and words.placeholders("ADDRESS"):
        return ADDRESS
    if words.rules_out(likeliest.cue) or only_points(words) or len(words.own.split()) < 2:
        return None
    if FAULT.search(words.own) and not _ASKING.search(words.own):
        return REPORT
    is_further = _FURTHER.search(words.own) and words.own.count(" ") > 3
    is_asking = words.is_question or _ASKING.search(words.own) or is_further
    is_pointed = is_asking or words.order_ids or DISLIKE.search(words.own) or words.own.startswith("and ")
    enough = (_CONCEIVABLE if is_pointed else _POSSIBLE) if by_customer else _LIKELY
    if change := next((a for a, each, _ in ranked if a.has_effect and each >= max(enough, score / 2)), None):
        return change
    if is_asking and likeliest.kind != "talk":
        return likeliest
    return OTHER if is_further and score < _LIKELY else None


def divided(words: Words, pieces: Sequence[Piece], goods: Goods) -> list[Share]:
    names = {name for each in goods.values() for name in each}
    groups: list[list[Piece]] = [[]]
    since: list[Piece] = []
    for piece in pieces:
        since.append(piece)
        if piece.action is None:
            continue
        if any(each.action for each in groups[-1]) and _is_new(groups[-1], since, names):
            cut = _cut(groups[-1], since, names)
            groups[-1:] = [groups[-1] + since[:cut], since[cut:]]
        else:
            groups[-1] += since
        since = []
    groups[-1] += since
    shares = [_share(words, group, goods) for group in groups]
    # Goods with no verb of their own may belong to the request beside them: "The lamp too."
    vague = [s for s in shares if not any(a.cue.search(s.words.own) for a in ACTIONS if a.has_effect)]
    unsettled = {each for s in vague if _named(s.heads, names) for each in s.order_ids}
    return [replace(s, is_plain=s.is_plain and unsettled.isdisjoint(s.order_ids)) for s in shares]


def _is_new(group: Sequence[Piece], since: Sequence[Piece], names: set[str]) -> bool:
    action, earlier = since[-1].action, [piece.action for piece in group if piece.action]
    if action is None or set(earlier) <= {OTHER}:
        return action is not OTHER and any(_FURTHER.search(piece.text) for piece in since)
    lead_in = since[_cut(group, since, names) :]
    if _ids(group) and set(_ids(lead_in)) - set(_ids(group)):
        return True
    had, more = _named(group, names), _named(lead_in, names) - _named(group, names)
    if action is not earlier[-1] and (before := _named(group[-1:], names)):
        more |= _named(since[-1:], names) - before
    if any(_FURTHER.search(piece.text) for piece in since) and not {action, *earlier} <= {REPORT, action}:
        return True
    if {ORDER, TRACK, CUSTOMER} & {action} or set(earlier) <= {ORDER, TRACK, CUSTOMER, OTHER}:
        return bool(had and more)
    return not any(action is each or _go_together(action, each) for each in earlier) or bool(
        more and (had or not any(each.fate or each in (action, REPORT) for each in earlier))
    )


def _go_together(*pair: Action) -> bool:
    about_goods = [action for action in pair if action.fate or action is REPORT]
    return len(about_goods) == 2 or any(
        (one.fate or one in (CANCEL, COMPLETE)) and other.name in one.covers
        for one, other in (pair, pair[::-1])
    )


def _cut(group: Sequence[Piece], since: Sequence[Piece], names: set[str]) -> int:
    """Where, among the pieces up to one that asks, its request begins."""
    last = group[-1].sentence
    sentence = [piece for piece in since if piece.sentence == since[-1].sentence]
    free = [piece for piece in since if piece.sentence > last]
    is_whole = _ids(sentence) and _named(sentence, names)
    starts = [
        *(piece for piece in since if _FURTHER.search(piece.text)),
        *(piece for piece in free if set(_ids([piece])) - set(_ids(group)) and _ids(group) and not is_whole),
        *(p for p in free if _named([p], names) - _named(group, names) and not _named(sentence, names)),
        sentence[0] if sentence[0] in free else since[-1],
    ]
    return since.index(starts[0])


def _share(words: Words, group: Sequence[Piece], goods: Goods) -> Share:
    heads = [piece for piece in group if piece.action]
    asking = [piece for piece in group if piece.sentence in {head.sentence for head in heads}]
    own_ids = _ids(heads) or _ids(asking) or _ids(group)
    ids = own_ids or words.order_ids
    ids = [each for each in ids if _named(group, set(goods.get(each, ())))] or ids if not own_ids else ids
    named = _named(group, {name for each in ids for name in goods.get(each, ())})
    text = "".join(piece.text for piece in group).strip()
    share = replace(
        as_request(text), pasted=" ".join(words.placeholders("EMAIL")[:1]) if words.pasted else ""
    )
    is_plain = len(ids) == 1 and len(named) < 2 and bool(own_ids or named or len(words.order_ids) == 1)
    return Share(share, heads, ids, is_plain)


def _ids(pieces: Sequence[Piece]) -> list[str]:
    return list(dict.fromkeys(find_order_ids("".join(piece.text for piece in pieces))))


def _named(pieces: Sequence[Piece], names: set[str]) -> set[str]:
    text = "".join(piece.text for piece in pieces)
    return {name for name in names if names_any(text, [name])}
