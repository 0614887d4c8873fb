"""Finds the messages in the source, and brings a catalogue up to date with them."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

from bot.locale import FOLDER

MessageId = str | tuple[str, ...]  # a tuple is a singular and its plural

_LITERALS_TAKEN = {"_": 1, "say": 1, "ngettext": 2}


def source_files() -> list[Path]:
    packages = (FOLDER.parents[1] / name for name in ("bot", "tools"))
    return [path for package in packages for path in package.rglob("*.py") if path.parent != FOLDER]


def messages_in(files: Iterable[Path]) -> set[MessageId]:
    """Raises ValueError for a message that is no literal, which pybabel would pass over in silence."""
    messages: set[MessageId] = set()
    unclear = []
    for path in files:
        for call, count in _calls(path):
            words = [each.value for each in call.args[:count] if isinstance(each, ast.Constant)]
            if len(words) == count:
                messages.add(tuple(map(str, words)) if count > 1 else str(words[0]))
            else:
                unclear.append(f"{path}:{call.lineno}")
    if unclear:
        raise ValueError(f"A message must be a literal with named slots: {', '.join(unclear)}")
    return messages


def update(path: Path, messages: Iterable[MessageId]) -> Catalog:
    """Keeps the translations of these messages alone. Sorted and unwrapped, so that changes merge."""
    catalogue = Catalog(locale=path.stem, project="Countersign", header_comment="", fuzzy=False)
    if path.exists():
        with path.open("rb") as file:
            catalogue = read_po(file, path.stem, abort_invalid=True)
    template = Catalog(creation_date=catalogue.creation_date)
    for message in messages:
        template.add(message)
    catalogue.update(template, no_fuzzy_matching=True)
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, no_location=True, sort_output=True, ignore_obsolete=True)
    return catalogue


def untranslated(catalogue: Catalog) -> list[str]:
    return [
        str(each.id)
        for each in catalogue
        if each.id and (each.fuzzy or not (each.string and all(each.string)))
    ]


def _calls(path: Path) -> Iterator[tuple[ast.Call, int]]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Call) and (count := _LITERALS_TAKEN.get(getattr(node.func, "id", ""))):
            yield node, count
