"""The team's tasks, and the requests that customers leave."""

from aiohttp import web

from channels.panel.area import Area
from channels.panel.business import RECORD, customer_choice
from channels.panel.visit import Visit
from gateway.language import Phrase

AREA = Area("tasks", Phrase("Tasks", "Tareas", "Tarefas"), "tasks_list", "tasks")


@AREA.page()
async def listing(visit: Visit) -> web.Response:
    return visit.render("tasks/list.html", **await visit.read("tasks_list", **visit.filters("tasks_list")))


@AREA.page("/new", forms={"tasks_create": "tasks/{id}"})
async def new(visit: Visit) -> web.Response:
    visit.require("tasks_create")
    return visit.render("tasks/new.html", team=await _team(visit), **await customer_choice(visit))


async def update(visit: Visit) -> web.Response:
    cleared = {"due_at": ""} if "due_at" in visit.posted.fields else {}
    await visit.write("tasks_update", **cleared | visit.submitted("tasks_update"))
    return visit.done()


@AREA.page(RECORD, forms={"tasks_update": update})
async def detail(visit: Visit) -> web.Response:
    task = await visit.read("tasks_get", id=visit.params["id"])
    return visit.render("tasks/one.html", task=task, team=await _team(visit))


async def _team(visit: Visit) -> list[tuple[str, str]]:
    return [(each["id"], each["name"]) for each in await visit.read_if_there("tasks_assignees") or ()]
