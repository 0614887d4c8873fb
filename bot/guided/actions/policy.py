from collections.abc import Sequence
from dataclasses import replace

from bot.guided.action import Action, Case
from bot.guided.actions.catalogue import ASKS_FOR_GOODS, words_beyond
from bot.guided.names import thing_words
from bot.guided.wording import bullets, our_words, paragraphs
from bot.guided.words import PEOPLE, Words, pattern
from bot.locale import say, worded
from bot.models.protocol import Reply
from tools.lookups.knowledge import KnowledgeView, PassageView
from tools.lookups.policy import PolicyView
from tools.values.text import _

_SEARCH, _QUOTED_PASSAGES = "search_knowledge", 2
_SILENT = _("The shop's documents don't say.")
_ABOUT_RETURNS = pattern(r"return\w*|(?:go|come|send|sent|take|bring) (?:\S+ ){0,3}back|exchang\w+|refund\w*")
_MAY_ONE = pattern(r"(?:can|could|may|am) (?:i|we)|\w+\?")  # with no order, these ask
_ABOUT_ONE = pattern(
    r"(?:can|could|would|will) you|(?:where(?:.s| is| are)|status)\b.*\b(?:order|parcel|package|refund|it)"
)
# The enforced rules answer these by themselves.
_ABOUT_THE_RULES = pattern(r"polic(?:y|ies)|window|period|days|how long|rules?|deadline")


async def _answer(case: Case) -> str:
    question = case.request
    calls: list[tuple[str, dict[str, str | None]]] = [(_SEARCH, {"query": _query(question)})]
    if _ABOUT_RETURNS.search(question.own) or _SEARCH not in case.tools:
        things = " ".join(thing_words(_ABOUT_THE_RULES.sub(" ", question.own)))
        calls.append(("return_policy", {"category": things[:200] or None}))
    steps = case.call_all([call for call in calls if call[0] in case.tools])
    found = {step.tool: step.result for step in steps if step.status == "ok"}
    rules = _rules(PolicyView.model_validate(found["return_policy"])) if "return_policy" in found else ""
    if _SEARCH in found:
        return paragraphs(_passages(found[_SEARCH]), rules)
    if failed := [step.refusal for step in steps if step.status == "failed"]:
        return paragraphs(*failed, rules)
    if rules and _ABOUT_THE_RULES.search(question.own):
        return rules
    return paragraphs(" ".join([worded(_SILENT), *(s.reason for s in steps)]).strip(), rules)


def is_general(words: Words) -> bool:
    """A question that names no order and no customer."""
    is_particular = words.order_ids or words.placeholders(*PEOPLE)
    return not is_particular and bool(words.is_question or _MAY_ONE.search(words.own))


def or_from_documents(reply: Reply, case: Case, actions: Sequence[Action]) -> Reply:
    """A general question that was taken for these actions may still be answered there."""
    question, done = case.request.own, {step.tool for step in case.steps if step.status in ("ok", "pending")}
    is_stock = "search_products" in done
    is_answered = not words_beyond(question, reply.text) if is_stock else done - {_SEARCH}
    if is_answered or _SEARCH not in case.tools or (reply.asks and _ABOUT_ONE.search(question)):
        return reply
    step = case.call(_SEARCH, query=_query(case.request))
    is_meant = any(action.kind == "talk" or action.cue.search(question) for action in actions)
    if step.status == "ok":
        rest = reply.text if reply.asks or (is_stock and is_meant) else ""
        return replace(reply, text=paragraphs(_passages(step.result), rest))
    if is_meant or step.status == "failed" or (is_stock and ASKS_FOR_GOODS.search(question)):
        return reply
    return replace(reply, text=paragraphs(worded(_SILENT), "" if is_stock else reply.text))


def _query(question: Words) -> str:
    return (question.typed if question.is_chinese else question.own)[:500]


def _passages(result: object) -> str:
    view = KnowledgeView.model_validate(result)
    return paragraphs(our_words(view.say_first or ""), *map(_quoted, view.passages[:_QUOTED_PASSAGES]))


def _quoted(passage: PassageView) -> str:
    quote = "\n".join(f"> {line}" for line in passage.text.splitlines() if line.strip())
    return f"{quote}\n{say('Source: {source}', source=passage.source)} {passage.link or ''}".strip()


def _rules(policy: PolicyView) -> str:
    heading = say("Return rules for {goods}:", goods=our_words(policy.applies_to))
    return f"{heading}\n{bullets(policy.terms)}\n{say('Source: {source}', source=our_words(policy.source))}"


POLICY = Action(
    name="policy",
    meaning="a general question on the shop's rules, warranty or service",
    kind="read",
    tools=(_SEARCH, "return_policy"),
    deed=_("search the policies"),
    topic=_("The shop's policies"),
    cue=pattern(
        r"polic(?:y|ies)|warranty|guarantee|returns? (?:window|period|rules?)|(?:return|refund)able|faq"
        r"|restocking|do we (?:offer|accept|allow|take|ship to|deliver to|do|price)|how (?:long|many days) do"
    ),
    run=_answer,
)
