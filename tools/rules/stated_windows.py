"""Whether a document promises another return window than the one that is enforced."""

import re

from tools.rules.settings import Days, Returns
from tools.values.countries import folded
from tools.values.numerals import with_digits
from tools.values.text import _

_BACK = r"\b(?:return\w*|exchang\w+|(?:send|sent|go|come) (?:\w+ )?back)\b"
_SPAN = r"(\d{1,4})\)?[ -](?:calendar )?(day|week)s?"
_STATED = re.compile(
    rf"{_BACK}(?:(?!process|issued|refunded|paid|credited)[^.\n]){{0,80}}?"
    rf"\b(?:within|up to|for|is) (?:the )?(?:same |first )?(?:\d+ \()?{_SPAN}"
    rf"|{_SPAN}(?: (?:of|from|after) [^.\n]{{1,40}}?)?(?: to| free|,? (?:you )?(?:can|may))? {_BACK}"
    r"|(\d{1,4}) ?(天|日)[^。\n]{0,12}(?:退货|退换|换货)"
)


def other_window(rules: Returns, text: str) -> str | None:
    """A sentence with both windows, if the text states some and the enforced one is not among them."""
    stated = []
    for found in _STATED.finditer(with_digits(text.lower())):
        count, unit = filter(None, found.groups())
        stated.append(int(count) * (7 if unit == "week" else 1))
    named = [
        (name, days) for name, days in rules.category_window_days.items() if folded(name) in folded(text)
    ]
    for name, days in named or [("", rules.window_days)]:
        if stated and days not in stated:
            when = within(days)
            rule = _("For {category}: {when}.", category=name, when=when) if name else return_term(days)
            return _(
                "{rule} That rule applies, though the document says {days} days.", rule=rule, days=stated[0]
            )
    return None


def return_term(days: Days) -> str:
    return _("Items can be returned or exchanged {when}.", when=within(days))


def within(days: Days) -> str:
    if days == "unlimited":
        return _("at any time after delivery")
    return _("within {days} days of delivery", days=days)
