"""`countersign kb`: the documents that the bot answers policy questions from."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.table import Table

from bot.config.settings import load_settings
from bot.runtime.errors import SetupError
from tools import StorageError
from tools.lookups.knowledge import MOST_PASSAGES

if TYPE_CHECKING:
    from bot.knowledge import KnowledgeBase

app = typer.Typer(help="Add, list and search the shop's policies and FAQs.", no_args_is_help=True)

_NO_DOCUMENTS = "There are no documents. Add some with `countersign kb add`."


@app.command("add")
def add(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PATH...",
            help="Markdown, text, HTML, PDF, DOCX, CSV or XLSX files up to 20 MB, folders or URLs.",
        ),
    ] = None,
    link: Annotated[str | None, typer.Option(help="A web address to cite with these files.")] = None,
    zendesk: Annotated[
        bool, typer.Option("--zendesk", help="Sync the public articles of the Zendesk Help Center.")
    ] = False,
    locale: Annotated[
        str | None, typer.Option(help="With --zendesk: such as de. Its default otherwise.")
    ] = None,
) -> None:
    """Add documents, or replace those added before. A running bot sees them at once."""
    from bot.knowledge.formats.tables import is_web_link

    if link and not is_web_link(link):
        raise SetupError("--link is wrong: give an address that starts with https:// or http://.")
    if not (paths or zendesk):
        raise SetupError("Name the files or folders to add, or give --zendesk.")
    if locale and not zendesk:
        raise SetupError("--locale goes with --zendesk.")
    if paths:
        files = _named_files([Path(each) for each in paths if not is_web_link(each)])
        asyncio.run(_add([*files.items(), *((each, each) for each in paths if is_web_link(each))], link))
    if zendesk:
        asyncio.run(_sync_help_center(locale))


@app.command("list")
def list_documents() -> None:
    """Show the documents."""
    asyncio.run(_list())


@app.command("remove")
def remove(name: Annotated[str, typer.Argument(help="As `countersign kb list` shows it.")]) -> None:
    """Take a document out. The file itself is left alone."""
    asyncio.run(_remove(name))


@app.command("search")
def search(words: Annotated[list[str], typer.Argument(metavar="QUERY")]) -> None:
    """Show the passages that the bot would be given for a question."""
    asyncio.run(_search(" ".join(words)))


async def _add(files: Sequence[tuple[Path | str, str]], link: str | None) -> None:
    problems = []
    async with _opened() as base:
        for path, name in files:
            try:
                if isinstance(path, Path):
                    added = await base.add_file(path, name=name, link=link)
                else:
                    added = await base.add_page(path, link=link)
            except SetupError as problem:
                problems.append(str(problem))
            else:
                passages = "1 passage" if added.passages == 1 else f"{added.passages} passages"
                typer.echo(f"{'Replaced' if added.replaced else 'Added'} {added.name}: {passages}.")
                if added.caveat:
                    _say(f"{added.name}: {added.caveat}")
        if len(problems) < len(files):
            await _embed(base)
    if problems:
        raise SetupError("\n".join(problems))


async def _sync_help_center(locale: str | None) -> None:
    from bot.knowledge.help_center import sync_articles
    from tools.helpdesks.zendesk import configured_zendesk
    from tools.model.helpdesk import HelpdeskRefused, HelpdeskUnavailable

    async with _opened() as base:
        try:
            async with aclosing(configured_zendesk(read_only=True, patience_seconds=120)) as zendesk:
                locale, articles = await zendesk.public_articles(locale)
        except (HelpdeskRefused, HelpdeskUnavailable) as trouble:
            raise SetupError(f"{trouble} The documents are as they were.") from None
        synced = sync_articles(base, f"{zendesk.host}/hc/{locale}/articles", articles)
        counts = ", ".join(f"{count} {what}" for what, count in sorted((+synced.counts).items()))
        typer.echo(f"Articles of {zendesk.host} in {locale}: {counts or 'none is public'}.")
        await _embed(base)
    if synced.problems:
        raise SetupError("\n".join(synced.problems))


async def _list() -> None:
    async with _opened() as base:
        documents = base.documents()
    table = Table("Name", "Passages", "Added", "From", box=None)
    for column in table.columns:
        column.overflow = "fold"  # a name cut short could not be removed
    for each in documents:
        table.add_row(each.name, str(each.passages), f"{each.added_at:%Y-%m-%d}", each.origin)
    Console(markup=False, emoji=False).print(table if documents else _NO_DOCUMENTS)


async def _remove(name: str) -> None:
    async with _opened() as base:
        by_origin = {each.origin: each.name for each in base.documents()}
        if name not in by_origin.values():
            name = by_origin.get(str(await asyncio.to_thread(Path(name).resolve)), name)
        if not base.remove(name):
            raise SetupError(f"There is no document {name}. `countersign kb list` shows them.")
    typer.echo(f"Removed {name}.")


async def _search(query: str) -> None:
    async with _opened() as base:
        if base.is_empty():
            raise SetupError(_NO_DOCUMENTS)
        await _embed(base)
        passages = await base.search(query, MOST_PASSAGES)
    shown = ("\n".join(filter(None, [each.source, each.link, each.text])) for each in passages)
    typer.echo("\n\n".join(shown) or "Nothing in the documents fits.")


async def _embed(base: "KnowledgeBase") -> None:
    from bot.ml.embedding import EmbedderUnavailable

    def report(done: int, total: int) -> None:
        if done % 200 == 0:
            _say(f"Indexed {done} of {total} passages")

    with suppress(EmbedderUnavailable):  # the embedder has said why, and the bot catches up later
        await base.get_ready(report)


@asynccontextmanager
async def _opened() -> AsyncIterator["KnowledgeBase"]:
    from bot.knowledge import KnowledgeBase
    from bot.ml.embedding import Embedder

    embedder = Embedder(_say)
    try:
        base = KnowledgeBase(load_settings().data_dir, embedder)
        try:
            yield base
        finally:
            await base.close()
    except StorageError as error:
        raise SetupError(str(error)) from error
    finally:
        await embedder.close()


def _named_files(paths: Sequence[Path]) -> dict[Path, str]:
    """A file from a folder is named with that folder, and namesakes by their paths."""
    files: dict[Path, str] = {}
    for path in paths:
        files |= dict(_files_in(path)) if path.is_dir() else {path: path.name}
    uses = Counter(files.values())
    return {path: name if uses[name] == 1 else path.as_posix() for path, name in files.items()}


def _files_in(folder: Path) -> Iterator[tuple[Path, str]]:
    from bot.knowledge.formats import KINDS, is_supported

    found = False
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        # "~$" marks Word's lock files, and "_files" what a browser saves beside a page.
        is_clutter = any(part.startswith((".", "~$", "__MACOSX")) for part in inside.parts)
        if is_clutter or path.is_dir() or any(part.endswith("_files") for part in inside.parts[:-1]):
            continue
        if is_supported(path):
            found = True
            yield path, (folder.resolve().name / inside).as_posix()
        else:
            _say(f"Skipped {path}: that kind of file is not supported.")
    if not found:
        raise SetupError(f"Could not add {folder}: it holds no {KINDS} file.")


def _say(sentence: str) -> None:
    typer.echo(sentence, err=True)
