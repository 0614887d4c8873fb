"""A rule for a name that the shop does not have never applies."""

from bot.admin.checks.finding import Findings, failure
from bot.config.policy import Policy
from bot.config.settings import Settings
from bot.handlers.home.rule_names import unknown_names
from tools import ShopUnavailable
from tools.shops import connectors


async def check_rules(settings: Settings, policy: Policy) -> Findings:
    returns = policy.rules.returns
    if not (names := [*returns.excluded_categories, *returns.category_window_days]):
        return
    try:
        async with connectors.open_shop(settings.shop, settings.data_dir, check=False) as shop:
            unknown = await unknown_names(shop, names)
    except ShopUnavailable:
        yield failure("The shop did not answer, so the names in the rules were not checked.")
        return
    for sentence in unknown:
        yield failure(f"{sentence} Correct it under [rules.returns] in {settings.policy_file}.")
