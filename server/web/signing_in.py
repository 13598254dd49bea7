"""Trading a token for a session."""

import re
from dataclasses import replace
from urllib.parse import quote

from starlette.responses import Response

from ...tools.errors import AccessError
from ..bearer import CHALLENGE
from .visit import Visit

_OWN_PAGE = re.compile(r"/(?:reviews/[\w/]+)?(?:\?[!-~]*)?", re.ASCII)


async def show(visit: Visit) -> Response:
    return visit.redirect("/") if visit.visitor.admitted else await demand(visit)


async def demand(visit: Visit) -> Response:
    """The form, in place of the page that was asked for."""
    scope = visit.request.scope
    query = scope["query_string"].decode("latin-1")
    wanted = visit.field("next") or quote(scope["path"]) + (f"?{query}" if query else "")
    response = await visit.page("sign_in.html", 401, next=wanted)
    response.headers["WWW-Authenticate"] = CHALLENGE
    return response


async def sign_in(visit: Visit) -> Response:
    visitor = visit.site.visitors.sign_in(visit.field("token"))
    if visitor is None:
        error = AccessError("This server knows no such token: copy it again, or ask its operator for one.")
        return await demand(replace(visit, error=error))
    wanted = visit.field("next")
    return replace(visit, visitor=visitor).redirect(wanted if _OWN_PAGE.fullmatch(wanted) else "/")


async def sign_out(visit: Visit) -> Response:
    visit.site.visitors.sign_out(visit.visitor)
    return visit.redirect("/")
