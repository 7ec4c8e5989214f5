"""What needs a person: calls that wait for a yes, and calls whose end is in doubt."""

from aiohttp import web

from channels.panel.area import STAY, Area
from channels.panel.visit import Visit
from gateway.language import Phrase

APPROVED = Phrase(
    "Approved. You will get a notice with the outcome.",
    "Aprobado. Recibirás un aviso con el resultado.",
    "Aprovado. Você receberá um aviso com o resultado.",
)
DECLINED = Phrase("Declined. Nothing was done.", "Rechazado. No se hizo nada.", "Recusado. Nada foi feito.")


AREA = Area(
    "attention",
    Phrase("Needs a person", "Pendientes", "Pendências"),
    "confirmations_list",
    "alert",
    "today",
)


async def answer(visit: Visit) -> web.Response:
    given = visit.submitted("confirmations_answer")
    await visit.write("confirmations_answer", **given)
    return visit.done(message=APPROVED if given["approve"] else DECLINED)


@AREA.page(forms={"confirmations_answer": answer, "attempts_resolve": STAY})
async def waiting(visit: Visit) -> web.Response:
    in_doubt = await visit.read_if_there("attempts_list") or {"attempts": []}
    return visit.render("attention.html", **await visit.read("confirmations_list"), **in_doubt)
