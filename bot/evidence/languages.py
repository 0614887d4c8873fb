"""The words for months and currencies, from Babel's data. They are loaded when first needed."""

from collections import defaultdict
from difflib import SequenceMatcher
from functools import cache

from babel import Locale
from babel.numbers import get_currency_name, get_currency_symbol, get_territory_currencies

from bot.evidence.text import plain

LOCALES = """
    en_GB de_DE de_AT de_CH fr_FR es_ES it_IT nl_NL pt_PT pt_BR pl_PL cs_CZ sk_SK sl_SI hr_HR hu_HU ro_RO
    bg_BG el_GR sv_SE da_DK nb_NO fi_FI is_IS et_EE lv_LV lt_LT tr_TR ru_RU uk_UA ja_JP ko_KR zh_CN
""".split()  # noqa: SIM905
# One for each plural form.
_COUNTS = (1, 2, 5)


@cache
def months() -> dict[str, set[int]]:
    """Croatian's October is Polish's November. A short name ends in a stop, as many are also words."""
    names: dict[str, set[int]] = defaultdict(set)
    for locale in map(Locale.parse, LOCALES):
        for context in ("format", "stand-alone"):
            for width, stop in (("wide", ""), ("abbreviated", ".")):
                for number, name in locale.months[context][width].items():
                    names[plain(name).lower().rstrip(".") + stop].add(number)
                    if locale.language == "en":
                        names[name.lower()].add(number)
    return {**names, "sep": {9}}


@cache
def currencies() -> dict[str, str | None]:
    """Each sign, code and name, with the sign that stands for its kind. None for one such as "kr"."""
    kinds: dict[str, set[str]] = defaultdict(set)
    for code in ("USD", "CAD", "AUD", "NZD", "HKD", "MXN", "INR", "SGD", "AED", "ZAR"):
        kinds[code.lower()].add(_kind(code))
        kinds[_kind(code)].add(_kind(code))
    for locale in map(Locale.parse, LOCALES):
        for code in (*get_territory_currencies(str(locale.territory)), "USD", "EUR"):
            for word in (code, _kind(code), get_currency_symbol(code, locale)):
                kinds[plain(word).lower()].add(_kind(code))
        for count in _COUNTS:
            euro, us, canadian = (get_currency_name(c, count, locale).lower() for c in ("EUR", "USD", "CAD"))
            shared = SequenceMatcher(None, us, canadian).find_longest_match()
            kinds[us[shared.a : shared.a + shared.size].strip(" -")].add("$")  # "dollar", less its country
            kinds[euro].add("€")
    return {word: min(kind) if len(kind) == 1 else None for word, kind in kinds.items() if word}


def _kind(code: str) -> str:
    sign = get_currency_symbol(code, "en_GB")[-1]
    return code.lower() if sign.isalpha() else sign
