"""A rule for a category, tag or product that the shop does not have is refused, not saved and ignored."""

from datetime import date

import pytest

from bot.admin.checks.rules import check_rules
from bot.config.policy import Policy
from bot.config.settings import load_settings
from bot.handlers.home.rule_names import unknown_names
from tests.support.office import LEAD
from tools.shops.builtin import BuiltinShop
from tools.shops.sample import sample_shop


@pytest.fixture
def sample(tmp_path):
    (shop := BuiltinShop(tmp_path / "sample")).import_data(sample_shop(date(2026, 3, 20)))
    return shop


async def test_categories_tags_and_names_are_known_however_they_are_typed(sample):
    assert await unknown_names(sample, ["Electronics", "Final Sale", "final-sale", "chefs knife"]) == []


@pytest.mark.parametrize(
    ("typed", "nearest"),
    [("Electronic", "electronics"), ("candles", "Scented Candle"), ("finalsales", "final-sale")],
)
async def test_another_name_gets_the_nearest(sample, typed, nearest):
    (sentence,) = await unknown_names(sample, [typed])
    assert sentence.endswith(f'"{typed}". The nearest is "{nearest}".')


async def test_a_product_beyond_the_vocabulary_is_found_by_search(sample, monkeypatch):
    async def cut_short():
        return {"Headphones"}

    monkeypatch.setattr(sample, "vocabulary", cut_short)
    assert await unknown_names(sample, ["Wool Blanket"]) == []


async def test_the_form_saves_nothing_until_the_name_is_right(desk, bots):
    await desk.presses(LEAD, await desk.opens_home(LEAD), "Change rules")
    await desk.submits(LEAD, category_window_days="Headphone: 3")
    assert 'The nearest is "Headphones"' in desk.slack.modal(LEAD).all_text
    assert bots.stores.policy.current.rules.returns.category_window_days == {}

    await desk.submits(LEAD, category_window_days="headphones: 3")
    assert bots.stores.policy.current.rules.returns.category_window_days == {"headphones": 3}


async def test_doctor_names_what_the_file_has_wrong(sample, tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_DATA_DIR", str(tmp_path / "sample"))
    returns = {"excluded_categories": ["final-sale"], "category_window_days": {"Electronic": 3}}
    policy = Policy.model_validate({"rules": {"returns": returns}})
    (finding,) = [each async for each in check_rules(load_settings(), policy)]
    assert finding.verdict == "FAIL"
    assert '"Electronic". The nearest is "electronics".' in finding.text
