"""Who counts as staff and as approver, and the channels that the settings name."""

from collections.abc import Collection
from contextlib import AsyncExitStack

from bot.admin.checks.finding import Finding, Findings, failure, fine, warning
from bot.app.ingress import open_slack
from bot.approvals.authority import every_approver, mandate_for
from bot.config.policy import Policy
from bot.config.settings import EVERYONE, Settings
from bot.inbox.jobs import Caller
from bot.runtime.errors import SetupError
from bot.slack.client.api import SlackApi, SlackAway, SlackRefused
from bot.slack.client.directory import Directory

# Of a user group. Each costs two calls, of which Slack allows a hundred a minute.
_MOST_NAMED = 10
_GROUP_FIXES = {
    "missing_scope": "add the scope usergroups:read, or list people",
    "plan_upgrade_required": "user groups need a paid plan, so list people",
}


async def check_people(settings: Settings, policy: Policy) -> Findings:
    async with AsyncExitStack() as stack:
        try:
            settings.require_slack(listens=False)
            api, installation = await stack.enter_async_context(open_slack(settings))
        except SetupError:
            yield warning("Not checked: put the bot token right first.")
            return
        try:
            async for finding in _check(settings, policy, api, Directory(api, installation)):
                yield finding
        except SlackAway:
            yield failure("Slack stopped answering, or asked to slow down: try again in a minute.")


async def _check(settings: Settings, policy: Policy, api: SlackApi, directory: Directory) -> Findings:
    roll = _Roll(api, directory, settings.staff)
    file, usual = settings.policy_file, mandate_for(settings, policy, "")
    try:
        settings.require_staff()
    except SetupError as error:
        yield failure(str(error))
    else:
        named = [each for each in settings.staff if each != EVERYONE]
        who = ["every full member of the workspace"] if EVERYONE in settings.staff else []
        who += [await roll.call(named, "COUNTERSIGN_STAFF")] if named else []
        yield fine(f"Staff: {', '.join(who)}, and the approvers.")
    if not usual.approvers:
        yield warning(
            f"There is no approver, so nothing over {usual.limit} can be confirmed: "
            "name your leads in `countersign init`, or in COUNTERSIGN_APPROVERS."
        )
    else:
        yield fine(
            f"Approvers, over {usual.limit}: {await roll.call(usual.approvers, 'COUNTERSIGN_APPROVERS')}."
        )
        if len(usual.approvers) == 1 and not usual.approvers[0].startswith("S"):
            yield warning("Nobody can confirm the one approver's own requests over the limit: name a second.")
    if others := sorted(every_approver(settings, policy) - {*usual.approvers}):
        yield fine(f"Approvers for some channels or actions, or as backup: {await roll.call(others, file)}.")
    if policy.hand_off.people:
        yield fine(
            f"Hand-offs go to: {await roll.call(policy.hand_off.people, f'hand_off.people in {file}')}."
        )
    for problem in roll.problems:
        yield failure(problem)

    channels = {each: f"[channels] in {file}" for each in policy.channels if not each.startswith("D")}
    for channel, source in (
        (policy.hand_off.channel, f"hand_off.channel in {file}"),
        (policy.approvals.channel, f"approvals.channel in {file}"),
        (settings.api_channel, "COUNTERSIGN_API_CHANNEL"),
        (settings.ticket_channel, "COUNTERSIGN_TICKET_CHANNEL"),
    ):
        channels |= {channel: source} if channel else {}
    for channel, source in channels.items():
        yield await _about_channel(api, directory, settings.staff, channel, source)


class _Roll:
    """Puts names to ids, and notes each id that the bot would not let in."""

    def __init__(self, api: SlackApi, directory: Directory, staff: Collection[str]) -> None:
        self._staff = staff
        self.problems: list[str] = []
        self._api = api
        self._directory = directory

    async def call(self, ids: Collection[str], source: object) -> str:
        names = [await (self._group if each.startswith("S") else self._person)(each, source) for each in ids]
        return ", ".join(filter(None, names)) or "nobody"

    async def _person(self, user: str, source: object) -> str | None:
        try:
            name, is_let_in = await self._look_up(user)
        except SlackRefused as refusal:
            scope = refusal.code == "missing_scope"
            fix = "add the scope users:read" if scope else "copy the member id from their profile again"
            self.problems.append(f"Slack does not tell of {user} in {source} ({refusal.code}): {fix}.")
            return None
        if not is_let_in:
            self.problems.append(
                f"{name} ({user}) in {source} is a guest, a bot, deactivated or of another organisation: "
                "name a full member instead. A guest counts only if COUNTERSIGN_STAFF names them."
            )
        return name if is_let_in else None

    async def _group(self, group: str, source: object) -> str | None:
        try:
            members = (await self._api.read("usergroups.users.list", usergroup=group))["users"]
            first = [await self._look_up(each) for each in members[:_MOST_NAMED]]
        except SlackRefused as refusal:
            fix = _GROUP_FIXES.get(refusal.code, "copy the group's id again")
            self.problems.append(
                f"Slack does not list the group {group} in {source} ({refusal.code}): {fix}."
            )
            return None
        names = [name for name, is_let_in in first if is_let_in]
        if more := len(members[_MOST_NAMED:]):
            names.append(f"{more} more")
        if not names:
            self.problems.append(
                f"The group {group} in {source} has no full member: add one, or list people."
            )
        return f"{group} ({', '.join(names)})" if names else None

    async def _look_up(self, user: str) -> tuple[str, bool]:
        found = (await self._api.read("users.info", user=user))["user"]
        name = "".join(filter(str.isprintable, found.get("real_name") or found.get("name") or user))
        return name, await self._directory.is_member(Caller(user=user), self._staff)


async def _about_channel(
    api: SlackApi, directory: Directory, staff: Collection[str], channel: str, source: str
) -> Finding:
    try:
        found = (await api.read("conversations.info", channel=channel))["channel"]
    except SlackRefused as refusal:
        return failure(
            f"The bot can't see {channel}, from {source} ({refusal.code}): "
            "check the id and, if the channel is private, invite the bot."
        )
    named = f"#{found.get('name', channel)}, from {source},"
    if found.get("is_archived"):
        return failure(f"{named} is archived: name another channel.")
    if found.get("is_ext_shared") or found.get("is_pending_ext_shared"):
        return failure(f"{named} is shared outside, so it gets no customer data: name an internal channel.")
    if not found.get("is_member", True):
        return failure(f"{named} does not have the bot in it: type `/invite @Countersign` there.")
    try:
        guests = sorted(await directory.guests_in(channel) - {*staff})
    except SlackRefused as refusal:
        return failure(f"Slack does not tell who is in {named} ({refusal.code}): check the bot's scopes.")
    if guests:
        return failure(
            f"{named} has guests in it ({', '.join(guests[:_MOST_NAMED])}), so it gets no customer data: "
            "name another channel, or add them to COUNTERSIGN_STAFF."
        )
    return fine(f"{named} has the bot in it.")
