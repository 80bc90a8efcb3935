"""Measure importing a beads file, importing it again, and exporting the board."""

import json
import os
import random
import subprocess
import time
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

from measure import TREADLE, main

SECONDS_TARGET, MEGABYTES_TARGET = 30, 500
PEOPLE = [f"person{number}" for number in range(40)]


def write_issues(path: Path, count: int) -> None:
    """Write a beads file.

    Two thirds of the issues are closed; half have a blocker, a fifth a parent and a third a
    comment.
    """
    rng = random.Random(0)
    vocabulary = ["".join(rng.choices("etaoinshrdlu", k=3 + n % 7)) for n in range(20_000)]
    weights = list(accumulate(1 / rank for rank, _ in enumerate(vocabulary, 1)))  # Zipf's law

    def words(max_count: int) -> str:
        return " ".join(rng.choices(vocabulary, cum_weights=weights, k=rng.randint(3, max_count)))

    with path.open("w") as file:
        for number in range(count):
            at = (datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=number)).isoformat()
            status = rng.choices(["closed", "open", "in_progress", "blocked"], [66, 30, 2, 2])[0]
            issue = {
                "id": f"shop-{number:x}",
                "title": words(10),
                "description": words(160),
                "status": status,
                "priority": rng.randrange(5),
                "issue_type": rng.choice(["task", "bug", "feature"]),
                "created_at": at,
                "created_by": rng.choice(PEOPLE),
                "updated_at": at,
                "labels": rng.sample(vocabulary[:30], rng.randrange(3)),
                "dependencies": [
                    {"depends_on_id": f"shop-{rng.randrange(number):x}", "type": kind}
                    for kind, share in (("blocks", 0.5), ("parent-child", 0.2))
                    if number and rng.random() < share
                ],
            }
            if status != "open":
                issue["assignee"] = rng.choice(PEOPLE)
            if status == "closed":
                issue |= {"closed_at": at, "close_reason": words(12)}
            if number % 3 == 0:
                comment = {"author": rng.choice(PEOPLE), "text": words(60), "created_at": at}
                issue["comments"] = [comment]
            print(json.dumps(issue), file=file)


def time_command(
    name: str, arguments: list[str], expected: dict[str, object]
) -> tuple[float, float]:
    """Run a command, and return its seconds by the clock and its peak resident memory in MB."""
    started = time.perf_counter()
    command = [TREADLE, "--json", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout
        result = json.loads(child.stdout.read())
        usage = os.wait4(child.pid, 0)[2]
    seconds, megabytes = time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6
    if any(result.get(key) != value for key, value in expected.items()):
        raise SystemExit(f"{name} failed: {str(result)[:500]}")
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{name:24} {seconds:5.1f} s ({cpu:.1f} s of CPU)  {megabytes:4.0f} MB")
    return seconds, megabytes


def measure(repository: Path, size: int, runs: int) -> list[bool]:
    write_issues(issues := repository / "issues.jsonl", size)
    print(f"The file has {issues.stat().st_size / 1e6:.0f} MB.", end=" ")
    print(f"The first import's targets are {SECONDS_TARGET} s and {MEGABYTES_TARGET} MB.")
    subprocess.run([TREADLE, "init"], check=True, stdout=subprocess.DEVNULL)
    seconds, megabytes = time_command("import", ["import", str(issues)], {"created": size})
    time_command("import, again", ["import", str(issues)], {"unchanged": size})
    time_command("export", ["export", "shop.jsonl"], {"tasks": size})
    time_command("audit", ["audit"], {"ok": True})
    return [seconds <= SECONDS_TARGET, megabytes <= MEGABYTES_TARGET]


if __name__ == "__main__":
    main(__doc__, "issues", 100_000, measure)
