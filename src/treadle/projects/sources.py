"""Links from a task to a row of a backlog file: `REPOSITORY:PATH#ROW`."""

import os
import posixpath
import re

from treadle.errors import BadInput, Refused
from treadle.git.layout import Checkout, normalise_remote
from treadle.projects.resolve import Place
from treadle.remote import checkouts
from treadle.request.context import RequestContext
from treadle.store.database import Database
from treadle.text import some


def _unresolved(part: str, cause: str, hint: str) -> Refused:
    return Refused(
        "source_unresolved", f"The source's {part} does not resolve: {cause}.", hint, part=part
    )


def _repository(
    db: Database, context: RequestContext, place: Place, named: str
) -> tuple[str, list[str]]:
    """Its name in the project, and the checkouts that may hold its files, the caller's first."""
    clones = db.query("SELECT * FROM clones WHERE project = ? ORDER BY common", place.project)
    root = place.checkout.root if place.checkout else ""
    own = checkouts.plain(root)
    spellings = {named.lower(), normalise_remote(named, own).lower()}
    spellings |= {normalise_remote(f"https://{host}{named}") for host in ("", "github.com/")}
    matches = [
        row["repository"]
        for row in clones
        if spellings
        & {
            name.lower()
            for name in (
                row["repository"],
                checkouts.plain(row["main"]),
                os.path.basename(row["main"]),
                row["origin"],
            )
            if name
        }
    ]
    if spellings & {place.project.lower(), own.lower(), os.path.basename(own).lower()}:
        matches.append(place.repository)
    if not matches:
        known = some(sorted({row["repository"] for row in clones}), 10)
        cause = f"{named!r} is not a repository of this project"
        raise _unresolved("repository", cause, f"Use its folder name or its origin: {known}.")
    folders = [root] if root and matches[0] == place.repository else []
    folders += [row["main"] for row in clones if row["repository"] == matches[0]]
    return matches[0], list(filter(context.client.has, folders))


def _file(folders: list[str], path: str) -> str:
    hint = "Give a file inside the repository, relative to its top folder."
    if os.path.isabs(path) or ".." in path.split("/"):
        raise _unresolved("path", f"{path!r} leads out of the repository", hint)
    for folder in folders:
        real = os.path.realpath(os.path.join(folder, path))
        if not real.startswith(os.path.join(folder, "")):
            raise _unresolved("path", f"{path!r} leads out of the repository", hint)
        if os.path.isfile(real):
            return real
    raise _unresolved("path", f"there is no file {path!r}", hint)


def resolve(db: Database, context: RequestContext, place: Place, source: str) -> str:
    """The link in its one spelling, after checking each part against the caller's files."""
    match = re.fullmatch(r"(.+):([^:]+)#([^#]+)", source)
    if match is None:
        raise BadInput(
            "invalid_source",
            f"The source {source!r} is not of the form REPOSITORY:PATH#ROW.",
            f"Write it like {place.repository}:docs/backlog.md#B-12.",
        )
    repository, folders = _repository(db, context, place, match[1])
    path, row = match[2].replace("\\", "/"), match[3]
    context.client.call(
        row_in_file, [context.client.checkout_at(folder) for folder in folders], path, row
    )
    return f"{repository}:{posixpath.normpath(path)}#{row}"


def row_in_file(found: list[Checkout | None], path: str, row: str) -> None:
    """Raises unless the first of the checkouts that has the file has the row."""
    file = _file([checkout.root for checkout in found if checkout], path)
    hint = "Give the row's id as the file spells it: a letter first, then at most 63 characters."
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9._-]{0,63}", row):
        raise _unresolved("row", f"{row!r} is not a row id", hint)
    wanted = row.encode()
    whole_word = rb"(?<![A-Za-z0-9])(?<!\w[-._])%b(?![A-Za-z0-9]|[-._]\w)" % re.escape(wanted)
    with open(file, "rb") as lines:
        if not any(wanted in line and re.search(whole_word, line) for line in lines):
            raise _unresolved("row", f"{path} does not mention {row}", hint)
