"""What the words after the slash command ask for."""

import re
import unicodedata
from difflib import get_close_matches

from tools import OPERATIONS, normalize_order_id
from tools.lookups.tracking import possible_tracking_numbers
from tools.model.search import tracking_key

FORMS = tuple(dict.fromkeys(each.command for each in OPERATIONS.values() if each.command))
VERBS = ("order", "customer", "track", *FORMS, "policy", "queue", "report", "memory", "forget", "help")

_OTHER_NAMES = {
    "订单": "order",
    "客户": "customer",
    "物流": "track",
    "退货": "return",
    "取消": "cancel",
    "地址": "address",
    "政策": "policy",
    "待办": "queue",
    "报表": "report",
    "reports": "report",
    "备注": "memory",
    "帮助": "help",
    "tracking": "track",
    "?": "help",
    "--help": "help",
}
_MOST_WORDS = {"order": 3, "track": 3, "customer": 5, "memory": 3, "queue": 1, "report": 4, "help": 1}
_EMAIL = re.compile(r"[^\s@]+@[^\s@]+\.\w+")
_ORDER_WORD = re.compile(r"\A(?:(?:for|of) )?(?:order|订单) ?", re.IGNORECASE)


def first_word(text: str) -> tuple[str, str]:
    first, *rest = text.split(maxsplit=1) or [""]
    first = unicodedata.normalize("NFKC", first).lower().strip("`*_").rstrip(":")
    return _OTHER_NAMES.get(first, first), "".join(rest)


def order_in(text: str) -> str | None:
    """The order id, if the text says no more than that."""
    bare = _ORDER_WORD.sub("", text.strip())
    return normalize_order_id(f"#{bare}" if bare.isdigit() else bare)


def email_in(text: str) -> str | None:
    """The email, if the text says no more than that."""
    found = _EMAIL.fullmatch(text.strip(" `*<>,."))
    return found[0] if found else None


def form_asked_for(text: str) -> str | None:
    """The tool and its subject, as a form's button holds them. With more words, it is one for the agent."""
    verb, rest = first_word(text)
    about, subject = ("customer", email) if (email := email_in(rest)) else ("order", order_in(rest))
    meant = [name for name, each in OPERATIONS.items() if (each.command, each.about) == (verb, about)]
    return f"{meant[0]} {subject}" if meant and subject else None


def understood(text: str) -> tuple[str, str]:
    """The verb and the rest. The verb is empty for a sentence, however that starts."""
    verb, rest = first_word(text)
    if verb and verb not in VERBS:
        if order_in(text):
            return "order", text
        return ("customer", text) if email_in(text) else ("", text)
    if verb == "track" and tracking_key(rest) in map(tracking_key, possible_tracking_numbers(rest.upper())):
        return verb, rest
    if len(rest.split()) > _MOST_WORDS.get(verb, len(rest)):
        return "", text
    return verb or "help", rest


def meant_verb(text: str) -> tuple[str, str] | None:
    """The command behind a typo, and the rest."""
    verb, rest = first_word(text)
    if verb in VERBS or len(rest.split()) > 1 or len(rest) > 200:
        return None
    guesses = get_close_matches(verb, VERBS, n=1, cutoff=0.7)
    return (guesses[0], rest) if guesses else None
