"""The Slack app's tokens and scopes."""

import re
from collections.abc import Collection, Iterator

from bot.admin.checks.finding import Finding, Findings, failure, fine, warning
from bot.admin.manifest import EVENTS_PATH, SCOPES
from bot.app.ingress import open_slack
from bot.config.settings import Settings
from bot.slack.client.api import SlackApi, SlackAway, SlackRefused

# The bot works without these. Where a user group is named, the check of people finds that one missing.
_OPTIONAL_SCOPES = (
    "files:read",
    "reactions:write",
    "usergroups:read",
    "users:read.email",
    "im:read",
    "mpim:read",
    "mpim:history",
)


async def check_slack(settings: Settings) -> Findings:
    settings.require_slack(listens=False)
    async with open_slack(settings) as (api, installation):
        answer = await api.client.auth_test()
        yield fine(
            f"The bot token is @{answer.get('user')}'s, in {answer.get('team', installation.team_id)}."
        )
        granted = {name.lower(): value for name, value in answer.headers.items()}.get("x-oauth-scopes")
        if granted is None:
            yield warning("Slack did not list the token's scopes: compare them with `countersign manifest`.")
        else:
            for finding in _about_scopes(re.findall(r"[^,\s]+", granted)):
                yield finding
        settings.require_slack()
        if settings.slack_app_token is None:
            yield fine(
                f"HTTP: Slack must reach {EVENTS_PATH} on {settings.host}:{settings.port} through HTTPS. "
                "It tests the signing secret when you save the app's request URL."
            )
        else:
            yield await _about_app_token(
                api, settings.slack_app_token.get_secret_value(), installation.bot_user_id
            )


def _about_scopes(granted: Collection[str]) -> Iterator[Finding]:
    missing = [scope for scope in SCOPES if scope not in granted]
    for scope in missing:
        yield (warning if scope in _OPTIONAL_SCOPES else failure)(
            f"The scope {scope} is missing, which is for {SCOPES[scope]}: "
            "add it under OAuth & Permissions, then reinstall the app."
        )
    if not missing:
        yield fine(f"It has all {len(SCOPES)} scopes.")


async def _about_app_token(api: SlackApi, token: str, bot_user_id: str) -> Finding:
    await api.check_token("SLACK_APP_TOKEN", "apps.connections.open", token)
    try:
        bots_app = (await api.read("users.info", user=bot_user_id))["user"]["profile"].get("api_app_id")
    except (SlackRefused, SlackAway, KeyError):
        bots_app = None
    # Slack takes each token alone, and the bot would then wait for another app's messages.
    if bots_app and (named := re.match(r"xapp-\d+-(A[A-Z0-9]+)-", token)) and named[1] != bots_app:
        return failure(
            f"SLACK_APP_TOKEN is of the app {named[1]}, and SLACK_BOT_TOKEN of {bots_app}: "
            "copy both from one app."
        )
    return fine("Socket Mode: the app token is accepted.")
