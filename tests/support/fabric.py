"""Sessions that know only Fabric's tools."""

import uuid


class Caller:
    """A session: `caller.work_list()` calls fabric_work_list, and `caller.com("list")` com.list."""

    def __init__(self, server):
        self.server, self.meta = server, {"sessionId": str(uuid.uuid4())}

    def another(self):
        """Return a second session on the same server, as Codex makes them."""
        return Caller(self.server)

    def call(self, tool, **arguments):
        reply = self.server.call(tool, self.meta, **arguments)
        assert len(self.server.last_text.encode()) <= 16_000
        return reply

    def __getattr__(self, name):
        return lambda **arguments: self.call(f"fabric_{name}", **arguments)

    def com(self, name, **arguments):
        return self.call(f"com.{name}", **arguments)

    def send(self, text, *participants, kind="message", **arguments):
        usual = {"idempotency": key(), "thread": {"new": {"participants": participants}}}
        return self.com("submit", kind=kind, body={"text": text}, **usual | arguments)

    def texts(self, **arguments):
        """Return the messages' texts from every page of com.list."""
        texts, cursor = [], None
        while True:
            page = self.com("list", cursor=cursor, **arguments)
            for message in page["messages"]:
                start = texts.pop() if message.get("continued") else ""
                texts.append(start + message["body"]["text"])
            if (cursor := page["cursor"]) is None:
                return texts


def caller(world, cwd=None):
    return Caller(world.mcp("--toolset", "fabric", cwd=cwd, client="codex-mcp-client"))


def key():
    return {"key": str(uuid.uuid4())}


def code(reply):
    return reply["error"]["code"]
