"""Whether a person, in a place, may be given customer data."""

from bot.approvals.authority import every_approver, mandate_for
from bot.config.policy import PolicyFile
from bot.config.settings import EVERYONE, Settings
from bot.inbox.jobs import Caller, Place
from bot.slack.client.api import SlackRefused
from bot.slack.client.directory import USUAL_SECONDS, Directory
from bot.slack.client.joins import Joins
from tools.values.text import _

NOT_STAFF = _("Sorry, I only work for this shop's customer-service staff.")
SHARED_OUTSIDE = _(
    "This channel is shared with another organisation, so I don't discuss customers here. "
    "Ask me in an internal channel or a direct message."
)
HOLDS_A_GUEST = _(
    "This channel has a guest in it, so I don't discuss customers here. "
    "Ask me in an internal channel or a direct message."
)
NO_LONGER_INTERNAL = "no_longer_internal"


class AccessCheck:
    def __init__(self, directory: Directory, joins: Joins, settings: Settings, policy: PolicyFile) -> None:
        self._directory = directory
        self._joins = joins
        self._settings = settings
        self._policy = policy

    async def refusal(
        self, caller: Caller, channel: str, *, max_age: float = USUAL_SECONDS, private_answer: bool = False
    ) -> str | None:
        try:
            if not await self._is_staff(caller, max_age):
                return NOT_STAFF
        except SlackRefused as refusal:
            return _unsure(_("who you are"), refusal)
        try:
            return await self._outsiders_in(channel, max_age)
        except SlackRefused as refusal:
            # Commands also come from private channels that the bot can't see.
            if not (private_answer and refusal.code == "channel_not_found"):
                return _unsure(_("who can read this channel"), refusal)
        return None

    async def is_internal(self, channel: str) -> bool:
        try:
            return await self._outsiders_in(channel, USUAL_SECONDS) is None
        except SlackRefused:
            return False

    async def require_internal(self, channel: str) -> None:
        """Just before an answer is posted, as someone may have joined while it was made."""
        if await self._outsiders_in(channel, USUAL_SECONDS):
            raise SlackRefused(NO_LONGER_INTERNAL)

    async def private_place(self, channel_or_user: str) -> Place | None:
        """Where to post for a configured channel or person, unless outsiders could read it there."""
        if not channel_or_user.startswith(("U", "W")):
            return Place(channel=channel_or_user) if await self.is_internal(channel_or_user) else None
        try:
            if await self._directory.is_member(Caller(user=channel_or_user), self._settings.staff):
                return Place(channel=await self._directory.direct_channel(channel_or_user))
        except SlackRefused:
            pass
        return None

    def approvers(self, channel: str, tool: str | None = None) -> tuple[str, ...]:
        return mandate_for(self._settings, self._policy.current, channel, tool).approvers

    async def is_approver(self, user: str, channel: str, tool: str | None = None) -> bool:
        return await self._directory.is_among(user, self.approvers(channel, tool))

    async def _outsiders_in(self, channel: str, max_age: float) -> str | None:
        """The refusal, if others than our own people read along."""
        if channel.startswith("D"):  # it holds one person, who is checked as the caller
            return None
        if await self._directory.is_shared_outside(channel, max_age):
            return SHARED_OUTSIDE
        guests = await self._directory.guests_in(channel, max_age, await self._joins.latest(channel))
        return HOLDS_A_GUEST if guests - {*self._settings.staff} else None

    async def _is_staff(self, caller: Caller, max_age: float) -> bool:
        if not await self._directory.is_member(caller, self._settings.staff, max_age):
            return False
        listed = {*self._settings.staff, *every_approver(self._settings, self._policy.current)}
        return EVERYONE in self._settings.staff or await self._directory.is_among(caller.user, listed)


def _unsure(what: str, refusal: SlackRefused) -> str:
    return _(
        "Slack won't tell me {what} ({code}), so I can't help. An admin can check my scopes.",
        what=what,
        code=refusal.code,
    )
