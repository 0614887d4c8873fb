"""Eval runs, alone and side by side, and the saved scenarios."""

import asyncio
import shlex
from collections.abc import Iterable
from pathlib import Path

from aiohttp import web
from pydantic import ValidationError

from bot.config.settings import Settings
from bot.console.guard import see
from bot.console.site import SITE, Problem, fields_of
from bot.evals.metrics import figures, outcomes
from bot.evals.reporting import compare, table_of
from bot.evals.results import Run, load_run
from bot.runtime.errors import SetupError

routes = web.RouteTableDef()


@routes.get("/evals")
async def overview(request: web.Request) -> web.Response:
    site = request.app[SITE]
    runs, unreadable = await asyncio.to_thread(_read_all, site.shelf.run_files())
    return await site.page(
        request,
        "evals",
        runs=[(name, run, figures(run.attempts)) for name, run in runs.items()],
        unreadable=unreadable,
        scenarios=[file.stem for file in site.shelf.scenario_files()],
        command=command_for(site.settings, site.shelf.scenarios),
        first_command=command_for(site.settings),
    )


@routes.post("/evals/runs")
async def upload(request: web.Request) -> web.Response:
    file = (await fields_of(request)).get("run")
    if not isinstance(file, web.FileField):
        raise Problem(400, "Choose the file that `countersign eval --out` wrote.")
    try:
        run = Run.model_validate_json(file.file.read().decode("utf-8-sig"))
    except (ValidationError, UnicodeDecodeError):
        raise Problem(400, "That file is not an eval run: make one with `countersign eval --out`.") from None
    if not run.attempts:
        raise Problem(400, "That run has no scenario in it.")
    return see(f"/console/evals/runs/{request.app[SITE].shelf.add_run(run).stem}")


@routes.get("/evals/runs/{name}")
async def one_run(request: web.Request) -> web.Response:
    run = await _run(request, request.match_info["name"])
    return await request.app[SITE].page(request, "eval_run", run=run, table=table_of(run))


@routes.get("/evals/compare")
async def side_by_side(request: web.Request) -> web.Response:
    names = [request.query.get(side, "") for side in "ab"]
    if not all(names) or names[0] == names[1]:
        raise Problem(400, "Choose two different runs to compare.")
    runs = [await _run(request, name) for name in names]
    return await request.app[SITE].page(
        request,
        "eval_comparison",
        names=names,
        runs=runs,
        comparison=compare(*runs),
        outcomes=[outcomes(run.attempts) for run in runs],
    )


@routes.get("/evals/scenarios/{name}")
async def scenario(request: web.Request) -> web.Response:
    site = request.app[SITE]
    path = _among(site.shelf.scenario_files(), request.match_info["name"], "scenario")
    text = await asyncio.to_thread(path.read_text, "utf-8-sig", "replace")
    if "download" in request.query:
        return web.Response(
            text=text, content_type="application/yaml", headers={"Content-Disposition": "attachment"}
        )
    return await site.page(
        request, "scenario", name=path.stem, text=text, command=command_for(site.settings, path)
    )


def command_for(settings: Settings, *paths: Path) -> str:
    """The demo picks its model and its folder without a setting, so the command must name them."""
    model = ["--model", settings.model or ""] if settings.model_is_local else []
    folder = str(settings.data_dir.absolute())
    return shlex.join(["countersign", "eval", *map(str, paths), *model, "--save", "--data-dir", folder])


def _among(files: Iterable[Path], name: str, what: str) -> Path:
    """Looked up among the files that there are, so that no name can lead out of the folder."""
    if found := next((file for file in files if name in (file.stem, file.name)), None):
        return found
    raise Problem(404, f"There is no such {what}.")


async def _run(request: web.Request, name: str) -> Run:
    return await asyncio.to_thread(_read, _among(request.app[SITE].shelf.run_files(), name, "run"))


def _read(path: Path) -> Run:
    if not (run := load_run(path)).attempts:
        raise SetupError(f"{path} has no scenario in it.")
    return run


def _read_all(files: Iterable[Path]) -> tuple[dict[str, Run], list[str]]:
    runs, unreadable = {}, []
    for file in files:
        try:
            runs[file.stem] = _read(file)
        except SetupError as error:
            unreadable.append(str(error))
    return runs, unreadable
