"""What the business pages have in common."""

from typing import Any

from channels.panel.visit import Visit

RECORD = r"/{id:[a-z]+_\w+}"  # A record's own page. No other path has an underscore.
LARGEST_UPLOAD = 51 * 2**20  # Room for the largest file that a domain takes, and the rest of its form.


async def customer_choice(visit: Visit) -> dict[str, Any]:
    """For the `customer` macro: the contact that the query string names, or those that match its search."""
    id, wanted = visit.request.query.get("contact_id"), visit.request.query.get("who")
    found = await visit.read_if_there("contacts_search", query=wanted) if wanted and not id else None
    return {
        "chosen": await visit.read_if_there("contacts_get", id=id) if id else None,
        "matches": found["contacts"] if found else None,
    }


async def searched(visit: Visit, search: str, listing: str) -> Any:
    """A page of the search's results or, with nothing typed in its box, of the filtered list."""
    name = search if visit.request.query.get("query", "").strip() else listing
    return await visit.read(name, **visit.filters(name))
