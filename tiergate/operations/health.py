"""Routes for a supervisor or a load balancer."""

import sqlalchemy as sa
from aiohttp import web
from itsdangerous import Signer

from gateway.parts import Part
from gateway.runtime import Gateway
from gateway.web import GATEWAY, json_response

CHALLENGE, PROOF = "Tiergate-Challenge", "Tiergate-Proof"


def proof_of(gateway: Gateway, challenge: str) -> str:
    """How `tiergate doctor` tells this gateway from whatever else answers at the public URL."""
    signer = Signer(gateway.settings.secret.get_secret_value(), salt="health")
    return signer.get_signature(challenge.encode(errors="replace")).decode()


async def is_alive(request: web.Request) -> web.Response:
    response = json_response({"status": "ok"})
    if challenge := request.headers.get(CHALLENGE):
        response.headers[PROOF] = proof_of(request.app[GATEWAY], challenge)
    return response


async def is_ready(request: web.Request) -> web.Response:
    await request.app[GATEWAY].store.read(lambda transaction: transaction.connection.scalar(sa.select(1)))
    return json_response({"status": "ok"})


PART = Part("health", routes=[web.get("/healthz", is_alive), web.get("/readyz", is_ready)])
