"""`python -m scripts.reference` writes the manual's reference pages from the code and .env.example."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import time
from importlib import import_module
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from bot.agent.plan import PLAN
from bot.config.policy import Policy
from tools import OPERATIONS, TOOLS, Rules
from tools.helpdesks.reading import get_ticket
from tools.rules.settings import STATE_RULES

ROOT = Path(__file__).parents[1]
SHOPS = {"Built-in": "builtin", "Shopify": "shopify", "Medusa": "medusa"}

SETTINGS = """# Settings

Every setting, with its default. `countersign init` writes the required ones, and `countersign doctor`
checks them all. Both files are UTF-8, and are read from the working folder.

## Environment

Put these in `.env`, and restart after a change. The environment wins over the file, and an empty value
counts as unset. A misspelt name or an unreadable line stops the start.

{environment}

## countersign.toml

This file is optional. `retention.trace_days` means the key `trace_days` under `[retention]`; `NAME` is a
channel id, a tool or a name of your own. A running bot follows changes, except under `[models]`. After a
mistake it logs the key and keeps the last good file. Emptying or deleting the file takes a restart.

{policy}

## Rules

[Shop rules](rules.md) explains these. "Strict" shows where `preset = "strict"` differs; keys that you set
win over it.

{rules}

{states}
"""

TOOL_LIST = """# Tools

What the bot can do. Staff never need these names: they ask in plain words. Admins use them in
`countersign.toml`:

```toml
[tools]
off = ["change_order_payment"]
```

Each description is the one that the model reads. A `?` marks an optional argument. `item_ids` has one id
for each unit.

## Look-ups

{read}

## Operations, which need a click

{write}

## Actions that need no click

{low_risk}

`get_ticket` needs [Zendesk](zendesk.md) or [Gorgias](gorgias.md).
[Plug-ins](plug-ins.md) and [MCP servers](mcp.md) can add tools.
"""


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (head, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(head), *lines[1:]])


def environment() -> Iterator[Sequence[str]]:
    """A comment explains the variables directly below it."""
    example = (ROOT / ".env.example").read_text("utf-8")
    variable = r"(?:# )?[A-Z_]+=.*\n"
    for comment, below in re.findall(rf"^((?:(?!{variable})# .*\n)+)((?:{variable})+)", example, re.M):
        pairs = re.findall(r"([A-Z_]+)=(.*)", below)
        meaning = " ".join(line.removeprefix("# ") for line in comment.splitlines())
        yield (
            ", ".join(f"`{name}`" for name, _ in pairs),
            ", ".join(f"`{value}`" for _, value in pairs if value),
            re.sub(r"docs/([\w-]+)\.md", r"[\1](\1.md)", meaning),
        )


def shown(value: object) -> str:
    if isinstance(value, tuple) and value and isinstance(value[0], BaseModel):
        return "examples"
    text = json.dumps(value, default=lambda each: str(each) if isinstance(each, time) else float(each))
    return "" if text in ("null", "[]", "{}", '""') else f"`{text.removesuffix('.0')}`"


def keys(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, str, str]]:
    for name, field in model.model_fields.items():
        key = prefix + name
        if key == "rules.states":
            continue  # the operations declare its keys
        kinds: tuple[Any, ...] = (field.annotation, *get_args(field.annotation))
        inner = next((k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel)), None)
        if field.description:
            default = field.get_default(call_default_factory=True)
            yield key, "required" if field.is_required() else shown(default), field.description
        elif inner is None:
            raise ValueError(f"Give {model.__name__}.{name} a description: the manual prints it.")
        if inner:
            yield from keys(inner, key + (".NAME." if get_origin(field.annotation) is dict else "."))


def settings_page() -> str:
    def value(rules: Rules, key: str) -> object:
        found: object = rules
        for name in key.split(".")[1:]:
            found = getattr(found, name, None)
        return found

    standard, strict = Rules(), Rules(preset="strict")
    policy, rules = [], []
    for key, default, meaning in keys(Policy):
        if key.startswith("rules."):
            differs = value(strict, key) != value(standard, key)
            rules.append((f"`{key}`", default, shown(value(strict, key)) if differs else "", meaning))
        else:
            policy.append((f"`{key}`", default, meaning))
    states = [
        (f"`{name}`", ", ".join(rule.default), "" if rule.strict is None else ", ".join(rule.strict) or "off")
        for name, rule in sorted(STATE_RULES.items())
    ]
    return SETTINGS.format(
        environment=table(("Variable", "Default or example", "Meaning"), environment()),
        policy=table(("Key", "Default", "Meaning"), policy),
        rules=table(("Key", "Default", "Strict", "Meaning"), rules),
        states=table(("Key under `[rules.states]`", "Default", "Strict"), states),
    )


def tools_page() -> str:
    def row(tool: Any) -> list[str]:
        required = tool.parameters["required"]
        arguments = (name if name in required else f"{name}?" for name in tool.parameters["properties"])
        return [f"`{tool.name}({', '.join(arguments)})`", tool.description]

    handled = {
        shop: import_module(f"tools.shops.{folder}.writes.base").writes.kinds
        for shop, folder in SHOPS.items()
    }
    operations = [
        [*row(each), ", ".join(shop for shop in SHOPS if name in handled[shop]) or "any"]
        for name, each in OPERATIONS.items()
    ]
    reads = [tool for tool in TOOLS.values() if tool.effect == "read"]
    actions = [tool for tool in TOOLS.values() if tool.effect == "low_risk"]
    return TOOL_LIST.format(
        read=table(("Tool", "Description"), map(row, [*reads, get_ticket])),
        write=table(("Tool", "Description", "Shops"), operations),
        low_risk=table(("Tool", "Description"), map(row, [*actions, PLAN])),
    )


def pages() -> dict[Path, str]:
    note = "\n<!-- Written by `python -m scripts.reference`. Change the code, not this page. -->\n"
    return {ROOT / "docs/settings.md": settings_page() + note, ROOT / "docs/tools.md": tools_page() + note}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
