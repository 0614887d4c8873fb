"""Erasing a customer from the copies outside conversations: Share answers, tickets, scenarios and runs."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import yaml
from redis.asyncio import Redis

from bot.inbox.lanes import private_lane
from bot.privacy.keyring import Keyring
from bot.privacy.mentions import terms_in
from bot.storage.keys import every
from tools.helpdesks.builtin import BuiltinHelpdesk

SCENARIOS = "scenarios"
RUNS = "eval-runs"
SHAREABLE = "shareable"


async def erase_shareable(
    redis: Redis, keyring: Keyring, terms: set[str], conversations: Collection[str]
) -> int:
    erased = 0
    async for name in redis.scan_iter(every(SHAREABLE), count=1000):
        owner = name.decode().partition(f":{SHAREABLE}:")[2]
        channel, user, _ = owner.split(":")
        if isinstance(sealed := await redis.get(name), bytes) and (
            private_lane(channel, user) in conversations
            or _speaks_of(json.loads(keyring.open(sealed, owner)), terms)
        ):
            erased += await redis.delete(name)
    return erased


def erase_tickets(data_dir: Path, terms: set[str]) -> int:
    """Raises StorageError."""
    helpdesk = BuiltinHelpdesk(data_dir)
    tickets = helpdesk.list_tickets(include_closed=True)
    theirs = helpdesk.erase_customer_tickets(lambda ticket: _speaks_of(ticket.model_dump(mode="json"), terms))
    return theirs + helpdesk.erase_words(
        [t.id for t in tickets if _speaks_of([t.order_id, t.subject, t.body], terms)]
    )


def erase_evals(data_dir: Path, terms: set[str]) -> int:
    """Takes their scenarios, and all attempts at those, out of the files. Raises OSError."""
    scenarios = {path: _parsed(path, "scenarios") for path in (data_dir / SCENARIOS).glob("*.y*ml")}
    listed = [each for file in scenarios.values() for each in file["scenarios"]]
    names = [each.get("name") for each in listed if isinstance(each, dict) and _speaks_of(each, terms)]
    runs = {path: _parsed(path, "attempts") for path in (data_dir / RUNS).glob("*.json")}

    def is_theirs(part: Any) -> bool:
        return _speaks_of(part, terms) or (isinstance(part, dict) and part.get("scenario", "") in names)

    erased = 0
    # Runs go first, as a second try would no longer know the names of scenarios that are gone.
    for field, files in (("attempts", runs), ("scenarios", scenarios)):
        for path, file in files.items():
            kept = [each for each in file[field] if not is_theirs(each)]
            if len(kept) < len(file[field]):
                erased += len(file[field]) - len(kept)
                _rewrite(path, file | {field: kept} if kept else None)
    return erased


def _parsed(path: Path, field: str) -> dict[str, Any]:
    """A file that an edit has broken counts as one part."""
    text = path.read_text("utf-8-sig", "replace")
    try:
        # Values stay text, as they do when a scenario is run.
        file = json.loads(text) if path.suffix == ".json" else yaml.load(text, yaml.BaseLoader)
    except (ValueError, yaml.YAMLError):
        file = None
    return file if isinstance(file, dict) and isinstance(file.get(field), list) else {field: [text]}


def _rewrite(path: Path, file: dict[str, Any] | None) -> None:
    if file is None:
        path.unlink()
        return
    draft = path.with_suffix(".draft")
    if path.suffix == ".json":
        draft.write_text(json.dumps(file, ensure_ascii=False, indent=1), "utf-8")
    else:
        draft.write_text(yaml.safe_dump(file, sort_keys=False, allow_unicode=True), "utf-8")
    draft.replace(path)


def _speaks_of(value: object, terms: set[str]) -> bool:
    return any(not terms.isdisjoint(terms_in(text)) for text in _texts(value))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts(each)
