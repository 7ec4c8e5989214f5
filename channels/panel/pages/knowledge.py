"""The documents that the assistant answers from, and the questions that none of them answered."""

from aiohttp import web

from channels.panel.area import STAY, Area
from channels.panel.business import LARGEST_UPLOAD, RECORD
from channels.panel.visit import Visit
from gateway.language import Phrase

AREA = Area("knowledge", Phrase("Knowledge", "Conocimiento", "Conhecimento"), "knowledge_list", "book")


async def upload(visit: Visit) -> web.Response:
    staged = await visit.stage("knowledge_upload", visit.posted.files.get("file"))
    visit.posted.fields.pop("_key", None)  # A file sent twice is staged twice, and only replaces itself.
    document = await visit.run_posted(**staged)
    return visit.done(f"knowledge/{document['id']}")


@AREA.page(forms={"knowledge_upload": upload, "knowledge_add": "knowledge/{id}"}, largest_body=LARGEST_UPLOAD)
async def listing(visit: Visit) -> web.Response:
    found = await visit.read("knowledge_list", **visit.filters("knowledge_list"))
    wanted = visit.request.query.get("query")
    answer = await visit.read("knowledge_search", query=wanted) if wanted else None
    return visit.render("knowledge/list.html", **found, answer=answer)


async def answer(visit: Visit) -> web.Response:
    await visit.run_posted()
    await visit.write("knowledge_dismiss_question", id=visit.posted["question"])
    return visit.done()


@AREA.page("/questions", forms={"knowledge_add": answer, "knowledge_dismiss_question": STAY})
async def questions(visit: Visit) -> web.Response:
    found = await visit.read("knowledge_questions", **visit.filters("knowledge_questions"))
    return visit.render("knowledge/questions.html", **found)


@AREA.page(RECORD, forms={"knowledge_update": STAY, "knowledge_remove": "knowledge"})
async def detail(visit: Visit) -> web.Response:
    document = await visit.read(
        "knowledge_get", id=visit.params["id"], page=visit.request.query.get("page", 1)
    )
    return visit.render("knowledge/one.html", document=document)
