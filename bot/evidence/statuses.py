"""An order's status, which must be what the shop says in this turn."""

from collections import defaultdict
from collections.abc import Iterator

from bot.evidence.mood import Mention, Mood
from bot.evidence.prose import Prose, Sentence, sentences_of
from bot.evidence.sources import Evidence, children, order_id_of
from bot.evidence.text import pattern, plain
from bot.privacy.scrubbed import Scrubbed, fill
from tools.values.order_ids import normalize_order_id

_STATE = pattern(
    r"""
    \b(?:(?P<pending>pending(?! (?:your |an? |their |the )?(?:approv|confirm|click|review|card|refund|return))
    |(?:awaiting|waiting for) (?:shipment|dispatch|fulfil+ment)|being (?:prepared|packed|processed)
    |unfulfilled)
    |(?P<out_for_delivery>out for delivery)
    |(?P<moving>on (?:its|the|their) way|in transit|en route|with the (?:carrier|courier))
    |(?P<shipped>shipped|dispatched|sent out|left (?:the|our) warehouse|processed|gone out|went out(?! for)
    |(?:(?<=courier )|(?<=carrier ))(?:has )?(?:picked (?:it )?up|collected))
    |(?P<delivered>delivered|arrived(?! (?:at|in) (?:\w+ ){0,3}(?:hub|depot|facility|cent(?:er|re)))
    |left (?:at|on|with|in) (?:\w+ ){1,2}(?:door|doorstep|porch|neighbou?r|mailbox)
    |signed for|dropped off|(?<=he )(?:has )?(?:received|got) (?:it|the \w+))
    |(?P<cancelled>cancell?ed)|(?P<delayed>delayed|held up|running late)|(?P<lost>lost(?! track))
    |(?P<held>on hold|back-?ordered|(?:in|at) customs|returned to sender)
    |(?P<return_requested>return requested)|(?P<exchange_requested>exchange requested))\b
    |(?P<pending_zh>待处理|待发货|等待发货|备货中)|(?P<out_for_delivery_zh>派送中|正在派送)
    |(?P<moving_zh>运输中|运输途中|在路上|在途|配送中)
    |(?P<shipped_zh>(?:已经?|未|没有?)(?:于[^,。]{1,16}?)?(?:发货|发出|寄出)|发货了)
    |(?P<delivered_zh>(?:已经?|未|没有?)(?:[于在][^,。]{1,16}?|被)?(?:签收|送达|送到|到货|妥投)
    |(?:签收|送到|到货)了)
    |(?P<cancelled_zh>已经?被?取消)|(?P<delayed_zh>延误|延迟)|(?P<lost_zh>丢失|丢件)
    """
)
# What else is true of an order or a parcel in each state.
_IMPLIES = {
    "shipped": {"moving"},
    "moving": {"shipped"},
    "out_for_delivery": {"shipped", "moving"},
    "delayed": {"shipped", "moving"},
    "lost": {"shipped"},
    "delivered": {"shipped"},
    "return_requested": {"shipped", "delivered"},
    "exchange_requested": {"shipped", "delivered"},
}
_OTHER_SHOP_WORDS = {
    "packed": {"pending"},
    "fulfilled": {"shipped", "moving"},
    "returned": {"shipped", "delivered", "returned"},
    "partly delivered": {"shipped", "moving", "delivered", "partly"},
}
_PASSING = {"pending", "moving", "out_for_delivery", "delayed"}
_NOT_THE_ORDER = pattern(
    r"""
    (?<!for a )\b(?:refunds?|money|returns?|exchanges?|replacements?|cards?|tickets?|requests?|cancellation
    |approval|changes?|payments?|label|e-?mail|credit|nothing else)\b
    |[$€£][\d.,]+ (?:is|was|has)\b|退款|退货|卡片|工单|补发
    """
)
_NAMES_A_KIND = pattern(r"^(?: or \w+)? (?:orders|ones|items|goods|parcels|packages)\b")
_INDEFINITE = pattern(r"\b(?:an?|for|of|damaged|wrong)(?:,| or)? $")
_HAS_SOME = pattern(r"\b(?:has|have|are|is) (?:\w+ )?$")
_HISTORY = pattern(
    r"\b(?:was|were|went|had been|earlier)\b|\d{4}-\d\d|\d月|\b(?:on|since) \w+ \d|^\W*\w{3,9} \d+\b"
)
_CHINESE_DENIAL = ("未", "没")


def needs_status(reply: str) -> bool:
    """Whether the reply says what state an order is in, or is not in."""
    text = plain(reply)
    return bool(_STATE.search(text)) and any(_statements(sentences_of(text)))


def unfounded_status(prose: Prose, evidence: Evidence) -> Scrubbed | None:
    if not _STATE.search(prose.text):
        return None
    current = current_states(evidence)
    reported: set[str] | None = None
    for state, mention, mood in _statements(prose.own_sentences):
        if mood is Mood.REPORTED:
            reported = _states_in(evidence.text) if reported is None else reported
            if state in reported or mention.is_denied or not mention.words.isascii():
                continue
        orders = mention.sentence.orders_at(mention.start, mention.end, evidence.requested_orders)
        known = [current.get(order_id, set()) for order_id in orders]
        if mood is Mood.DENIED:
            agrees = not any(_rules_out_denial(state, states) for states in known or _only(current))
        elif known:
            agrees = all(_bears_out(state, states, mention) for states in known)
        else:
            agrees = any(_bears_out(state, states, mention) for states in current.values())
        if not agrees:
            return fill(
                'what it says with "{}" is not the status that the shop gave for that order in this turn',
                prose.quote(mention.words),
            )
    return None


def current_states(evidence: Evidence) -> dict[str, set[str]]:
    """By order, all that is true of it and its parcels now."""
    words: dict[str, str] = {}
    states: dict[str, set[str]] = defaultdict(set)
    for result in evidence.fresh:
        for record in result.records:
            if (order_id := order_id_of(record)) and "status" in record and record is not result.body:
                words[order_id] = str(record["status"])
                parcels = [_meaning(str(each.get("status"))) for each in children(record, "parcels")]
                states[order_id].update(*parcels, ["tracked"] if parcels else [])
                if record.get("on_hold"):
                    states[order_id].add("held")
                if parcels and (record.get("not_shipped") or any(each != parcels[0] for each in parcels)):
                    states[order_id].add("partly")
        if result.status == "failed":  # "Order #1 is shipped, and an order can be cancelled only when…"
            for state, mention, mood in _statements(sentences_of(" ".join(result.texts("reason")))):
                for order_id in mention.sentence.orders_at(mention.start, mention.end, []):
                    if mood is Mood.STATED:
                        words.setdefault(order_id, state.replace("_", " "))
    words |= {normalize_order_id(order_id) or order_id: word for order_id, word in evidence.statuses.items()}
    for order_id, word in words.items():
        # "processed" covers a lost parcel too, so a parcel's own status decides whether it moves.
        states[order_id] |= _meaning(word) - ({"moving"} if "tracked" in states[order_id] else set())
    return dict(states)


def _statements(sentences: list[Sentence]) -> Iterator[tuple[str, Mention, Mood]]:
    for sentence in sentences:
        for found in _STATE.finditer(sentence.text):
            mention, state = Mention(sentence, *found.span()), str(found.lastgroup).removesuffix("_zh")
            if mention.mood is Mood.OPEN or _is_about_something_else(mention):
                continue
            is_denied = mention.mood is Mood.STATED and found[0].startswith(_CHINESE_DENIAL)
            yield state, mention, Mood.DENIED if is_denied else mention.mood


def _is_about_something_else(mention: Mention) -> bool:
    if _NAMES_A_KIND.match(mention.tail):
        return mention.is_denied or not _HAS_SOME.search(mention.lead)
    if _INDEFINITE.search(mention.lead):
        return True
    # A list's entry has its subject before the colon: "Return CHG-0001 (Mug): in transit".
    has_subject = mention.lead.strip() not in ("", "not", "尚")
    subject = mention.lead if has_subject else mention.sentence.before(mention.start)[:12]
    is_an_object = mention.words.lower() in ("processed", "shipped", "sent out", "dispatched")
    return bool(_NOT_THE_ORDER.search(subject + (mention.tail[:20] if is_an_object else "")))


def _bears_out(state: str, states: set[str], mention: Mention) -> bool:
    if state in states:
        return True
    around = mention.sentence.before(mention.start) + mention.tail
    return state in _PASSING and "delivered" in states and bool(_HISTORY.search(around))


def _rules_out_denial(state: str, states: set[str]) -> bool:
    return state in states and state not in ("moving", "delayed") and "partly" not in states


def _only(current: dict[str, set[str]]) -> list[set[str]]:
    return list(current.values()) if len(current) == 1 else []


def _meaning(shop_word: str) -> set[str]:
    word = shop_word.lower().replace("_", " ")
    states = _OTHER_SHOP_WORDS.get(word) or _states_in(word)
    implied = () if word in _OTHER_SHOP_WORDS else (_IMPLIES.get(state, set()) for state in states)
    return states.union(*implied, ["partly"] if word.startswith("part") else [])


def _states_in(text: str) -> set[str]:
    return {str(found.lastgroup).removesuffix("_zh") for found in _STATE.finditer(text)}
