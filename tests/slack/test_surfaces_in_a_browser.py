"""Forms, cards and App Home, used with a mouse in Chromium."""

from playwright.async_api import expect

from tests.support.office import LEAD
from tests.support.small_shop import DELIVERED, HEADPHONES, MUG, WATCH

PATIENT = {"timeout": 30_000}


async def test_a_return_by_form_alone(desk, shop):
    async with desk.page() as view:
        await view.send(f"/cs order {DELIVERED}")
        await view.channel.get_by_role("button", name="Return items").click()
        await view.field("item_ids").get_by_label("Mug").check()
        await view.field("reason").get_by_role("combobox").select_option("damaged")
        await view.submit()
        await view.modal.get_by_role("link", name="Open the card").click()
        await view.page.keyboard.press("Escape")
        await view.button("approval_approve").click()

        await expect(view.bot_replies.last).to_contain_text("Done.", **PATIENT)
    assert [each.item_ids for each in shop.writes] == [(MUG,)]
    assert desk.model.requests == []


async def test_an_edit_of_a_card(desk, shop):
    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[MUG])
    async with desk.page() as view:
        await view.ask(f"return the mug of {DELIVERED}")
        await view.button("approval_edit").click()
        await view.field("item_ids").get_by_label("Smart Watch").check()
        await view.submit()
        await expect(view.thread).to_contain_text("$194.50", **PATIENT)
        await view.button("approval_approve").click()

        await expect(view.thread).to_contain_text("Done.", **PATIENT)
    assert [sorted(each.item_ids) for each in shop.writes] == [[WATCH, MUG]]


async def test_an_approval_from_app_home(desk, shop):
    thread = await desk.proposes("return_items", order_id=DELIVERED, item_ids=[HEADPHONES])
    async with desk.page() as view:
        await view.become(LEAD)
        await view.open("home")
        await view.home.get_by_role("button", name="Approve", exact=True).click()

        await expect(view.home).to_contain_text("Done.", **PATIENT)
        await expect(view.home).to_contain_text("Nothing is waiting.")
    assert len(shop.writes) == 1
    assert thread.card.buttons == {}
