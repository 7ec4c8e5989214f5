"""Damaged webhooks that are rightly signed, through the real route."""

import itertools
import re

import pytest
from hypothesis import strategies as st

from gateway.conversations import records
from tests.fuzzing import LONG, TOO_DEEP, damaged, encoded, for_all, odd_json, odd_text
from tests.shop import OWNER_PHONE
from tests.whatsapp.line import CUSTOMER, only_meta, only_twilio, photo, rows
from tiergate.testing.doubles.whatsapp import Draft

pytestmark = pytest.mark.both_databases

OWNER = OWNER_PHONE[1:]
FRESH = "<a new id>"
# The owner's number, in every form but the one in which a provider names a sender.
like_the_owner = st.sampled_from(
    [f"{OWNER}\0", f"{OWNER}\n", f" {OWNER}", f"0{OWNER}", f"AR.{OWNER}", f"whatsapp:+{OWNER}\0", OWNER_PHONE]
)
numbers = itertools.count()


def drafts(sent):
    """Each kind of message, with the owner's number wherever a sender can write."""
    return [
        Draft(FRESH, OWNER, quoting=sent.id),
        Draft(FRESH, OWNER, forwarded=True),
        Draft(FRESH, OWNER, file=(photo(), "image/jpeg")),
        Draft(FRESH, OWNER, location=(-34.6, -58.4)),
        Draft(FRESH, "Yes", pressed=(sent, "yes:cnf_0123456789abcdef")),
        Draft(FRESH, "👍", reacting_to=sent.id),
    ]


def meta_changes(meta, handset, sent):
    card = {"name": {"formatted_name": "Ana"}, "phones": [{"phone": OWNER_PHONE, "wa_id": OWNER}]}
    contents = {
        "contacts": [card],
        "order": {"product_items": [{"quantity": 2, "product_retailer_id": "BELL"}]},
        "button": {"payload": "snd_0123456789abcdef:1", "text": "One"},
        "document": {"id": "9000", "mime_type": "application/pdf", "filename": "a.pdf"},
        "edit": {"message": {"text": {"body": "Rather this"}}},
        "system": {"type": "user_changed_number", "wa_id": OWNER, "previous_user_id": "US.2"},
    }
    status = {"id": sent.id, "biz_opaque_callback_data": sent.request["biz_opaque_callback_data"]}
    echo = {"id": FRESH, "to": "12025550177", "type": "text", "text": {"body": "From the app"}}
    return [
        *(meta.written(handset, draft) for draft in drafts(sent)),
        *(meta.written(handset, Draft(FRESH), type=kind, **{kind: contents[kind]}) for kind in contents),
        meta.change(statuses=[status | {"status": "delivered"}]),
        meta.change(statuses=[status | {"status": "failed", "errors": [{"code": 131026}]}]),
        meta.change("smb_message_echoes", message_echoes=[echo]),
    ]


async def post_beside_good_ones(shop, meta, handset, *changes):
    """The good ones are the same sender's, so they share a transaction with the others."""
    texts = [f"Good {next(numbers)}" for _ in range(2)]
    first, last = (meta.written(handset, Draft(meta.new_id(), text)) for text in texts)
    body = encoded({"entry": [{"changes": [first, *changes, last]}]})
    assert await meta.post_body(re.sub(FRESH.encode(), lambda _: meta.new_id().encode(), body)) == 200
    stored = await shop.assistant.read(
        lambda db: db.all(db.select(records.messages, records.messages.c.text.in_(texts)))
    )
    assert len(stored) == 2


async def tiers(shop):
    return {each.tier for each in await rows(shop, records.conversations)}


@only_meta
async def test_a_damaged_update_loses_no_other_and_raises_no_tier(shop, provider):
    ada = provider.handset(CUSTOMER, user_id="US.1", name=OWNER)
    changes = damaged(meta_changes(provider, ada, await ada.ask("Hello")), odd_json | like_the_owner)
    batches = st.lists(changes, min_size=1, max_size=20)
    await for_all(shop, batches, lambda batch: post_beside_good_ones(shop, provider, ada, *batch))
    assert await tiers(shop) == {"guest"}


@only_twilio
async def test_a_damaged_form_is_taken_or_refused_and_raises_no_tier(shop, provider):
    ada = provider.handset(CUSTOMER, user_id="US.1", name=OWNER)
    sent = await ada.ask("Hello")
    status = {"MessageSid": sent.id, "AccountSid": provider.account_sid}
    forms = [
        *(provider.form(ada, draft) | {"WaId": OWNER} for draft in drafts(sent)),
        status | {"MessageStatus": "delivered"},
        status | {"MessageStatus": "failed", "ErrorCode": "63003"},
    ]

    async def check(form):
        if form.get("MessageSid") == FRESH:
            form = form | {"MessageSid": provider.new_id()}
        url = sent.request["StatusCallback"] if "MessageStatus" in form else None
        assert await provider.post(form, url) in (200, 400)

    await for_all(shop, damaged(forms, odd_text | like_the_owner), check)
    assert await tiers(shop) == {"guest"}


@only_meta
async def test_what_no_column_can_hold_costs_only_its_own_update(shop, provider):
    ada = provider.handset(CUSTOMER)
    sent = await ada.ask("Hello")
    status = {"id": sent.id, "biz_opaque_callback_data": sent.request["biz_opaque_callback_data"]}
    for change in (
        provider.written(ada, Draft("\ud83d", "Hi")),
        provider.written(ada, Draft(FRESH, "Hi", quoting="\0")),
        provider.written(ada, Draft(FRESH, "Yes", pressed=(sent, "yes:\0"))),
        provider.written(ada, Draft(FRESH, location=("\ud83d", "<huge>"))),
        provider.change(statuses=[status | {"id": LONG, "status": "delivered"}]),
        provider.change(statuses=[status | {"status": "failed", "errors": [{"code": 2**63}]}]),
    ):
        await post_beside_good_ones(shop, provider, ada, change)


@only_meta
async def test_a_body_that_is_no_batch_is_refused(shop, provider):
    for body in (b"", b"[]", b"\xff", b'{"entry": [', TOO_DEEP):
        assert await provider.post_body(body) == 400


async def test_a_malformed_signature_is_refused_like_a_wrong_one(shop, provider):
    names = ("X-Twilio-Signature", "X-Twilio-Webhooks-Signature-Settings", "X-Hub-Signature-256")
    for value in ("ñ", "=", "sha256=", "key=,algorithm=MD5", "algorithm", "algorithm=HMAC_SHA256"):
        for query in ("", "?bodySHA256=0", "?%ff=%00"):
            path, headers = f"/whatsapp/shop/{provider.name}{query}", dict.fromkeys(names, value)
            async with shop.http.post(path, data=b"Body=Hi", headers=headers) as response:
                assert response.status == 403
