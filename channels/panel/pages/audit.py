"""The audit log."""

from aiohttp import web

from channels.panel.area import Area
from channels.panel.visit import Visit, toolset_of
from gateway.language import Phrase

AREA = Area("audit", Phrase("Audit log", "Auditoría", "Auditoria"), "audit_list", "list", "oversight")


@AREA.page()
async def log(visit: Visit) -> web.Response:
    found = await visit.read("audit_list", **visit.filters("audit_list"))
    verdicts = toolset_of(visit.assistant, visit.speaker).verdicts
    known = [name for name, verdict in verdicts.items() if verdict.reason in ("allowed", "lacks")]
    members = (await visit.read_if_there("team_list") or {}).get("members", ())
    return visit.render(
        "audit.html",
        **found,
        titles={name: visit.assistant.capabilities[name].label for name in known},
        people=[(each["id"], each["name"]) for each in members] or [(visit.member_id, visit.speaker.name)],
    )
