"""Opens the helpdesk that the settings name."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

import structlog

from bot.config.settings import Settings
from bot.runtime.errors import SetupError
from tools import Helpdesk
from tools.helpdesks.builtin import BuiltinHelpdesk
from tools.helpdesks.gorgias import Gorgias, configured_gorgias
from tools.helpdesks.zendesk import Zendesk, configured_zendesk
from tools.model.helpdesk import HelpdeskRefused, HelpdeskUnavailable

log = structlog.get_logger()


@asynccontextmanager
async def open_helpdesk(settings: Settings) -> AsyncIterator[Helpdesk]:
    """Asks nothing of it yet: the bot works on while the helpdesk is away."""
    if settings.helpdesk == "builtin":
        yield BuiltinHelpdesk(settings.data_dir)
        return
    configured = configured_gorgias if settings.helpdesk == "gorgias" else configured_zendesk
    try:
        helpdesk: Gorgias | Zendesk = configured(read_only=settings.read_only)
    except HelpdeskRefused as fault:
        raise SetupError(str(fault)) from None
    async with aclosing(helpdesk):
        yield helpdesk


async def log_trouble(helpdesk: Helpdesk) -> None:
    try:
        await helpdesk.check()
    except (HelpdeskRefused, HelpdeskUnavailable) as trouble:
        log.error("the helpdesk can't be used", cause=str(trouble))
