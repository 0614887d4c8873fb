"""The forms with which approvers change rules and policy documents. A change is audited before it applies."""

import asyncio
import hashlib
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff

from bot.access.check import AccessCheck
from bot.approvals.audit import AuditEntry, AuditTrail
from bot.approvals.decisions import Roster
from bot.config.policy import PolicyFile
from bot.config.settings import Settings
from bot.conversation.lookups import NoAnswer
from bot.handlers.home import rule_inputs
from bot.handlers.home.adjustments import MOST_DOCUMENTS, Adjustments, document_id
from bot.inbox.running_job import RunningJob
from bot.inbox.ui_actions import HOME, ActionId, UiAction
from bot.knowledge import KnowledgeBase
from bot.knowledge.disagreements import disagreements
from bot.locale import say, worded
from bot.slack.client.api import SlackRefused
from bot.slack.client.outbox import Outbox
from bot.slack.client.screens import Screens
from bot.slack.views import forms
from bot.slack.views.blocks import Block, notice, sections
from bot.slack.views.home import FORMS, LIMITS, NEW_DOCUMENT, RULES, VOICE
from bot.slack.views.markup import escape, mention
from tools import FormField, Option, Shop
from tools.values.text import _

MOST_PARTS = 10

_MEANWHILE = _("Someone else has changed this meanwhile. Nothing was saved; this is how it stands now.")
_ABOUT_LIMITS = _("Up to its limit, staff confirm an action alone. With none, the general limit applies.")
_REMOVE = FormField(
    name="remove",
    label=_("Remove"),
    kind="many",
    options=(Option(value="yes", label=_("Remove this document")),),
    required=False,
)


@dataclass(frozen=True)
class SettingsForms:
    """A form's value ends in a digest of what it showed, so that no one saves over another's change."""

    adjustments: Adjustments
    knowledge: KnowledgeBase
    audit: AuditTrail
    access_check: AccessCheck
    roster: Roster
    outbox: Outbox
    screens: Screens
    settings: Settings
    policy: PolicyFile
    shop: Shop

    async def handle(self, work: RunningJob, ui_action: UiAction) -> None:
        if not await self.access_check.is_approver(ui_action.user, HOME):
            raise NoAnswer(_("Only an approver can change rules and documents."))
        if not self.policy.current.approvals.change_rules_in_slack:
            raise NoAnswer(_("The shop's settings don't let you use this operation here."))
        await self.adjustments.catch_up()
        if work.recorded("saved") is None:
            typed = {name: "".join(values) for name, values in (ui_action.entered or {}).items()}
            await (self._rules if ui_action.act is ActionId.RULES else self._document)(work, ui_action, typed)
        if (changes := work.recorded("saved")) is not None:
            await self._announce(work, ui_action.user, changes)
            saved = f":white_check_mark: {say('Saved.')}\n{escape(changes)}"
            await self.screens.tell(
                work, ui_action, "\n".join([saved, *await self._disagreements(ui_action)])
            )

    async def _rules(self, work: RunningJob, ui_action: UiAction, typed: dict[str, str]) -> None:
        which, _space, was_seen = ui_action.value.partition(" ")
        form = which if which in FORMS else RULES
        inputs = rule_inputs.inputs_of(form, self.shop, self.policy.current)
        now, on_file = (
            rule_inputs.values_in(each, self.settings, self.shop)
            for each in (self.policy.current, self.policy.on_file)
        )
        shown = {name: rule_inputs.as_text(now[name]) for name in inputs}
        if not inputs:
            raise NoAnswer(_("The shop's settings don't let you use this operation here."))
        if any(len(shown[name]) > each.most for name, each in inputs.items()):
            raise NoAnswer(
                _("These rules are too long for a form. An admin can change them in countersign.toml.")
            )
        seen, problem = _digest(repr(shown)), ""
        if typed and was_seen != seen and work.recorded("changes") is None:
            problem, typed = worded(_MEANWHILE), {}
        if typed:
            try:
                new = rule_inputs.changed_values(inputs, typed, now, self.shop)
                await rule_inputs.check_names(self.shop, new, now)
            except NoAnswer as unclear:
                problem = unclear.said(work.trace_id)
            else:
                changes = [f"{name}: {_short(now[name])} → {_short(value)}" for name, value in new.items()]
                await self._audit(work, ui_action.user, "rules_changed", changes)
                adjusted = self.policy.adjusted.with_values(new, on_file)
                await self.adjustments.set_rules(adjusted, ui_action.user)
                await work.record("saved", work.recorded("changes") or "")
                return
        blocks = sections(worded(_ABOUT_LIMITS)) if form == LIMITS else []
        for name, each in inputs.items():
            filed = (
                ""
                if now[name] == on_file[name]
                else say("The admin set: {value}", value=_short(on_file[name]))
            )
            blocks.append(_input(name, each, typed.get(name, shown[name]), filed))
        await self._show(work, ui_action, f"{form} {seen}", worded(FORMS[form]), blocks, problem)

    async def _disagreements(self, ui_action: UiAction) -> list[str]:
        if ui_action.value.partition(" ")[0] in (LIMITS, VOICE):
            return []
        found = await asyncio.to_thread(disagreements, self.knowledge, self.policy.current.rules.returns)
        return [f":warning: {escape(worded(each))}" for each in found]

    async def _document(self, work: RunningJob, ui_action: UiAction, typed: dict[str, str]) -> None:
        which, _space, was_seen = ui_action.value.partition(" ")
        names = {
            document_id(each.name): each.name for each in await asyncio.to_thread(self.knowledge.documents)
        }
        is_new, retried = which == NEW_DOCUMENT, work.recorded("name") is not None
        name = work.recorded("name") or names.get(which) or " ".join(typed.get("name", "").split())
        if not (is_new or name):
            raise NoAnswer(_("That document has been removed."))
        before = "" if is_new else await asyncio.to_thread(self.adjustments.text_of, name)
        parts = _parts(before)
        if len(parts) > MOST_PARTS:
            raise NoAnswer(
                _("This document is too long for a form. An admin can replace it with countersign kb add.")
            )
        problem = ""
        if typed and was_seen != _digest(before) and not retried:
            problem, typed = worded(_MEANWHILE), {}
        if typed:
            entered = [typed.get(f"text.{index}", "").strip() for index in range(MOST_PARTS + 1)]
            text = "" if typed.get(_REMOVE.name) else "\n\n".join(filter(None, entered))
            has_words = any(line[:1] != "#" and any(map(str.isalnum, line)) for line in text.splitlines())
            if not name or not (has_words or typed.get(_REMOVE.name)):
                problem = say("A document needs a name, and some text besides its headings.")
            elif is_new and name in names.values() and not retried:
                problem = say("There is a document with that name. Edit it, or choose another name.")
            elif not self.adjustments.has_room_for(name):
                problem = say("Slack can hold up to {most} documents.", most=MOST_DOCUMENTS)
            else:
                await self._save_document(work, ui_action.user, name, before, text)
                return
        inputs = sections(f"*{escape(name)}*")
        if is_new:
            inputs = [forms.text_input("name", say("Name"), typed.get("name", ""), required=True)]
        for index, part in enumerate([*parts, ""]):
            label, field = say("Text, continued") if index else say("Text"), f"text.{index}"
            inputs.append(forms.text_input(field, label, typed.get(field, part), most=forms.MAX_TEXT))
        inputs += [] if is_new else forms.inputs_for([_REMOVE])
        title = say("Add a document") if is_new else say("Edit a document")
        await self._show(work, ui_action, f"{which} {_digest(before)}", title, inputs, problem)

    async def _save_document(self, work: RunningJob, user: str, name: str, before: str, text: str) -> None:
        sides = [
            f"{len(each)} characters, SHA-256 {_digest(each)}" if each else "none" for each in (before, text)
        ]
        changes = [] if text.split() == before.split() else [f"{name}: {sides[0]} → {sides[1]}"]
        await work.record("name", name)
        await self._audit(work, user, "document_changed", changes, _diff(before, text))
        await self.adjustments.set_document(name, text)
        if text and not await asyncio.to_thread(self.adjustments.text_of, name) == text:
            raise NoAnswer(_("The document could not be added to the knowledge base."), outage=True)
        await work.record("saved", name)

    async def _audit(
        self, work: RunningJob, user: str, event: str, changes: Sequence[str], diff: str | None = None
    ) -> None:
        if (recorded := work.recorded("changes")) is None:
            if not changes:
                raise NoAnswer(_("That changes nothing, so nothing was saved."))
            await work.record("changes", recorded := "\n".join(changes))
        marks = tuple(recorded.split("\n"))
        entry = AuditEntry(
            at=time.time(),
            event=event,
            trace_id=work.trace_id,
            user=user,
            marks=marks,
            diff=diff,
            customer="",
        )
        await self.audit.append(entry, work.trace_id)

    async def _announce(self, work: RunningJob, user: str, changes: str) -> None:
        channel = self.policy.current.approvals.channel
        others = [
            each for each in await self.roster.members(self.access_check.approvers(HOME)) if each != user
        ]
        text = say("{person} changed the shop's rules or documents:", person=mention(user))
        for target in [channel] if channel else others:
            with suppress(SlackRefused):
                if place := await self.access_check.private_place(target):
                    await self.outbox.post(
                        work, f"told-{target}", place, notice(f"{text}\n{escape(changes)}")
                    )

    async def _show(
        self,
        work: RunningJob,
        ui_action: UiAction,
        value: str,
        title: str,
        inputs: Sequence[Block],
        problem: str,
    ) -> None:
        note = say("This applies at once, in every channel.")
        again = ui_action.model_copy(update={"value": value})
        view = forms.gesture_form(again, title, inputs, submit=say("Save"), note=note, problem=problem)
        if not await self.screens.modal(work, ui_action, view):
            raise NoAnswer(problem or _("Slack did not open the form in time. Try again."))


def _parts(text: str) -> list[str]:
    """Each fits one input, with room left to type."""
    parts: list[str] = []
    for paragraph in filter(str.strip, text.split("\n\n")):
        if parts and len(parts[-1]) + len(paragraph) < forms.MAX_TEXT - 500:
            parts[-1] += f"\n\n{paragraph}"
        else:
            parts += [paragraph[at : at + forms.MAX_TEXT] for at in range(0, len(paragraph), forms.MAX_TEXT)]
    return parts


def _input(name: str, each: rule_inputs.Input, value: str, filed: str) -> Block:
    if each.options:
        options = tuple(Option(value=option, label=label) for option, label in each.options)
        field = FormField(name=name, label=each.label, kind="one", options=options, values=(value,))
        return forms.inputs_for([field])[0]
    hint = f"{worded(each.hint)}\n{filed}".strip()
    return forms.text_input(
        name, worded(each.label), value, hint=hint, required=each.required, most=each.most
    )


def _short(value: object) -> str:
    return "; ".join(rule_inputs.as_text(value).splitlines()) or "none"


def _diff(before: str, after: str) -> str:
    lines = list(unified_diff(before.splitlines(), after.splitlines(), lineterm="", n=1))[2:]
    return "\n".join("…" if line.startswith("@@") else line for line in lines[1:])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
