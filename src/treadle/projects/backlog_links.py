"""Links from a task to a row of a backlog file: `REPOSITORY:PATH#ROW`."""

import os
import posixpath
import re
from typing import Any

from treadle.errors import BadInput, Refused
from treadle.git.layout import Checkout, normalise_remote
from treadle.projects.resolve import ProjectLocation
from treadle.remote import checkouts
from treadle.request.context import RequestContext
from treadle.store.database import Database
from treadle.util.text import abbreviate_list


def _unresolved_error(part: str, cause: str, hint: str) -> Refused:
    return Refused(
        "source_unresolved", f"The source's {part} does not resolve: {cause}.", hint, part=part
    )


def _names_of(clone: Any) -> set[str]:
    """Return the names by which a source may refer to a row of `clones`, in lower case."""
    folders = checkouts.strip_prefix(clone["main"]), os.path.basename(clone["main"])
    return {name.lower() for name in (clone["repository"], *folders, clone["origin"]) if name}


def _find_repository(
    db: Database, context: RequestContext, location: ProjectLocation, named: str
) -> tuple[str, list[str]]:
    """Return a repository's name in the project, and its checkouts, the caller's first."""
    clones = db.query("SELECT * FROM clones WHERE project = ? ORDER BY common", location.project)
    root = location.checkout.root if location.checkout else ""
    own = checkouts.strip_prefix(root)
    spellings = {named.lower(), normalise_remote(named, own).lower()}
    spellings |= {normalise_remote(f"https://{host}{named}") for host in ("", "github.com/")}
    matches = [row["repository"] for row in clones if spellings & _names_of(row)]
    if spellings & {location.project.lower(), own.lower(), os.path.basename(own).lower()}:
        matches.append(location.repository)
    if not matches:
        names = abbreviate_list(sorted({row["repository"] for row in clones}), 10)
        cause = f"{named!r} is not a repository of this project"
        raise _unresolved_error("repository", cause, f"Use its folder name or its origin: {names}.")
    folders = [root] if root and matches[0] == location.repository else []
    folders += [row["main"] for row in clones if row["repository"] == matches[0]]
    return matches[0], list(filter(context.client.owns_path, folders))


def _find_file(folders: list[str], path: str) -> str:
    hint = "Give a file inside the repository, relative to its top folder."
    if os.path.isabs(path) or ".." in path.split("/"):
        raise _unresolved_error("path", f"{path!r} leads out of the repository", hint)
    for folder in folders:
        real = os.path.realpath(os.path.join(folder, path))
        if not real.startswith(os.path.join(folder, "")):
            raise _unresolved_error("path", f"{path!r} leads out of the repository", hint)
        if os.path.isfile(real):
            return real
    raise _unresolved_error("path", f"there is no file {path!r}", hint)


def resolve(db: Database, context: RequestContext, location: ProjectLocation, source: str) -> str:
    """Check each part of a link against the caller's files, and return its canonical form."""
    match = re.fullmatch(r"(.+):([^:]+)#([^#]+)", source)
    if match is None:
        raise BadInput(
            "invalid_source",
            f"The source {source!r} is not of the form REPOSITORY:PATH#ROW.",
            f"Write it like {location.repository}:docs/backlog.md#B-12.",
        )
    repository, folders = _find_repository(db, context, location, match[1])
    path, row = match[2].replace("\\", "/"), match[3]
    candidates = [context.client.checkout_at(folder) for folder in folders]
    context.client.call(row_in_file, candidates, path, row)
    return f"{repository}:{posixpath.normpath(path)}#{row}"


def row_in_file(found: list[Checkout | None], path: str, row: str) -> None:
    """Raise unless the row is in the file, in the first of the checkouts that has the file."""
    file = _find_file([checkout.root for checkout in found if checkout], path)
    hint = "Give the row's id as the file spells it: a letter first, then at most 63 characters."
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9._-]{0,63}", row):
        raise _unresolved_error("row", f"{row!r} is not a row id", hint)
    wanted = row.encode()
    whole_word = rb"(?<![A-Za-z0-9])(?<!\w[-._])%b(?![A-Za-z0-9]|[-._]\w)" % re.escape(wanted)
    with open(file, "rb") as lines:
        if not any(wanted in line and re.search(whole_word, line) for line in lines):
            raise _unresolved_error("row", f"{path} does not mention {row}", hint)
