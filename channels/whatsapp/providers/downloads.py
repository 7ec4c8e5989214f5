"""Fetching what a sender attached, from the provider's hosts and nowhere else."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

import aiohttp
from yarl import URL

from gateway.outgoing import NotSent, Outgoing, ResponseTooLarge

_SECONDS = 30
_MAX_HOPS = 4
_PAUSES = (0, 0.5, 2)  # a file can be missing for a moment after its webhook


class MediaUnavailable(Exception):
    pass


class MediaTooLarge(Exception):
    pass


class _TryAgain(Exception):
    pass


@dataclass(frozen=True, slots=True)
class MediaHosts:
    """Where a download may go: the API's origin and these domains. Storage is not given the credentials."""

    api: URL
    own: tuple[str, ...] = ()
    storage: tuple[str, ...] = ()

    def is_api(self, url: URL) -> bool:
        return (url.scheme, url.host, url.port) == (self.api.scheme, self.api.host, self.api.port)

    def headers_for(self, url: URL, credentials: Mapping[str, str]) -> Mapping[str, str]:
        if url.user is None and (self.is_api(url) or _is_under(url, self.own)):
            return credentials
        if _is_under(url, self.storage):
            return {}
        raise MediaUnavailable(f"{url.host} is not one of the provider's hosts.")


async def download(
    http: Outgoing, url: str, hosts: MediaHosts, credentials: Mapping[str, str], limit: int
) -> bytes:
    for pause in _PAUSES:
        await asyncio.sleep(pause)
        try:
            return await _follow(http, URL(url, encoded=True), hosts, credentials, limit)
        except ResponseTooLarge:
            raise MediaTooLarge from None
        except ValueError as error:
            raise MediaUnavailable("The file's address is not a URL.") from error
        except (_TryAgain, NotSent, aiohttp.ClientError, TimeoutError):
            continue
    raise MediaUnavailable("The provider did not hand over the file.")


async def _follow(
    http: Outgoing, url: URL, hosts: MediaHosts, credentials: Mapping[str, str], limit: int
) -> bytes:
    for _ in range(_MAX_HOPS):
        headers = hosts.headers_for(url, credentials)
        response = await http.request(
            "GET", url, timeout=_SECONDS, allow_private=hosts.is_api(url), most_bytes=limit, headers=headers
        )
        if response.status == 200:
            return response.body
        if response.status in (404, 429) or response.status >= 500:
            raise _TryAgain
        if "Location" not in response.headers:
            raise MediaUnavailable(f"The provider answered {response.status}.")
        url = url.join(URL(response.headers["Location"], encoded=True))
    raise MediaUnavailable("The provider redirected too many times.")


def _is_under(url: URL, domains: tuple[str, ...]) -> bool:
    return (url.scheme, url.port) == ("https", 443) and f".{url.host}".endswith(
        tuple(f".{d}" for d in domains)
    )
