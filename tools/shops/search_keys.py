"""The forms in which customers and products are indexed and looked up."""

import re

from tools.values.countries import folded

PHONE_KEY_DIGITS = 7


def name_words(name: str) -> set[str]:
    return {word for part in re.split(r"[\s,-]+", re.sub(r"['’]s\b", "", name)) if (word := folded(part))}


def product_words(text: str) -> set[str]:
    """Roughly singular, so that "watches" finds a watch; "T-shirt" is "t", "shirt" and "tshirt"."""
    words = name_words(text) | {folded(word) for word in text.split()}
    return {re.sub(r"(?:(?<=ch|sh|ss)es|(?<=\w\w[^s])s)$", "", word) for word in words if word}


def phone_digits(phone: str) -> str:
    return re.sub(r"\D", "", phone.replace("(0)", "")).lstrip("0")


def phone_key(phone: str) -> str:
    return phone_digits(phone)[-PHONE_KEY_DIGITS:]


def is_same_phone(one: str, other: str) -> bool:
    """Either may lack its country or area code."""
    shorter, longer = sorted((phone_digits(one), phone_digits(other)), key=len)
    return len(shorter) >= PHONE_KEY_DIGITS and longer.endswith(shorter)


def postcode_key(postcode: str) -> str:
    return folded(re.sub(r"^(\d{5})-\d{4}$", r"\1", postcode.strip()))
