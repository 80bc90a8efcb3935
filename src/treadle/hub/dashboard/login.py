"""Signing a browser in and out, and telling its own requests from those of other sites."""

from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from treadle.errors import Refused, TreadleError
from treadle.hub import replies
from treadle.hub.core import Hub
from treadle.hub.dashboard import rendering
from treadle.operations.reception import Caller
from treadle.remote.logins import SESSION_LASTS

OWN_REQUEST = "X-Treadle-Dashboard"
"""A header that a page of another origin cannot send without our leave, which we never give."""
PAGES, SIGN_OUT = "/p/", "/logout"
_COOKIE_PATHS = (PAGES, SIGN_OUT)
"""With `/`, browsers would send the session to any server on the host's other ports."""


def _cookie(request: Request) -> str:
    """Browsers share a host's cookies among its ports, and each port may have a hub."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"treadle-{port}" if port.isascii() and port.isdecimal() else "treadle"


def caller(request: Request) -> Caller:
    session = request.cookies.get(_cookie(request), "")
    return Caller(session=session, project=request.path_params.get("project"))


def require_own_page(request: Request) -> None:
    headers = request.headers
    if site := headers.get("sec-fetch-site"):  # which a proxy that rewrites Host leaves true
        is_ours = site == "same-origin"
    else:
        is_ours = headers.get("origin", "").partition("://")[2] == headers.get("host")
    if not (is_ours and OWN_REQUEST in headers):
        raise Refused(
            "foreign_origin",
            "Only the dashboard's own pages may act with a browser's session.",
            "From a program, use /api/v1 with a token.",
        )


def signed_out(*, bad_link: bool = False, expiry: TreadleError | None = None) -> Response:
    """`expiry` is the refusal of a session whose token has expired."""
    return rendering.html("signed_out.html", {"bad_link": bad_link, "expiry": expiry}, 401)


async def sign_in(hub: Hub, request: Request) -> Response:
    code = request.query_params.get("code")
    if not code or request.method == "HEAD":  # a link checker must not use the link up
        return signed_out()
    session = await hub.work(lambda reception: reception.sign_in(code))
    if session is None:
        return signed_out(bad_link=True)
    project = request.query_params.get("project")
    response = RedirectResponse(PAGES + quote(project or "", safe=""), 303)
    for path in _COOKIE_PATHS:
        response.set_cookie(
            _cookie(request),
            session,
            path=path,
            max_age=SESSION_LASTS // 1000,
            secure=request.scope["scheme"] == "https",
            httponly=True,
            samesite="lax",
        )
    if _cookie(request) in request.cookies:  # one for the whole host would shadow it
        response.delete_cookie(_cookie(request))
    return response


async def sign_out(hub: Hub, request: Request) -> Response:
    require_own_page(request)
    session = caller(request).session
    await hub.work(lambda reception: reception.sign_out(session))
    response = replies.as_json({})
    for path in _COOKIE_PATHS:
        response.delete_cookie(_cookie(request), path)
    return response
