"""What stands beside a placeholder for the model: an address's town, and whose a name or an email is.

Glosses are added on the way to the model and taken off what it writes, so no stored text holds one.
"""

import re

from bot.privacy.known import folded_words, short_form
from bot.privacy.placeholders import CANONICAL
from bot.privacy.vault import Vault

_GLOSSED = re.compile(
    rf"(?P<name>{CANONICAL.pattern}) ?[(（](?P<gloss>(?:[^()（）\n]|\([^()\n]*\)){{1,150}})[)）]"
)
_STATE = re.compile(r", ([A-Z]{2}),? \d{5}(?:-\d{4})?$")
_LINK = re.compile(rf"(?:part )?of {CANONICAL.pattern}")


def glossed(text: str, vault: Vault, *, links: bool) -> str:
    """A tool's result needs no `links`: there, what belongs together stands together."""

    def with_gloss(match: re.Match[str]) -> str:
        gloss = town_of(match[0], vault) or (links and _link(match[0], vault))
        return f"{match[0]} ({gloss})" if gloss else match[0]

    return CANONICAL.sub(with_gloss, text)


def unglossed(text: str, vault: Vault) -> str:
    def bare(match: re.Match[str]) -> str:
        is_gloss = _LINK.fullmatch(match["gloss"]) or is_town_of(match["gloss"], match["name"], vault)
        return match["name"] if is_gloss else match[0]

    return _GLOSSED.sub(bare, text)


def unglossed_argument(text: str, vault: Vault) -> str:
    """A whole address with its town after it, however that is punctuated, is that address."""
    text = unglossed(text, vault)
    found = CANONICAL.search(text)
    return found[0] if found and is_town_of(text.replace(found[0], "", 1), found[0], vault) else text


def town_of(name: str, vault: Vault) -> str:
    entry = vault.entries.get(name)
    if entry is None or entry.kind != "ADDRESS":
        return ""
    if entry.address is None:  # with no street to go by, a name could be taken for part of the town
        return found[1] if (found := _STATE.search(entry.value)) else ""
    # A customer types these too. Without digits and quotes, none holds a street number or breaks JSON.
    parts = (entry.address.city, entry.address.state, entry.address.country)
    plain = (re.sub(r" \d{1,2}$", "", part) for part in parts)  # Dublin 8
    return ", ".join(part for part in plain if re.fullmatch(r'[^\d"\\()\[\]@\x00-\x1f]{1,40}', part))


def is_town_of(text: str, name: str, vault: Vault) -> bool:
    words = set(folded_words(text))
    return bool(words) and words <= set(folded_words(town_of(name, vault)))


def _words(text: str) -> set[str]:
    return set(map(short_form, folded_words(text)))


def _link(name: str, vault: Vault) -> str:
    if (entry := vault.entries.get(name)) is None:
        return ""
    if len(entry.owners) == 1:
        return f"of {entry.owners[0]}"
    if entry.owners or entry.kind not in ("PERSON", "ADDRESS"):
        return ""
    words = _words(entry.value)
    wholes = [
        other
        for other, each in vault.entries.items()
        if each.kind == entry.kind and each.owners and words < _words(each.value)
    ]
    return f"part of {wholes[0]}" if len(wholes) == 1 else ""
