"""The MCP project's own conformance suite against /mcp."""

import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SUITE = Path(__file__).parents[2] / ".tools/hosts/node_modules/.bin/conformance"
NODE = shutil.which("node", path=os.environ["PATH"])
SCENARIOS = (
    *("server-initialize", "ping", "tools-list", "tools-call-error"),
    *("server-sse-multiple-streams", "dns-rebinding-protection"),
)
"""The rest need features that we do not offer, or the tools of the suite's own sample server."""


@contextmanager
def with_token(hub, token):
    """A proxy's URL. The suite cannot send a token itself; all else passes through as it is."""

    class Proxy(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
            headers = {name.title(): value for name, value in self.headers.items()}
            reply = hub.request(self.command, self.path, body, token, headers)
            self.send_response_only(reply.status)
            for header in reply.headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.body)

        do_GET = do_POST = do_DELETE = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/mcp?toolset=all"
        finally:
            server.shutdown()


def test_the_scenarios_for_what_we_offer_pass(team, missing):
    if not (NODE and SUITE.exists()):
        missing("node or the pinned conformance suite is not installed: run `make hosts`")
    results = team.world.root / "results"
    with with_token(team.hub, team.token("suite")) as url:
        command = [NODE, SUITE, "server", "--url", url, "--output-dir", results]
        done = subprocess.run(command, capture_output=True, text=True)
    for scenario in SCENARIOS:
        found = list(results.glob(f"server-{scenario}-2*/checks.json"))
        assert found, done.stdout + done.stderr
        checks = json.loads(found[0].read_text())
        assert {check["status"] for check in checks} - {"INFO"} == {"SUCCESS"}, checks
