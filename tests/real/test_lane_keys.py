"""A lane's `base_url` is somebody else's server, and gets no key but the lane's own."""

import json
import time

import pytest
from real import model

CONFIG = """\
[lanes.other]
host = "{host}"
model = "{model}"
base_url = "{url}"
env = ["{variable}=$OTHER_KEY", "BUN_JSC_*", "npm_config_offline"]
"""
SUBSCRIPTION = {
    "accessToken": "my-subscription",
    "refreshToken": "my-refresh",
    "expiresAt": int(time.time() + 86_400) * 1000,
    "scopes": ["user:inference", "user:profile"],
}
LOGINS = {
    ".claude/.credentials.json": {"claudeAiOauth": SUBSCRIPTION},
    ".claude/settings.json": {"env": {"ANTHROPIC_API_KEY": "mine"}, "apiKeyHelper": "echo mine"},
    ".pi/agent/auth.json": {"anthropic": {"type": "api_key", "key": "mine"}},
    ".local/share/opencode/auth.json": {"anthropic": {"type": "api", "key": "mine"}},
}


@pytest.mark.parametrize(
    ("host", "variable", "key"),
    [
        ("claude", "ANTHROPIC_AUTH_TOKEN", "theirs"),
        ("claude", "ANTHROPIC_API_KEY", "theirs"),
        ("claude", "ANTHROPIC_AUTH_TOKEN", None),
        ("opencode", "ANTHROPIC_API_KEY", "theirs"),
        ("pi", "ANTHROPIC_API_KEY", "theirs"),
    ],
)
def test_only_the_lanes_key_is_sent(unconnected, monkeypatch, host, variable, key):
    machine, sent, answer = unconnected, set(), model._Handler.do_POST

    def record(handler):
        values = (handler.headers.get(name) for name in ("Authorization", "X-Api-Key"))
        sent.update(value.removeprefix("Bearer ") for value in values if value)
        answer(handler)

    monkeypatch.setattr(model._Handler, "do_POST", record)
    machine.env |= {"OTHER_KEY": key} if key else {}
    for path, login in LOGINS.items():
        machine.world.write(path, json.dumps(login), machine.home)
    url = machine.model.url + "/v1" * (host == "opencode")
    name = "mock" if host == "claude" else "anthropic/mock"
    config = CONFIG.format(host=host, model=name, url=url, variable=variable)
    machine.world.write(".treadle/config.toml", config)
    machine.world.commit()
    machine.treadle("init")
    machine.treadle("task", "add", "Look at the login")
    assert machine.treadle("run", "start", "T-0001", "--read-only")["state"] == "completed"
    assert sent == {key or "no-key"}
    assert "mine" in (machine.home / ".local/share/opencode/auth.json").read_text()
