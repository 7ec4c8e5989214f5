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
REPORTS = ("conversations", "handoffs", "sales", "bookings", "leads", "spend")


@AREA.page()
async def overview(visit: Visit) -> web.Response:
    days = PERIODS.get(visit.request.query.get("days", ""), 30)
    since = day_of(visit.assistant, now()) - timedelta(days=days - 1)
    found = await asyncio.gather(
        *(visit.read_if_there(f"reports_{name}", since=since.isoformat(), daily=True) for name in REPORTS)
    )
    return visit.render(
        "dashboard.html", days=days, chart_of=chart_of, **dict(zip(REPORTS, found, strict=True))
    )
