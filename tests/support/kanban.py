"""A `.pi/kanban` folder, as its own tool writes one."""

WORKFLOW = """\
statuses:
  - id: new
  - {id: working, active: true}
  - {id: done, terminal: true}
"""

TAKEN_OVER = """\
---
id: T-0007
title: "Fix: the cart"
status: working
assignee: bo
created: 2026-02-01T09:00:00.000Z
updated: 2026-02-01T13:00:00.000Z
rev: 5
history:
  - at: 2026-02-01T09:00:00.000Z
    action: create
    by: pm
    to: new
  - at: 2026-02-01T10:00:00.000Z
    action: move
    by: ana
    from: new
    to: working
  - at: 2026-02-01T10:00:00.000Z
    action: assign
    by: ana
    assignee: ana
  - at: 2026-02-01T12:00:00.000Z
    action: force-assign
    by: bo
    assignee: bo
    forced: true
    reason: Ana is away
---

    Indented first line.

<!-- kanban:comment at=2026-02-01T11:00:00.000Z by=ana -->
Half done.

<!-- kanban:comment at=2026-02-01T13:00:00.000Z by=bo -->
Mine now.
"""


def task(number, status="new", more=""):
    return f"---\nid: T-{number:04d}\ntitle: A\nstatus: {status}\n{more}\n---\n"


def make(root, tasks, workflow=WORKFLOW):
    """Write a board and return its folder. `tasks` maps numbers to their files' contents."""
    folder = root / ".pi" / "kanban"
    (folder / "tasks").mkdir(parents=True, exist_ok=True)
    if workflow:
        (folder / "workflow.yaml").write_text(workflow)
    for number, text in tasks.items():
        data = text if isinstance(text, bytes) else text.encode()
        (folder / "tasks" / f"T-{number:04d}.md").write_bytes(data)
    return folder
