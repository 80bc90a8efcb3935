"""Plain HTTP and MCP clients of a hub, and sample arguments for every operation."""

import json
from urllib.parse import urlencode

from support.world import refused
from treadle.operations.core.json_schema import arguments_schema
from treadle.operations.registry import OPERATIONS

OLD_PROTOCOL, NEW_PROTOCOL = "2025-11-25", "2026-07-28"


def _schema(parameter):
    return arguments_schema([parameter])["properties"][parameter.name]


class Api:
    """A client of the hub's HTTP API that has only an address and a token."""

    def __init__(self, hub, token, **query):
        self.hub, self.token, self.query = hub, token, query

    def call(self, operation, /, headers=None, **arguments):
        path = f"/api/v1/{operation}?{urlencode(self.query)}"
        return self.hub.request("POST", path, arguments, self.token, headers)

    def ok(self, operation, /, **arguments):
        reply = self.call(operation, **arguments)
        assert reply.status == 200, reply.body
        return reply.json

    def context(self, session):
        query = urlencode({"sessionId": session, **self.query})
        return self.hub.request("GET", f"/notice-board/context?{query}", token=self.token)

    def event(self, **fields):
        return self.hub.request("POST", f"/event?{urlencode(self.query)}", fields, self.token)


class Mcp:
    """A plain JSON-RPC client of /mcp. The older protocol has a handshake; the newer has none."""

    def __init__(self, hub, token, client="test-client", version=OLD_PROTOCOL, **query):
        self.hub, self.token, self.version = hub, token, version
        self.path, self.client = f"/mcp?{urlencode(query)}", {"name": client, "version": "0"}
        self.headers = {"Accept": "application/json, text/event-stream"}
        if version == OLD_PROTOCOL:
            hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": self.client}
            self.headers["Mcp-Session-Id"] = self.send("initialize", **hello).headers[
                "Mcp-Session-Id"
            ]
        self.headers["MCP-Protocol-Version"] = version

    def send(self, method, **params):
        headers = dict(self.headers)
        if self.version == NEW_PROTOCOL:
            metadata = {
                "protocolVersion": NEW_PROTOCOL,
                "clientInfo": self.client,
                "clientCapabilities": {},
            }
            params["_meta"] = params.get("_meta", {}) | {
                f"io.modelcontextprotocol/{name}": item for name, item in metadata.items()
            }
            headers |= {"Mcp-Method": method} | (
                {"Mcp-Name": params["name"]} if "name" in params else {}
            )
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return self.hub.request("POST", self.path, message, self.token, headers)

    def call(self, tool, meta=None, **arguments):
        """Call a tool, and return its JSON, which has `error` exactly when the call failed."""
        reply = self.send("tools/call", name=tool, arguments=arguments, _meta=meta or {})
        assert reply.status == 200, reply.body
        answer = json.loads(reply.json["result"]["content"][0]["text"])
        assert reply.json["result"].get("isError", False) == ("error" in answer)
        return answer

    def end(self):
        return self.hub.request("DELETE", self.path, None, self.token, self.headers)


def populate_project(world, repo, word):
    """Give a project one of everything, each containing `word`. Return the ids, by argument."""
    lanes = f'[lanes.{word}-lane]\ncommand = ["sh", "-c", ":"]\n'
    world.write(".treadle/config.toml", f'{lanes}[run]\nlane = "{word}-lane"\n', repo)
    world.commit(repo)
    operator, agent = world.client(folder=repo), world.client(f"{word}-agent", repo)
    project = operator.init()["id"]
    task = operator.task_add(f"{word} task", body=f"{word} body", labels=[word])["id"]
    agent.claim(task, touches=[f"src/{word}.py"], exclusive=True, note=f"{word} note")
    agent.report(f"{word} stage")
    agent.notice_post(f"{word} notice")
    with refused("approval_required"):
        agent.effect_request("spend", f"{word} target", why=f"{word} reason")
    return {
        "task": task,
        "handle": f"{word}-agent",
        "to": f"project:{project}",
        "message": agent.mail_send(f"{word} mail", to=f"project:{project}", request=True)["id"],
        "id": agent.ask(f"{word} question")["id"],
        "ref": agent.memory_write(f"{word} memory of a task", type="note", summary=word)["id"],
        "track": operator.horizon_add(f"{word} track", goal=f"{word} goal")["id"],
        "run": operator.run_stage(operator.task_add(f"{word} work")["id"])["id"],
        "lane": f"{word}-lane",
        "name": world.ok("hub", "token", "create", f"{word}-token", cwd=repo)["name"],
    }


_ALIASES = {
    **dict.fromkeys(("ids", "thread", "reply_to"), "message"),
    **dict.fromkeys(("after", "parent", "blocks"), "task"),
    **dict.fromkeys(("revises", "closes"), "ref"),
    "tracks": "track",
    "assignee": "handle",
}


def known_values(operation, ids):
    """Return a value for each of the operation's arguments that can name one of `ids`."""
    found = {}
    for name, parameter in operation.parameters.items():
        if value := ids.get(_ALIASES.get(name, name)):
            found[name] = [value] if _schema(parameter)["type"] == "array" else value
    return found


def minimal_arguments(operation, ids):
    """Return only the required arguments: real ids where possible, or else any valid value."""
    known, found = known_values(operation, ids), {}
    for name, parameter in operation.parameters.items():
        if parameter.required:
            schema = _schema(parameter)
            made_up = ["task"] if schema["type"] == "array" else schema.get("enum", ["task"])[0]
            found[name] = known.get(name, made_up)
    return found


def examples(ids):
    """Yield (operation, arguments): the minimal arguments, and then with each optional one."""
    for operation in OPERATIONS.values():
        least = minimal_arguments(operation, ids)
        more = known_values(operation, ids)
        more |= {name: True for name in ("all", "sent", "full") if name in operation.parameters}
        yield operation, least
        yield from ((operation, least | {k: v}) for k, v in more.items() if k not in least)
