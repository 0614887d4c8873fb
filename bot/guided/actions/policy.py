from dataclasses import replace

from bot.guided.action import Action, Case
from bot.guided.names import thing_words
from bot.guided.wording import bullets, our_words, paragraphs
from bot.guided.words import PEOPLE, Words, pattern
from bot.locale import say
from bot.models.protocol import Reply
from tools.lookups.knowledge import KnowledgeView, PassageView
from tools.lookups.policy import PolicyView
from tools.values.text import _

_QUOTED_PASSAGES = 2
_ABOUT_RETURNS = pattern(r"return\w*|(?:go|come|send|sent|take|bring) (?:\S+ ){0,3}back|exchang\w+|refund\w*")
_MAY_ONE = pattern(r"(?:can|could|may) (?:i|we)")  # reads as a polite request, but with no order it asks
_ABOUT_ONE_CASE = pattern(
    r"(?:can|could|would|will) you|(?:where(?:.s| is| are)|status)\b.*\b(?:order|parcel|package|refund|it)"
)
# The enforced rules answer these by themselves.
_ABOUT_THE_RULES = pattern(r"polic(?:y|ies)|window|period|days|how long|rules?|deadline")


async def _answer(case: Case) -> str:
    question = case.request
    calls: list[tuple[str, dict[str, str | None]]] = [("search_knowledge", {"query": _query(question)})]
    if _ABOUT_RETURNS.search(question.own) or "search_knowledge" not in case.tools:
        things = " ".join(thing_words(_ABOUT_THE_RULES.sub(" ", question.own)))
        calls.append(("return_policy", {"category": things[:200] or None}))
    steps = case.call_all([call for call in calls if call[0] in case.tools])
    found = {step.tool: step.result for step in steps if step.status == "ok"}
    rules = _rules(PolicyView.model_validate(found["return_policy"])) if "return_policy" in found else ""
    if "search_knowledge" in found:
        return paragraphs(_passages(KnowledgeView.model_validate(found["search_knowledge"])), rules)
    if failed := [step.refusal for step in steps if step.status == "failed"]:
        return paragraphs(*failed, rules)
    if rules and _ABOUT_THE_RULES.search(question.own):
        return rules
    return paragraphs(
        " ".join([say("The shop's documents don't say."), *(s.reason for s in steps)]).strip(), rules
    )


def or_from_documents(reply: Reply, case: Case) -> Reply:
    """A general question that was taken for something else, and led nowhere, may still be answered there."""
    question = case.request
    if (
        "search_knowledge" not in case.tools
        or not (question.is_question or _MAY_ONE.match(question.own))
        or question.order_ids
        or question.placeholders(*PEOPLE)
        or any(step.status in ("ok", "pending") for step in case.steps if step.tool != "search_knowledge")
        or (reply.asks and _ABOUT_ONE_CASE.search(question.own))
    ):
        return reply
    step = case.call("search_knowledge", query=_query(question))
    if step.status != "ok":
        return reply
    passages = _passages(KnowledgeView.model_validate(step.result))
    return replace(reply, text=paragraphs(passages, reply.text if reply.asks else ""))


def _query(question: Words) -> str:
    return (question.typed if question.is_chinese else question.own)[:500]


def _passages(view: KnowledgeView) -> str:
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
    tools=("search_knowledge", "return_policy"),
    deed=_("search the policies"),
    topic=_("The shop's policies"),
    cue=pattern(
        r"polic(?:y|ies)|warranty|guarantee|returns? (?:window|period|rules?)|(?:return|refund)able|faq"
        r"|restocking|do we (?:offer|accept|allow|take|ship to|deliver to|do|price)|how (?:long|many days) do"
    ),
    run=_answer,
)
