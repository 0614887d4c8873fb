import asyncio
import logging
from typing import Annotated

import typer

from bot.cli.running import run_until_stopped

_HOST = "127.0.0.1"  # anyone who can open the page is staff


def stand_in(port: Annotated[int, typer.Option(min=1, max=65535)] = 3001) -> None:
    """Run only the stand-in for Slack, to try `init`, `doctor` and `serve` without a workspace."""
    run_until_stopped(_run(port), logging.WARNING)


async def _run(port: int) -> None:
    from aiohttp import web

    from bot.admin.manifest import manifest
    from bot.app.web import listening
    from bot.fake_slack import Channel, Person, Workspace, attach_page

    people = [Person("U0AGENT", "Agent", "Support agent"), Person("U0LEAD", "Lead", "Support lead")]
    workspace = Workspace(people, [Channel("C0SUPPORT", "support"), Channel("C0APPROVALS", "approvals")])
    # The same at every start, so that the settings of a trial go on working.
    workspace.bot_token, workspace.app_token = "xoxb-stand-in", "xapp-stand-in"
    workspace.install(manifest())
    workspace.attach(app := web.Application())
    attach_page(
        app,
        workspace,
        personas=[each.id for each in people],
        suggestions=["/cs help"],
        status=lambda: None if workspace.connections else "No bot is connected yet: run countersign serve",
    )
    async with listening(app, _HOST, port, "--port"):
        typer.echo(
            f"A stand-in for Slack is at http://{_HOST}:{port}/ (Ctrl-C stops it). Beside it, run\n\n"
            f"  countersign init --slack-url http://{_HOST}:{port}/workspace/api/\n\n"
            f"Bot token: {workspace.bot_token}\nApp-level token: {workspace.app_token}\n"
            "People: @agent, @lead\nChannels: #support, #approvals"
        )
        await asyncio.Future()
