import re
from datetime import date

from bot.console.charts import Plot
from bot.console.pages import traces
from bot.evals.results import Attempt, Check, Exchange, Run
from tests.support.console import BEARER, rates, words_of
from tests.support.office import AGENT, LEAD, RETURNS, SUPPORT
from tests.support.small_shop import DELIVERED, EMAIL, MUG, PENDING, PERSONAL

MARKUP = '"></textarea><img src=x onerror=alert(1)>'


async def crawl(console):
    """Every page that links lead to."""
    pages, waiting = {}, ["", "/evals"]
    while waiting:
        if (path := waiting.pop()) not in pages:
            pages[path] = response = await console.get(path)
            assert response.status_code == 200, (path, words_of(response))
            waiting += re.findall(r'<a [^>]*href="/console([^"?]*)', response.text)
    return pages


def run_of(model, **passed):
    def attempt(name, ok):
        check = Check(aspect="tool", passed=ok, expected="a card", happened=MARKUP)
        return Attempt(
            scenario=name, tags=(), exchanges=(Exchange(action=MARKUP, checks=(check,), seconds=1),)
        )

    return Run(model=model, finished=True, attempts=[attempt(*each) for each in passed.items()])


async def upload(console, content):
    return await console.http.post("/console/evals/runs", files={"run": content}, headers=BEARER)


async def test_every_page_says_what_it_will_show_while_there_is_nothing(console):
    pages = await crawl(console)
    assert set(pages) >= {"", "/conversations", "/review", "/approvals", "/audit", "/evals"}
    assert all('class="panel empty"' in page.text for path, page in pages.items() if ".csv" not in path)


async def test_no_page_shows_personal_data_runs_markup_or_loads_anything_from_outside(desk, console):
    desk.slack.change_person(AGENT, name=MARKUP)
    desk.model.will_say(f"It is for [PERSON_1]. {MARKUP}")
    thread = await desk.asks(f"whose is {DELIVERED}? {EMAIL} asks {MARKUP}")
    await rates(desk, thread, "down")
    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[MUG], reason=MARKUP)
    await thread.says("Ingrid Okafor wants to return the mug")
    await desk.clicks(LEAD, thread.card, "reject")
    await desk.clicks(LEAD, thread.whispers(LEAD)[-1], "reason")
    await desk.submits(LEAD, reason=f"Ingrid kept it {MARKUP}")
    assert (await console.post(f"/traces/{await console.last_turn()}/scenario")).status_code == 200
    await upload(console, run_of(MARKUP, one=False).model_dump_json().encode())

    pages = await crawl(console) | {"search": await console.get("/conversations", q=MARKUP)}

    assert len(pages) > 20
    exported = pages[f"/traces/{await console.last_turn()}/export"].json()
    assert (exported["format"], exported["feedback"][0]["kind"]) == (1, "rejected")
    assert "onerror" in words_of(pages["/conversations"])
    for path, page in pages.items():
        text = page.text.lower()
        if "/scenarios/" in path:
            text = text.replace("example.com", "")  # its people are made up
        assert [each for each in PERSONAL if each in text] == [], path
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]
        if page.headers["Content-Type"].startswith("text/html"):
            assert "<img src=x" not in text, path
            assert set(re.findall(r'<[^>]* (?:src|href|action)="(.{8})', text)) == {"/console"}, path


async def test_a_turn_is_found_by_its_words_its_order_or_its_id(desk, console, monkeypatch):
    await desk.asks(f"is {DELIVERED} insured?")
    insured = await console.last_turn()
    await desk.asks(f"is {PENDING} wrapped?")

    for query in ("INSURED", DELIVERED.lower().lstrip("#"), f" {DELIVERED}  insured "):
        found = await console.reads("/conversations", q=query)
        assert ("insured?" in found, "wrapped?" in found) == (True, False)
    assert "No turn has all those words" in await console.reads("/conversations", q="insured wrapped")
    assert (
        await console.get("/conversations", q=f"Trace `{insured}`")
    ).url.path == f"/console/traces/{insured}"

    monkeypatch.setattr(traces, "PAGE", 1)
    older = re.search(r'href="/console([^"]*before=\w+)"', (await console.get("/conversations")).text)[1]
    assert "insured?" in await console.reads(older)
    for path in ("/conversations?before=%00", "?days=0", "?days=ten", "?by=colour", "/audit?since=soon"):
        assert (await console.get(path)).status_code == 400, path
    assert "no trace with that id" in words_of(await console.get("/traces/0123456789ab"))


async def test_a_card_leads_from_the_queue_to_its_reasons_the_audit_trail_and_the_charts(desk, console):
    thread = await desk.proposes("return_items", "return the mug", order_id=DELIVERED, item_ids=[MUG])
    turn = await console.reads(f"/traces/{await console.last_turn()}")
    for step in (
        "Memory read conversation",
        "Model scripted",
        "Tool return_items",
        "Rule",
        "Approval proposed",
    ):
        assert step in turn
    assert "Why A rule allowed it Items can be returned" in turn
    assert "$14.00 Pending Agent #support" in await console.reads("/approvals")

    await desk.clicks(LEAD, thread.card)
    await rates(desk, await desk.asks("hello there", channel=RETURNS), "up")

    assert "No card is waiting" in await console.reads("/approvals")
    trail = await console.reads("/audit", user=LEAD, verify=1)
    assert "The trail is intact" in trail
    assert f"Return items {DELIVERED} $14.00 Lead" in trail
    by_channel = await console.get("")
    assert "Turns 2 0 stopped" in words_of(by_channel)
    assert "Approval rate 100% 1 of 1 decided" in words_of(by_channel)
    assert SUPPORT not in by_channel.text
    assert re.search(r"<title>#support, [^:]+: 1</title>", by_channel.text)
    assert re.search(r"<title>scripted, [^:]+: 2</title>", (await console.get("", by="model", days=7)).text)


def test_bars_stack_to_scale_and_lines_pass_over_days_without_a_value():
    plot = Plot(
        [date(2026, 3, day) for day in (1, 2, 3, 4)], [("a", [3, None, 0, 6]), ("b", [1, None, 2, 1])], str
    )
    bars, lines = plot.as_bars("", ""), plot.as_lines("", "")

    assert bars.ticks == ["8.0", "4.0", "0"]
    assert [(each.x, each.y, each.height) for each in bars.bars[:2]] == [(12.5, 62.5, 37.5), (12.5, 50, 12.5)]
    assert [(a.x, b.x, b.y) for a, b in lines.lines if a.series == 0] == [(12.5, 62.5, 100), (62.5, 87.5, 0)]


async def test_a_rerun_takes_the_edited_history_and_message_and_touches_nothing(desk, console, shop):
    desk.model.will_call("track_shipment", order_id=DELIVERED).will_say("It has arrived.")
    thread = await desk.asks(f"where is {DELIVERED}?")
    desk.model.will_say("No idea.")
    await thread.says("is it insured?")
    path, calls = f"/traces/{await console.last_turn()}/rerun", len(desk.called("chat."))
    form = (await console.get(path)).text
    fields = dict(re.findall(r'<textarea[^>]* name="([\w-]+)"[^>]*>([^<]*)', form))
    answer = next(name for name, text in fields.items() if text == "It has arrived.")
    look_ups = {f"drop-{number}": "on" for number in range(1, int(answer.removeprefix("text-")))}

    assert "parcels" in desk.model.last_prompt
    assert "Nothing differs" in words_of(await console.post(path, **fields, recorded=1))

    desk.model.will_propose("cancel_order", order_id=PENDING, reason="mistake")
    edits = {answer: "It was lost.", **look_ups, "message": f"cancel {PENDING} for {EMAIL}\r\n"}
    rerun = words_of(await console.post(path, **fields | edits))

    assert "What differs" in rerun
    assert "cancel_order" in rerun
    assert "It was lost." in desk.model.last_prompt
    assert "parcels" not in desk.model.last_prompt
    assert EMAIL not in rerun + desk.model.seen
    assert (shop.order(PENDING)["status"], len(desk.called("chat."))) == ("pending", calls)

    shop.alter(DELIVERED, status="cancelled")
    await console.post(path, message=f"and {DELIVERED} now?", fresh="on")
    assert '"status":"cancelled"' in desk.model.last_prompt

    refused = await console.post(path, **fields | edits | {"message": " "})
    assert (refused.status_code, "The message is empty." in refused.text) == (409, True)
    assert "It was lost." in refused.text


async def test_two_runs_stand_side_by_side(console):
    small, large = run_of("small", one=True, two=False, three=True), run_of("large", one=True, two=True)
    saved = [await upload(console, each.model_dump_json().encode("utf-8-sig")) for each in (small, large)]
    a, b = (each.headers["Location"].rpartition("/")[2] for each in saved)

    page = await console.reads("/evals/compare", a=a, b=b)
    assert "Better in B 1 two A 0 of 1 passed" in page
    assert "only one has them: 1" in page
    assert "two different runs" in words_of(await console.get("/evals/compare", a=a, b=a))
    assert (await console.get("/evals/compare", a=a, b="../secret")).status_code == 404
    assert "not an eval run" in words_of(await upload(console, b"{}"))
