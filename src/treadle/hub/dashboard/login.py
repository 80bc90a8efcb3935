"""Browser sign-in and sign-out, and protection against cross-site requests."""

from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from treadle.errors import Refused, TreadleError
from treadle.hub import http_helpers
from treadle.hub.dashboard import rendering
from treadle.hub.state import Hub
from treadle.operations.core.hub_executor import HubCaller
from treadle.remote.browser_logins import SESSION_LIFETIME

CSRF_HEADER = "X-Treadle-Dashboard"
"""A header that other origins cannot send, since the hub never allows it through CORS."""
PAGES_PATH, SIGN_OUT_PATH = "/p/", "/logout"
_COOKIE_PATHS = (PAGES_PATH, SIGN_OUT_PATH)
"""The paths of the session cookie.

With `/`, browsers would send the session to any server on the host's other ports.
"""


def project_path(project: str) -> str:
    """Return the path of a project's overview page."""
    return PAGES_PATH + quote(project, safe="")


def _cookie_name(request: Request) -> str:
    """Return the session cookie's name, which includes the port.

    Browsers share a host's cookies among its ports, and each port may have a hub.
    """
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"treadle-{port}" if port.isascii() and port.isdecimal() else "treadle"


def caller_from_cookie(request: Request) -> HubCaller:
    """Return the caller for the session cookie and the project in the path."""
    session = request.cookies.get(_cookie_name(request), "")
    return HubCaller(session=session, project=request.path_params.get("project"))


def require_same_origin(request: Request) -> None:
    """Refuse a request that does not come from one of the dashboard's own pages."""
    headers = request.headers
    if fetch_site := headers.get("sec-fetch-site"):  # reliable even if a proxy rewrites Host
        is_same_origin = fetch_site == "same-origin"
    else:
        is_same_origin = headers.get("origin", "").partition("://")[2] == headers.get("host")
    if not (is_same_origin and CSRF_HEADER in headers):
        raise Refused(
            "foreign_origin",
            "Only the dashboard's own pages may act with a browser's session.",
            "From a program, use /api/v1 with a token.",
        )


def signed_out_page(*, bad_link: bool = False, expiry: TreadleError | None = None) -> Response:
    """Return the 401 page. `expiry` is the error for a session whose token has expired."""
    return rendering.render("signed_out.html", {"bad_link": bad_link, "expiry": expiry}, 401)


async def sign_in(hub: Hub, request: Request) -> Response:
    """Exchange a one-time code for a session cookie, and redirect to the dashboard."""
    code = request.query_params.get("code")
    if not code or request.method == "HEAD":  # a link checker must not use the link up
        return signed_out_page()
    session = await hub.run_in_thread(lambda connection: connection.sign_in(code))
    if session is None:
        return signed_out_page(bad_link=True)
    project = request.query_params.get("project")
    response = RedirectResponse(project_path(project or ""), 303)
    for path in _COOKIE_PATHS:
        response.set_cookie(
            _cookie_name(request),
            session,
            path=path,
            max_age=SESSION_LIFETIME // 1000,
            secure=request.scope["scheme"] == "https",
            httponly=True,
            samesite="lax",
        )
    if _cookie_name(request) in request.cookies:  # an old cookie for `/` would shadow the new one
        response.delete_cookie(_cookie_name(request))
    return response


async def sign_out(hub: Hub, request: Request) -> Response:
    """End the browser's session, and delete its cookies."""
    require_same_origin(request)
    session = caller_from_cookie(request).session
    await hub.run_in_thread(lambda connection: connection.sign_out(session))
    response = http_helpers.json_response({})
    for path in _COOKIE_PATHS:
        response.delete_cookie(_cookie_name(request), path)
    return response
