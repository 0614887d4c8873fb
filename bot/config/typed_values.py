"""Amounts and days as people type them. Each reader raises ValueError with the fix."""

import re

_AMOUNT = re.compile(
    r"(?:[A-Za-z]{0,3}\s?[$€£¥₹₩]?)\s?(\d[\d,.' ]*?)\s?(?:[$€£¥₹₩元]|[A-Za-z]{3}|dollars|euros|pounds|kr|zł)?"
)
_GROUPED = re.compile(r"(\d+|\d{1,3}(?:([,.' ])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,](\d{1,2}))?")


def amount(typed: str) -> str:
    figure = _AMOUNT.fullmatch(typed)
    if not figure or not (parts := _GROUPED.fullmatch(figure[1])):
        raise ValueError("write an amount, such as 100 or $75.50")
    if re.fullmatch(r"\d+\.\d{3}", figure[1]):
        raise ValueError(f"{figure[1]} can be read in two ways; write it without a thousands mark")
    return re.sub(r"\D", "", parts[1]) + (f".{parts[3]}" if parts[3] else "")


def days(typed: str) -> str:
    if typed.lower() in ("unlimited", "no limit", "forever", "不限"):
        return "unlimited"
    if found := re.fullmatch(r"(\d{1,4})[ -]?(d|days?|weeks?|天)?", typed.lower()):
        count = int(found[1]) * (7 if (found[2] or "").startswith("week") else 1)
        if count <= 3650:
            return str(count)
    raise ValueError("write a number of days up to 3650, or `unlimited`")
