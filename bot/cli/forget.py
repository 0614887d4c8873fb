import asyncio
import logging
import secrets
from typing import Annotated

import typer

from bot.cli.running import report
from bot.config.settings import load_settings
from bot.runtime.errors import SetupError
from bot.runtime.logs import configure_logs


def forget(
    customer: Annotated[str, typer.Option(help="The customer's email, or their id in the shop.")],
) -> None:
    """Erase a customer from conversations, cards, saved copies and the audit trail's details."""
    configure_logs(logging.WARNING)
    print(asyncio.run(_forget(customer.strip())))


async def _forget(customer: str) -> str:
    from bot.app import open_stores
    from bot.erasure.customer import NobodyFound
    from tools import ShopNeedsFix, ShopUnavailable

    async with open_stores(load_settings(), report) as stores:
        try:
            return str(await stores.erasure.erase(customer, secrets.token_hex(6)))
        except NobodyFound as nobody:
            return str(nobody)
        except ShopNeedsFix as error:
            raise SetupError(f"Nothing was erased. {error}") from None
        except ShopUnavailable:
            raise SetupError("The shop did not answer, so nothing was erased. Try again.") from None
