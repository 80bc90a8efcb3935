"""Measure hooks, commands and the first index over a memory folder of 10,000 entries."""

import itertools
import json
import shutil
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import corpora
from measure import CLI_TARGET, HOOK_TARGET, TREADLE, cpu_seconds, main, missed, versus_floor

from treadle import Client

PROMPT_TARGET, INDEX_TARGET_SECONDS = 2.5, 10


def fill(size: int) -> None:
    """Fill the memory folder by repeating the corpora, numbering each entry to make it unique."""
    records = corpora.read("beads/corpus.jsonl") + corpora.read("bugs/corpus.jsonl")
    corpora.fill(
        Path.home() / "fabric",
        (
            record | {"id": f"{number:08x}", "body": f"{record['body']}\n{number}"}
            for number, record in zip(range(size), itertools.cycle(records))
        ),
    )


def measure_first_index() -> bool:
    shutil.rmtree(Path.home() / ".treadle/cache", ignore_errors=True)
    started = time.perf_counter()
    cpu_seconds([TREADLE, "memory"], expect="entries")
    seconds = time.perf_counter() - started
    verdict = missed(seconds < INDEX_TARGET_SECONDS)
    print(f"{'first index':38} {seconds:6.1f} s by the clock (target 10 s){verdict}")
    return seconds < INDEX_TARGET_SECONDS


def measure_hooks(repository: Path, runs: int) -> Iterator[bool]:
    sessions = itertools.count()

    def hook(event: str, expect: str = "", **fields: object) -> float:
        """Time a hook of a new session, which has been shown nothing yet."""
        command = [TREADLE, "hook", "--host", "claude"]
        payload = {"session_id": f"bench-{next(sessions)}", "cwd": str(repository)}
        cpu_seconds(command, json.dumps(payload | {"hook_event_name": "SessionStart"}))
        spent = cpu_seconds(
            command, json.dumps(payload | {"hook_event_name": event} | fields), expect
        )
        cpu_seconds(command, json.dumps(payload | {"hook_event_name": "SessionEnd"}))
        return spent

    def prompt(texts: Iterator[str], *, after_a_write: bool = False) -> float:
        if after_a_write:
            with Client(repository) as client:
                client.memory_write("As agreed.", type="note", summary="Something new")
        return hook("UserPromptSubmit", prompt=next(texts))

    def edit(path: str, expect: str = "") -> float:
        return hook("PreToolUse", expect, tool_name="Edit", tool_input={"file_path": path})

    def texts(name: str, kind: str = "") -> Iterator[str]:
        found = corpora.read(f"{name}/queries.jsonl")
        return itertools.cycle(query["text"] for query in found if kind in ("", query["kind"]))

    hook("UserPromptSubmit", "shared memory", prompt=next(texts("bugs", "long")))
    for name, measure in {
        "ordinary": partial(prompt, texts("silence")),
        "a title": partial(prompt, texts("beads")),
        "a whole report": partial(prompt, texts("bugs", "long")),
        "a title, after a write": partial(prompt, texts("beads"), after_a_write=True),
    }.items():
        yield versus_floor(f"hook at a prompt: {name}", PROMPT_TARGET, runs, measure)
    yield versus_floor("hook before an edit", HOOK_TARGET, runs, partial(edit, "free.py"))
    yield versus_floor(
        "hook before an edit: a trap", HOOK_TARGET, runs, partial(edit, "a.py", "Trap")
    )


def measure_commands(runs: int) -> Iterator[bool]:
    for arguments in ("recall collision on import", "write Text --type note --summary Measure"):
        command = partial(cpu_seconds, [TREADLE, "memory", *arguments.split()])
        yield versus_floor(f"treadle memory {arguments.split()[0]}", CLI_TARGET, runs, command)


def measure(repository: Path, size: int, runs: int) -> list[bool]:
    fill(size)
    (repository / "a.py").touch()
    with Client(repository) as client:
        client.init()
        client.memory_write("Invalidate it.", type="trap", summary="It is cached", files=["a.py"])
    return [measure_first_index(), *measure_hooks(repository, runs), *measure_commands(runs)]


if __name__ == "__main__":
    main(__doc__, "entries", 10_000, measure)
