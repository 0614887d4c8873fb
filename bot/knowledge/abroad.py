"""Documents speak of "other countries" where staff name one."""

import re
from collections.abc import Callable

from tools.values.countries import country_code, country_name

_PLACE = re.compile(r"\b(?:to|in|from) ((?:the )?)(?=(\w+(?: \w+){0,2}))", re.IGNORECASE)


def with_other_countries(question: str, is_named: Callable[[str], bool]) -> str:
    """A country that `is_named` in the documents is asked about by that name."""
    for found in _PLACE.finditer(question):
        words = found[2].split()
        for name in (" ".join(words[:count]) for count in (3, 2, 1)):
            is_a_name = len(name) > 3 or name.isupper() or bool(found[1] and name in ("us", "uk", "usa"))
            if is_a_name and (code := country_code(name)):
                spellings = (name, "United States" if code == "US" else country_name(code))
                spelt = next(filter(is_named, spellings), "other countries")
                return f"{question[: found.start(1)]}{spelt}{question[found.end() + len(name) :]}"
    return question
