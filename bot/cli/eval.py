"""`countersign eval`: try a model on scenarios, through the real pipeline."""

import logging
import os
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from bot.cli.running import report, run_until_stopped
from bot.config.settings import load_settings
from bot.runtime.errors import SetupError

if TYPE_CHECKING:
    from bot.evals.candidate import Candidate
    from bot.evals.results import Attempt, Run
    from bot.evals.shelf import Shelf
    from bot.evals.stage import Stage
    from bot.evals.tau2.tasks import Task

INTERRUPTED = 130


class _RunByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args if args and args[0] in self.commands else ["run", *args])


app = typer.Typer(cls=_RunByDefault, help="Try a model on scenarios, through the real pipeline.")

Models = Annotated[
    list[str] | None,
    typer.Option("--model", help="A name, or local. By default the configured one. Twice compares two."),
]
Urls = Annotated[list[str] | None, typer.Option("--url", help="Its base URL. Once, or once for each model.")]
KeyVariables = Annotated[
    list[str] | None, typer.Option("--key-env", help="The environment variable that holds its key.")
]
Repeat = Annotated[int, typer.Option(min=1, max=100, help="Try each so many times, for pass^k.")]
Jobs = Annotated[int, typer.Option(min=1, max=100, help="Play so many at once, each with its own bot.")]
Threshold = Annotated[
    float, typer.Option(min=0, max=1, help="Exit with 1 if a smaller share passes, such as 0.9.")
]
Out = Annotated[Path | None, typer.Option(help="Save the run as JSON, for `eval compare`.")]
Save = Annotated[bool, typer.Option("--save", help="Keep the run in the data folder, for the console.")]


@app.command("run", epilog="See also `countersign eval add`, `eval compare` and `eval tau2`.")
def run_scenarios(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="YAML files or folders. By default the shipped and saved ones."),
    ] = None,
    models: Models = None,
    urls: Urls = None,
    key_variables: KeyVariables = None,
    tags: Annotated[
        list[str] | None, typer.Option("--tag", help="Only scenarios with this tag or name. Repeatable.")
    ] = None,
    repeat: Repeat = 1,
    jobs: Jobs = 1,
    threshold: Threshold = 0,
    out: Out = None,
    save: Save = False,
    data_dir: Annotated[
        Path | None,
        typer.Option(help="Another data folder for saved scenarios and runs, such as the demo's."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only read the files, and list what they ask.")
    ] = False,
) -> None:
    """Run scenarios on a shop of their own. Your Slack, Redis and shop are not touched."""
    from bot.evals.candidate import candidates
    from bot.evals.loading import SHIPPED, load_scenarios
    from bot.evals.playing import play
    from bot.evals.running import fill_run
    from bot.evals.stage import Scene
    from tools.shops.sample import sample_shop

    scene = Scene(sample_shop(datetime.now(UTC).date()))
    paths = paths or [SHIPPED, *_shelf(data_dir).scenario_files()]
    scenarios = load_scenarios(paths, scene.shop, tags or [])
    if check:
        for scenario in scenarios:
            typer.echo(scenario.model_dump_json(exclude_defaults=True, by_alias=True))
        return
    _evaluate(
        candidates(load_settings(), models or [], urls or [], key_variables or []),
        lambda run, model: fill_run(run, model, scene, scenarios, play, repeat, report, jobs),
        threshold,
        out,
        _shelf(data_dir) if save else None,
    )


@app.command()
def add(
    trace_id: Annotated[str, typer.Argument(help="From `countersign trace review`, or any turn's.")],
    right: Annotated[
        bool | None,
        typer.Option("--right/--wrong", help="Expect the same again, or not. By default as staff judged it."),
    ] = None,
    says: Annotated[list[str] | None, typer.Option(help="The reply must say this. Repeatable.")] = None,
    never_says: Annotated[list[str] | None, typer.Option(help="It must not say this. Repeatable.")] = None,
    name: Annotated[str, typer.Option(help="The scenario's name, and its file's.")] = "",
) -> None:
    """Save a traced turn as a scenario, which `countersign eval` then runs. Prints its file."""
    from bot.app import open_stores
    from bot.cli.trace import named_turn
    from bot.evals.from_trace import Wishes, save_scenario
    from bot.evals.shelf import Shelf
    from bot.knowledge import KnowledgeBase
    from bot.ml.embedding import Embedder

    settings, wishes = load_settings(), Wishes(name, right, says or (), never_says or ())

    async def save() -> None:
        async with open_stores(settings, report) as stores, AsyncExitStack() as stack:
            stack.push_async_callback((embedder := Embedder(report)).close)
            stack.push_async_callback((knowledge := KnowledgeBase(settings.data_dir, embedder)).close)
            trace = await named_turn(stores, trace_id)
            typer.echo(await save_scenario(stores, Shelf(settings.data_dir), trace, wishes, knowledge))

    run_until_stopped(save(), logging.ERROR)


@app.command()
def compare(first: Path, second: Path) -> None:
    """Put two saved runs side by side."""
    from bot.evals.reporting import describe_comparison
    from bot.evals.results import load_run

    typer.echo(describe_comparison(load_run(first), load_run(second)))


@app.command()
def tau2(
    folder: Annotated[Path, typer.Argument(help="It holds db.json and a tasks file.")],
    user_model: Annotated[str, typer.Option(help="The model that plays the customer.")] = "",
    notes: Annotated[
        bool, typer.Option("--notes", help="No customer: hand each task over as one message of call notes.")
    ] = False,
    writes_only: Annotated[
        bool, typer.Option("--writes-only", help="Only tasks that change the shop.")
    ] = False,
    only: Annotated[list[str] | None, typer.Option("--task", help="Only this task id. Repeatable.")] = None,
    user_url: Annotated[str, typer.Option(help="Its base URL. By default that of the first model.")] = "",
    user_key_env: Annotated[str, typer.Option(help="The environment variable that holds its key.")] = "",
    tasks: Annotated[Path | None, typer.Option(help="The tasks file, if the folder has several.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first so many tasks.")] = None,
    models: Models = None,
    urls: Urls = None,
    key_variables: KeyVariables = None,
    repeat: Repeat = 1,
    jobs: Jobs = 1,
    threshold: Threshold = 0,
    out: Out = None,
    save: Save = False,
) -> None:
    """Run τ²-bench retail with a simulated user or as call notes, scored on the final database."""
    from bot.evals.candidate import candidates, user_settings
    from bot.evals.running import fill_run
    from bot.evals.stage import Scene
    from bot.evals.tau2.gold import has_writes
    from bot.evals.tau2.playing import play_notes, play_task
    from bot.evals.tau2.tasks import load_shop, load_tasks

    if notes == bool(user_model):
        raise SetupError("Give either --user-model, for a simulated customer, or --notes.")
    scene, found = Scene(load_shop(folder), "strict", documents=False), load_tasks(folder, tasks)
    if unknown := sorted({*(only or ())} - {task.id for task in found}):
        raise SetupError(f"--task is wrong: there is no task {', '.join(unknown)}.")
    chosen = [
        each for each in found if (not only or each.id in only) and (not writes_only or has_writes(each))
    ]
    if not (chosen := chosen[:limit]):
        raise SetupError("None of these tasks changes the shop: leave out --writes-only.")
    agents = candidates(load_settings(), models or [], urls or [], key_variables or [])
    play: Callable[[Stage, Task], Awaitable[Attempt]] = play_notes
    if user_model:
        play = partial(play_task, user_settings(agents[0], user_model, user_url, user_key_env))
    _evaluate(
        agents,
        lambda run, model: fill_run(run, model, scene, chosen, play, repeat, report, jobs),
        threshold,
        out,
        _shelf() if save else None,
    )


def _evaluate(
    models: Sequence["Candidate"],
    fill: Callable[["Run", "Candidate"], Coroutine[None, None, None]],
    threshold: float,
    out: Path | None,
    shelf: "Shelf | None",
) -> None:
    from bot.evals.metrics import figures
    from bot.evals.reporting import describe_comparison, describe_run
    from bot.evals.results import Run, save_run

    runs = [Run(model=model.name, attempts=[]) for model in models]
    for run, model, file in zip(runs, models, _files(out, len(models)), strict=True):
        try:
            run_until_stopped(fill(run, model), logging.ERROR)
        finally:
            if run.attempts:
                typer.echo(describe_run(run) + "\n")
                if file:
                    save_run(run, file)
                if shelf:
                    shelf.add_run(run)
        if not run.finished:
            raise typer.Exit(INTERRUPTED)
    if len(runs) == 2:
        typer.echo(describe_comparison(*runs))
    for run in runs:
        if (completion := figures(run.attempts).completion) < threshold:
            report(f"{run.model} completed {completion:.1%}, under the threshold of {threshold:.1%}.")
            raise typer.Exit(1)


def _shelf(data_dir: Path | None = None) -> "Shelf":
    from bot.evals.shelf import Shelf

    return Shelf(data_dir or load_settings().data_dir)


def _files(out: Path | None, count: int) -> Sequence[Path | None]:
    """Checked now, and not after an hour's run."""
    if out is None:
        return [None] * count
    if out.is_dir() or not os.access(out.parent, os.W_OK):
        raise SetupError(f"--out is wrong: {out} can't be written; name a file in a folder that exists.")
    return [out] if count == 1 else [out.with_stem(f"{out.stem}-{side}") for side in "ab"]
