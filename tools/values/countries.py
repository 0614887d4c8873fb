"""Countries as people name them, from the Unicode CLDR data in Babel."""

import unicodedata
from functools import cache

from babel import Locale
from babel.core import get_global

_LANGUAGES = ("zh", "pl", "sv", "da", "pt", "nl", "it", "es", "fr", "de", "en")  # later ones win a clash
_NOT_COUNTRIES = {"EU", "EZ", "UN", "QO", "XA", "XB", "ZZ"}
_ALIASES = {
    "US": ("USA", "United States of America"),
    "GB": ("UK", "Great Britain", "Britain", "England", "Scotland", "Wales", "Northern Ireland"),
    "CN": ("PRC", "People's Republic of China"),
    "NL": ("The Netherlands", "Holland"),
    "CZ": ("Czech Republic",),
    "HK": ("Hong Kong", "香港"),
    "TR": ("Turkey",),
}


def folded(text: str) -> str:
    """Letters and digits only, without case or accents, for comparing what people type."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def country_code(name: str) -> str | None:
    """The two-letter code for a country's name or code."""
    return _codes().get(folded(name))


def country_name(code: str) -> str:
    return "USA" if code == "US" else str(Locale("en").territories[code])


def country_of_city(name: str) -> str | None:
    """Knows the few hundred cities that time zones are named after."""
    return _cities().get(folded(name))


@cache
def _codes() -> dict[str, str]:
    codes = {
        folded(spelling): code
        for language in _LANGUAGES
        for code, name in Locale(language).territories.items()
        if code.isalpha() and code not in _NOT_COUNTRIES
        for spelling in (code, name)
    }
    return codes | {folded(alias): code for code, aliases in _ALIASES.items() for alias in aliases}


@cache
def _cities() -> dict[str, str]:
    in_chinese = Locale("zh").time_zones
    return {
        folded(city): code
        for zone, code in get_global("zone_territories").items()
        if code.isalpha() and code not in _NOT_COUNTRIES
        for city in (zone.rpartition("/")[2], in_chinese.get(zone, {}).get("city"))
        if city
    }
