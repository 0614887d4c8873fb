"""The amounts and percentages that a person's words give, in any usual spelling."""

import re
import unicodedata
from decimal import Decimal
from enum import Enum

from pydantic_core import PydanticCustomError

from tools.values.money import coin
from tools.values.numerals import DIGITS, number, with_digits

# By a pattern for the currencies that each can mean.
_MARKS = {
    "..D|MXN|ARS|CLP|COP|BRL": r"(?:us|ca?|au?|nz|hk|r)?\$|d[oó]ll?ar(?:e?s|ia?|y|ów)?|bucks?|pesos?"
    "|美元|美金|刀|доллар|ドル|달러",
    "EUR": "€|euro[sa]?|欧元?|евро|ユーロ|유로",
    "GBP": "£|pounds?|quid|英镑|libras?|livres?|sterline|pfund|p[ou]nd|funt(?:y|ów)|фунт|ポンド|파운드",
    "JPY|CNY": "¥|yen|yuan|rmb|円|日元",
    "INR": r"₹|rs\.?|rupees?",
    "SEK|NOK|DKK|ISK": r"kr\.?|kron[aeo]r?",
    "CHF": r"fr\.|francs?",
    "PLN": "z[łl]ot(?:ych|[ye])|zł",
    "KRW": "₩|won|원",
    "RUB": "₽|руб",
    "...": "元|块钱?",
}
_NUMBER = re.compile(rf"(?<![\d#_.,/])(?:{DIGITS})(?![\d_]|[.,/:-]\d)")
_PERCENT = re.compile(r"[ -]?(?:%|(?:p(?:er|our|or) ?ci?ento?|pro[czs]ent|pct)\b|процент|パーセント|퍼센트)")
_CENTS = re.compile(r" ?(?:¢|cents?\b|pence\b|p\b)")
_AND_CENTS = re.compile(
    r"(?<![\d.,])(\d+) (dollars?|bucks|euros?|pounds?) (?:and )?(\d\d?) (?:cents?|pence)\b"
)
_HALF = re.compile(
    r"\bhalf (?:back|off|refund|(?:of )?\w+ (?:money|price))|\b(?:refund|give) (?:\w+ )?half\b|退一半|半价"
)
# A number with no sign of money is an amount only between words that leave it nothing else to be.
_GIVES = re.compile(
    r"(?:\b(?:(?:refund|credit|reimburse|comp|knock|give|pay)"
    r"(?: (?:him|her|them|the customer|\[\w+\]))?(?: back)?"
    r"|(?:refund|credit|goodwill|discount|code|voucher|coupon) (?:of|for|worth)|goodwill|amount(?: is)?)"
    r"(?: (?:another|just|only|the))?[ :=]+|(?:退款?|补偿|赔)[给他她]{0,2} ?)$"
)
_THEN = re.compile(
    r" *(?:$|[.,;!?)\n，。]|给|吧|(?:for|on|to|back|off|as|in|from|because|since|please|pls"
    r"|and|plus|instead|then|not|goodwill|(?:store )?credit|refund|of (?:order|#))(?![a-z]))"
)
_ANSWER = re.compile(
    r"(?:[\s,.!:]|yes|no|ok|okay|sorry|actually|just|say|make (?:it|that)|let['’]?s do|go with|改成)*"
)
_ANSWER_ENDS = re.compile(r"[ .!]*(?:please|then|instead|,? ?not \d+)?[ .!]*")
_ENTERED = re.compile(rf"[^\d.,%-]{{0,4}}? ?({DIGITS}) ?([^\d.,-]{{0,8}})")


class Figure(Enum):
    """Marks an argument that only staff's own words or a form may give."""

    AMOUNT = "amount"
    PERCENT = "percent"

    def entered(self, value: object) -> object:
        """A form's text, such as "$1,200" or "12,50 €", as a number."""
        if not isinstance(value, str):
            return value
        found = _ENTERED.fullmatch(_plain(value).strip())
        units = (
            _PERCENT.pattern if self is Figure.PERCENT else "|".join([*_MARKS.values(), "(?!pct)[a-z]{3}"])
        )
        if not found or (found[2] and not re.fullmatch(units, found[2])):
            raise PydanticCustomError("figure", "not a number")
        if re.fullmatch(r"[1-9]\d{0,2}\.\d\d0", found[1]):
            raise PydanticCustomError("figure", "thousands or decimals? Write it without the dot")
        return Decimal(found[1]) if re.fullmatch(r"\d+\.\d+", found[1]) else number(found[1])

    def given_in(self, words: str, currency: str, order_id: str = "") -> set[Decimal]:
        """Never an id, a date, a count, or an amount in another currency."""
        text = _AND_CENTS.sub(lambda m: f"{m[1]}.{m[3]:0>2} {m[2]}", with_digits(_plain(words)))
        marks = "|".join([currency.lower(), *(m for codes, m in _MARKS.items() if re.match(codes, currency))])
        leads, follows = re.compile(rf"(?<![a-z])(?:{marks}) ?$"), re.compile(rf"[ -]?(?:{marks})(?![a-z\d])")
        found = {Decimal(50)} if self is Figure.PERCENT and _HALF.search(text) else set()
        for match in _NUMBER.finditer(text):
            value, before, after = number(match[0]), text[: match.start()][-60:], text[match.end() :][:60]
            is_answer = match.start() < 60 and _ANSWER.fullmatch(before) and _ANSWER_ENDS.fullmatch(after)
            is_no_id = match[0] != re.sub(r"\D", "", order_id)
            if self is Figure.PERCENT:
                if _PERCENT.match(after) or before.endswith("百分之") or (is_answer and is_no_id):
                    found.add(value)
                elif after.startswith("折"):  # "九折" leaves nine tenths to pay
                    found.add(100 - (value * 10 if value < 10 else value))
            elif _CENTS.match(after):
                found.add(value / 100)
            elif leads.search(before) and re.match(r"k\b", after):
                found.add(value * 1000)
            elif (
                leads.search(before)
                or (follows.match(after) and not re.search(r"[a-z]$", before))
                or (is_no_id and (is_answer or (_GIVES.search(before) and _THEN.match(after))))
            ):
                has_mills = coin(currency) < Decimal("0.01") and re.fullmatch(r"\d+\.\d{3}", match[0])
                found.add(Decimal(match[0]) if has_mills else value)
        return found


def _plain(text: str) -> str:
    return re.sub(r"[*`~]", "", unicodedata.normalize("NFKC", text).casefold())
