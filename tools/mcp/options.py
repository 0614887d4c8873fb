"""The `[mcp.NAME]` tables of `countersign.toml`."""

import re
from collections.abc import Mapping
from hashlib import sha256
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field, model_validator

PREFIX = "mcp_"
LONGEST_NAME = 64  # what the models' APIs take


class ServerOptions(BaseModel, extra="forbid", frozen=True):
    command: tuple[str, ...] = Field(
        (), description="A stdio program and its arguments; each worker runs one"
    )
    env: tuple[str, ...] = Field((), description="The names of the variables that the command is given")
    url: str | None = Field(None, description="In place of a command, a Streamable HTTP endpoint")
    token_variable: str | None = Field(None, description="The variable with that URL's bearer token")
    tools: tuple[str, ...] = Field((), description="The tools that the bot may use")
    read_only: tuple[str, ...] = Field(
        (), description="These need no click. The server's own hints are ignored"
    )
    staff_may_confirm: tuple[str, ...] = Field((), description="These need no approver; the others do")
    timeout_seconds: float = Field(10, gt=0, le=25, description="For one call; at most 25")

    @model_validator(mode="before")
    @classmethod
    def _is_not_in_another_programs_form(cls, table: object) -> object:
        if isinstance(table, dict) and (isinstance(table.get("command"), str) or "args" in table):
            raise ValueError(
                'write the command with its arguments as a list, such as ["python", "server.py"]'
            )
        if isinstance(table, dict) and isinstance(table.get("env"), dict):
            raise ValueError(
                'env lists the names of variables, such as ["CRM_KEY"]; put their values in .env'
            )
        return table

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('give either a command, such as ["python", "server.py"], or a url')
        address = urlsplit(self.url or "")
        if self.url and (address.scheme not in ("http", "https") or not address.hostname):
            raise ValueError("write the whole url, starting with http:// or https://")
        if (self.env and self.url) or (self.token_variable and self.command):
            raise ValueError("env goes with a command, and token_variable with a url")
        if not self.tools or "*" in "".join(self.tools):
            raise ValueError("list the tools that the bot may use under tools, each by its name")
        if unlisted := sorted({*self.read_only, *self.staff_may_confirm} - {*self.tools}):
            raise ValueError(f"{unlisted[0]!r} must be listed under tools too")
        return self

    @property
    def address(self) -> str:
        """Differs when a call would go to another server. A URL or a command may hold a secret."""
        return sha256(repr((self.command, self.env, self.url, self.token_variable)).encode()).hexdigest()[:16]


def tool_name(server: str, tool: str) -> str:
    """What the model and the rest of `countersign.toml` call a server's tool."""
    return PREFIX + re.sub(r"[^a-z0-9]", "_", f"{server}_{tool}".lower())


def tool_names(servers: Mapping[str, ServerOptions]) -> list[str]:
    return [tool_name(server, tool) for server, options in servers.items() for tool in options.tools]


def _with_distinct_names(servers: dict[str, ServerOptions]) -> dict[str, ServerOptions]:
    for server in servers:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", server):
            raise ValueError(f"name the server {server!r} with letters, digits, - and _ only")
    names = tool_names(servers)
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"two tools would both be called {name}; list only one of them")
        if len(name) > LONGEST_NAME:
            raise ValueError(f"{name} is over {LONGEST_NAME} characters; give the server a shorter name")
    return servers


McpOptions = Annotated[dict[str, ServerOptions], AfterValidator(_with_distinct_names)]
