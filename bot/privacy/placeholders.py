"""How a placeholder is written, and the ways in which a model may rewrite one."""

import re
from collections.abc import Collection
from functools import lru_cache

KINDS = frozenset(
    {
        "PERSON",
        "EMAIL",
        "PHONE",
        "ADDRESS",
        "POSTCODE",
        "CUSTOMER",
        "BIRTH_DATE",
        "IBAN",
        "IP",
        "LINK",
        "TEXT",
    }
)
NEVER_KEPT = {"CARD": "(card number removed)", "NATIONAL_ID": "(id number removed)"}
CANONICAL = re.compile(r"\[([A-Z][A-Z0-9_]*)_(\d+)\]")

_WORDS = {"PERSON": "name", "IBAN": "IBAN", "IP": "IP address"}


def placeholder(kind: str, number: int | str) -> str:
    return f"[{kind}_{number}]"


def in_words(kind: str) -> str:
    return _WORDS.get(kind, kind.lower().replace("_", " "))


def lookalikes(kinds: Collection[str]) -> re.Pattern[str]:
    """Matches `[PERSON_1]`, `<person_1>`, `{{Person 1}}`, `【PERSON_1】`, `PERSON_1`, `_PERSON_1_`."""
    return _lookalikes(frozenset(kinds) | KINDS | frozenset(NEVER_KEPT))


@lru_cache(maxsize=32)
def _lookalikes(kinds: frozenset[str]) -> re.Pattern[str]:
    kind = "|".join(sorted(map(re.escape, kinds), key=len, reverse=True))
    return re.compile(
        rf"(?:\\?[\[<{{【［]){{1,2}} ?(?P<kind>{kind})(?:\\?_|[ -])?(?P<number>\d{{1,6}})"
        r" ?(?:\\?[\]>}】］]){1,2}"
        rf"|(?<![A-Za-z0-9_@.])(?P<around>_{{0,2}})(?P<bare_kind>{kind})\\?_(?P<bare_number>\d{{1,6}})"
        r"(?P=around)(?![A-Za-z0-9_@])",
        re.IGNORECASE | re.ASCII,
    )


def canonical(match: re.Match[str]) -> str:
    kind = match["kind"] or match["bare_kind"]
    return placeholder(kind.upper(), int(match["number"] or match["bare_number"]))
