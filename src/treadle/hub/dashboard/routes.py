"""The dashboard's addresses, and the headers that all of its answers carry."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from treadle.errors import TreadleError
from treadle.hub import replies
from treadle.hub.core import Hub
from treadle.hub.dashboard import actions, login, rendering, views
from treadle.hub.dashboard.live import Feeds
from treadle.hub.dashboard.page import Page, Shared
from treadle.hub.dashboard.sparing import Sparing
from treadle.operations import overviews, runs
from treadle.text import TERMINAL_CODES

Handler = Callable[[Request], Awaitable[Response]]

_HEADERS = {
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


def _failed_page(error: Exception) -> Response:
    error = TreadleError.logged(error)
    if error.http_status() == 401:
        return login.signed_out(expiry=error if "expired" in error.details else None)
    return rendering.html("failed.html", {"error": error}, error.http_status())


def _route(
    path: str, handler: Handler, failed: Callable[[Exception], Response], method: str = "GET"
) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            response = await handler(request)
        except Exception as error:
            response = failed(error)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return Route(path, endpoint, methods=[method])


async def _to_pages(request: Request) -> Response:
    return RedirectResponse(login.PAGES, 303)


async def _front_door(hub: Hub, request: Request) -> Response:
    for project in (await hub.call(login.caller(request), overviews.project_list, {}))["items"]:
        return RedirectResponse(f"/p/{quote(project['id'], safe='')}", 303)
    return rendering.html("no_project.html", {})


async def _page(shared: Shared, view: views.View, request: Request) -> Response:
    token = await shared.hub.admit(login.caller(request))
    facts, status = await views.facts(Page(shared, request, token), view)
    template = "refused.html" if "error" in facts else f"{view.__name__}.html"
    return await shared.hub.work(lambda _: rendering.html(template, facts, status))


async def _log(hub: Hub, request: Request) -> Response:
    offset = request.query_params.get("offset", "")
    given: dict[str, Any] = {"run": request.path_params["run"]}
    given["offset"] = int(offset) if re.fullmatch("[0-9]{1,15}", offset) else 0
    found = await hub.call(login.caller(request), runs.run_logs, given)
    return replies.as_json({**found, "text": re.sub(TERMINAL_CODES, "", found["text"])})


def routes(hub: Hub) -> list[Route]:
    shared = Shared(hub, Feeds(hub), Sparing())

    async def events(request: Request) -> Response:
        return await shared.feeds.stream(login.caller(request), request.path_params["project"])

    pages = {f"/p/{{project}}{path}": partial(_page, shared, v) for path, v in views.VIEWS.items()}
    return [
        _route("/", _to_pages, _failed_page),
        _route(login.PAGES, partial(_front_door, hub), _failed_page),
        _route("/login", partial(login.sign_in, hub), _failed_page),
        _route(login.SIGN_OUT, partial(login.sign_out, hub), replies.failure, "POST"),
        _route("/static/{digest}/{name}", rendering.asset, replies.failure),
        _route("/p/{project}/events", events, replies.failure),
        _route("/p/{project}/runs/{run}/log", partial(_log, hub), replies.failure),
        _route("/p/{project}/do/{name}", partial(actions.act, hub), replies.failure, "POST"),
        *(_route(path, handler, _failed_page) for path, handler in pages.items()),
    ]
