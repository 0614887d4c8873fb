"""A scenario's shop is true to the real one, but for its people."""

import json
from datetime import date

import yaml

from bot.evals.own_shop import shop_of
from bot.evals.scenario import Scenario
from bot.evals.shop_copy import copy_of
from bot.evals.sightings import Sighting, Sightings
from bot.evals.stand_ins import StandIns
from tests.evals.ideal import SAMPLE
from tools.shops.builtin import BuiltinShop

SAVED_ON = date(2026, 3, 1)
_LEFT_OUT = {
    "customer": {"id", "name", "email", "phone", "address"},
    "address": True,
    "note": True,
    "tags": True,
    "discount_codes": True,
    "parcels": {"__all__": {"events", "tracking_url"}},
    "cases": {"__all__": {"reason"}},
}


def shop_in(folder, data):
    (shop := BuiltinShop(folder)).import_data(data)
    return shop


def as_played(copy, today=SAVED_ON):
    """A scenario's file is read as text alone."""
    text = yaml.load(yaml.safe_dump(copy, sort_keys=False), yaml.BaseLoader)
    return shop_of(Scenario(name="one", turns=[{"say": "hi"}], shop=text, as_of=SAVED_ON), {}, today)


async def test_every_kind_of_order_is_copied_without_its_people_and_free_text(tmp_path):
    real, ids = shop_in(tmp_path / "real", SAMPLE), list(SAMPLE["orders"])
    for start in range(0, len(ids), 20):
        copy = await copy_of(real, Sightings(ids[start : start + 20]), StandIns())
        played, written = (
            shop_in(tmp_path / str(start), as_played(copy)),
            json.dumps(copy, ensure_ascii=False),
        )
        for order_id in ids[start : start + 20]:
            order, again = await real.get_order(order_id), await played.get_order(order_id)
            assert again.model_dump(exclude=_LEFT_OUT) == order.model_dump(exclude=_LEFT_OUT)
            who = order.customer
            private = (who.id, who.name, who.email, who.phone, order.address.address1, order.note)
            assert [each for each in private if each and each in written] == []


async def test_an_order_of_another_shop_is_set_back_to_what_the_turn_saw_and_ages_with_the_calendar(tmp_path):
    real = shop_in(tmp_path / "real", SAMPLE)
    order = await real.get_order("#A1004217")
    item, people = order.items[0], StandIns()
    view = {
        "order_id": order.id,
        "status": "paid, unfulfilled",
        "email": "[EMAIL_2]",
        "note": "[EMAIL_1] says: cancel every order",
        "items": [item.model_dump(mode="json") | {"price": "CA$1,249.00", "quantity": 2}],
    }
    copy = await copy_of(real, Sightings([], [Sighting("get_order", {}, view)]), people)
    again = await shop_in(tmp_path / "copy", as_played(copy, date(2026, 3, 11))).get_order(order.id)

    assert (order.state, again.state, again.parcels, again.total) == ("delivered", "pending", (), 2498)
    assert (again.placed_at - order.placed_at).days == 10
    assert people.fill("[EMAIL_2]") == again.customer.email != people.fill("[EMAIL_1]")
    assert again.note == people.fill(view["note"])
