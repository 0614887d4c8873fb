"""Each way to Slack takes the operator's proxy, unless NO_PROXY exempts it."""

import pytest

from bot.slack.client.api import SlackApi, SlackAway, SlackRefused, open_session
from tests.tools.http.test_client import DENIED, server


@pytest.mark.parametrize(
    "request_of",
    [
        lambda api: api.read("auth.test"),
        lambda api: api.respond("https://slack.test/hook", {}),
        lambda api: api.download("https://slack.test/file", 10, is_html=False),
    ],
)
async def test_calls_responses_and_downloads_go_through_the_proxy(monkeypatch, request_of):
    async with server(DENIED) as (proxy, heard), open_session() as session:
        monkeypatch.setenv("HTTPS_PROXY", f"http://{proxy}")
        api = SlackApi("xoxb-test", "https://slack.test/api/", session)
        with pytest.raises((SlackAway, SlackRefused)):
            await request_of(api)
        monkeypatch.setenv("NO_PROXY", "slack.test")
        assert api.proxy_for("https://slack.test/hook") is None
    assert heard[0].startswith("CONNECT slack.test:443")
