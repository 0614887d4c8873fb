import re
from collections.abc import Iterator

from bot.guided.action import Action, Case
from bot.guided.questions import Question
from bot.guided.wording import bullets, our_words
from bot.guided.words import Words, pattern
from bot.locale import say
from tools.lookups.shipping import QuoteView
from tools.lookups.views import OrderView
from tools.values.countries import country_code, country_of_city
from tools.values.text import _

_TOOL = "quote_shipping"
_KILOGRAMS = {"k": 1, "g": 0.001, "l": 0.45359, "p": 0.45359, "o": 0.02835}  # by a unit's first letter
_NUMBER = r"\d+(?:[.,]\d+)?"
_WEIGHT = pattern(rf"({_NUMBER}) ?-?(kgs?|kilo(?:gram)?s?|g|grams?|lbs?|pounds?|oz|ounces?)")
_IN_THE_US = re.compile(r"\b(?:US|(?i:the us|to us$|the states|usa))\b")


async def _quote(case: Case) -> str:
    said = [each.words for each in reversed(case.said)]
    bare = [f"{each.words.own} kg" for each in case.said if each.answers is Question.WEIGHT]
    weight = next(filter(None, map(_weight, [*(words.text for words in said), *bare])), None)
    place = next((place for words in said for place in _places(words)), None) or _named_place(case)
    if not weight:
        case.ask(Question.WEIGHT, after=say("Send it in kg or lb."))
    if not place:
        case.ask(Question.COUNTRY)
    step = case.call(_TOOL, destination=place, weight_kg=weight)
    if step.suggests == "destination":
        case.ask(Question.COUNTRY)
    if step.status != "ok":
        return step.refusal
    quote = QuoteView.model_validate(step.result)
    heading = say("Rates for {weight} kg:", weight=f"{quote.weight_kg:g}")
    rates = bullets(
        f"{r.service}: **{r.price}**" + (f", {r.transit}" if r.transit else "") for r in quote.rates
    )
    return f"{heading}\n{rates}\n{say('Source: {source}', source=our_words(quote.source))}"


def _weight(text: str) -> float | None:
    if found := _WEIGHT.search(re.sub(r"(?i)half a kilo", "0.5 kg", text)):
        number = re.sub(r",(?=\d{3})", "", found[1]).replace(",", ".")
        return round(float(number) * _KILOGRAMS[found[2][0].lower()], 3)
    return None


def _places(words: Words) -> Iterator[str]:
    """The countries, large cities and addresses in a message, the surest first."""
    text = re.sub(r"(?i)\bfrom \S+", "", words.typed)
    parts = re.findall(r"[^\W\d_]+", text)
    runs = [" ".join(parts[at : at + n]) for n in (3, 2, 1) for at in range(len(parts) - n + 1)]
    for han in re.findall(r"[\u4e00-\u9fff]+", text):
        runs += [han[at : at + n] for n in (5, 4, 3, 2) for at in range(len(han) - n + 1)]
    # Two letters are more often a word than a country's code.
    runs = [run for run in runs if len(run.replace(" ", "")) > 2 or run.lower() == "uk" or not run.isascii()]
    yield from ["USA"] if _IN_THE_US.search(text) else []
    yield from filter(country_code, runs)
    yield from words.placeholders("ADDRESS")
    yield from filter(country_of_city, runs)


def _named_place(case: Case) -> str | None:
    """One that only the tool may know."""
    if order_ids := case.request.order_ids:
        return case.read(OrderView, "get_order", order_id=order_ids[0]).address
    if taken_for_a_name := case.said[-1].words.placeholders("PERSON"):  # as "Jordan" or "Paris" may be
        return taken_for_a_name[0]
    return answer.typed[:200] if (answer := case.answer_to(Question.COUNTRY)) else None


QUOTE = Action(
    name="quote",
    meaning="what it costs to ship a parcel somewhere",
    kind="read",
    tools=(_TOOL,),
    deed=_("quote shipping"),
    topic=_("Shipping rates"),
    asks=(Question.WEIGHT, Question.COUNTRY),
    cue=pattern(
        r"how much (?:\w+ ){0,3}(?:to (?:ship|send|post|mail)|(?:shipping|postage) to)|quote"
        rf"|(?:shipping|delivery) (?:cost|rate|price|estimate)s?|postage (?:to|for)|what(?:'s"
        rf"| is) shipping to|{_WEIGHT.pattern}"
    ),
    run=_quote,
)
