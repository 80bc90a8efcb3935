"""Every tool, on a store that is crowded with the longest texts there may be."""

import json
import math
import random
import re
import shlex
from collections import defaultdict
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import generate_reference
from treadle.mcp import truncation
from treadle.operations import registry
from treadle.operations.core.executor import Executor

LIMIT = 16_000
MARK = "§"
ID = re.compile(r"[TRQEHN]-\d{4}|m-\w{8}|crowd-.*")
_chance = random.Random(0)


def text(characters):
    """Unlike any other, and far longer as JSON than in characters."""
    return MARK + "".join(_chance.choices('😀長é"\\\x01x', k=characters - 2)) + "."


def paths(folder):
    return [f"{folder}/{MARK}{n}/{'長' * 80}/{'é' * 120}" for n in range(64)]


def crowd(shop, me):
    """Returns the arguments for the sweep by their names, and by tool where those will not do."""
    world, operator = shop.world, shop.operator
    shop.configure(checks={"test": "cat long.txt"})
    lines = world.write("long.txt", "".join(f"{text(200)}\n" for _ in range(100)), shop.folder)
    assert shop.start(shop.task(f"cat {lines} | sed -e 'w long.txt'"))["state"] == "merged"
    track = operator.horizon_add(text(200), goal=text(20_000))["id"]

    def add(**fields):
        labels = [text(64) for _ in range(32)]
        return operator.task_add(text(200), labels=labels, **fields)["id"]

    first = add(parent=track)
    for number in range(3):
        operator.task_note(first, text(2_000), handoff=f"result {number}")
    operator.task_update(first, status="done")
    task = add(parent=track, body=text(200_000), after=[first])
    for length in (20_000, 2_000, 2_000, 2_000):
        operator.task_note(task, text(length))
    others = [world.client(f"crowd-{n}-".ljust(64, "x")) for n in range(4)]
    for number, other in enumerate(others):
        other.claim(add(parent=track), touches=paths("shared"), note=text(400))
        other.report(text(120), note=text(400))
        operator.horizon_add(text(200), labels=[text(64) for _ in range(32)])
        for _ in range(2):
            other.notice_post(text(1_000))
        entry = {"type": "note", "summary": text(500), "assign_to": me.handle}
        ref = other.memory_write(f"crowded {text(20_000)}", **entry)["ref"]
        message = other.mail_send(text(16_000), to=f"@{me.handle}", request=True)["id"]
        me.ask(text(1_000), options=[text(200) for _ in range(8)])
        me.claim(add(), touches=paths(f"mine{number}")[:20])
    for _ in range(2):
        me.mail_reply(message, text(5_000))
    others[0].claim(add(), touches=paths("reserved"), exclusive=True)
    staged = me.run_stage(add(body=text(20_000)))["id"]
    # It matches no memory, whose age in a prompt would differ from one look to the next.
    plain = operator.task_add("Plain", body=MARK + '"quoted"\n' * 2_000)["id"]
    handoff = {"goal": text(10_000), "remaining": text(10_000), "steps": [text(9_000)] * 2}
    by_name = {"task": task, "track": track, "run": "R-0001", "message": message, "ref": ref}
    by_name |= {"ids": [message], "title": text(200), "stage": text(120), "comment": text(20_000)}
    by_name |= {"text": text(16_000), "type": "note", "summary": text(500), "band": "now"}
    by_name |= {"effect": "spend", "target": text(300), "token": "none", "id": "H-0001"}
    by_name |= {"place": "long.txt:1"}
    by_tool = {
        "claim": {
            "task": (spare := add(body=text(9_000), after=[first])),
            "touches": paths("shared"),
        },
        "release": {"task": spare, "to": "crowd-0-".ljust(64, "x")},
        "mail_cancel": {"message": me.mail_send(text(9_000), to="@bob", request=True)["id"]},
        "task_update": {"priority": 0},
        "guard": {"paths": paths("reserved")},
        "mail_send": {"to": "project:shop"},
        "notice_post": {"text": text(1_000)},
        "ask": {"text": text(4_000), "options": [text(200) for _ in range(8)]},
        "memory_recall": {"query": "crowded"},
        "memory_search": {"text": "crowded"},
        "memory_curate": {"value": "high"},
        "run_stage": {"task": plain, "dry_run": True},
        "run_start": {"task": plain, "dry_run": True},
        "run_show": {"full": True},
        "run_fire": {"run": staged},
        "run_cancel": {"run": staged},
        "rotate": handoff | {"print_only": True},
    }
    return by_name, by_tool


def texts(value, key=""):
    """Each string in it, with the key that it is under."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, member in value.items():
            yield from texts(member, name)
    elif isinstance(value, list):
        for member in value:
            yield from texts(member, key)


class Reader:
    """An agent that does all that a cut reply tells it to."""

    def __init__(self, server, session):
        self.server, self.session = server, session
        self.pieces, self.done = defaultdict(list), set()

    def keep(self, reply):
        for key, piece in texts(reply):
            self.pieces[key].append(piece)

    def has(self, key, wanted):
        joined = "".join(self.pieces[key] + self.pieces["body"] * (key == "text"))
        return any(wanted in p for p in self.pieces.values()) or wanted in joined

    def is_new(self, *step):
        is_new = repr(step) not in self.done
        self.done.add(repr(step))
        return is_new

    def call(self, tool, arguments):
        reply = self.server.call(tool, **arguments)
        assert len(self.server.last_text.encode()) <= LIMIT, tool
        assert ("omitted" in reply) == ("rest" in reply)
        self.keep(reply)
        advice = " ".join([reply.get("rest", ""), *map(str, reply.get("warnings", ()))])
        calls = [
            (name, {k: json.loads(v) for k, v in re.findall(r'(\w+)=("[^"]*"|\d+)', passed)})
            for name, passed in re.findall(r"(\w+)\(([^()]*)\)", reply.get("rest", ""))
        ]
        for offset in re.findall(r"(?:Call again with|The next item is at) offset=(\d+)", advice):
            if int(offset) < arguments.get("limit", math.inf):
                calls.append((tool, arguments | {"offset": int(offset)}))
        for name, passed in calls:
            assert not registry.OPERATIONS[name].writes or name == tool == "horizon_reconcile"
            if self.is_new(name, passed):
                assert "error" not in self.call(name, passed), (tool, advice)
        self.run(re.findall(r"`treadle (--json [^`]*)`", advice))
        if "`treadle memory show REF`" in advice:
            self.run([f"--json memory show {ref}" for ref in self.pieces["ref"]])
        return reply

    def run(self, commands):
        for command in filter(self.is_new, commands):
            self.keep(self.session.ok(*shlex.split(command)))


@pytest.mark.slow
def test_no_reply_is_too_long_and_its_continuation_hints_fetch_the_rest(shop):
    world, session = shop.world, shop.world.session()
    me = world.client(handle := session.ok("whoami")["handle"])
    me.handle, world.is_cold = handle, False
    by_name, by_tool = crowd(shop, me)
    server = world.mcp("--toolset", "all", env=session.shell)
    executor = world.cleanup.enter_context(closing(Executor(str(world.repo), handle=handle)))
    cut = set()
    for operation in registry.toolset("all"):
        name, parameters = operation.name, operation.parameters
        arguments = {each: by_name[each] for each, p in parameters.items() if p.required}
        arguments |= by_tool.get(name, {}) | ({"key": "once"} if operation.writes else {})
        arguments |= {"limit": 8} if "limit" in parameters else {}
        reader = Reader(server, session)
        reply = reader.call(name, arguments)
        if "error" in reply:
            assert reply["error"]["hint"]
            assert not {"error.code", "error.hint"} & {*reply.get("omitted", ())}
        elif "omitted" in reply or '"cut":true' in json.dumps(reply, separators=(",", ":")):
            cut.add(name)
            whole = executor.run(
                operation, arguments
            )  # with its key, a write gives its first result
            whole.pop("related", None)  # `who` has the same facts in another form
            for key, wanted in texts(whole):
                if MARK in wanted or ID.fullmatch(wanted):
                    parts = re.split(r"\[path withheld\]|…$", wanted)  # as in a claim's memory
                    assert all(reader.has(key, part) for part in parts), (
                        name,
                        key,
                        reply.get("omitted"),
                        reply.get("rest"),
                    )
    assert cut >= {
        *("whoami", "who", "task_list", "task_show", "claim", "release", "mail_send", "mail_inbox"),
        *("mail_show", "mail_cancel", "memory_write", "memory_recall", "memory_brief", "ask"),
        *("run_start", "run_show", "run_logs", "run_diff", "horizon_show", "rotation_show"),
        *("board", "standup", "status", "log"),
    }
    refusal = server.call("guard", **by_tool["guard"])
    assert "`treadle` command, with --json" in refusal["rest"]
    whole = session.cli("--json", "guard", *by_tool["guard"]["paths"]).json["error"]["paths"]
    assert len(whole) == len(refusal["error"]["paths"]) + refusal["omitted"]["error.paths"]


def test_no_refusal_repeats_a_huge_argument(local):
    server, huge = local.mcp("--toolset", "all"), text(6_000)
    for operation in registry.toolset("all"):
        for passed in ({huge: 1}, dict.fromkeys(operation.parameters, huge)):
            reply = server.call(operation.name, **passed)
            assert "error" not in reply or len(server.last_text.encode()) <= 2_000, operation.name
    assert server.call(huge)["error"]["code"] == "unknown_tool"
    assert len(server.last_text.encode()) <= 2_000


def test_a_board_with_the_most_statuses_keeps_whole_tasks(local):
    names = [f"status-{n}-{'x' * 50}" for n in range(98)]
    statuses = [{"id": name} for name in names]
    statuses += [{"id": "doing", "active": True}, {"id": "done", "terminal": True}]
    workflow = {"initial": names[0], "statuses": statuses}
    workflow["transitions"] = {name: ["doing", "done"] for name in names} | {names[0]: names[1:]}
    workflow["transitions"]["doing"] = [names[0], "done"]
    local.write(".treadle/workflow.yaml", json.dumps(workflow))
    for task, status in zip(local.add(39), names[1:], strict=False):
        local.client().task_update(task, status=status)
    reader = Reader(local.mcp("--toolset", "all"), local)
    shown = [task for c in reader.call("board", {})["columns"] for task in c["items"]]
    assert [task["title"] for task in shown] == [f"Task {n + 1}" for n in range(len(shown))]
    assert reader.has("title", "Task 39")
    assert reader.call("board_validate", {})["omitted"]


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(
    st.recursive(
        st.none() | st.sampled_from(["", "x", "\x01" * 90, "😀" * 5_000]),
        lambda inner: (
            st.builds(lambda each, count: [each] * count, inner, st.sampled_from([0, 1, 2, 9]))
            | st.dictionaries(st.sampled_from(["items", "notes", "k" * 60]), inner)
        ),
        max_leaves=8,
    ),
    st.sampled_from([1, 2, 30, 60]),
)
def test_a_result_of_any_structure_fits_even_with_a_long_hint(value, count):
    whole = {"table": {f"{n:0400}": 0 for n in range(count)}, "rows": [value] * count}
    reply = truncation.truncate(whole, {}, lambda *_: "Read on. " * 200)
    assert len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode()) <= LIMIT
    assert reply == whole or reply["omitted"]


def test_the_command_that_a_truncated_reply_names_takes_each_argument_as_a_flag():
    commands = dict(generate_reference.commands())
    for operation in registry.toolset("all"):
        if operation.will_write({"dry_run": "dry_run" in operation.parameters}):
            continue
        if operation.name in ("mail_inbox", "task_show", "memory_status", "run_logs"):
            continue  # these name a tool, or another command
        command = commands["treadle " + operation.name.replace("_", " ")]
        known = {flag for option in command.params for flag in option.opts}
        offered = [p for p in operation.parameters.values() if p.is_for_tools and p.name != "key"]
        flags = {p.flag for p in offered if p.declared.kind is p.declared.KEYWORD_ONLY}
        assert flags - known == set(), operation.name
