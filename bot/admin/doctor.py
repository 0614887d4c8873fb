"""Runs every check of the installation. One that fails does not keep the others from running."""

import asyncio
from collections.abc import AsyncIterator

from bot.admin.checks.connectors import (
    check_documents,
    check_helpdesk,
    check_labels,
    check_mail,
    check_mcp,
    check_shop,
)
from bot.admin.checks.finding import Finding, Findings, failure
from bot.admin.checks.model import check_models
from bot.admin.checks.people import check_people
from bot.admin.checks.rules import check_rules
from bot.admin.checks.settings import check_settings
from bot.admin.checks.slack import check_slack
from bot.admin.checks.storage import check_redis
from bot.admin.checks.their_words import THEY_SAID, quoted
from bot.config.policy import Policy, load_policy
from bot.config.settings import load_settings
from bot.ml.downloads import Progress
from bot.runtime.errors import SetupError
from tools import ShopNeedsFix, StorageError
from tools.http.client import overheard_refusals


async def examine(report: Progress) -> AsyncIterator[tuple[str, Finding]]:
    """Each finding with its subject. The checks run side by side, and are reported in order."""
    try:
        settings = load_settings()
    except SetupError as error:
        yield "Settings", failure(f"{error} The other checks need the settings.")
        return
    try:
        policy = load_policy(settings.policy_file)
    except SetupError as error:
        policy = Policy()
        yield "Settings", failure(f"{error} The checks below take the default rules.")
    checks = {
        "Settings": check_settings(settings),
        "Slack": check_slack(settings),
        "People": check_people(settings, policy),
        "Redis": check_redis(settings, report),
        "Shop": check_shop(settings),
        "Rules": check_rules(settings, policy),
        "Helpdesk": check_helpdesk(settings),
        "Mail": check_mail(settings),
        "Labels": check_labels(),
        "MCP": check_mcp(settings, policy),
        "Documents": check_documents(settings, policy),
        "Model": check_models(settings, policy, report),
    }
    running = {subject: asyncio.create_task(collected(check)) for subject, check in checks.items()}
    for subject, task in running.items():
        for finding in await task:
            yield subject, finding


async def collected(check: Findings) -> list[Finding]:
    """A failure ends with what the other side last refused with, unless it has that already."""
    with overheard_refusals() as heard:
        found = await _to_the_end(check)
    if heard and found and found[-1].verdict == "FAIL" and THEY_SAID not in found[-1].text:
        found[-1] = failure(found[-1].text + quoted(heard[-1]))
    return found


async def _to_the_end(check: Findings) -> list[Finding]:
    found = []
    try:
        async for finding in check:
            found.append(finding)
    except (SetupError, ShopNeedsFix, StorageError) as error:
        found.append(failure(str(error)))
    except Exception as error:  # a plug-in can raise anything, and its text may hold a secret
        found.append(failure(f"The check ended with {type(error).__name__}: `countersign serve` shows more."))
    return found
