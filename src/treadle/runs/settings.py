"""The settings of runs: the tables `[checks]`, `[lanes]`, `[run]` and `[plan_gate]`."""

import re
from difflib import get_close_matches
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from treadle.errors import BadInput, NotFound
from treadle.hosts.headless import LANES
from treadle.hosts.headless.base import HeadlessHost
from treadle.hosts.headless.custom_command import HeadlessCommand
from treadle.projects import config
from treadle.util import durations
from treadle.util.text import DAY, abbreviate_list

CONFIG_PATH = ".treadle/config.toml"
HOW_TO_ADD_CHECKS = f"Run `treadle run init` to find some, and commit {CONFIG_PATH}."
TABLES = ("checks", "lanes", "run", "plan_gate")
TASK_CHECK, HIDDEN_CHECK = "task#", "hidden#"
"""How the names of a task's own checks begin. No check in the settings can have such a name."""
_FIX_HINT = "Correct it, and commit it if it is the project's."

NonBlank = Annotated[str, Meta(pattern=r"^[^\0]*[^\s\0][^\0]*$")]
Count = Annotated[int, Meta(ge=1, le=1000)]
Deliver = Literal["local", "push", "pr"]
SandboxMode = Literal["auto", "required", "off"]
TestChanges = Literal["operator", "reviewer"]


class Lane(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A `[lanes.NAME]` table: how to start one agent, as a host or as a command."""

    host: str | None = None
    command: tuple[str, ...] = ()
    model: NonBlank | None = None
    base_url: Annotated[str, Meta(pattern=r"^https?://\S+$")] | None = None
    arguments: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    estimate: Annotated[float, Meta(ge=0, le=1e6)] | None = None
    """The cost of one launch in dollars, for a host that reports none."""
    name: str = ""

    def adapter(self) -> HeadlessHost:
        """Return the headless adapter that starts this lane."""
        return LANES[self.host] if self.host else HeadlessCommand(self.command)

    def reports_cost(self) -> bool:
        return self.adapter().reports_cost


class RunSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The `[run]` table."""

    lane: NonBlank | None = None
    reviewers: tuple[NonBlank, ...] = ()
    target: NonBlank | None = None
    deliver: Deliver | None = None
    setup: NonBlank | None = None
    copy: tuple[NonBlank, ...] = ()
    env: tuple[str, ...] = ()
    sandbox: SandboxMode = "auto"
    sandbox_read: tuple[NonBlank, ...] = ()
    sandbox_write: tuple[NonBlank, ...] = ()
    merge: Literal["auto", "manual"] = "manual"
    test_files: tuple[NonBlank, ...] = ()
    test_changes: TestChanges = "operator"
    rounds: Count = 2
    deadline: NonBlank = "60m"
    ci_grace: NonBlank = "1m"
    review_bytes: Annotated[int, Meta(ge=1, le=900_000)] = 200_000
    jobs: Count = 4
    attempts: Count = 2
    max_waiting: Count = 10


class PlanGateSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The `[plan_gate]` table."""

    seats: tuple[NonBlank, ...] = ()
    on_block: tuple[NonBlank, ...] = ()
    required: bool = False
    rounds: Count = 3
    deadline: NonBlank = "15m"


class CheckSettings(Struct, frozen=True):
    """The settings for preparing and checking a checkout."""

    checks: dict[str, str]
    setup: str | None
    copy: tuple[str, ...]
    env: tuple[str, ...]
    deadline: int
    """The timeout of each program, in milliseconds."""
    sandbox: SandboxMode = "auto"
    sandbox_read: tuple[str, ...] = ()
    sandbox_write: tuple[str, ...] = ()

    def commands(self) -> list[str]:
        """Return the setup command and the check commands."""
        return [*filter(None, [self.setup]), *self.checks.values()]


class Settings(Struct, frozen=True):
    """All the tables that configure runs."""

    checks: dict[str, NonBlank] = {}
    lanes: dict[str, Lane] = {}
    run: RunSettings = RunSettings()
    plan_gate: PlanGateSettings = PlanGateSettings()

    def deadline(self) -> int:
        """Return the timeout of each program, in milliseconds."""
        return durations.parse_lifetime("deadline", self.run.deadline, 7 * DAY)

    def ci_grace(self) -> int:
        """Return how long CI checks may take to appear after a push, in milliseconds."""
        return durations.parse_lifetime("ci_grace", self.run.ci_grace, DAY)

    def check_settings(self) -> CheckSettings:
        run = self.run
        sandbox = run.sandbox, run.sandbox_read, run.sandbox_write
        return CheckSettings(self.checks, run.setup, run.copy, run.env, self.deadline(), *sandbox)

    def seat_check_settings(self) -> CheckSettings:
        """Return the settings for a plan's reviewers, who get no setup or copied files."""
        deadline = durations.parse_lifetime("deadline", self.plan_gate.deadline, 7 * DAY)
        return msgspec.structs.replace(
            self.check_settings(), checks={}, setup=None, copy=(), env=(), deadline=deadline
        )

    def reviewers(self) -> list[Lane]:
        return [self.lane(name) for name in dict.fromkeys(self.run.reviewers)]

    def default_lane(self) -> str | None:
        """Return the name of the default lane, or of the only one."""
        return self.run.lane or (next(iter(self.lanes)) if len(self.lanes) == 1 else None)

    def seat_lane(self, name: str) -> Lane:
        """Return the lane of a seat that `[plan_gate]` names."""
        return self.lane(name, "under [plan_gate]")

    def lane(
        self, name: str | None, where_to_set: str = "with --lane, or as `lane` under [run]"
    ) -> Lane:
        """Return the named lane, else the default, else the only one.

        Each host's name is a lane too.
        """
        name = name or self.default_lane()
        choices = abbreviate_list([*dict.fromkeys([*self.lanes, *LANES])], 12)
        hint = f"Choose from {choices} {where_to_set} in {CONFIG_PATH}, and commit that."
        if name is None:
            raise BadInput("no_lane", "Nothing says which agent is to do the work.", hint)
        if name not in self.lanes and name not in LANES:
            raise NotFound("no_such_lane", f"There is no lane {name[:80]!r}.", hint)
        return msgspec.structs.replace(self.lanes.get(name) or Lane(host=name), name=name)


def _env_problem(entry: str) -> str | None:
    if not re.fullmatch(r"[A-Za-z_]\w*(\*|=[^\0]*)?", entry, re.ASCII):
        return f"`env` cannot hold {entry[:40]!r}: write NAME, PREFIX*, NAME=$OTHER or NAME=text"
    if re.search(r"(^|=\$[{}]*)TREADLE_", entry):
        return "`env` cannot pass on Treadle's own variables"
    return None


def _lane_problem(lane: Lane) -> str | None:
    if bool(lane.host) == bool(lane.command and lane.command[0]):
        return "needs either `host` or `command`"
    if lane.host and lane.host not in LANES:
        return f"has the host {lane.host!r}, which is none of {', '.join(LANES)}"
    if "\0" in "".join(lane.command + lane.arguments):
        return "has a NUL in its command"
    return next(filter(None, map(_env_problem, lane.env)), None)


def _find_problem(settings: Settings) -> str | None:
    for name in (*settings.checks, *settings.lanes):
        if not config.is_name(name):
            return f"a check or a lane cannot be called {name[:80]!r}: use {config.NAME_RULE}"
    for name, lane in settings.lanes.items():
        if problem := _lane_problem(lane):
            return f"the lane {name} {problem}"
    for path in settings.run.copy:
        names = path.replace("\\", "/").split("/")
        if not names[0] or ":" in names[0] or {"..", ".git"} & {*names} or {*names} <= {".", ""}:
            return (
                f"`copy` cannot hold {path!r}: name a file, folder or pattern inside the repository"
            )
    return next(filter(None, map(_env_problem, settings.run.env)), None)


def _describe_error(error: msgspec.ValidationError, tables: dict[str, Any]) -> str:
    """Reword a msgspec error, which omits the keys of tables and quotes regexes."""
    text = re.sub(r"`str` matching regex '\^http.*'", "an http or https URL", str(error))
    text = re.sub(r"`str` matching regex '.*'", "text that is not blank", text).replace("`$.", "`")
    for table in ("checks", "lanes"):
        for name, value in tables.get(table, {}).items() if f"`{table}[...]" in text else ():
            try:
                msgspec.convert({table: {name: value}}, Settings)
            except msgspec.ValidationError:
                return text.replace("[...]", f".{name[:80]}", 1)
    return text


def _find_mistake(name: str, value: object) -> str | None:
    """Explain why an unknown top-level name is a misspelt table or a misplaced key."""
    if close := get_close_matches(name.lower(), TABLES, 1, 0.8):
        return f"there is no table [{name[:80]}]: write [{close[0]}]"
    keys = {*value} & {"reviewers", "sandbox", "deliver"} if isinstance(value, dict) else {name}
    stray = sorted(keys.intersection(RunSettings.__struct_fields__))
    return f"`{stray[0]}` belongs under [run]" if stray else None


def read_tables(text: str | None, path: str) -> dict[str, Any]:
    """Return the tables of a settings file that concern runs, refusing likely typos."""
    document = config.parse_toml(text or "", path)
    for name, value in document.items():
        if name not in TABLES and (mistake := _find_mistake(name, value)):
            raise BadInput("invalid_config", f"{path}: {mistake}.", _FIX_HINT)
    return {name: table for name, table in document.items() if name in TABLES}


def _merge_sandbox_settings(run: RunSettings, personal: RunSettings) -> RunSettings:
    """Combine the project's sandbox settings with the user's.

    A project adds to the user's paths, and cannot waive a sandbox that the user requires.
    """
    return msgspec.structs.replace(
        run,
        sandbox="required" if personal.sandbox == "required" else run.sandbox,
        sandbox_read=tuple(dict.fromkeys(run.sandbox_read + personal.sandbox_read)),
        sandbox_write=tuple(dict.fromkeys(run.sandbox_write + personal.sandbox_write)),
    )


def parse(text: str | None, path: str, defaults: Settings | None = None) -> Settings:
    """Parse a settings file, on top of the user's `defaults` if they are given.

    A typo is refused, not ignored: a misspelt `reviewers` would switch review off.
    """
    tables = read_tables(text, path)
    if defaults is None:
        return validate(tables, path)
    for name, table in msgspec.to_builtins(defaults).items():
        if isinstance(project_table := tables.get(name, {}), dict):
            tables[name] = table | project_table
    merged = validate(tables, path)
    return msgspec.structs.replace(merged, run=_merge_sandbox_settings(merged.run, defaults.run))


def validate(tables: dict[str, Any], path: str) -> Settings:
    """Convert parsed tables to `Settings`, or raise `invalid_config`."""
    hint = _FIX_HINT
    try:
        settings = msgspec.convert(tables, Settings)
        settings.deadline()
        settings.ci_grace()
        settings.seat_check_settings()
        problem = _find_problem(settings)
    except msgspec.ValidationError as error:
        problem = _describe_error(error, tables)
    except BadInput as error:
        problem, hint = error.message.rstrip("."), error.hint
    if problem:
        raise BadInput("invalid_config", f"{path}: {problem}.", hint)
    return settings
