"""The tokens that a hub accepts."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from treadle import durations, system
from treadle.agents import actors, identity
from treadle.agents.actors import OPERATOR, Actor
from treadle.errors import BadInput, NotFound, Refused
from treadle.operations import arguments as a
from treadle.operations import shapes
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.projects import config, resolve
from treadle.remote import tokens
from treadle.request.context import RequestContext
from treadle.store import journal
from treadle.store.database import WHOLE_STORE, Database
from treadle.text import WEEK, some, timestamp

_NEVER = "never"
_LONGEST = 5_200 * WEEK


class Token(TypedDict):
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


class NewToken(Token):
    token: str
    warning: str | None


def _shape(token: tokens.Token) -> Token:
    return {
        "name": token.name,
        "owner": token.owner,
        "role": token.role,
        "projects": None if token.projects is None else list(token.projects),
        "created": timestamp(token.created_at),
        "revoked": timestamp(token.revoked_at) if token.revoked_at else None,
        "expires": timestamp(token.expires_at) if token.expires_at else None,
        "max_idle_seconds": token.max_idle and token.max_idle // 1000,
        "last_used": timestamp(token.used_at) if token.used_at else None,
        "expired": timestamp(token.ends_at) if token.ends_at and token.has_expired() else None,
    }


def _lifetime(name: str, typed: str) -> int | None:
    return None if typed.lower() == _NEVER else durations.lifetime(name, typed, _LONGEST)


def _expiry(context: RequestContext, lasts: int | None) -> tuple[int | None, str | None]:
    """When a new token expires, and a warning if that is sooner: it cannot outlive its maker."""
    wanted, own = lasts and system.now() + lasts, context.limiting_token
    if own and own.expires_at and (wanted is None or wanted > own.expires_at):
        day = timestamp(own.expires_at)[:10]
        return own.expires_at, f"It expires on {day}, with the token {own.name} that made it."
    return wanted, None


def _unrevoked(db: Database, name: str) -> list[tokens.Token]:
    """Of this name, oldest first. All but the last have expired."""
    clause = "LOWER(name) = ? AND revoked_at IS NULL ORDER BY created_at"
    return tokens.select(db, clause, name.lower())


def _store_and_caller(site: Site, *, writes: bool = True) -> tuple[Database, Actor]:
    """Tokens belong to the store, so the folder need be in no project."""
    db = site.existing_store(create=True)
    actor = identity.identify(db, site.context, site.handle, site.tool_call, writes=writes)
    return db, actor


def _this_project(site: Site) -> str:
    return site.project or site.locate()[1].project


def _is_within_reach(context: RequestContext, projects: Sequence[str] | None) -> bool:
    """No token can make, see or revoke one that reaches further than itself."""
    own = context.limiting_token
    if own is None or own.projects is None:
        return True
    return projects is not None and all(map(own.covers, projects))


def _journalled(db: Database, context: RequestContext, projects: Sequence[str] | None) -> list[str]:
    return [
        project for project in resolve.ids(db, context) if projects is None or project in projects
    ]


def _reserve_handle(db: Database, name: str, owner: str) -> None:
    actor = actors.ensure(db, name)
    if actor.session or actor.numbered or actor.owner not in (None, "", owner):
        message = f"{actor.handle} is the handle of a session, or of somebody else's agent."
        raise Refused("name_taken", message, "Choose another name.")
    db.update("actors", {"id": actor.id}, owner=owner)


@operation("site", who="operator", needs_project=False)
def token_create(
    site: Site,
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
    name = actors.checked_handle(name, "A token's name")
    owner = actors.checked_handle(owner or name, "A token's owner").lower()
    if (projects and all_projects) or (role == tokens.AGENT and name.lower() == OPERATOR):
        what = "A token is for named projects or for all" if all_projects else "That is the person"
        raise BadInput("invalid_argument", f"{what}.", "See `treadle hub token create --help`.")
    expires_at, shortened = _expiry(site.context, _lifetime("expiry", expires))
    idle = _lifetime("longest idle time", max_idle)
    db, actor = _store_and_caller(site)
    scope = None if all_projects else sorted({*projects}) or [_this_project(site)]
    for project in scope or ():
        config.checked_id(project)
    if not _is_within_reach(site.context, scope):
        message = "A token cannot make one for projects that it is not for itself."
        raise Refused("wrong_project", message, "Make it on the hub's own machine.")
    known = _journalled(db, site.context, scope)
    with db.write(WHOLE_STORE, *known):
        if not all(namesake.has_expired() for namesake in _unrevoked(db, name)):
            hint = f"Choose another name, or run `treadle hub token revoke {name}` first."
            raise Refused("name_taken", f"There is already a token called {name}.", hint)
        if not _is_within_reach(site.context, _reach_of(db, owner)):
            message = f"{owner} has tokens for projects that yours is not for."
            raise Refused("wrong_project", message, "Make it on the hub's own machine.")
        if name.lower() != OPERATOR:
            _reserve_handle(db, name, owner)
        earlier = tokens.select(db, "1 = 1")
        token, secret = tokens.add(
            db, name, owner, role, scope, expires_at=expires_at, max_idle=idle
        )
        for project in known:
            facts = {"id": name, "owner": owner, "role": role}
            journal.append(db, project, actor.as_author(site.context), "token.create", facts)
    unknown = [project for project in scope or () if project not in known]
    warnings = [f"There is no project {some(unknown)} yet."] if unknown else []
    warnings += [shortened] if shortened else []
    first = [project for project in known if not any(each.covers(project) for each in earlier)]
    if first and db.engine == "postgresql":
        warnings.append(
            f"{some(first)} now uses the team's memory, to which `treadle memory share` copies "
            "your own entries. Once a clone logs in, its runs push their work to origin, unless "
            'the settings say deliver = "local".'
        )
    return {**_shape(token), "token": secret, "warning": " ".join(warnings) or None}


def _reach_of(db: Database, owner: str) -> list[str] | None:
    """A new token of theirs can act as all their agents, so its maker must reach as far."""
    scopes = [token.projects for token in tokens.select(db, "owner = ?", owner)]
    return None if None in scopes else [project for scope in scopes for project in scope or ()]


@operation("site", who="operator", needs_project=False)
def token_list(
    site: Site,
    *,
    all: Annotated[bool, "revoked and replaced ones too"] = False,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> shapes.Page[Token]:
    """The tokens that hubs accept, and those that have expired, without their secrets."""
    db, _ = _store_and_caller(site, writes=False)
    found = tokens.select(db, "1 = 1 ORDER BY created_at")
    if not all:
        latest = {token.name.lower(): token for token in found}
        replaced = {t for t in found if t.has_expired() and t != latest[t.name.lower()]}
        found = [t for t in found if t.revoked_at is None and t not in replaced]
    return shapes.page(
        [_shape(t) for t in found if _is_within_reach(site.context, t.projects)], limit, offset
    )


@operation("site", who="operator", needs_project=False)
def token_revoke(site: Site, name: Annotated[str, a.NAME]) -> Token:
    """End a token at once, on every hub, with the browsers that it signed in."""
    db, actor = _store_and_caller(site)
    found = tokens.select(db, "LOWER(name) = ? ORDER BY created_at DESC LIMIT 1", name.lower())
    if not found or not _is_within_reach(site.context, found[0].projects):
        message = f"There is no token called {name}."
        raise NotFound("no_such_token", message, "See `treadle hub token list`.")
    token = found[0]
    for each in filter(
        lambda each: _is_within_reach(site.context, each.projects), _unrevoked(db, name)
    ):
        known = _journalled(db, site.context, each.projects)
        with db.write(WHOLE_STORE, *known):
            token = tokens.revoke(db, each)
            for project in known:
                journal.append(
                    db, project, actor.as_author(site.context), "token.revoke", {"id": token.name}
                )
    return _shape(token)
