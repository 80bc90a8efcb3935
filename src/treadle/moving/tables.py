"""What of a store goes with a project, and what stays. Every table and column is named here."""

from collections.abc import Iterator

from treadle.board import fields

OWN_MAIL = (
    "SELECT m.id FROM messages m JOIN messages opening ON opening.id = m.thread WHERE m.project = ?"
    " AND m.project = m.to_project AND m.project = opening.project"
    " AND m.project = opening.to_project"
)
"""The messages that move: those of threads that no other project began or is addressed in."""


class Table:
    """Its columns by kind, apart from `project`, which a parcel never gets to state.

    `actors` hold actors' ids, `paths` a machine's, and `messages` ids of the project's own mail.
    `unsent` columns are left empty, or filled in by the hub.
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
    added = [f.column for f in fields.FIELDS if isinstance(f, fields.Number) == numbers]
    return " ".join(dict.fromkeys([*columns.split(), *added]))


PROJECTS = Table(
    "projects",
    "head_seq",
    "repository workflow head_hash",
    paths="workflow_from",
    unsent="id number moved_to mover memory_version",
)
ACTORS = Table(
    "actors",
    "numbered process_is_shared seen_at ended context_window",
    "id handle session process role",
    unsent="folded seen_boot seen_awake transcript context_tokens owner",
)
SESSIONS = Table("sessions", texts="id", actors="actor")

OF_A_PROJECT = (
    Table(
        "clones",
        texts="repository origin config_text workflow_text",
        paths="common main",
        unsent="config access",
    ),
    Table("events", "seq format at task", "handle kind data hash texts", actors="actor"),
    Table("results", "expires_at", "operation key arguments result", actors="actor"),
    Table(
        "tasks",
        _with_task_fields(
            "num rev created_at updated_at priority parent pr claimed_at minutes is_exclusive",
            numbers=True,
        ),
        _with_task_fields("status source branch repository touches title body band", numbers=False),
        actors="assignee",
        unsent="pile",
    ),
    Table("dependencies", "task blocker", "task_status blocker_status"),
    Table("labels", "task", "label"),
    Table("aliases", "task", "folded alias"),
    Table("imports", "task board created updated saved source gone", "format id fields versions"),
    Table("tombstones", "board created at", "format id"),
    Table("alerts", "seq task told", "reason", actors="actor"),
    Table("parked", "task", "claim", actors="actor"),
    Table("watchers", "task because", actors="actor"),
    Table(
        "presence",
        "turn_started stage_seq turn_seq hooked_at",
        "branch",
        actors="actor",
        paths="worktree",
    ),
    Table("footprints", "since", "repository path head", actors="actor", paths="worktree"),
    Table("workplaces", actors="actor", paths="worktree"),
    Table(
        "messages",
        "seq place at open_until",
        actors="sender to_actor",
        messages="id thread",
        unsent="to_project",
    ),
    Table("mailboxes", "total unread told is_member wakes", actors="actor", unsent="waiter"),
    Table("deliveries", "number is_listed is_read", actors="actor", messages="message"),
    Table(
        "requests", "deadline task", "state accepted_by", messages="message", unsent="to_project"
    ),
    Table("notices", "seq expires_at"),
    Table("petitions", "num seq chosen expires_at", "kind state", actors="actor", messages="reply"),
    Table("holds", "task question is_open"),
    Table("access", "seq", "host state"),
    Table(
        "runs",
        "num task created_at updated_at fired_at ended_at epoch port round last_round"
        " in_line_since has_turn pr",
        "repository plan digest state reason detail branch base head incoming baseline approved"
        " intent merged pushed",
        actors="owner actor",
        paths="clone",
        unsent="step workflow person machine is_hearsay",
    ),
    Table("run_events", "run seq"),
    Table("verdicts", "seq", "subject recipe"),
    Table(
        "launches",
        "run number at input_tokens output_tokens microdollars milliseconds",
        "lane role model",
    ),
    Table("paused_lanes", "resumes_at", "lane"),
    Table("gated", "task run"),
    Table("shifts", "seq stop_seq", "process", unsent="beat seen_at"),
    Table("track_plans", "task seq rounds verdict", "digest path main_digest", paths="folder"),
    Table("rotations", "num seq", "session state token", actors="actor", paths="folder"),
)
MOVED = {table.name: table for table in (PROJECTS, ACTORS, SESSIONS, *OF_A_PROJECT)}

LEFT = {
    "store": "the hub has its own",
    "tokens": "likewise",
    "logins": "likewise",
    "parcels": "likewise",
    "memory_files": "memory is shared only by choice, entry by entry",
    "handle_counters": "numbering passes over the handles that exist",
    "search": "the hub indexes the tasks again",
    "piles": "the hub sorts the tasks again",
    "homes": "it counts the machines that hold this store's URL",
    "run_logs": "logs and code stay on the machine",
    "run_diffs": "likewise",
    "tool_calls": "they last for one call",
    "said": "at worst a session hears something twice",
    "radar_pairs": "the radar looks again",
    "radar_sweeps": "likewise",
    "conflicts": "likewise",
}


def actor_columns() -> Iterator[tuple[str, str]]:
    return ((table.name, column) for table in OF_A_PROJECT for column in table.actors)
