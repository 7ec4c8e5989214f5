"""Does the public URL lead to a gateway that has this config's secret?"""

import secrets

import aiohttp
from yarl import URL

from gateway.outgoing import NotSent, Response
from gateway.runtime import Gateway
from tiergate.doctor.finding import PATIENCE_SECONDS, Finding
from tiergate.operations.health import CHALLENGE, PROOF, proof_of

_PROXY = "Have the proxy or tunnel pass every path, with its headers, to the port of `tiergate serve`."
_HTTPS = "Put it behind a TLS proxy or a tunnel, and set `public_url` to that https address."


async def check_public_url(gateway: Gateway) -> Finding:
    url, challenge = gateway.settings.public_url, secrets.token_hex(16)
    try:
        response = await gateway.outgoing.request(
            "GET",
            f"{url}/healthz",
            headers={CHALLENGE: challenge},
            timeout=PATIENCE_SECONDS,
            allow_private=True,
        )
    except NotSent as error:
        if "CERTIFICATE" in error.reason.upper():
            fix = "Give the proxy a current certificate for this name, from a public authority."
        else:
            fix = "Start `tiergate serve`. If it is running, check `public_url`, its DNS record and the firewall."
        return Finding("fail", f"{url} does not answer: {error.reason}", fix)
    except (aiohttp.ClientError, TimeoutError):
        return Finding("fail", f"{url} takes a connection, but gives no answer.", _PROXY)

    if response.headers.get(PROOF) != proof_of(gateway, challenge):
        return _someone_else(url, response)
    if URL(url).host in ("127.0.0.1", "localhost", "::1"):
        return Finding("warn", f"{url} reaches this gateway, but only from this machine.", _HTTPS)
    if not url.startswith("https:"):
        return Finding("warn", f"{url} reaches this gateway, unencrypted.", _HTTPS)
    return Finding("ok", f"{url} reaches this gateway.")


def _someone_else(url: str, response: Response) -> Finding:
    if PROOF in response.headers:
        fix = "If you changed `secret`, restart the server. Otherwise point `public_url` at this one."
        return Finding("fail", f"{url} reaches a gateway with another secret.", fix)
    if 300 <= response.status < 400:
        target = response.headers.get("Location", "").removesuffix("/healthz")
        fix = "Set `public_url` to the final address: providers sign their webhooks over it."
        return Finding("fail", f"{url} redirects to {target}.", fix)
    if response.status in (502, 503, 504):
        fix = f"Start `tiergate serve`. {_PROXY}"
        return Finding("fail", f"A proxy at {url} cannot reach the gateway ({response.status}).", fix)
    return Finding("fail", f"Something else answers at {url} ({response.status}).", _PROXY)
