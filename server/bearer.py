"""The bearer scheme, which the MCP route and the web page must read alike."""

from starlette.datastructures import Headers

CHALLENGE = 'Bearer realm="prgate"'


def bearer_token(headers: Headers) -> str | None:
    """None when the request does not use the scheme."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None
