"""The turns that staff found fault with, and the scenarios that are made of them."""

from aiohttp import web

from bot.console.guard import see
from bot.console.pages.traces import PAGE, position, trace_in
from bot.console.site import SITE, Problem, form_of
from bot.evals.from_trace import Wishes, save_scenario

routes = web.RouteTableDef()

_VERDICTS = {"": None, "right": True, "wrong": False}


@routes.get("/review")
async def waiting(request: web.Request) -> web.Response:
    site = request.app[SITE]
    return await site.page(
        request, "review", page=await site.stores.traces.to_review(PAGE, position(request))
    )


@routes.post("/traces/{id}/reviewed")
async def dismiss(request: web.Request) -> web.Response:
    await request.app[SITE].stores.traces.mark_reviewed(request.match_info["id"])
    return see("/console/review")


@routes.post("/traces/{id}/scenario")
async def make_scenario(request: web.Request) -> web.Response:
    site, trace, form = request.app[SITE], await trace_in(request), await form_of(request)
    if (verdict := form.get("verdict", "")) not in _VERDICTS:
        raise Problem(400, "`verdict` must be right or wrong.")
    wishes = Wishes(
        name=form.get("name", ""),
        right=_VERDICTS[verdict],
        says=form.get("says", "").splitlines(),
        never_says=form.get("never_says", "").splitlines(),
    )
    path = await save_scenario(site.stores, site.shelf, trace, wishes, site.bot.services.knowledge)
    return see(f"/console/evals/scenarios/{path.stem}")
