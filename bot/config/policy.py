"""`countersign.toml`: the shop's rules, roles and per-channel settings. The file is optional."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from datetime import time
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import structlog
from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator

from bot.config.agent import Limits, Voice
from bot.config.models import ModelOptions
from bot.config.privacy import DetectionOptions
from bot.config.settings import People
from bot.runtime.errors import SetupError, describe_problem
from tools import TOOLS, Rules
from tools.helpdesks.reading import get_ticket
from tools.mcp.options import PREFIX as MCP_PREFIX
from tools.mcp.options import McpOptions, tool_names
from tools.registry.tools import BrokenPlugIn, load_plug_ins
from tools.rules.settings import Days, HolidayWindow

log = structlog.get_logger()
REPORT_TOOL = "get_report"  # always for approvers only
DAY = 86400
ACTION_LIMIT = "limit:"  # with a tool's name, the name of its limit in App Home
Part = TypeVar("Part", bound=BaseModel)
_PASTED = "Curly quotes, no-break spaces and a \\ between double quotes are common causes."


def _known_tool(name: str) -> str:
    if name not in TOOLS and name not in (get_ticket.name, REPORT_TOOL) and not name.startswith(MCP_PREFIX):
        raise ValueError(f"there is no tool called {name!r}; the tools are {', '.join(TOOLS)}")
    return name


def _channel_id(value: str) -> str:
    if not re.fullmatch(r"[CGD][A-Z0-9_]+", value):
        raise ValueError(
            f"{value!r} is not a channel id; it looks like C0123456789 (see the channel's details)"
        )
    return value


ToolName = Annotated[str, AfterValidator(_known_tool)]
ChannelId = Annotated[str, AfterValidator(_channel_id)]


class Table(BaseModel, extra="forbid", frozen=True):
    pass


class Authority(Table):
    """Who may confirm. A key that is left out keeps the value of the wider scope."""

    approvers: People | None = Field(None, description="The approvers here")
    self_approval_limit: Decimal | None = Field(None, ge=0, description="The limit here")


class ApprovalOptions(Table):
    self_approval_limit: Decimal | None = Field(None, ge=0, description="Replaces the environment's")
    change_rules_in_slack: bool = Field(True, description="Approvers may change rules in App Home")
    channel: ChannelId | None = Field(None, description="Also gets the cards that need an approver")
    remind_after_minutes: float = Field(60, gt=0, description="When a waiting card gets a reminder")
    backup: People = Field((), description="Members or groups who may confirm a neglected card")
    backup_after_minutes: float = Field(240, gt=0, description="When the backup is called")
    actions: dict[ToolName, Authority] = {}


class ToolOptions(Table):
    off: tuple[ToolName, ...] = Field((), description="Tools that nobody may use")
    approvers_only: tuple[ToolName, ...] = Field(
        (), description="Only approvers may ask for or confirm these"
    )


class ChannelOptions(Authority):
    tools: tuple[ToolName, ...] | None = Field(None, description="The only tools in this channel")
    shared_history: bool = Field(False, description="All its threads share one history")
    actions: dict[ToolName, Authority] = {}


class HandOffOptions(Table):
    people: People = Field((), description="Who gets hand-offs; by default the approvers")
    channel: ChannelId | None = Field(None, description="Where they go; by default the thread")


def _without_zone(at: time) -> time:
    if at.tzinfo:
        raise ValueError("give the time alone, such as 08:00; the shop's time zone applies")
    return at


class WatchOptions(Table):
    channel: ChannelId | None = Field(None, description="Gets the list of what to follow up each morning")
    post_at: Annotated[time, AfterValidator(_without_zone)] = Field(
        time(8), description="When, in the shop's time zone"
    )
    return_days: int = Field(14, gt=0, le=3650, description="Until a return that is not back is listed")
    ship_days: int = Field(3, gt=0, le=3650, description="Until a replacement that has not shipped is")
    hold_days: int = Field(3, gt=0, le=3650, description="Until a hold is")


class Retention(Table):
    conversation_days: float = Field(7, gt=0, le=3660, description="For history, after its last message")
    notes_days: float = Field(365, gt=0, le=3660, description="For notes and past cases")
    audit_days: float = Field(730, gt=0, le=36600, description="For the audit trail")
    trace_days: float = Field(7, gt=0, le=3660, description="For traces")
    max_traces: int = Field(20_000, gt=0, le=10_000_000, description="Past this, the oldest go")

    @property
    def trace_seconds(self) -> int:
        return max(1, round(self.trace_days * DAY))

    @property
    def conversation_seconds(self) -> int:
        return max(1, round(self.conversation_days * DAY))

    @property
    def notes_seconds(self) -> int:
        return max(1, round(self.notes_days * DAY))

    @property
    def audit_seconds(self) -> int:
        return max(1, round(self.audit_days * DAY))


_ANY_CHANNEL = ChannelOptions()


class Policy(Table):
    format: Literal[1] = Field(1, description="This file's version")
    rules: Rules = Field(default_factory=Rules)
    privacy: DetectionOptions = DetectionOptions()
    agent: Voice = Voice()
    models: ModelOptions = ModelOptions()
    limits: Limits = Limits()
    approvals: ApprovalOptions = ApprovalOptions()
    tools: ToolOptions = ToolOptions()
    hand_off: HandOffOptions = HandOffOptions()
    watch: WatchOptions = WatchOptions()
    retention: Retention = Retention()
    channels: dict[ChannelId, ChannelOptions] = {}
    mcp: McpOptions = {}

    @model_validator(mode="after")
    def _names_allowed_mcp_tools(self) -> Self:
        """A misspelt name would leave the tool without the limit that was meant for it."""
        named = [*self.tools.off, *self.tools.approvers_only, *self.approvals.actions]
        named += [name for each in self.channels.values() for name in (*(each.tools or ()), *each.actions)]
        allowed = tool_names(self.mcp)
        for name in named:
            if name.startswith(MCP_PREFIX) and name not in allowed:
                raise ValueError(
                    f"there is no tool called {name!r}; the MCP tools are {', '.join(allowed) or 'none'}"
                )
        return self

    def channel(self, channel_id: str) -> ChannelOptions:
        return self.channels.get(channel_id) or _ANY_CHANNEL

    def allows(self, tool: str, channel_id: str, *, approver: bool) -> bool:
        listed = self.channel(channel_id).tools
        if tool in self.tools.off or (listed is not None and tool not in listed):
            return False
        return approver or tool not in (*self.tools.approvers_only, REPORT_TOOL)


class RuleChange(Table):
    by: str
    before: str | None  # as in `_entries`, and empty if there was no such entry. None is the file's value


class Adjusted(Table):
    """What approvers have changed from App Home. It wins over the file; None leaves the file's value."""

    window_days: Days | None = None
    category_window_days: dict[str, Days] | None = None
    excluded_categories: tuple[str, ...] | None = None
    holiday_windows: tuple[HolidayWindow, ...] | None = None
    fee: Decimal | None = None
    fee_percent: Decimal | None = None
    self_approval_limit: Decimal | None = Field(default=None, ge=0)
    action_limits: dict[str, Decimal | None] = {}  # here None takes the file's limit away
    tone: str | None = None
    signature: str | None = None
    banned_words: tuple[str, ...] | None = None
    customer_emails: bool | None = None
    changes: dict[str, RuleChange] = {}  # who last changed each entry

    def over(self, policy: Policy) -> Policy:
        if not policy.approvals.change_rules_in_slack:
            return policy
        actions = dict(policy.approvals.actions)
        for name, limit in self.action_limits.items():
            actions[name] = actions.get(name, Authority()).model_copy(update={"self_approval_limit": limit})
        rules = _with(
            policy.rules,
            returns=_with(policy.rules.returns, **dict(self)),
            customers=_with(policy.rules.customers, emails=self.customer_emails),
        )
        approvals = _with(policy.approvals, self_approval_limit=self.self_approval_limit, actions=actions)
        return _with(policy, rules=rules, approvals=approvals, agent=_with(policy.agent, **dict(self)))

    def with_values(self, values: Mapping[str, Any], filed: Mapping[str, Any]) -> "Adjusted":
        """A value that is the file's follows the file again."""
        update, limits = {}, dict(self.action_limits)
        for name, value in values.items():
            is_filed = value == filed[name] and (not isinstance(value, dict) or [*value] == [*filed[name]])
            if not name.startswith(ACTION_LIMIT):
                update[name] = None if is_filed else value
            elif is_filed:
                limits.pop(name.removeprefix(ACTION_LIMIT), None)
            else:
                limits[name.removeprefix(ACTION_LIMIT)] = value
        return self.model_copy(update=update | {"action_limits": limits})

    def after(self, earlier: "Adjusted", user: str, on_file: Policy) -> "Adjusted":
        """These rules, with a record of what the user changed in the earlier ones."""
        filed, old, new = (_entries(each) for each in (on_file, earlier.over(on_file), self.over(on_file)))
        changes = dict(earlier.changes)
        for entry in old.keys() | new.keys():
            was = old.get(entry, "")
            if was != new.get(entry, "") and not (entry in changes and changes[entry].by == user):
                changes[entry] = RuleChange(by=user, before=None if was == filed.get(entry, "") else was)
        return self.model_copy(update={"changes": changes})

    def without_changes_by(self, people: Collection[str] | None, on_file: Policy) -> Policy:
        """None stands for everyone."""
        if people is None:
            return on_file
        filed, entries = _entries(on_file), _entries(self.over(on_file))
        for entry, change in self.changes.items():
            if change.by in people:
                entries[entry] = filed.get(entry, "") if change.before is None else change.before
        return _from_entries(entries).over(
            self.over(on_file).model_copy(update={"approvals": on_file.approvals})
        )


def _with(part: Part, /, **values: Any) -> Part:
    """With those of the values that it has a field for, and that are not None."""
    known = type(part).model_fields
    return part.model_copy(update={k: v for k, v in values.items() if k in known and v is not None})


def _figure(amount: Decimal | None) -> str:
    return "" if amount is None else f"{amount.normalize():f}"


def _entries(policy: Policy) -> dict[str, str]:
    """What App Home can loosen, in pieces so small that changing one endorses no other."""
    returns, limit = policy.rules.returns, policy.approvals.self_approval_limit
    actions = policy.approvals.actions
    return {
        "limit": _figure(limit),
        "fee": _figure(returns.fee),
        "fee_percent": _figure(returns.fee_percent),
        **{ACTION_LIMIT + name: _figure(each.self_approval_limit) for name, each in actions.items()},
        **{f"holiday:{each.model_dump_json()}": "yes" for each in returns.holiday_windows},
        "window": str(returns.window_days),
        "precedence": "\n".join(returns.category_window_days),
        **{f"window:{name}": str(days) for name, days in returns.category_window_days.items()},
        **{f"excluded:{name}": "yes" for name in returns.excluded_categories},
    }


def _from_entries(entries: dict[str, str]) -> Adjusted:
    def named(kind: str) -> dict[str, str]:
        return {e.removeprefix(kind): value for e, value in entries.items() if value and e.startswith(kind)}

    def days(text: str) -> Days:
        return "unlimited" if text == "unlimited" else int(text)

    windows = named("window:")
    in_order = [name for name in (*entries["precedence"].split("\n"), *windows) if name in windows]
    return Adjusted(
        window_days=days(entries["window"]),
        category_window_days={name: days(windows[name]) for name in in_order},
        excluded_categories=tuple(named("excluded:")),
        self_approval_limit=Decimal(entries["limit"]) if entries["limit"] else None,
        holiday_windows=tuple(map(HolidayWindow.model_validate_json, named("holiday:"))),
        fee=Decimal(entries["fee"]),
        fee_percent=Decimal(entries["fee_percent"]),
        action_limits={
            entry.removeprefix(ACTION_LIMIT): Decimal(value) if value else None
            for entry, value in entries.items()
            if entry.startswith(ACTION_LIMIT)
        },
    )


def load_policy(path: Path) -> Policy:
    try:
        load_plug_ins()  # the file may name their operations
        return Policy.model_validate(tomllib.loads(path.read_text("utf-8-sig"), parse_float=Decimal))
    except BrokenPlugIn as error:
        raise SetupError(str(error)) from None
    except FileNotFoundError:
        return Policy()
    except OSError as error:
        raise SetupError(f"{path} can't be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text: save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{path} is not valid TOML: {error}. {_PASTED}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in problem["loc"] if part != "[key]") or "a tool's name"
        raise SetupError(f"{path}: {key} is wrong: {describe_problem(problem)}.") from None


class PolicyFile:
    """Follows the file as it changes, and keeps the last good policy when a change is broken."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp = self._read_stamp()
        self._on_file = self._policy = load_policy(path)
        self._adjusted = Adjusted()
        self.on_change: Callable[[], None] = lambda: None

    def adjust(self, adjusted: Adjusted) -> None:
        self._adjusted, self._policy = adjusted, adjusted.over(self._on_file)
        self.on_change()

    @property
    def adjusted(self) -> Adjusted:
        return self._adjusted

    def without_changes_by(self, people: Collection[str] | None) -> Policy:
        return self._adjusted.without_changes_by(people, self.on_file)

    def _read_stamp(self) -> tuple[int, int] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        # Editors remove or empty a file for a moment as they save. That must not lift the shop's rules.
        return (status.st_mtime_ns, status.st_size) if status.st_size else None

    @property
    def current(self) -> Policy:
        self._follow()
        return self._policy

    @property
    def on_file(self) -> Policy:
        self._follow()
        return self._on_file

    def _follow(self) -> None:
        stamp = self._read_stamp()
        if stamp is not None and stamp != self._stamp:
            self._stamp = stamp
            try:
                self._on_file = load_policy(self._path)
                self.adjust(self._adjusted)
                log.info("policy reloaded")
            except SetupError as error:
                log.error("policy not reloaded, keeping the last good one", cause=str(error))
