import re

from bot.guided.action import Action, Case
from bot.guided.questions import Question
from bot.guided.words import PLACEHOLDER, pattern, without_order_ids
from bot.locale import say
from tools.lookups.calculator import CalculationView
from tools.values.text import _

_N = r"(\d+(?:\.\d+)?)"
# Applied in this order, they turn a sum in words into one in signs.
_REWRITES = (
    (r"[$€£¥]|(?<=\d),(?=\d{3})|\b(?:dollars|bucks|euros|each)\b", ""),
    (r" ?(?:percent|per cent|pct)", "%"),
    (r"\b(?:plus|add to)\b", "+"),
    (r"\b(?:minus|less)\b", "-"),
    (r"\b(?:times|multiplied by)\b|×|(?<=[\d)]) ?x ?(?=[\d(])", "*"),
    (r"\b(?:divided by|over)\b|÷", "/"),
    (rf"{_N}% off(?: of)? {_N}", r"\2 * (1 - \1 / 100)"),
    (rf"{_N} ?([-+]) ?{_N}%", r"\1 * (1 \2 \3 / 100)"),
    (rf"{_N}%(?: \w+)? (?:of|on) ", r"\1 / 100 * "),
    (rf"{_N}%", r"(\1 / 100)"),
    (rf"{_N}(?: [a-z-]+)? (?:at|@) {_N}", r"\1 * \2"),
    (r"(?<=\d)(?:,? and|,) (?=\d)", " + "),
    (r"(?<=\d) [a-z]+ (?=[-+*/] )", " "),
)
_EXPRESSION = re.compile(r"[(\d][\d.() ]*(?:[-+*/][ (]*\d[\d.() ]*)+")


def _expression(text: str) -> str | None:
    """None unless it takes in every number: a part of a sum would give a wrong answer."""
    text = PLACEHOLDER.sub("", without_order_ids(text)).lower()
    for words, signs in _REWRITES:
        text = re.sub(words, signs, text)
    found = _EXPRESSION.search(text)
    return found[0].strip(" .") if found and not re.search(r"\d", text.replace(found[0], "")) else None


async def _calculate(case: Case) -> str:
    if not (expression := _expression(case.said[-1].words.own)):
        case.ask(Question.SUM, after=say("Write it with numbers and + - * /."))
    calculated = case.read(CalculationView, "calculate", expression=expression)
    if calculated.rounded:
        return say("That comes to about **{result}**.", result=calculated.result)
    return say("That comes to **{result}**.", result=calculated.result)


CALCULATE = Action(
    name="calculate",
    meaning="do arithmetic",
    kind="read",
    tools=("calculate",),
    deed=_("calculate it"),
    asks=(Question.SUM,),
    cue=pattern(
        r"calc(?:ulate)?|add up|(?:sum|total) of \$?[\d.]+|[\d.]+ ?(?:[*+×x]|/ |- |plus|minus|times"
        r"|divided by) ?\$?[\d.]+|[\d.]+ ?(?:%|percent) off? \$?[\d.]+"
    ),
    run=_calculate,
)
