"""Variables whose names are nearly a setting's. Passed over, they would leave its default in force."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches

# What Kubernetes gives every pod for each Service, such as one called countersign or redis.
_OF_A_SERVICE = re.compile(r".+_(?:SERVICE_(?:HOST|PORT(?:_\w+)?)|PORT_\d+_(?:TCP|UDP|SCTP)(?:_\w+)?)")
_SERVICE_ADDRESS = re.compile(r"(?:tcp|udp|sctp)://")


def letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name)


def given_names(variables: Mapping[str, str | None]) -> set[str]:
    """The names that someone gave a value, in capitals."""
    return {
        name.upper()
        for name, value in variables.items()
        if value and not _OF_A_SERVICE.fullmatch(name) and not _SERVICE_ADDRESS.match(value)
    }


def misspelt(given: Collection[str], settings: Collection[str]) -> dict[str, str]:
    """Each given name with the setting that it stands in for.

    Other programs use SLACK_, REDIS_ or SHOPIFY_ too, so only a slip counts, while its setting is unset.
    """
    by_letters, found = {letters(each): each for each in settings}, {}
    for name in sorted({*given} - {*settings}):
        for close in get_close_matches(letters(name), by_letters, n=1, cutoff=0.87):
            if by_letters[close] not in given and abs(len(close) - len(letters(name))) <= 4:
                found[name] = by_letters[close]
    return found


def corrections(meant: Mapping[str, str]) -> str:
    return " ".join(
        f"{name} is not a setting: rename it to {setting}, or remove it." for name, setting in meant.items()
    )
