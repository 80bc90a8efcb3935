"""The full list of the tables and columns that move with a project, and of those that stay."""

from collections.abc import Iterator

from treadle.board import fields

OWN_MAIL_SQL = (
    "SELECT m.id FROM messages m JOIN messages opening ON opening.id = m.thread WHERE m.project = ?"
    " AND m.project = m.to_project AND m.project = opening.project"
    " AND m.project = opening.to_project"
)
"""Selects the messages that move: threads that no other project began or is addressed in."""


class MovedTable:
    """A table's columns by kind, apart from `project`, which an archive may never set.

    `actors` hold actors' ids, `paths` a machine's paths, and `messages` ids of the project's own
    mail. `unsent` columns are left empty, or filled in by the hub.
    """

    def __init__(
        self,
        name: str,
        numbers: str = "",
        texts: str = "",
        *,
        actors: str = "",
        paths: str = "",
        messages: str = "",
        unsent: str = "",
    ) -> None:
        self.name, self.numbers, self.unsent = name, numbers.split(), unsent.split()
        self.actors, self.paths, self.messages = actors.split(), paths.split(), messages.split()
        self.columns = [*self.numbers, *texts.split(), *self.actors, *self.paths, *self.messages]


def _with_task_fields(columns: str, *, numbers: bool) -> str:
    """Append the optional fields' columns of one kind. Those already named keep their position."""
    added = [f.column for f in fields.FIELDS if isinstance(f, fields.NumberField) == numbers]
    return " ".join(dict.fromkeys([*columns.split(), *added]))


PROJECTS = MovedTable(
    "projects",
    "head_seq",
    "repository workflow head_hash",
    paths="workflow_from",
    unsent="id number moved_to mover memory_version",
)
ACTORS = MovedTable(
    "actors",
    "numbered process_is_shared seen_at ended context_window",
    "id handle session process role",
    unsent="folded seen_boot seen_awake transcript context_tokens owner",
)
SESSIONS = MovedTable("sessions", texts="id", actors="actor")

PROJECT_TABLES = (
    MovedTable(
        "clones",
        texts="repository origin config_text workflow_text",
        paths="common main",
        unsent="config access",
    ),
    MovedTable("events", "seq format at task", "handle kind data hash texts", actors="actor"),
    MovedTable("results", "expires_at", "operation key arguments result", actors="actor"),
    MovedTable(
        "tasks",
        _with_task_fields(
            "num rev created_at updated_at priority parent pr claimed_at minutes is_exclusive",
            numbers=True,
        ),
        _with_task_fields("status source branch repository touches title body band", numbers=False),
        actors="assignee",
        unsent="pile",
    ),
    MovedTable("dependencies", "task blocker", "task_status blocker_status"),
    MovedTable("labels", "task", "label"),
    MovedTable("aliases", "task", "folded alias"),
    MovedTable(
        "imports", "task board created updated saved source gone", "format id fields versions"
    ),
    MovedTable("tombstones", "board created at", "format id"),
    MovedTable("alerts", "seq task told", "reason", actors="actor"),
    MovedTable("parked", "task", "claim", actors="actor"),
    MovedTable("watchers", "task because", actors="actor"),
    MovedTable(
        "presence",
        "turn_started stage_seq turn_seq hooked_at",
        "branch",
        actors="actor",
        paths="worktree",
    ),
    MovedTable("footprints", "since", "repository path head", actors="actor", paths="worktree"),
    MovedTable("workplaces", actors="actor", paths="worktree"),
    MovedTable(
        "messages",
        "seq place at open_until",
        actors="sender to_actor",
        messages="id thread",
        unsent="to_project",
    ),
    MovedTable("mailboxes", "total unread told is_member wakes", actors="actor", unsent="waiter"),
    MovedTable("deliveries", "number is_listed is_read", actors="actor", messages="message"),
    MovedTable(
        "requests", "deadline task", "state accepted_by", messages="message", unsent="to_project"
    ),
    MovedTable("notices", "seq expires_at"),
    MovedTable(
        "petitions", "num seq chosen expires_at", "kind state", actors="actor", messages="reply"
    ),
    MovedTable("holds", "task question is_open"),
    MovedTable("access", "seq", "host state"),
    MovedTable(
        "runs",
        "num task created_at updated_at fired_at ended_at epoch port round last_round"
        " in_line_since has_turn pr",
        "repository plan digest state reason detail branch base head incoming baseline approved"
        " intent merged pushed",
        actors="owner actor",
        paths="clone",
        unsent="step workflow person machine is_hearsay",
    ),
    MovedTable("run_events", "run seq"),
    MovedTable("verdicts", "seq", "subject recipe"),
    MovedTable(
        "launches",
        "run number at input_tokens output_tokens microdollars milliseconds",
        "lane role model",
    ),
    MovedTable("paused_lanes", "resumes_at", "lane"),
    MovedTable("gated", "task run"),
    MovedTable("hand_ins", "seq task at", "tip snapshot commits", actors="actor"),
    MovedTable("shifts", "seq stop_seq", "process", unsent="beat seen_at"),
    MovedTable("track_plans", "task seq rounds verdict", "digest path main_digest", paths="folder"),
    MovedTable("rotations", "num seq", "session state token", actors="actor", paths="folder"),
)
MOVED_TABLES = {table.name: table for table in (PROJECTS, ACTORS, SESSIONS, *PROJECT_TABLES)}

TABLES_LEFT_BEHIND = {
    "store": "the hub has its own",
    "tokens": "likewise",
    "logins": "likewise",
    "parcels": "likewise",
    "memory_files": "memory is shared only by choice, entry by entry",
    "handle_counters": "numbering passes over the handles that exist",
    "search": "the hub indexes the tasks again",
    "piles": "the hub rebuilds the readiness index",
    "homes": "it counts the machines that hold this store's URL",
    "run_logs": "logs and code stay on the machine",
    "run_diffs": "likewise",
    "tool_calls": "they last for one call",
    "said": "at worst a session is notified twice",
    "radar_pairs": "the radar scans again",
    "radar_sweeps": "likewise",
    "conflicts": "likewise",
}
"""The tables that do not move, each with the reason."""


def actor_columns() -> Iterator[tuple[str, str]]:
    return ((table.name, column) for table in PROJECT_TABLES for column in table.actors)
