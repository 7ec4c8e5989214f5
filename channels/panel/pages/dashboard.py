"""How the business is doing, day by day."""

import asyncio
from datetime import timedelta
from typing import Any

from aiohttp import web

from channels.panel.area import Area
from channels.panel.charts import chart_of
from channels.panel.visit import Visit
from gateway.clock import now
from gateway.days import day_of
from gateway.language import Phrase

AREA = Area("dashboard", Phrase("Dashboard", "Resumen", "Resumo"), "reports_sales", "chart")

PERIODS = {"7": 7, "30": 30, "90": 90}
DAILY = ("conversations", "handoffs", "sales", "bookings", "leads", "spend")
WITH_BREAKDOWN = ("sales", "bookings", "leads")


@AREA.page()
async def overview(visit: Visit) -> web.Response:
    days = PERIODS.get(visit.request.query.get("days", ""), 30)
    since = (day_of(visit.assistant, now()) - timedelta(days=days - 1)).isoformat()
    is_rankings = visit.request.query.get("view") == "rankings"
    names = ("sales", "bookings") if is_rankings else DAILY

    async def report(name: str) -> Any:
        breakdown = {"breakdown": is_rankings} if name in WITH_BREAKDOWN else {}
        return await visit.read_if_there(f"reports_{name}", since=since, daily=not is_rankings, **breakdown)

    reports = dict(zip(names, await asyncio.gather(*map(report, names)), strict=True))
    template = "dashboard/rankings.html" if is_rankings else "dashboard/daily.html"
    return visit.render(template, days=days, chart_of=chart_of, **reports)
