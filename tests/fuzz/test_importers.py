"""A damaged board is refused, or else arrives sound, once, and can be exported again."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import event, given
from hypothesis import strategies as st

from support import kanban, parsers, releases
from support.fuzzing import examples, mutated_json, mutated_text, values
from treadle import Client
from treadle.errors import BadInput

DAY = "2026-02-01T09:00:00Z"
WORDS = [
    "1",
    "2",
    "1.1",
    "a-1",
    "a-2",
    "T-0001",
    "T-0003",
    "done",
    "closed",
    "deferred",
    "operator",
]
WORDS += ["parent-child", "blocks", "1999-01-01", "8999-01-01", "x" * 300, "a\nb", " ", "İ"]
OTHERS = st.sampled_from(WORDS) | values(WORDS, ["id", "title", "text", "type", "at"])
PIECES = [*parsers.YAML, *WORDS, "dependencies: ", "assignee: ", "<!--", "-->", "## "]

BEADS = [
    {
        "id": f"a-{n}",
        "title": "Cart",
        "status": status,
        "issue_type": "bug",
        "priority": 1,
        "assignee": "ana",
        "labels": ["pay"],
        "created_at": DAY,
        "updated_at": DAY,
        "comments": [{"author": "bo", "text": "Seen", "created_at": DAY}],
        "dependencies": [{"depends_on_id": f"a-{3 - n}", "type": kind}],
    }
    for n, status, kind in ((1, "in_progress", "blocks"), (2, "open", "parent-child"))
]
SUBTASK = {"id": 1, "title": "Tax", "status": "done", "dependencies": []}
TASK_MASTER = {
    "master": {
        "tasks": [
            {"id": 1, "title": "Cart", "status": "in-progress", "subtasks": [SUBTASK]},
            {"id": 2, "title": "Pay", "priority": "high", "dependencies": [1, "1.1"]},
        ],
        "metadata": {"created": DAY, "updated": DAY},
    }
}
BACKLOG = """\
---
id: TASK-2
title: Cart
status: In Progress
assignee: ['@ana']
created_date: '2026-02-01 09:30'
labels: [pay]
dependencies: [TASK-1]
parent_task_id: TASK-1
---
## Acceptance Criteria
<!-- AC:BEGIN -->
- [x] #1 Fast
<!-- AC:END -->
## Comments
<!-- COMMENTS:BEGIN -->
author: @bo
created: 2026-02-02 10:00
---
Seen
---
<!-- COMMENTS:END -->
"""


def lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def exported():
    path = max(releases.FOLDER.glob("*/export.jsonl"))
    return [json.loads(line) for line in path.read_text().splitlines()]


BOARDS = {
    "beads": ("issues.jsonl", mutated_json(BEADS, OTHERS).map(lines), {}),
    "taskmaster": ("tasks.json", mutated_json(TASK_MASTER, OTHERS).map(json.dumps), {}),
    "treadle": ("shop.jsonl", st.deferred(lambda: mutated_json(exported(), OTHERS).map(lines)), {}),
    "kanban": (
        ".pi/kanban/tasks/T-0007.md",
        mutated_text(kanban.TAKEN_OVER, PIECES),
        {".pi/kanban/tasks/T-0001.md": kanban.task(1), ".pi/kanban/workflow.yaml": kanban.WORKFLOW},
    ),
    "backlog": (
        "backlog/tasks/task-2 - Cart.md",
        mutated_text(BACKLOG, PIECES),
        {
            "backlog/tasks/task-1 - Pay.md": "---\nid: TASK-1\ntitle: Pay\nstatus: To Do\n---\n",
            "backlog/config.yml": "project_name: Shop\n",
        },
    ),
}


@pytest.mark.parametrize("format", BOARDS)
def test_what_is_accepted_passes_the_audit(blank, empty_store, format):
    name, texts, others = BOARDS[format]
    accepted = []

    @examples(5)
    @given(texts)
    def check(text):
        shutil.rmtree(blank.repo / ".treadle", ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=blank.root) as folder:
            home, source = Path(folder), Path(folder, "source")
            for path, content in (others | {name: text}).items():
                blank.write(path, content.encode(errors="surrogatepass"), source)
            shutil.copy(empty_store, home)
            path = str(source if others else source / name)
            with Client(blank.repo, home=home) as operator:
                operator.init()
                try:
                    first = operator.board_import(path)
                except BadInput:
                    event("refused")
                    assert operator.task_list(all=True)["total"] == 0
                    return
                accepted.append(first["format"])
                assert operator.audit()["ok"], operator.audit()
                again = operator.board_import(path)
                assert (again["created"], again["updated"], again["others"]) == (0, 0, 0), text
                operator.board_export(str(home / "again.jsonl"))
                operator.board_export(str(home / "kanban"), format="kanban")

    check()
    assert format in accepted
