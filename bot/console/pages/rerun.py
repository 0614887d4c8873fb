"""Running a turn again, as it was or with another message, history or prompt."""

from collections.abc import Mapping, Sequence

from aiohttp import web

from bot.console.guard import see
from bot.console.history_form import edited_history, entries_of
from bot.console.pages.traces import trace_in
from bot.console.site import SITE, form_of
from bot.memory.records import Message
from bot.replay import CannotReplay, Changes, scene_of
from bot.trace.record import Trace

routes = web.RouteTableDef()


@routes.get("/traces/{id}/rerun")
async def edit(request: web.Request) -> web.Response:
    return await _form(request, await trace_in(request), {})


@routes.post("/traces/{id}/rerun")
async def rerun(request: web.Request) -> web.Response:
    trace, form = await trace_in(request), await form_of(request)
    changes = None if "recorded" in form else _changes(scene_of(trace).history, form)
    try:
        replayed = await request.app[SITE].bot.tracing.rerun(trace, changes)
    except CannotReplay as refusal:
        return await _form(request, trace, form, str(refusal))
    return see(f"/console/traces/{replayed.trace.id}")


def _changes(history: Sequence[Message], form: Mapping[str, str]) -> Changes:
    return Changes(
        text=form.get("message"),
        history=edited_history(history, form),
        instructions=form.get("instructions") or None,
        fresh="fresh" in form,
    )


async def _form(
    request: web.Request, trace: Trace, typed: Mapping[str, str], problem: str = ""
) -> web.Response:
    site, scene = request.app[SITE], scene_of(trace)
    return await site.page(
        request,
        "rerun",
        409 if problem else 200,
        trace=trace,
        scene=scene,
        entries=entries_of(scene.history),
        takes_prompt=not site.bot.services.model.guided,
        typed=typed,
        problem=problem,
    )
