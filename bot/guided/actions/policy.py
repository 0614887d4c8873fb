from bot.guided.action import Action, Case
from bot.guided.names import thing_words
from bot.guided.wording import bullets, our_words, paragraphs
from bot.guided.words import pattern
from bot.locale import say
from tools.lookups.knowledge import KnowledgeView, PassageView
from tools.lookups.policy import PolicyView
from tools.values.text import _

_QUOTED_PASSAGES = 2
_ABOUT_RETURNS = pattern(r"return\w*|(?:go|come|send|sent|take|bring) (?:\S+ ){0,3}back|exchang\w+|refund\w*")
# The enforced rules answer these by themselves.
_ABOUT_THE_RULES = pattern(r"polic(?:y|ies)|window|period|days|how long|rules?|deadline")


async def _answer(case: Case) -> str:
    question = case.request
    query = question.typed if question.is_chinese else question.own
    calls: list[tuple[str, dict[str, str | None]]] = [("search_knowledge", {"query": query[:500]})]
    if _ABOUT_RETURNS.search(question.own) or "search_knowledge" not in case.tools:
        things = " ".join(thing_words(_ABOUT_THE_RULES.sub(" ", question.own)))
        calls.append(("return_policy", {"category": things[:200] or None}))
    steps = case.call_all([call for call in calls if call[0] in case.tools])
    found = {step.tool: step.result for step in steps if step.status == "ok"}
    rules = _rules(PolicyView.model_validate(found["return_policy"])) if "return_policy" in found else ""
    if "search_knowledge" in found:
        view = KnowledgeView.model_validate(found["search_knowledge"])
        quoted = map(_quoted, view.passages[:_QUOTED_PASSAGES])
        return paragraphs(our_words(view.say_first or ""), *quoted, rules)
    if failed := [step.refusal for step in steps if step.status == "failed"]:
        return paragraphs(*failed, rules)
    if rules and _ABOUT_THE_RULES.search(question.own):
        return rules
    return paragraphs(
        " ".join([say("The shop's documents don't say."), *(s.reason for s in steps)]).strip(), rules
    )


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
