"""Calls that an answer can do without. What Slack refuses or limits is not asked for again for a while."""

import time
from typing import Any

from bot.slack.client.api import SlackApi, SlackBusy, SlackRefused

REFUSED_SECONDS = 3600

_EVERYWHERE = frozenset(
    {"unknown_method", "method_deprecated", "deprecated_endpoint", "missing_scope", "not_allowed_token_type"}
    | {"feature_disabled", "enterprise_is_restricted", "invalid_chunks", "invalid_arg_name"}
    | {"not_subscribed_to_message_stream_stopped", "empty_answer"}
)
# These say nothing about the next message.
_THIS_MESSAGE = frozenset(
    {"message_not_found", "message_not_in_streaming_state", "streaming_state_conflict", "stopped_by_user"}
    | {"already_reacted", "no_reaction", "invalid_thread_ts", "invalid_blocks", "msg_too_long"}
)


class Extras:
    def __init__(self, api: SlackApi) -> None:
        self._api = api
        self._limited_until: dict[str, float] = {}
        self._refused_until: dict[tuple[str, str | None], float] = {}

    def can(self, where: str, *methods: str) -> bool:
        return not any(self._is_refused(each, where) or self._wait(each) > 0 for each in methods)

    async def call(self, method: str, where: str, **body: Any) -> dict[str, Any]:
        """`where` is the channel. Raises as `SlackApi.write` does, from memory if it can."""
        if self._is_refused(method, where):
            raise SlackRefused("refused_before")
        if (wait := self._wait(method)) > 0:
            raise SlackBusy(wait)
        try:
            return await self._api.write(method, **body)
        except SlackBusy as busy:
            self._limited_until[method] = time.monotonic() + busy.seconds
            raise
        except SlackRefused as refusal:
            if refusal.code not in _THIS_MESSAGE:
                scope = None if refusal.code in _EVERYWHERE else where
                self._refused_until[method, scope] = time.monotonic() + REFUSED_SECONDS
            raise

    def _wait(self, method: str) -> float:
        return self._limited_until.get(method, 0) - time.monotonic()

    def _is_refused(self, method: str, where: str) -> bool:
        return any(self._refused_until.get((method, each), 0) > time.monotonic() for each in (None, where))
