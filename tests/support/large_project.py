"""A large project, with 100 live agents and many records, most of them copied in bulk."""

from contextlib import closing

from treadle.board import readiness_index
from treadle.home import Home
from treadle.store import open_store

AGENTS = 100
WORDS = "長い説明 «😀» " * 200
FILES = [f"src/{number}-{'é' * 100}.py" for number in range(AGENTS)]
"""One file for each agent, declared and with uncommitted edits. Every second one is reserved."""


def _copy(db, table, where, count, **changes):
    """Copy the one row that matches `where`. In the SQL of `changes`, `n` counts from 1."""
    names = db.one(f"SELECT * FROM {table} WHERE {where}").keys()
    db.run(
        f"WITH RECURSIVE k(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM k WHERE n < {count})"
        f" INSERT INTO {table} SELECT {', '.join(changes.get(name, name) for name in names)}"
        f" FROM (SELECT * FROM {table} WHERE {where}) original CROSS JOIN k"
    )


def _copy_last_event(db, table, count, **changes):
    """Copy the last event and its row. This breaks the hash chain, which only `audit` checks."""
    last = f"project = 'shop' AND seq = {db.value('SELECT head_seq FROM projects')}"
    _copy(db, "events", last, count, seq="seq + n")
    _copy(db, table, last, count, seq="seq + n", **changes)
    db.run("UPDATE projects SET head_seq = head_seq + ?", count)


def fill(world, *, tasks, mail, broadcasts, notices):
    """Fill the project, and return the last agent, which has all the mail.

    Every agent that joins later also receives the `broadcasts`.
    """
    operator = world.client()
    for number, path in enumerate(FILES):
        with world.client(f"agent-{number}-".ljust(64, "x")) as agent:
            task = agent.task_add(WORDS[:200])["id"]
            agent.claim(task, touches=[path], exclusive=number % 2 == 0)
        world.write(path, "edited\n")
    agent = world.client(handle := f"agent-{AGENTS - 1}-".ljust(64, "x"))
    with closing(open_store(Home())) as db:
        operator.task_add("Waiting")
        with db.write("shop"):
            _copy(db, "tasks", f"num = {AGENTS + 1}", tasks, num="num + n", pile="NULL")
            readiness_index.update(db, "shop")
            db.run_many(
                "INSERT INTO footprints SELECT project, repository, ?, ?, assignee, 1, NULL"
                " FROM tasks WHERE project = 'shop' AND num = ?",
                [(path, str(world.repo), num) for num, path in enumerate(FILES, 1)],
            )
        for to, count in ((f"@{handle}", mail), ("project:shop", broadcasts)):
            first = operator.mail_send("Read this", to=to)["id"]
            with db.write("shop"):
                _copy_last_event(db, "messages", count, id="id || n", thread="id || n")
                actor = db.value("SELECT id FROM actors WHERE handle = ?", handle)
                its = f"message = '{first}' AND actor = '{actor}'"
                _copy(db, "deliveries", its, count, number="number + n", message="message || n")
                db.run(
                    "UPDATE mailboxes SET total = total + ?, unread = unread + ? WHERE actor = ?",
                    *(count, count, actor),
                )
        operator.notice_post("The schema has changed")
        with db.write("shop"):
            _copy_last_event(db, "notices", notices)
    for _ in range(3):
        agent.notice_post(WORDS[:1_000])
    return agent
