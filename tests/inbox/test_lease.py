"""A worker that wakes from a freeze, with a post all but sent."""

import asyncio
import time

import pytest

from bot.inbox import lease
from bot.slack.client.api import SlackApi, SlackAway, open_session
from tests.support.office import SUPPORT


@pytest.mark.parametrize("connected", [False, True])
async def test_a_post_is_not_sent_once_the_lease_has_run_out(office, connected):
    lease.current.set(held := lease.Term(time.monotonic() + 3600))
    async with open_session() as session:
        api = SlackApi(office.slack.bot_token, f"{office.url}/workspace/api/", session)
        if connected:
            await api.write("chat.postMessage", channel=SUPPORT, text="in time")
        posting = asyncio.create_task(api.write("chat.postMessage", channel=SUPPORT, text="too late"))
        if not connected:
            await asyncio.sleep(0)  # it is connecting now
        held.until = time.monotonic()
        with pytest.raises(SlackAway):
            await posting
    assert [each.text for each in office.slack.messages(SUPPORT)] == ["in time"] * connected
