"""A shop with one of everything, and every business page that shows it."""

from datetime import timedelta
from types import SimpleNamespace

import aiohttp

from gateway.clock import now
from gateway.days import day_of
from tiergate.testing.model import say, use

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
WITHOUT_RECORDS = [
    *(
        "dashboard",
        "dashboard?view=rankings",
        "dashboard?view=table&days=7",
        "appointments",
        "appointments?view=week",
        "appointments/new",
    ),
    *("orders", "orders/new", "orders/new?kind=quote", "payments", "payments?in_credit=false"),
    *("contacts", "contacts/new", "contacts/duplicates", "tasks", "tasks/new", "catalog", "catalog/new"),
    *("hours", "hours?view=services", "hours?view=resources", "hours?view=calendars"),
    *("knowledge", "knowledge/questions", "imports"),
]


async def stock(shop, mark=""):
    """`mark` goes at the end of every name and text."""

    async def add(capability, /, **arguments):
        return (await shop.data(capability, **arguments))["id"]

    it = SimpleNamespace(day=(day_of(shop.assistant, now()) + timedelta(days=3)).isoformat())
    it.contact = await add(
        "contacts_upsert", name=f"Camila Paz{mark}", phone="+5491155500111", note=f"Rides daily{mark}"
    )
    await shop.data("contacts_update", id=it.contact, add_tags=[f"club{mark}"])
    shop.model.script(
        use("contacts_upsert", name=f"Camila Paz{mark}", phone="+541155500122"),
        use("knowledge_search", query=f"Do you rent tandems?{mark}"),
        say("Noted."),
    )
    await (await shop.visitor()).say(f"Do you rent tandems?{mark}")
    it.lead = (await shop.data("contacts_list", is_lead=True))["contacts"][0]["id"]
    about = {"category": f"Safety{mark}", "description": f"Light.{mark}", "variant": f"M{mark}"}
    it.product = await add("inventory_create", name=f"Helmet{mark}", price=100, stock=9, sku="H-M", **about)
    items = [{"item": "H-M", "quantity": 2}, {"item": f"Delivery{mark}", "price": 10, "extra": True}]
    it.order = await add("orders_create", items=items, contact_id=it.contact, staff_note=f"Gift{mark}")
    it.payment = await add(
        "payments_record", method="cash", order_id=it.order, amount=60, reference=f"R1{mark}"
    )
    await shop.data("appointments_set_hours", **dict.fromkeys(WEEKDAYS, "09:00-13:00, 14:00-18:00"))
    it.resource = await add("appointments_save_resource", name=f"Maya{mark}")
    await shop.data("appointments_save_resource", name="Tomás")
    it.service = await add("appointments_save_service", name=f"Tune-up{mark}", minutes=60, price=50)
    when = {"date": it.day, "time": "10:00", "resource": it.resource, "note": f"Squeaks{mark}"}
    it.booking = await add("appointments_create", service=it.service, contact_id=it.contact, **when)
    await shop.data("appointments_add_closure", date=it.day, hours="17:00-18:00", name=f"Stocktaking{mark}")
    due = {"due_at": f"{it.day}T12:00", "assignee": "Ana", "contact_id": it.contact}
    it.task = await add("tasks_create", subject=f"Call back{mark}", details=f"About the brakes{mark}", **due)
    it.document = await add("knowledge_add", name=f"Returns{mark}", text="# Returns\n\nWithin 30 days.")
    it.pages = [
        *WITHOUT_RECORDS,
        *(f"appointments?date={it.day}", f"appointments?date={it.day}&view=week"),
        *(f"appointments/{it.booking}", f"appointments/{it.booking}/move", "appointments/new?who=camila"),
        *(f"orders/{it.order}", f"orders/{it.order}/edit", f"orders/new?kind=quote&contact_id={it.contact}"),
        *(f"payments/{it.payment}", f"payments/accounts/{it.contact}", f"tasks/{it.task}"),
        *(
            f"contacts/{it.contact}",
            f"contacts/{it.lead}",
            f"contacts/{it.lead}/merge",
            "contacts?query=camila",
        ),
        *(f"catalog/{it.product}", f"knowledge/{it.document}", "knowledge?query=returns"),
    ]
    return it


async def upload(person, screen, form, name, content, **typed):
    data = aiohttp.FormData(dict(screen.form(form)) | typed, quote_fields=False)
    data.add_field("file", content, filename=name)
    return await person.request("POST", screen.path, data=data)
