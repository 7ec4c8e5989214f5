from tests.panel.people import hired, signed_in
from tests.webhooks.test_deliveries import hooked, receiver, sign_up

__all__ = ["hooked", "receiver"]


async def test_send_again_repeats_a_delivery_once_however_often_it_is_pressed(hooked, receiver):
    shop = await hooked()
    await sign_up(shop)
    ana = await signed_in(shop)
    page = await ana.get("webhooks")
    assert (await (await hired(shop)).submit(page, "webhooks_redeliver")).status == 404

    for _ in range(2):
        assert "Done." in (await ana.submit(page, "webhooks_redeliver")).text
        await shop.settle()
    first, again = receiver.received
    assert (again.body, again.headers["webhook-id"]) == (first.body, first.headers["webhook-id"])
