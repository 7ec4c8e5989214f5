"""How the business is doing, day by day."""

import asyncio
from datetime import timedelta

from aiohttp import web

from channels.panel.area import Area
from channels.panel.charts import chart_of
from channels.panel.visit import Visit
from gateway.clock import now
from gateway.days import day_of
from gateway.language import Phrase

AREA = Area("dashboard", Phrase("Dashboard", "Resumen", "Resumo"), "reports_sales", "chart")

PERIODS = {"7": 7, "30": 30, "90": 90}
# For each template, its reports and what each is asked.
_DAYS, _ONLY_DAYS = {"daily": True}, {"daily": True, "breakdown": False}
REPORTS: dict[str, dict[str, dict[str, bool]]] = {
    "daily": dict.fromkeys(("sales", "bookings", "leads"), _ONLY_DAYS)
    | dict.fromkeys(("conversations", "handoffs", "spend"), _DAYS),
    "rankings": {"best_sellers": {}, "bookings": {}},
}


@AREA.page()
async def overview(visit: Visit) -> web.Response:
    days = PERIODS.get(visit.request.query.get("days", ""), 30)
    since = (day_of(visit.assistant, now()) - timedelta(days=days - 1)).isoformat()
    view = "rankings" if visit.request.query.get("view") == "rankings" else "daily"
    wanted = REPORTS[view]
    found = await asyncio.gather(
        *(visit.read_if_there(f"reports_{name}", since=since, **asked) for name, asked in wanted.items())
    )
    return visit.render(
        f"dashboard/{view}.html", days=days, chart_of=chart_of, **dict(zip(wanted, found, strict=True))
    )
