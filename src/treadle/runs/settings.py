"""`[checks]`, `[lanes]`, `[run]` and `[plan_gate]`: what a run does, and what it must pass."""

import re
from difflib import get_close_matches
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from treadle import durations
from treadle.errors import BadInput, NotFound
from treadle.hosts.headless import LANES
from treadle.hosts.headless.base import Headless
from treadle.hosts.headless.command import Command
from treadle.projects import config
from treadle.text import DAY, some

PATH = ".treadle/config.toml"
HOW_TO_ADD_CHECKS = f"Run `treadle run init` to find some, and commit {PATH}."
TABLES = ("checks", "lanes", "run", "plan_gate")
_CORRECT_IT = "Correct it, and commit it if it is the project's."

Words = Annotated[str, Meta(pattern=r"^[^\0]*[^\s\0][^\0]*$")]
Count = Annotated[int, Meta(ge=1, le=1000)]
Deliver = Literal["local", "push", "pr"]
SandboxMode = Literal["auto", "required", "off"]


class Lane(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    host: str | None = None
    command: tuple[str, ...] = ()
    model: Words | None = None
    base_url: Annotated[str, Meta(pattern=r"^https?://\S+$")] | None = None
    arguments: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    estimate: Annotated[float, Meta(ge=0, le=1e6)] | None = None
    """Dollars for one launch, where the host does not say."""
    name: str = ""

    def adapter(self) -> Headless:
        return LANES[self.host] if self.host else Command(self.command)

    def reports_cost(self) -> bool:
        return self.adapter().reports_cost


class Run(Struct, frozen=True, forbid_unknown_fields=True):
    lane: Words | None = None
    reviewers: tuple[Words, ...] = ()
    target: Words | None = None
    deliver: Deliver | None = None
    setup: Words | None = None
    copy: tuple[Words, ...] = ()
    env: tuple[str, ...] = ()
    sandbox: SandboxMode = "auto"
    sandbox_read: tuple[Words, ...] = ()
    sandbox_write: tuple[Words, ...] = ()
    merge: Literal["auto", "manual"] = "manual"
    rounds: Count = 2
    deadline: Words = "60m"
    ci_grace: Words = "1m"
    review_bytes: Annotated[int, Meta(ge=1, le=900_000)] = 200_000
    jobs: Count = 4
    attempts: Count = 2
    max_waiting: Count = 10


class PlanGate(Struct, frozen=True, forbid_unknown_fields=True):
    seats: tuple[Words, ...] = ()
    on_block: tuple[Words, ...] = ()
    required: bool = False
    rounds: Count = 3
    deadline: Words = "15m"


class Bench(Struct, frozen=True):
    """How a checkout is prepared and checked."""

    checks: dict[str, str]
    setup: str | None
    copy: tuple[str, ...]
    env: tuple[str, ...]
    deadline: int
    """Milliseconds, for each program that is started."""
    sandbox: SandboxMode = "auto"
    sandbox_read: tuple[str, ...] = ()
    sandbox_write: tuple[str, ...] = ()

    def commands(self) -> list[str]:
        """The setup's and the checks'."""
        return [*filter(None, [self.setup]), *self.checks.values()]


class Settings(Struct, frozen=True):
    checks: dict[str, Words] = {}
    lanes: dict[str, Lane] = {}
    run: Run = Run()
    plan_gate: PlanGate = PlanGate()

    def deadline(self) -> int:
        return durations.lifetime("deadline", self.run.deadline, 7 * DAY)

    def ci_grace(self) -> int:
        return durations.lifetime("ci_grace", self.run.ci_grace, DAY)

    def bench(self) -> Bench:
        run = self.run
        sandbox = run.sandbox, run.sandbox_read, run.sandbox_write
        return Bench(self.checks, run.setup, run.copy, run.env, self.deadline(), *sandbox)

    def bench_of_seats(self) -> Bench:
        """Nothing is set up or copied for those who read a plan."""
        deadline = durations.lifetime("deadline", self.plan_gate.deadline, 7 * DAY)
        return msgspec.structs.replace(
            self.bench(), checks={}, setup=None, copy=(), env=(), deadline=deadline
        )

    def reviewers(self) -> list[Lane]:
        return [self.lane(name) for name in dict.fromkeys(self.run.reviewers)]

    def default_lane(self) -> str | None:
        return self.run.lane or (next(iter(self.lanes)) if len(self.lanes) == 1 else None)

    def seat(self, name: str) -> Lane:
        return self.lane(name, "under [plan_gate]")

    def lane(self, name: str | None, how: str = "with --lane, or as `lane` under [run]") -> Lane:
        """The one named, else the default, else the only one. Each host's name is a lane."""
        name = name or self.default_lane()
        known = some([*dict.fromkeys([*self.lanes, *LANES])], 12)
        hint = f"Choose from {known} {how} in {PATH}, and commit that."
        if name is None:
            raise BadInput("no_lane", "Nothing says which agent is to do the work.", hint)
        if name not in self.lanes and name not in LANES:
            raise NotFound("no_such_lane", f"There is no lane {name[:80]!r}.", hint)
        return msgspec.structs.replace(self.lanes.get(name) or Lane(host=name), name=name)


def _fault_of_env(entry: str) -> str | None:
    if not re.fullmatch(r"[A-Za-z_]\w*(\*|=[^\0]*)?", entry, re.ASCII):
        return f"`env` cannot hold {entry[:40]!r}: write NAME, PREFIX*, NAME=$OTHER or NAME=text"
    if re.search(r"(^|=\$[{}]*)TREADLE_", entry):
        return "`env` cannot pass on Treadle's own variables"
    return None


def _fault_of_lane(lane: Lane) -> str | None:
    if bool(lane.host) == bool(lane.command and lane.command[0]):
        return "needs either `host` or `command`"
    if lane.host and lane.host not in LANES:
        return f"has the host {lane.host!r}, which is none of {', '.join(LANES)}"
    if "\0" in "".join(lane.command + lane.arguments):
        return "has a NUL in its command"
    return next(filter(None, map(_fault_of_env, lane.env)), None)


def _fault(settings: Settings) -> str | None:
    for name in (*settings.checks, *settings.lanes):
        if not config.is_name(name):
            return f"a check or a lane cannot be called {name[:80]!r}: use {config.NAME_RULE}"
    for name, lane in settings.lanes.items():
        if fault := _fault_of_lane(lane):
            return f"the lane {name} {fault}"
    for path in settings.run.copy:
        names = path.replace("\\", "/").split("/")
        if not names[0] or ":" in names[0] or {"..", ".git"} & {*names} or {*names} <= {".", ""}:
            return (
                f"`copy` cannot hold {path!r}: name a file, folder or pattern inside the repository"
            )
    return next(filter(None, map(_fault_of_env, settings.run.env)), None)


def _in_words(error: msgspec.ValidationError, given: dict[str, Any]) -> str:
    """The library names no key of a table, and quotes patterns."""
    text = re.sub(r"`str` matching regex '\^http.*'", "an http or https URL", str(error))
    text = re.sub(r"`str` matching regex '.*'", "text that is not blank", text).replace("`$.", "`")
    for table in ("checks", "lanes"):
        for name, value in given.get(table, {}).items() if f"`{table}[...]" in text else ():
            try:
                msgspec.convert({table: {name: value}}, Settings)
            except msgspec.ValidationError:
                return text.replace("[...]", f".{name[:80]}", 1)
    return text


def _slip(name: str, value: object) -> str | None:
    """Why a name at the top of the file, which is none of our tables, must be meant as ours."""
    if close := get_close_matches(name.lower(), TABLES, 1, 0.8):
        return f"there is no table [{name[:80]}]: write [{close[0]}]"
    keys = {*value} & {"reviewers", "sandbox", "deliver"} if isinstance(value, dict) else {name}
    stray = sorted(keys.intersection(Run.__struct_fields__))
    return f"`{stray[0]}` belongs under [run]" if stray else None


def tables(text: str | None, path: str) -> dict[str, Any]:
    document = config.document(text or "", path)
    for name, value in document.items():
        if name not in TABLES and (slip := _slip(name, value)):
            raise BadInput("invalid_config", f"{path}: {slip}.", _CORRECT_IT)
    return {name: table for name, table in document.items() if name in TABLES}


def _with_own_sandbox(run: Run, personal: Run) -> Run:
    """A project adds to the user's paths, and cannot waive a sandbox that the user requires."""
    return msgspec.structs.replace(
        run,
        sandbox="required" if personal.sandbox == "required" else run.sandbox,
        sandbox_read=tuple(dict.fromkeys(run.sandbox_read + personal.sandbox_read)),
        sandbox_write=tuple(dict.fromkeys(run.sandbox_write + personal.sandbox_write)),
    )


def parse(text: str | None, path: str, under: Settings | None = None) -> Settings:
    """A slip is refused, not ignored: a misspelt `reviewers` would switch review off."""
    given = tables(text, path)
    if under is None:
        return checked(given, path)
    for name, table in msgspec.to_builtins(under).items():
        if isinstance(own := given.get(name, {}), dict):
            given[name] = table | own
    found = checked(given, path)
    return msgspec.structs.replace(found, run=_with_own_sandbox(found.run, under.run))


def checked(given: dict[str, Any], path: str) -> Settings:
    hint = _CORRECT_IT
    try:
        settings = msgspec.convert(given, Settings)
        settings.deadline()
        settings.ci_grace()
        settings.bench_of_seats()
        fault = _fault(settings)
    except msgspec.ValidationError as error:
        fault = _in_words(error, given)
    except BadInput as error:
        fault, hint = error.message.rstrip("."), error.hint
    if fault:
        raise BadInput("invalid_config", f"{path}: {fault}.", hint)
    return settings
