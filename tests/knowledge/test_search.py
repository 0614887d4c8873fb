import sqlite3
import threading
from contextlib import closing
from copy import copy

import pytest

from bot.knowledge import KnowledgeBase, add_sample_policy
from bot.knowledge.sample import SAMPLE_POLICY
from bot.ml.embedding import Embedder
from tests.knowledge.calibration import DOCUMENTS, measure
from tools import TOOLS, Context, Empty, Failed, Rules, StorageError
from tools.shops.builtin import BuiltinShop


async def ask(knowledge, query):
    context = Context(BuiltinShop, Rules(), None, None, None, "request-1", knowledge)
    return await TOOLS["search_knowledge"].run(context, {"query": query})


async def test_the_sample_policy_answers_with_its_source_or_says_that_it_does_not(base, tmp_path):
    await add_sample_policy(base)
    await base.embed_missing()

    for question in ("can opened headphones go back?", "[name] 拆封的耳机可以退吗 #W2378156"):
        best = (await ask(base, question)).value.passages[0]
        assert best.source == "Shop policy › Returns › Opened headphones and other electronics"
        assert "within the 30 days" in best.text
    for question in ("is there a zebra discount?", "[name]", '"* OR (', "???"):
        assert await ask(base, question) == Empty("I found nothing about that in the shop's documents.")
    assert all(b"zebra" not in file.read_bytes() for file in (tmp_path / "data").iterdir())


async def test_a_passage_on_a_near_subject_is_no_answer(base):
    await add_sample_policy(base)
    await base.get_ready()

    for question in ("do we price match?", "is shipping insurance available?"):
        assert await base.search(question, 3) == []
    for question in ("do we ship to Canada?", "can we deliver to new zealand"):
        assert "All other countries" in (await base.search(question, 3))[0].text


async def test_an_answer_is_found_in_other_words_and_when_several_passages_give_it(base, saved):
    await add_sample_policy(base)
    for name in ("a.md", "b.md", "c.md"):
        await base.add_file(saved(name, "Mice have a warranty of 2 years."))
    await base.get_ready()

    assert (
        "unwashed" in (await base.search("Can we accept a tee that's been through the laundry?", 3))[0].text
    )
    assert "2 years" in (await base.search("What is the warranty on a faulty mouse?", 3))[0].text


async def test_the_end_of_a_long_passage_is_read(embedder):
    filler = "Our team packs each order by hand in the morning. " * 30
    without, told = [
        await embedder.read("which carriers do we use? " * 20, "", filler + end)
        for end in ("", "The carriers that we use are UPS and FedEx.")
    ]
    assert told.relevance > without.relevance + 1


async def test_search_goes_by_meaning_while_the_reranker_downloads(embedder, saved, tmp_path, monkeypatch):
    arrived = threading.Event()
    monkeypatch.setattr("bot.ml.embedding.loader.PATIENCE_SECONDS", 0)
    monkeypatch.setattr("bot.ml.embedding.embedder.prepared_reranker", lambda _: arrived.wait(60))
    waiting = Embedder(print)
    waiting._encoder = embedder._encoder
    base = KnowledgeBase(tmp_path / "data", waiting)
    await base.add_file(saved("parcels.txt", "A lost parcel is replaced."))
    await base.embed_missing()

    assert len(await base.search("包裹丢了怎么办", 3)) == 1
    await base.close()
    arrived.set()


@pytest.mark.parametrize(
    ("question", "is_read"),
    [
        ("do we take paypal", True),
        ("is there a restocking fee", True),
        ("Kann ich mit PayPal bezahlen?", False),
        ("Wie lange ist die Garantie?", False),
        ("¿Se puede devolver un regalo?", False),
        ("Quelle est la durée de la garantie ?", False),
        ("Is retourneren gratis?", False),
        ("qual o prazo do reembolso", False),
        ("PayPal 可以吗", False),
    ],
)
async def test_only_english_is_reranked(embedder, question, is_read):
    assert (await embedder.read(question, "Payment", "We accept cards.") is not None) is is_read


def test_the_sample_policy_agrees_with_the_default_rules():
    policy, rules = SAMPLE_POLICY.read_text(encoding="utf-8"), Rules()
    assert f"within {rules.returns.window_days} days of delivery" in policy
    assert f"within {rules.shipping.urge_handling_hours} hours" in policy
    for rate in rules.shipping.rates:
        assert f"${rate.base:.2f} plus ${rate.per_kg:.2f} per kg | {rate.transit}" in policy


async def test_most_questions_are_answered_or_left_alone_as_they_should_be(embedder, tmp_path):
    counts = await measure(embedder, tmp_path, "wider", documents=("bikes", "tea"))
    assert counts["found"] >= 13  # of 17
    assert counts["quiet"] >= 7  # of 12


async def test_an_empty_base_says_so_without_loading_the_model(tmp_path, monkeypatch):
    loads = []
    monkeypatch.setattr("bot.ml.embedding.embedder.prepared_model", loads.append)
    base = KnowledgeBase(tmp_path, Embedder(print))
    base.warm_up()

    assert await base.search("warranty", 3) == []
    for knowledge in (base, None):
        assert "No documents have been added" in (await ask(knowledge, "warranty")).reason
    await add_sample_policy(base)
    assert not base.is_empty()
    assert loads == []


@pytest.mark.parametrize(
    ("document", "question", "source"),
    [
        ("policy", "expiring gift cards", "Gift cards and store credit"),
        ("tea", "积分什么时候清零", "会员积分"),
    ],
)
async def test_keywords_do_without_the_model(keyword_base, document, question, source):
    await keyword_base.add_file(DOCUMENTS[document])
    assert (await keyword_base.search(question, 3))[0].source.endswith(source)
    assert await keyword_base.search("student discount 学生折扣", 3) == []


async def test_a_running_bot_follows_what_another_process_adds_and_removes(base, keyword_base, saved):
    async def answers():
        return [each.text for each in await base.search("包裹丢了怎么办", 3)]

    for policy in ("A lost parcel is replaced.", "A lost parcel is refunded."):
        await keyword_base.add_file(saved("parcels.txt", policy))
        assert await answers() == [policy]

    keyword_base.remove("parcels.txt")
    assert await answers() == []


async def test_only_changed_text_is_embedded_again_unless_the_model_changes(base, embedder, saved, tmp_path):
    async def embedded(knowledge):
        totals = [0]
        await knowledge.embed_missing(lambda _, total: totals.append(total))
        return totals[-1]

    await base.add_file(saved("a.md", "## Hats\nHats are final.\n## Socks\nSocks can go back."))
    assert await embedded(base) == 2
    await base.add_file(saved("a.md", "## Hats\nHats are final.\n## Socks\nSocks are final too."))
    assert await embedded(base) == 1

    other_model = copy(embedder)
    other_model.name = "another"
    assert await embedded(KnowledgeBase(tmp_path / "data", other_model)) == 2


async def test_a_lost_file_is_a_failure_and_not_an_empty_answer(keyword_base, tmp_path):
    await add_sample_policy(keyword_base)
    (tmp_path / "data/knowledge.sqlite3").unlink()
    assert isinstance(await ask(keyword_base, "warranty"), Failed)


def test_a_newer_format_is_refused(keyword_base, tmp_path):
    with closing(sqlite3.connect(tmp_path / "data/knowledge.sqlite3")) as connection:
        connection.execute("PRAGMA user_version = 2")
    with pytest.raises(StorageError, match="Upgrade"):
        KnowledgeBase(tmp_path / "data", Embedder(print))
