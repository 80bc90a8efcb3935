"""Measure mail in a project of 100,000 messages, all sent through the Python client."""

import json
import random
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from measure import CLI_TARGET, HOOK_TARGET, TREADLE, McpServer, cpu_seconds, main, versus_floor

from treadle import Client

PROMPT_TARGET = 2.5
AGENTS = 6
BODY = (
    "I renamed User.name to display_name in src/models/user.py (commit 9f2c41d), and the tests "
    "pass. The API under /v1/users still answers with the old key until Friday, so rebase before "
    "you touch the serialisers, and tell me if the export job needs longer."
)


def fill(repository: Path, count: int) -> None:
    """Send a tenth of the mail to the project, and half of the rest to codex-1, who reads none."""
    rng = random.Random(0)
    with ExitStack() as stack:
        stack.enter_context(Client(repository)).init()
        time_hook("codex", "SessionStart", session="behind", expect="codex-1")
        agents = {
            f"agent{number}": stack.enter_context(Client(repository, handle=f"agent{number}"))
            for number in range(AGENTS)
        }
        for client in agents.values():
            client.whoami()
        for number in range(count):
            sender, reader = rng.sample(list(agents), 2)
            to = "project:shop" if number % 10 == 0 else rng.choice(["@codex-1", f"@{reader}"])
            sent = agents[sender].mail_send(BODY, to=to, subject=f"Change {number}")
            if to == "project:shop":
                agents[reader].mail_ack([sent["id"]])


def time_hook(host: str, event: str, *, session: str, expect: str = "") -> float:
    payload = {"session_id": session, "hook_event_name": event, "tool_name": "Read"}
    return cpu_seconds([TREADLE, "hook", "--host", host], json.dumps(payload), expect)


def measure_mcp(runs: int) -> Iterator[bool]:
    time_hook("codex", "SessionStart", session="bench", expect="codex-2")
    with McpServer() as server:
        for _ in range(runs):
            server.call("mail_send to one", "behind", text=BODY, to="@codex-2")
            (message,) = server.call("mail_inbox with 1 unread")["items"]
            server.call("mail_ack", ids=[message["id"]])
            server.call("mail_inbox with none")
            server.call(f"mail_send to {AGENTS + 1}", text=BODY, to="project:shop")
            page = server.call("mail_inbox far behind", "behind")
    print(f"The agent that is far behind gets {len(page['items'])} of {page['total']:,} unread.")
    return server.report()


def measure_processes(runs: int) -> Iterator[bool]:
    with Client(handle="agent0") as sender:

        def with_new_mail(event: str) -> float:
            sender.mail_send(BODY, to="@codex-1")
            return time_hook("codex", event, session="behind", expect="unread")

        def with_notice() -> float:
            sender.notice_post(BODY)
            return time_hook("codex", "UserPromptSubmit", session="behind", expect="Notice")

        quiet = partial(time_hook, "codex", "UserPromptSubmit", session="behind")
        yield versus_floor(
            "hook after a tool, new mail", HOOK_TARGET, runs, lambda: with_new_mail("PostToolUse")
        )
        yield versus_floor("hook at a prompt, nothing new", PROMPT_TARGET, runs, quiet)
        yield versus_floor("hook at a prompt, a notice", PROMPT_TARGET, runs, with_notice)
    for name, words in (("send", [BODY, "--to", "@agent1"]), ("inbox", [])):
        command = [TREADLE, "--as", "agent0", "mail", name, *words]
        yield versus_floor(f"treadle mail {name}", CLI_TARGET, runs, partial(cpu_seconds, command))


def measure(repository: Path, size: int, runs: int) -> list[bool]:
    fill(repository, size)
    return [*measure_mcp(runs * 5), *measure_processes(runs)]


if __name__ == "__main__":
    main(__doc__, "messages", 100_000, measure)
