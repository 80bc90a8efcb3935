"""What the real CLIs say when their provider refuses, and what a run makes of that."""

import json
import time
from datetime import datetime

import pytest
from real import model

CONFIG = """\
[checks]
test = "true"

[lanes.agent]
host = "{host}"
env = ["MOCK_API_KEY", "BUN_JSC_*", "npm_config_offline", "CLAUDE_CODE_MAX_RETRIES={retries}"]

[run]
attempts = 1
"""
NO_RETRIES = {"retry": {"enabled": False, "provider": {"maxRetries": 0}}}
HOURS = 3600


def start(machine, monkeypatch, host, refusals, retries=0):
    """A read-only run, whose model answers each launch of the host with the next refusal."""
    answer, log = model._Handler.do_POST, machine.home / ".treadle/runs"

    def refuse(handler):
        launch = "".join(path.read_text() for path in log.glob("*/*/log")).count("it retries in")
        if launch >= len(refusals):
            return answer(handler)
        handler.rfile.read(int(handler.headers["Content-Length"]))
        status, headers, error = refusals[launch]
        data = json.dumps({"error": error}).encode()
        handler.send_response(status)
        own = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (own | headers).items():
            handler.send_header(name, str(value))
        handler.end_headers()
        return handler.wfile.write(data)

    monkeypatch.setattr(model._Handler, "do_POST", refuse)
    settings = machine.home / ".pi/agent/settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | NO_RETRIES))
    machine.world.write(".treadle/config.toml", CONFIG.format(host=host, retries=retries))
    machine.world.commit()
    machine.treadle("init")
    machine.treadle("task", "add", "Look at the login")
    return machine.run("treadle", "--json", "run", "start", "T-0001", "--read-only").json


@pytest.mark.parametrize(
    ("host", "seconds"),
    [("codex", 72 * HOURS), ("gemini", 2 * HOURS), ("opencode", 2 * HOURS), ("pi", 2 * HOURS)],
)
def test_a_limit_pauses_the_lane_until_the_named_time(unconnected, monkeypatch, host, seconds):
    machine, began = unconnected, time.time()
    machine.env["TZ"] = "Asia/Kathmandu"
    error = {"type": "usage_limit_reached", "resets_at": int(began) + seconds, "message": "No."}
    if host == "gemini":
        delay = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{seconds}s"}
        error = {"code": 429, "message": "You exceeded your quota.", "details": [delay]}
    run = start(machine, monkeypatch, host, [(429, {"Retry-After": seconds}, error)])
    assert (run["reason"], run["cost_usd"]) == ("agent_error", 0), run
    lanes = {lane["lane"]: lane for lane in machine.treadle("run", "lanes")["items"]}
    until = datetime.fromisoformat(lanes["agent"]["paused_until"]).timestamp()
    assert began - 1 <= until - seconds <= time.time() + 60


@pytest.mark.parametrize(("host", "status"), [("claude", 529), ("codex", 503)])
def test_an_outage_is_retried_in_the_same_round(unconnected, monkeypatch, host, status):
    error = {"type": "overloaded_error", "code": "server_is_overloaded", "message": "Overloaded"}
    run = start(unconnected, monkeypatch, host, [(status, {}, error)])
    assert (run["state"], run["round"]) == ("completed", 1), run
    first, _ = unconnected.treadle("run", "show", "R-0001")["launches"]
    assert first["cost_usd"] == 0
