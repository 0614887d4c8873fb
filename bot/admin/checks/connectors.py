"""What the tools reach: the shop, the helpdesk, Karrio, MCP servers and the policy documents."""

from bot.admin.checks.finding import Finding, Findings, failure, fine, warning
from bot.admin.checks.rehearsal import an_order
from bot.app.helpdesk import open_helpdesk
from bot.app.labels import open_karrio
from bot.app.mcp import check_server
from bot.approvals.mail import Mailer, MailNotSent, MailRefused
from bot.config.policy import Policy
from bot.config.settings import Settings, read_key
from bot.knowledge import KnowledgeBase
from bot.knowledge.disagreements import disagreements
from bot.ml.embedding import Embedder
from bot.runtime.errors import SetupError
from tools import ShopUnavailable
from tools.carriers.karrio import LabelTrouble
from tools.model.helpdesk import HelpdeskRefused, HelpdeskUnavailable, TicketFilter, WatchedHelpdesk
from tools.shops import connectors
from tools.shops.builtin import BuiltinShop


async def check_shop(settings: Settings) -> Findings:
    async with connectors.open_shop(settings.shop, settings.data_dir, check=False) as shop:
        described = await connectors.check_shop(shop)
        if isinstance(shop, BuiltinShop) and shop.is_empty():
            yield warning(
                "The built-in shop is empty: run `countersign shop import FILE`, or set COUNTERSIGN_SHOP."
            )
            return
        yield fine(described)
        try:
            if order := await an_order(shop):
                yield fine(f"It read order {order.id}, which is {order.state}.")
        except ShopUnavailable as error:
            yield failure(f"No order could be read: {str(error).rstrip('.')}.")


async def check_helpdesk(settings: Settings) -> Findings:
    try:
        async with open_helpdesk(settings) as helpdesk:
            yield fine(f"{(await helpdesk.check()).rstrip('.')}.")
            if settings.ticket_channel and isinstance(helpdesk, WatchedHelpdesk):
                yield await _about_intake(helpdesk, settings)
    except HelpdeskRefused as refusal:
        yield failure(str(refusal))
    except HelpdeskUnavailable:
        yield failure(f"The helpdesk did not answer: check {settings.helpdesk.upper()}_URL and the network.")
    for name in ("zendesk", "gorgias"):
        if settings.helpdesk == "builtin" and read_key(f"{name.upper()}_URL"):
            yield warning(f"{name.upper()}_URL is set but not used: set COUNTERSIGN_HELPDESK={name}.")


async def _about_intake(helpdesk: WatchedHelpdesk, settings: Settings) -> Finding:
    settings.require_ticket_source()
    view, tag = settings.ticket_view, settings.ticket_tag
    found = await helpdesk.updated_tickets(TicketFilter(view=view, tag=tag), None)
    where = f"in the view {view}" if view else f"with the tag {tag}"
    return fine(f"Open tickets {where}: {len(found.ticket_ids):,}{' or more' * found.more}.")


async def check_mail(settings: Settings) -> Findings:
    if settings.smtp_url is None:
        if settings.reply_from:
            yield warning("COUNTERSIGN_REPLY_FROM is set but not used: set COUNTERSIGN_SMTP_URL.")
        return
    try:
        yield fine(await Mailer(settings).check())
    except MailRefused as refusal:
        yield failure(str(refusal))
    except MailNotSent as trouble:
        yield failure(
            f"The mail server can't be used ({trouble}): check COUNTERSIGN_SMTP_URL and the network."
        )


async def check_labels() -> Findings:
    async with open_karrio() as karrio:
        try:
            if karrio:
                yield fine(await karrio.check())
        except LabelTrouble as trouble:
            yield failure(str(trouble))


async def check_mcp(settings: Settings, policy: Policy) -> Findings:
    if policy.mcp and not settings.mcp:
        yield warning(f"The servers in {settings.policy_file} are not used: unset COUNTERSIGN_MCP.")
        return
    for name, options in policy.mcp.items():
        try:
            yield fine(await check_server(name, options))
        except SetupError as error:
            yield failure(str(error))


async def check_documents(settings: Settings, policy: Policy) -> Findings:
    knowledge = KnowledgeBase(settings.data_dir, Embedder(lambda _: None))
    try:
        count = len(knowledge.documents())
        outdated = disagreements(knowledge, policy.rules.returns)
    finally:
        await knowledge.close()
    for sentence in outdated:
        yield warning(sentence)
    if count:
        yield fine(f"{count} in the knowledge base.")
    else:
        yield warning(
            "There are none, so only the rules answer policy questions: run `countersign kb add FILE`."
        )
