"""Operations that create, list and revoke the tokens that a hub accepts."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from treadle.agents import actors
from treadle.agents.actors import OPERATOR, Actor
from treadle.errors import BadInput, NotFound, Refused
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.platform import system
from treadle.projects import config, resolve
from treadle.remote import tokens
from treadle.request.context import RequestContext
from treadle.store import journal
from treadle.store.database import WHOLE_STORE, Database
from treadle.util import durations
from treadle.util.text import WEEK, abbreviate_list, iso_timestamp

_NEVER = "never"
_MAX_LIFETIME = 5_200 * WEEK


class TokenResponse(TypedDict):
    """A token, without its secret."""

    name: str
    owner: str
    role: str
    projects: list[str] | None
    created: str
    revoked: str | None
    expires: str | None
    max_idle_seconds: int | None
    last_used: str | None
    expired: str | None


class NewToken(TokenResponse):
    """A token that was just created, with its secret."""

    token: str
    warning: str | None


def _token_response(token: tokens.Token) -> TokenResponse:
    return {
        "name": token.name,
        "owner": token.owner,
        "role": token.role,
        "projects": None if token.projects is None else list(token.projects),
        "created": iso_timestamp(token.created_at),
        "revoked": iso_timestamp(token.revoked_at) if token.revoked_at else None,
        "expires": iso_timestamp(token.expires_at) if token.expires_at else None,
        "max_idle_seconds": token.max_idle and token.max_idle // 1000,
        "last_used": iso_timestamp(token.used_at) if token.used_at else None,
        "expired": iso_timestamp(token.ends_at) if token.ends_at and token.has_expired() else None,
    }


def _parse_lifetime(name: str, typed: str) -> int | None:
    return None if typed.lower() == _NEVER else durations.parse_lifetime(name, typed, _MAX_LIFETIME)


def _expiry(context: RequestContext, lifetime: int | None) -> tuple[int | None, str | None]:
    """Return when a new token expires, and a warning if that is sooner than was asked.

    A token cannot outlive the one that creates it.
    """
    wanted, creator = lifetime and system.now() + lifetime, context.limiting_token
    if creator and creator.expires_at and (wanted is None or wanted > creator.expires_at):
        day = iso_timestamp(creator.expires_at)[:10]
        warning = f"It expires on {day}, with the token {creator.name} that made it."
        return creator.expires_at, warning
    return wanted, None


def _unrevoked(db: Database, name: str) -> list[tokens.Token]:
    """Return the unrevoked tokens of this name, oldest first. All but the last have expired."""
    clause = "LOWER(name) = ? AND revoked_at IS NULL ORDER BY created_at"
    return tokens.select(db, clause, name.lower())


def _store_and_caller(executor: Executor) -> tuple[Database, Actor]:
    """Return the store and the caller. Tokens belong to the store, so no project is needed."""
    db = executor.require_store(create=True)
    return db, executor.identify_in(db, writes=True)


def _current_project(executor: Executor) -> str:
    return executor.project or executor.locate()[1].project


def _caller_covers(context: RequestContext, projects: Sequence[str] | None) -> bool:
    """Return whether the caller's token covers these projects. None means all projects.

    No token can create, see or revoke one that covers more than itself.
    """
    caller_token = context.limiting_token
    if caller_token is None or caller_token.projects is None:
        return True
    return projects is not None and all(map(caller_token.covers, projects))


def _projects_to_journal(
    db: Database, context: RequestContext, projects: Sequence[str] | None
) -> list[str]:
    visible = resolve.visible_ids(db, context)
    return [project for project in visible if projects is None or project in projects]


def _reserve_handle(db: Database, name: str, owner: str) -> None:
    actor = actors.get_or_create(db, name)
    if actor.session or actor.numbered or actor.owner not in (None, "", owner):
        message = f"{actor.handle} is the handle of a session, or of somebody else's agent."
        raise Refused("name_taken", message, "Choose another name.")
    db.update("actors", {"id": actor.id}, owner=owner)


@operation("custom", who="operator", needs_project=False)
def token_create(
    executor: Executor,
    name: Annotated[str, a.NAME, "also the handle of its calls from outside any session"],
    *,
    role: Literal["agent", "operator"] = "agent",
    projects: Annotated[Sequence[str], a.NAME, "by default this one"] = (),
    all_projects: Annotated[bool, "present and future"] = False,
    owner: Annotated[str | None, a.NAME, "the person it is for; by default its name"] = None,
    expires: Annotated[str, a.Text(32), "how long it lasts, such as 30d"] = _NEVER,
    max_idle: Annotated[str, a.Text(32), "it also expires after so long unused; or never"] = "90d",
) -> NewToken:
    """Make a token for a hub. It is shown this once: the store keeps only its digest."""
    name = actors.validate_handle(name, "A token's name")
    owner = actors.validate_handle(owner or name, "A token's owner").lower()
    if (projects and all_projects) or (role == tokens.AGENT and name.lower() == OPERATOR):
        problem = (
            "A token is for named projects or for all"
            if all_projects
            else "An agent's token cannot be called operator"
        )
        raise BadInput("invalid_argument", f"{problem}.", "See `treadle hub token create --help`.")
    expires_at, expiry_warning = _expiry(executor.context, _parse_lifetime("expiry", expires))
    idle = _parse_lifetime("longest idle time", max_idle)
    db, actor = _store_and_caller(executor)
    scope = None if all_projects else sorted({*projects}) or [_current_project(executor)]
    for project in scope or ():
        config.validate_id(project)
    if not _caller_covers(executor.context, scope):
        message = "A token cannot make one for projects that it is not for itself."
        raise Refused("wrong_project", message, "Make it on the hub's own machine.")
    existing_projects = _projects_to_journal(db, executor.context, scope)
    with db.write(WHOLE_STORE, *existing_projects):
        if not all(namesake.has_expired() for namesake in _unrevoked(db, name)):
            hint = f"Choose another name, or run `treadle hub token revoke {name}` first."
            raise Refused("name_taken", f"There is already a token called {name}.", hint)
        if not _caller_covers(executor.context, _projects_of_owner(db, owner)):
            message = f"{owner} has tokens for projects that yours is not for."
            raise Refused("wrong_project", message, "Make it on the hub's own machine.")
        if name.lower() != OPERATOR:
            _reserve_handle(db, name, owner)
        earlier = tokens.select(db, "1 = 1")
        token, secret = tokens.create(
            db, name, owner, role, scope, expires_at=expires_at, max_idle=idle
        )
        for project in existing_projects:
            data = {"id": name, "owner": owner, "role": role}
            journal.append(db, project, actor.as_author(executor.context), "token.create", data)
    unknown = [project for project in scope or () if project not in existing_projects]
    warnings = [f"There is no project {abbreviate_list(unknown)} yet."] if unknown else []
    warnings += [expiry_warning] if expiry_warning else []
    first_token_projects = [
        project
        for project in existing_projects
        if not any(old_token.covers(project) for old_token in earlier)
    ]
    if first_token_projects and db.engine == "postgresql":
        warnings.append(
            f"{abbreviate_list(first_token_projects)} now uses the team's memory, to which "
            "`treadle memory share` copies your own entries. Once a clone logs in, its runs push "
            'their work to origin, unless the settings say deliver = "local".'
        )
    return {**_token_response(token), "token": secret, "warning": " ".join(warnings) or None}


def _projects_of_owner(db: Database, owner: str) -> list[str] | None:
    """Return the projects that an owner's tokens cover, or None for all.

    A new token of theirs can act as all their agents, so its creator must cover as much.
    """
    scopes = [token.projects for token in tokens.select(db, "owner = ?", owner)]
    return None if None in scopes else [project for scope in scopes for project in scope or ()]


@operation("custom", who="operator", needs_project=False)
def token_list(
    executor: Executor,
    *,
    all: Annotated[bool, "revoked and replaced ones too"] = False,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> responses.Page[TokenResponse]:
    """List the tokens that hubs accept, and expired ones, without their secrets."""
    db = executor.require_store(create=True)
    listed = tokens.select(db, "1 = 1 ORDER BY created_at")
    if not all:
        latest = {token.name.lower(): token for token in listed}
        replaced = {t for t in listed if t.has_expired() and t != latest[t.name.lower()]}
        listed = [t for t in listed if t.revoked_at is None and t not in replaced]
    items = [_token_response(t) for t in listed if _caller_covers(executor.context, t.projects)]
    return responses.paginate(items, limit, offset)


@operation("custom", who="operator", needs_project=False)
def token_revoke(executor: Executor, name: Annotated[str, a.NAME]) -> TokenResponse:
    """Revoke a token at once, on every hub, with the browsers that it signed in."""
    db, actor = _store_and_caller(executor)
    newest = tokens.select(db, "LOWER(name) = ? ORDER BY created_at DESC LIMIT 1", name.lower())
    if not newest or not _caller_covers(executor.context, newest[0].projects):
        message = f"There is no token called {name}."
        raise NotFound("no_such_token", message, "See `treadle hub token list`.")
    token, author = newest[0], actor.as_author(executor.context)
    for unrevoked in _unrevoked(db, name):
        if not _caller_covers(executor.context, unrevoked.projects):
            continue
        existing_projects = _projects_to_journal(db, executor.context, unrevoked.projects)
        with db.write(WHOLE_STORE, *existing_projects):
            token = tokens.revoke(db, unrevoked)
            for project in existing_projects:
                journal.append(db, project, author, "token.revoke", {"id": token.name})
    return _token_response(token)
