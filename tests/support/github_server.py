"""The fake GitHub's HTTP server, on a Unix socket: GraphQL, and the REST routes of Actions."""

import json
import re
import shutil
import socketserver
import tempfile
import threading
import traceback
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from support import github_checks, github_graphql
from support.github_state import HOST, NAME

TOKEN = "made-up-token"
_RATE_LIMIT = "API rate limit already exceeded for user ID 1."


def _actions_item(number, name, progress, url):
    conclusion = progress["conclusion"] and progress["conclusion"].lower()
    fields = {"id": number, "name": name, "html_url": url}
    return fields | {"status": progress["status"].lower(), "conclusion": conclusion}


def _workflow_run(suite):
    run = suite["workflowRun"]
    return _actions_item(run["databaseId"], run["workflow"]["name"], suite, run["url"]) | {
        "workflow_id": run["workflow"]["databaseId"],
        "event": run["event"],
        "head_branch": suite["branch"]["name"],
    }


def _page(key, items, query):
    size = min(int(query.get("per_page", 30)), 100)
    start = (int(query.get("page", 1)) - 1) * size
    return 200, {"total_count": len(items), key: items[start : start + size]}


def _actions(state, route, query):
    if "actions" in state.denied:
        return 403, {"message": github_graphql.DENIAL}
    if route == "runs":
        suites = github_checks.suites(state.checks(query["head_sha"]))
        runs = [_workflow_run(suite) for suite in suites if "workflowRun" in suite]
        return _page("workflow_runs", runs[::-1], query)
    kind, number = re.fullmatch(r"(runs|jobs)/(\d+)/(?:jobs|logs)", route).groups()
    if kind == "runs":
        jobs = [
            _actions_item(run["databaseId"], run["name"], run, run["detailsUrl"])
            for run in state.check_runs()
            if run["checkSuite"].get("workflowRun", {}).get("databaseId") == int(number)
        ]
        return _page("jobs", jobs, query)
    log = next(run["log"] for run in state.check_runs() if run["databaseId"] == int(number))
    return (404, {"message": "Not Found"}) if log is None else (200, log)


class _Handler(BaseHTTPRequestHandler):
    """The handler of one request from gh."""

    def _respond(self, state, body):
        """Return a status and its JSON or text, or None to drop the connection."""
        assert self.headers["Host"] == f"api.{HOST}", self.headers["Host"]
        url = urlsplit(self.path)
        if state.down:
            return None
        if self.headers["Authorization"] != f"token {TOKEN}":
            return 401, {"message": "Bad credentials"}
        if url.path != "/graphql":
            route = url.path.removeprefix(f"/repos/{NAME}/actions/")
            return _actions(state, route, dict(parse_qsl(url.query)))
        if state.rate_limited:
            return 200, {"errors": [{"type": "RATE_LIMITED", "message": _RATE_LIMIT}]}
        state.refresh()
        before, response = len(state.mutations), github_graphql.execute(state, json.loads(body))
        if state.loses_answers and len(state.mutations) > before and "errors" not in response:
            return 502, "Bad Gateway"
        return 200, response

    def _body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def do_POST(self):
        server, body = self.server, self._body()
        try:
            with server.state.lock:
                response = self._respond(server.state, body)
        except github_graphql.Hang:
            server.closing.wait()
            return
        except Exception:
            server.problems.append(f"{self.path} {body}\n{traceback.format_exc()}")
            response = 500, "The fake has failed"
        if response:
            self._send(*response)

    do_GET = do_POST

    def _send(self, status, content):
        is_text = isinstance(content, str)
        data = (content if is_text else json.dumps(content)).encode()
        with suppress(ConnectionError):  # tests kill workers together with their gh
            self.send_response(status)
            self.send_header("Content-Type", "text/plain" if is_text else "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class Server(socketserver.ThreadingUnixStreamServer):
    """The server. Closing it fails the test if a request was unknown or broke the schema."""

    def __init__(self, state):
        self.state, self.problems, self.closing = state, [], threading.Event()
        # A test's own folder may be too deep for a socket's name.
        self._folder = tempfile.mkdtemp(prefix="treadle-gh-", dir="/tmp")
        super().__init__(f"{self._folder}/api", _Handler)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
        shutil.rmtree(self._folder)
        assert not self.problems, self.problems[0]
