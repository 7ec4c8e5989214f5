"""Importing a spreadsheet: upload it, see what it would do, and only then load it."""

import base64
from typing import Any

from aiohttp import web

from channels.panel.area import Area
from channels.panel.business import LARGEST_UPLOAD, RECORD
from channels.panel.visit import Rejected, Visit
from gateway.errors import Refused
from gateway.language import Phrase

AREA = Area("imports", Phrase("Import", "Importar", "Importar"), "imports_check_*", "upload")

ANSWER = "answer."  # Before a question's name, in the query string.

NO_LONGER_CLEAN = Phrase(
    "Nothing was imported. See what the file needs first.",
    "No se importó nada. Revisa primero qué necesita el archivo.",
    "Nada foi importado. Veja primeiro o que falta no arquivo.",
)


async def upload(visit: Visit) -> web.Response:
    kind, file = visit.posted["kind"], visit.posted.files.get("file")
    staged = await visit.stage(f"imports_check_{kind}", file)
    return visit.redirect(visit.url(f"imports/{kind}/{staged['upload_id']}"))


@AREA.page(forms={"upload": upload}, largest_body=LARGEST_UPLOAD)
async def choose(visit: Visit) -> web.Response:
    kinds = await _kinds(visit)
    kind = kinds.get(visit.request.query.get("kind", ""), next(iter(kinds.values())))
    return visit.render("imports/choose.html", kinds=kinds, kind=kind)


@AREA.page(r"/{kind:\w+}.xlsx")
async def download(visit: Visit) -> web.Response:
    kind = visit.params["kind"]
    return web.Response(
        body=base64.b64decode((await visit.read(f"imports_download_{kind}"))["content"]),
        content_type="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        headers={"Content-Disposition": f'attachment; filename="{kind}.xlsx"'},
    )


async def load(visit: Visit) -> web.Response:
    report = await visit.write(f"imports_load_{visit.params['kind']}", **_file(visit))
    if not report["is_loaded"]:
        raise Refused(NO_LONGER_CLEAN)
    return await _show(visit, report)


@AREA.page(r"/{kind:\w+}" + RECORD, forms={"load": load})
async def dry_run(visit: Visit) -> web.Response:
    try:
        return await _show(visit, await visit.read(f"imports_check_{visit.params['kind']}", **_file(visit)))
    except Rejected as rejected:
        if rejected.error.code == "not_found":
            raise
        return visit.redirect(visit.url("imports", kind=visit.params["kind"]), rejected.error.message, "bad")


async def _show(visit: Visit, report: dict[str, Any]) -> web.Response:
    kind = (await _kinds(visit))[visit.params["kind"]]
    return visit.render("imports/report.html", kind=kind, report=report, ANSWER=ANSWER)


async def _kinds(visit: Visit) -> dict[str, Any]:
    kinds = await visit.read("imports_kinds")
    return {each["kind"]: each for each in kinds if visit.can(f"imports_check_{each['kind']}")}


def _file(visit: Visit) -> dict[str, Any]:
    query = visit.request.query
    answers = {key.removeprefix(ANSWER): value for key, value in query.items() if key.startswith(ANSWER)}
    return {"upload_id": visit.params["id"], "answers": answers}
