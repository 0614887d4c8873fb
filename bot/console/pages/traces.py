"""Finding a turn, and its waterfall."""

import re

from aiohttp import web

from bot.console.charts import waterfall
from bot.console.guard import see
from bot.console.site import SITE, Problem
from bot.evals.from_trace import was_faulted
from bot.replay import differences
from bot.replay.recorded import steps_of_turn
from bot.trace.record import Trace, exported

routes = web.RouteTableDef()

PAGE = 50
NEIGHBOURS = 30
MAX_QUERY_CHARACTERS = 200


@routes.get("/conversations")
async def search(request: web.Request) -> web.Response:
    site, words = request.app[SITE], request.query.get("q", "").strip()
    traces, before = site.stores.traces, position(request)
    if len(words) > MAX_QUERY_CHARACTERS:
        raise Problem(400, f"A search takes up to {MAX_QUERY_CHARACTERS} characters.")
    if (pasted := re.fullmatch(r"(?:trace\s+)?`?([0-9a-f]+)`?\.?", words.lower())) and await traces.has(
        pasted[1]
    ):
        return see(f"/console/traces/{pasted[1]}")
    if conversation := request.query.get("conversation"):
        page = await traces.of_conversation(conversation, PAGE, before)
    else:
        page = await traces.search(words, PAGE, before)
    return await site.page(request, "conversations", page=page, words=words, conversation=conversation)


@routes.get("/traces")
async def all_traces(_: web.Request) -> web.Response:
    return see("/console/conversations")


@routes.get("/traces/{id}")
async def one(request: web.Request) -> web.Response:
    site, trace = request.app[SITE], await trace_in(request)
    traces = site.stores.traces
    original = await traces.get(trace.origin) if trace.kind == "replay" and trace.origin else None
    around = await traces.of_conversation(trace.conversation, NEIGHBOURS) if trace.conversation else None
    feedback = await traces.feedback_on(trace.id)
    differing = differences(original, trace) if original else None
    # A rerun that did the same again is as wrong as its original was.
    judged = await traces.feedback_on(original.id) if original and not differing else feedback
    return await site.page(
        request,
        "trace",
        trace=trace,
        spans=waterfall(trace),
        feedback=feedback,
        faulted=was_faulted(trace, judged),
        reasons=_reasons(trace),
        differences=differing,
        around=around,
    )


def _reasons(trace: Trace) -> list[tuple[str, str]]:
    """What decided the turn, picked out of its steps."""
    found = []
    for step in steps_of_turn(trace):
        labels = {
            "reasoning": "The model reasoned",
            "objection": "A reply was held back",
            "needs_approver": "It needs an approver",
        } | ({"reason": f"A rule {step.status} it"} if step.kind == "rule" else {})
        found += [(label, str(step.data[name])) for name, label in labels.items() if step.data.get(name)]
    return list(dict.fromkeys((label, text[:1].upper() + text[1:]) for label, text in found))


@routes.get("/traces/{id}/export")
async def export(request: web.Request) -> web.Response:
    trace = await trace_in(request)
    headers = {"Content-Disposition": f'attachment; filename="trace-{trace.id}.json"'}
    text = exported(trace, await request.app[SITE].stores.traces.feedback_on(trace.id))
    return web.Response(text=text, content_type="application/json", headers=headers)


async def trace_in(request: web.Request) -> Trace:
    if (trace := await request.app[SITE].stores.traces.get(request.match_info["id"].lower())) is None:
        raise Problem(
            404,
            "There is no trace with that id. It has expired or was erased, or its turn is still running.",
        )
    return trace


def position(request: web.Request) -> str | None:
    if (before := request.query.get("before")) and not re.fullmatch(r"[0-9a-z]{1,64}", before):
        raise Problem(400, "`before` in the address is not a place in this list.")
    return before or None
