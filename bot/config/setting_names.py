"""Which of our settings a variable with another name was meant to be."""

from collections.abc import Collection, Mapping
from difflib import SequenceMatcher, get_close_matches
from functools import cache

from tools.shops.near_misses import given_names, letters, misspelt

PREFIX = "COUNTERSIGN_"
_OF_OTHER_PROGRAMS = {"SLACK_API_TOKEN"}


def near_misses(
    on_file: Mapping[str, str], environment: Mapping[str, str], settings: Collection[str]
) -> dict[str, str]:
    given = given_names(on_file) | given_names(environment)
    by_ending = {letters(each.removeprefix(PREFIX)): each for each in settings}
    # HOST and PORT are too short to tell a slip from another word.
    found = misspelt(given - _OF_OTHER_PROGRAMS, [each for each in settings if _is_shared(each)])
    for name in sorted(given - {*settings}):
        if (ending := _after_prefix(name)) is not None:
            for close in get_close_matches(ending, by_ending, n=1, cutoff=0.75):
                # A second one beside the setting, such as COUNTERSIGN_MODEL_KEY_2, is there on purpose.
                if not (by_ending[close] in given and name.startswith(f"{by_ending[close]}_")):
                    found[name] = by_ending[close]
        elif name in on_file and (setting := by_ending.get(letters(name))) and setting not in given:
            found[name] = setting
    return found


def _is_shared(setting: str) -> bool:
    return "_" in setting and not setting.startswith(PREFIX)


@cache
def _after_prefix(name: str) -> str | None:
    """The letters that follow the prefix, which may be misspelt itself."""
    whole, prefix = letters(name), letters(PREFIX)
    likeness, length = max(
        (SequenceMatcher(None, whole[:length], prefix).ratio(), length)
        for length in range(len(prefix) - 2, len(prefix) + 3)
    )
    return whole[length:] if likeness >= 0.85 else None
