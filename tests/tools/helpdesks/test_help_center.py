"""`countersign kb add --zendesk` against the stand-in."""

import asyncio

import pytest
from typer.testing import CliRunner

from bot.cli.kb import app
from bot.ml.downloads import DownloadFailed
from bot.runtime.errors import SetupError


@pytest.fixture(autouse=True)
def _keywords_only(monkeypatch):
    def fail(_):
        raise DownloadFailed("There is no connection.")

    monkeypatch.setattr("bot.ml.embedding.embedder.prepared_model", fail)


async def kb(*words):
    run = await asyncio.to_thread(
        CliRunner().invoke, app, words, catch_exceptions=False, env={"COLUMNS": "200"}
    )
    return run.output


async def test_public_articles_are_synced_and_cited_with_their_link(zendesk):
    for number in range(100):
        zendesk.publish(f"Draft {number}", "<p>Kettles are free.</p>", draft=True)
    zendesk.publish("For agents", "<p>Kettles are free.</p>", user_segment_id=7)
    zendesk.publish("A video", '<iframe src="v"></iframe>')
    grinders = zendesk.publish("Returns", "<h2>Grinders</h2><p>Grinders go back within 14&nbsp;days.</p>")
    zendesk.publish("Returns", "<p>Hats are final.</p>")

    assert "in en-us: 2 added, 1 without text." in await kb("add", "--zendesk")
    found = await kb("search", "grinders")
    assert found.endswith(f"Returns › Grinders\n{grinders['html_url']}\nGrinders go back within 14 days.\n")
    assert "Nothing in the documents fits" in await kb("search", "kettles")
    assert list(zendesk.tokens.values()) == [{"read"}]


async def test_a_second_sync_follows_changes_and_leaves_other_documents_alone(zendesk, tmp_path):
    (tmp_path / "own.md").write_text("Lamps have a warranty.")
    hats, mugs = (
        zendesk.publish("Hats", "<p>Hats are final.</p>"),
        zendesk.publish("Mugs", "<p>Mugs too.</p>"),
    )
    zendesk.publish("Hüte", "<p>Kein Umtausch.</p>", "de")
    await kb("add", "own.md", "--zendesk")
    await kb("add", "--zendesk", "--locale", "DE")

    hats |= {"title": "Caps", "body": "<p>Caps can go back.</p>"}
    mugs["draft"] = True
    assert "1 read again, 1 removed." in await kb("add", "--zendesk")
    assert [line.split()[0] for line in (await kb("list")).splitlines()[1:]] == ["Caps", "Hüte", "own.md"]

    zendesk.down = True
    with pytest.raises(SetupError, match="The documents are as they were"):
        await kb("add", "--zendesk")
    assert "Caps can go back." in await kb("search", "caps")


async def test_what_can_not_be_synced_is_named(zendesk):
    with pytest.raises(SetupError, match="no locale fr, only en-us, de"):
        await kb("add", "--zendesk", "--locale", "fr")
    zendesk.articles.clear()
    with pytest.raises(SetupError, match="has no Help Center"):
        await kb("add", "--zendesk")
    with pytest.raises(SetupError, match="or give --zendesk"):
        await kb("add")
