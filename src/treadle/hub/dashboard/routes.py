"""The dashboard's routes, and the security headers of all its responses."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from treadle.errors import TreadleError
from treadle.hub.dashboard import actions, login, rendering, views
from treadle.hub.dashboard.cache import ResultCache
from treadle.hub.dashboard.live_updates import ChangeFeeds
from treadle.hub.dashboard.page_context import DashboardState, PageContext
from treadle.hub.http_helpers import error_response, json_response
from treadle.hub.state import Hub
from treadle.operations.admin import overviews
from treadle.operations.runs import listing
from treadle.util.text import TERMINAL_CODES

Handler = Callable[[Request], Awaitable[Response]]

_SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _error_page(error: Exception) -> Response:
    error = TreadleError.log_and_convert(error)
    if error.http_status() == 401:
        return login.signed_out_page(expiry=error if "expired" in error.details else None)
    return rendering.render("failed.html", {"error": error}, error.http_status())


def _route(
    path: str, handler: Handler, on_error: Callable[[Exception], Response], method: str = "GET"
) -> Route:
    """Build a route that adds the security headers, and renders errors with `on_error`."""

    async def endpoint(request: Request) -> Response:
        try:
            response = await handler(request)
        except Exception as error:
            response = on_error(error)
        for name, value in _SECURITY_HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return Route(path, endpoint, methods=[method])


async def _redirect_to_pages(request: Request) -> Response:
    return RedirectResponse(login.PAGES_PATH, 303)


async def _redirect_to_first_project(hub: Hub, request: Request) -> Response:
    projects = await hub.call(login.caller_from_cookie(request), overviews.project_list, {})
    if not projects["items"]:
        return rendering.render("no_project.html", {})
    return RedirectResponse(login.project_path(projects["items"][0]["id"]), 303)


async def _render_page(state: DashboardState, view: views.View, request: Request) -> Response:
    token = await state.hub.authenticate(login.caller_from_cookie(request))
    variables, status = await views.gather_variables(PageContext(state, request, token), view)
    template = "refused.html" if "error" in variables else f"{view.__name__}.html"
    return await state.hub.run_in_thread(lambda _: rendering.render(template, variables, status))


async def _serve_run_log(hub: Hub, request: Request) -> Response:
    offset = request.query_params.get("offset", "")
    arguments: dict[str, Any] = {"run": request.path_params["run"]}
    arguments["offset"] = int(offset) if re.fullmatch("[0-9]{1,15}", offset) else 0
    log_page = await hub.call(login.caller_from_cookie(request), listing.run_logs, arguments)
    return json_response({**log_page, "text": re.sub(TERMINAL_CODES, "", log_page["text"])})


def routes(hub: Hub) -> list[Route]:
    """Return all of the dashboard's routes."""
    state = DashboardState(hub, ChangeFeeds(hub), ResultCache())

    async def events(request: Request) -> Response:
        return await state.feeds.stream(
            login.caller_from_cookie(request), request.path_params["project"]
        )

    run_action = partial(actions.handle_action, hub)
    pages = {
        f"/p/{{project}}{path}": partial(_render_page, state, v) for path, v in views.VIEWS.items()
    }
    return [
        _route("/", _redirect_to_pages, _error_page),
        _route(login.PAGES_PATH, partial(_redirect_to_first_project, hub), _error_page),
        _route("/login", partial(login.sign_in, hub), _error_page),
        _route(login.SIGN_OUT_PATH, partial(login.sign_out, hub), error_response, "POST"),
        _route("/static/{digest}/{name}", rendering.serve_static_file, error_response),
        _route("/p/{project}/events", events, error_response),
        _route("/p/{project}/runs/{run}/log", partial(_serve_run_log, hub), error_response),
        _route("/p/{project}/do/{name}", run_action, error_response, "POST"),
        *(_route(path, handler, _error_page) for path, handler in pages.items()),
    ]
