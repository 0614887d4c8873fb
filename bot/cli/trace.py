"""`countersign trace`: why the bot did what it did."""

import asyncio
import json
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from bot.cli.running import report
from bot.config.settings import Settings, load_settings
from bot.runtime.errors import SetupError
from bot.runtime.logs import configure_logs
from bot.trace.record import EXPORT_FORMAT, Trace, exported

if TYPE_CHECKING:
    from bot.app import Stores
    from bot.replay import Changes, Replayed
    from bot.trace.store import Page

T = TypeVar("T")

MAX_PROMPT_BYTES = 200_000
_PAGE = 200

app = typer.Typer(help="See why the bot did what it did.", no_args_is_help=True)

TraceId = Annotated[
    str, typer.Argument(metavar="ID", help="From Slack, a log line, the audit trail or `list`.")
]
JsonLines = Annotated[bool, typer.Option("--json", help="Write JSON Lines.")]
Limit = Annotated[int, typer.Option(min=0, help="At most this many; 0 for all.")]


@app.command("list")
def list_traces(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            help="Only traces with all of these: an order, a tool, a channel, a status, any word."
        ),
    ] = None,
    conversation: Annotated[
        str | None, typer.Option(help="Only this conversation, as `show` names it.")
    ] = None,
    limit: Limit = 50,
    as_json: JsonLines = False,
) -> None:
    """List turns, commands and clicks, newest first."""
    if words and conversation:
        raise typer.BadParameter("give words or --conversation, not both")
    from bot.cli import trace_text

    async def write(stores: "Stores") -> None:
        traces, listed = stores.traces, 0
        pages = (
            partial(traces.of_conversation, conversation)
            if conversation
            else partial(traces.search, " ".join(words or ()))
        )
        async for each in _through(pages, limit):
            listed += 1
            print(each.model_dump_json() if as_json else trace_text.row(each))
        if not listed and not as_json:
            report(
                "No trace matches."
                if await traces.count()
                else f"There are no traces yet.{_about_the_demo()}"
            )

    _with_stores(write)


@app.command()
def show(
    trace_id: TraceId,
    full: Annotated[bool, typer.Option("--full", help="Add every step's arguments and results.")] = False,
) -> None:
    """Draw a trace as a timeline."""
    from bot.cli import trace_text

    async def draw(stores: "Stores") -> None:
        trace = await _trace(stores, trace_id)
        trace_text.show(trace, await stores.traces.feedback_on(trace.id), full=full)

    _with_stores(draw)


@app.command()
def export(trace_id: TraceId) -> None:
    """Write a trace as JSON, with its feedback. It holds placeholders, never the values behind them."""

    async def write(stores: "Stores") -> None:
        trace = await _trace(stores, trace_id)
        print(exported(trace, await stores.traces.feedback_on(trace.id)))

    _with_stores(write)


@app.command()
def replay(
    trace_id: TraceId,
    live: Annotated[bool, typer.Option("--live", help="Ask the configured model again.")] = False,
    model: Annotated[str, typer.Option(help="Ask this model, or `local`.", show_default=False)] = "",
    url: Annotated[
        str, typer.Option(help="That model's base URL, if it has another.", show_default=False)
    ] = "",
    key_env: Annotated[str, typer.Option(help="The variable that holds its key.", show_default=False)] = "",
    prompt: Annotated[Path | None, typer.Option(help="A text file to use as the system prompt.")] = None,
    message: Annotated[str | None, typer.Option(help="Ask this in place of the traced message.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Read the shop and apply the rules anew.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Write the replay and what differs as JSON.")
    ] = False,
) -> None:
    """Run a turn again and show what differs. Nothing is posted, and nothing changes in the shop.

    Without options, the recorded replies and results go through today's checks, and no model is asked.
    """
    from bot.cli import trace_text
    from bot.evals.candidate import candidates
    from bot.replay import CannotReplay, Changes

    named = [[each] if each else [] for each in (model, url, key_env)]
    other = candidates(load_settings(), *named)[0].settings if any(named) else None
    changes = Changes(text=message, instructions=_read_prompt(prompt) if prompt else None, fresh=fresh)
    asks_a_model = live or other is not None or changes != Changes()

    async def run(stores: "Stores") -> None:
        trace = await named_turn(stores, trace_id)
        try:
            replayed = await _replayed(stores, trace, changes if asks_a_model else None, other)
        except CannotReplay as why:
            raise SetupError(str(why)) from None
        if as_json:
            differences = [asdict(each) for each in replayed.differences]
            whole = {"format": EXPORT_FORMAT, "replay": replayed.trace.model_dump(mode="json")}
            print(json.dumps(whole | {"differences": differences}, ensure_ascii=False, indent=2))
        else:
            trace_text.show(replayed.trace, [], full=False)
            trace_text.compare(trace, replayed.differences)

    _with_stores(run)


@app.command("prompt")
def system_prompt() -> None:
    """Write today's system prompt, to edit for `replay --prompt`."""
    from bot.agent.prompt import instructions
    from bot.config.policy import load_policy

    print(instructions(load_policy(load_settings().policy_file).agent))


@app.command()
def review(
    done: Annotated[str | None, typer.Option(metavar="ID", help="Take this turn off the list.")] = None,
    limit: Limit = 50,
    as_json: JsonLines = False,
) -> None:
    """List the turns that got a thumbs-down, or whose card was rejected or edited."""
    from bot.cli import trace_text

    async def tick_off(stores: "Stores") -> None:
        trace = await _trace(stores, done or "")
        if not await stores.traces.mark_reviewed(trace.id):
            raise SetupError(f"Trace {trace.id} is not on the review list.")
        print(f"Trace {trace.id} is off the review list.")

    async def write(stores: "Stores") -> None:
        listed = 0
        async for each in _through(stores.traces.to_review, limit):
            listed += 1
            if as_json:
                feedback = [given.model_dump(mode="json") for given in each.feedback]
                print(
                    json.dumps(
                        each.trace.model_dump(mode="json") | {"feedback": feedback}, ensure_ascii=False
                    )
                )
            else:
                print(trace_text.row(each.trace), *map(trace_text.verdict, each.feedback), sep="\n    ")
        if not listed and not as_json:
            report("Nothing waits for review.")

    _with_stores(write if done is None else tick_off)


def _with_stores(job: Callable[["Stores"], Awaitable[None]]) -> None:
    from bot.app import open_stores

    async def run() -> None:
        async with open_stores(load_settings(), report, check_shop=False) as stores:
            await job(stores)

    configure_logs(logging.WARNING)
    asyncio.run(run())


async def _through(pages: Callable[[int, Any], Awaitable["Page[T]"]], limit: int) -> AsyncIterator[T]:
    given, before = 0, None
    while True:
        page = await pages(min(_PAGE, limit - given) if limit else _PAGE, before)
        for each in page.items:
            yield each
        given, before = given + len(page.items), page.next
        if before is None:
            return
        if limit and given >= limit:
            report("There are older ones: raise --limit, or give --limit 0.")
            return


async def _trace(stores: "Stores", typed: str) -> Trace:
    """As it is pasted: in backticks, after "Trace", in the console's link, or as a collector shows it."""
    found = re.findall(r"(?<![0-9a-z])([0-9a-f]{12})(?:\1[0-9a-f]{8})?(?![0-9a-z])", typed.lower())
    if len(set(found)) != 1:
        raise SetupError("That is not a trace id, which has 12 characters, such as 3fa94c0d71be.")
    if trace := await stores.traces.get(found[0]):
        return trace
    kept = stores.policy.current.retention
    raise SetupError(
        f"There is no trace {found[0]}. The latest {kept.max_traces:,} are kept for "
        f"{kept.trace_days:g} days, unless their conversation or customer is erased.{_about_the_demo()}"
    )


async def named_turn(stores: "Stores", typed: str) -> Trace:
    """A click is never repeated. Its id, as the audit trail has it, stands for the turn behind it."""
    trace = await _trace(stores, typed)
    if trace.scene is None and trace.origin and (turn := await stores.traces.get(trace.origin)):
        report(f"Trace {trace.id} is a {trace.kind}, so this is about the turn behind it, {turn.id}.")
        return turn
    return trace


def _about_the_demo() -> str:
    folder = load_settings().data_dir / "demo"
    return f" For the demo's, set COUNTERSIGN_DATA_DIR={folder}" if folder.is_dir() else ""


def _read_prompt(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_PROMPT_BYTES:
            raise SetupError(f"{path} is too large: a prompt can have {MAX_PROMPT_BYTES:,} bytes.")
        text = path.read_text("utf-8-sig").strip()
    except OSError as error:
        raise SetupError(f"{path} can't be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text: save it as UTF-8.") from None
    if not text:
        raise SetupError(f"{path} is empty. `countersign trace prompt` writes today's prompt to start from.")
    return text


async def _replayed(
    stores: "Stores", trace: Trace, changes: "Changes | None", other: Settings | None
) -> "Replayed":
    from bot.app.replaying import build_replayer, open_live
    from bot.replay import scene_of

    if changes is None:
        return await build_replayer(stores).from_recording(trace)
    scene_of(trace)  # refuses before a model is loaded
    async with open_live(load_settings(), stores, report, other) as live:
        replayed = await build_replayer(stores).on_model(trace, live, changes)
    await replayed.keep(stores.traces)
    return replayed
