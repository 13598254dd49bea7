"""Host and Origin checks, which keep other websites from reaching the server through a visitor's browser."""

import ipaddress
import re
from collections.abc import Iterable
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ...tools.errors import BadInputError

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::([0-9]{1,5}))?")


class Authority(NamedTuple):
    name: str
    port: str

    @classmethod
    def of(cls, text: str) -> "Authority | None":
        parts = _AUTHORITY.fullmatch(text.lower())
        if parts is None:
            return None
        return cls(parts[1] or parts[2], "" if parts[3] in (None, "80", "443") else parts[3])

    @classmethod
    def of_url(cls, url: str) -> "Authority | None":
        scheme, _, rest = url.partition("://")
        return cls.of(rest) if scheme.lower() in ("http", "https") else None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def public_addresses(entries: Iterable[str]) -> set[Authority]:
    """From `prgate.example.com`, or a URL as a browser shows it."""
    addresses = set[Authority]()
    for entry in entries:
        address = Authority.of_url(entry.removesuffix("/")) or Authority.of(entry)
        if address is None:
            raise BadInputError(
                "PRGATE_HTTP_HOSTS holds something that is not a host name: list names such as prgate.example.com, "
                "without a path or a wildcard."
            )
        addresses.add(address)
    return addresses


class HostPolicy(NamedTuple):
    public: set[Authority]  # where the operator says that people reach it
    own_names: set[str]  # empty on loopback

    def knows_host(self, host: Authority) -> bool:
        # Rebinding needs a name in the attacker's DNS, so a numeric address is safe.
        is_own = bool(self.own_names) and (host.name in self.own_names or _address(host.name) is not None)
        return is_own or is_loopback(host.name) or any(host.name == address.name for address in self.public)

    def knows_origin(self, origin: Authority | None, host: Authority) -> bool:
        if origin is None:
            return False
        same_server = is_loopback(origin.name) and is_loopback(host.name) and origin.port == host.port
        return origin == host or same_server or origin in self.public  # a proxy may have rewritten the Host


class HostCheck:
    def __init__(self, app: ASGIApp, policy: HostPolicy) -> None:
        self._app = app
        self._policy = policy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._refusal(Headers(scope=scope)) or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> PlainTextResponse | None:
        host = Authority.of(",".join(headers.getlist("host")))
        if host is None or not self._policy.knows_host(host):
            return PlainTextResponse(
                "This server does not answer to that Host: ask its operator to add it to PRGATE_HTTP_HOSTS.", 421
            )
        origin = ",".join(headers.getlist("origin"))
        if origin and not self._policy.knows_origin(Authority.of_url(origin), host):
            return PlainTextResponse(
                "This server refuses requests from another Origin: if that is its own address, ask its operator to "
                "add it to PRGATE_HTTP_HOSTS.",
                403,
            )
        return None


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
