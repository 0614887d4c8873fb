"""Modals and App Home: the triggers that open a modal, each person's stack, and each person's Home tab."""

import secrets
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from bot.fake_slack.block_kit import checked_view, texts_of
from bot.fake_slack.changes import Changes
from bot.fake_slack.directory import APP_ID, BOT_ID, TEAM_ID, Json
from bot.fake_slack.errors import Refused
from bot.fake_slack.installation import Installation
from bot.fake_slack.markup import unescape
from bot.fake_slack.surface import Surface

_DEEPEST_STACK = 3


class View(Surface):
    """A modal or a Home tab. Live: an update changes this object."""

    def __init__(self, user_id: str, view: Json, below: "View | None" = None) -> None:
        self.id = f"V{secrets.token_hex(5).upper()}"
        self.user = user_id
        self.below = below
        self.root_id: str = below.root_id if below else self.id
        self.show(view)

    def show(self, view: Json) -> None:
        self.view = view
        self.blocks = view["blocks"]
        self.errors: dict[str, str] = {}
        self.hash = secrets.token_hex(8)

    @property
    def title(self) -> str:
        return str(self.view["title"]["text"]) if "title" in self.view else "Home"

    @property
    def all_text(self) -> str:
        return unescape("\n".join([self.title, *texts_of(self.blocks)]))

    def json(self, values: Json | None = None) -> Json:
        return {
            "private_metadata": "",
            "callback_id": "",
            "external_id": "",
            **self.view,
            "id": self.id,
            "root_view_id": self.root_id,
            "previous_view_id": self.below and self.below.id,
            "team_id": TEAM_ID,
            "app_id": APP_ID,
            "bot_id": BOT_ID,
            "hash": self.hash,
            "state": {"values": values or {}},
        }

    def __repr__(self) -> str:
        return f"<View for {self.user}: {self.all_text!r}>"


@dataclass
class _Trigger:
    user_id: str
    issued_at: float
    from_modal: bool
    used: bool = False


class Views:
    def __init__(self, installation: Installation, changes: Changes) -> None:
        self.homes: dict[str, View] = {}
        self.stacks: defaultdict[str, list[View]] = defaultdict(list)
        self._installation = installation
        self._changes = changes
        self._triggers: dict[str, _Trigger] = {}

    def new_trigger(self, user_id: str, *, from_modal: bool = False) -> str:
        trigger_id = f"{time.time_ns()}.{secrets.token_hex(16)}"
        self._triggers[trigger_id] = _Trigger(user_id, time.monotonic(), from_modal)
        return trigger_id

    def top(self, user_id: str) -> View | None:
        return next(reversed(self.stacks[user_id]), None)

    def open(self, trigger_id: str, view: Any) -> View:
        checked, trigger = checked_view(view), self._exchange(trigger_id)
        if trigger.from_modal and self.top(trigger.user_id):
            raise Refused("invalid_trigger_id", "over an open modal, use views.push or views.update")
        self.stacks[trigger.user_id] = []
        return self._stack(trigger.user_id, checked)

    def push(self, trigger_id: str, view: Any) -> View:
        checked, trigger = checked_view(view), self._exchange(trigger_id)
        if not (trigger.from_modal and self.top(trigger.user_id)):
            raise Refused("not_found", "the trigger id is not from an open modal")
        return self._stack(trigger.user_id, checked)

    def publish(self, user_id: str, view: Any, expected_hash: str | None) -> View:
        if not self._installation.has_home_tab:
            raise Refused("not_enabled", "the manifest does not enable the Home tab")
        if home := self.homes.get(user_id):
            return self.update(home, view, expected_hash)
        home = self.homes[user_id] = View(user_id, checked_view(view, "home"))
        self._changes.announce()
        return home

    def find(self, view_id: str | None, external_id: str | None = None) -> View:
        for view in self._all():
            if view.id == view_id or (external_id and view.view.get("external_id") == external_id):
                return view
        raise Refused("not_found", "no such view is open")

    def update(self, view: View, content: Any, expected_hash: str | None = None) -> View:
        if expected_hash not in (None, view.hash):
            raise Refused("hash_conflict", "the view has changed since")
        view.show(checked_view(content, view.view["type"]))
        self._changes.announce()
        return view

    def close(self, modal: View, *, whole_stack: bool = False) -> None:
        kept = [other for other in self.stacks[modal.user] if other is not modal]
        self.stacks[modal.user] = [] if whole_stack else kept
        self._changes.announce()

    def follow(self, modal: View, ack: Json) -> None:
        """Does what the acknowledgement of a submission asks for."""
        modal.errors = {}
        match ack.get("response_action"):
            case None | "clear" as action:
                self.close(modal, whole_stack=action == "clear")
            case "update":
                self.update(modal, ack.get("view"))
            case "push":
                self._stack(modal.user, checked_view(ack.get("view")))
            case "errors":
                errors = ack.get("errors")
                if not (isinstance(errors, dict) and errors and set(errors) <= set(modal.inputs)):
                    raise Refused("invalid_arguments", "errors must be keyed by the ids of input blocks")
                modal.errors = {block_id: str(text) for block_id, text in errors.items()}
            case other:
                raise Refused("invalid_arguments", f"unknown response_action {other}")
        self._changes.announce()

    def _all(self) -> list[View]:
        return [*self.homes.values(), *(modal for stack in self.stacks.values() for modal in stack)]

    def _stack(self, user_id: str, view: Json) -> View:
        if len(self.stacks[user_id]) >= _DEEPEST_STACK:
            raise Refused("push_limit_reached", f"at most {_DEEPEST_STACK} views can be stacked")
        external_id = view.get("external_id")
        if external_id and any(other.view.get("external_id") == external_id for other in self._all()):
            raise Refused("duplicate_external_id", external_id)
        modal = View(user_id, view, self.top(user_id))
        self.stacks[user_id].append(modal)
        self._changes.announce()
        return modal

    def _exchange(self, trigger_id: str) -> _Trigger:
        trigger = self._triggers.get(trigger_id)
        if trigger is None:
            raise Refused("invalid_trigger_id")
        if trigger.used:
            raise Refused("exchanged_trigger_id", "a trigger id opens one view")
        if (age := time.monotonic() - trigger.issued_at) > self._installation.trigger_seconds:
            raise Refused("expired_trigger_id", f"the trigger id is {age:.1f} s old")
        trigger.used = True
        return trigger
