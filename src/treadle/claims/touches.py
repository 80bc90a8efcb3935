"""Conversion of the paths that a caller types into globs relative to the repository."""

import os
import posixpath
import re

from treadle.claims import globs, path_claims
from treadle.errors import BadInput
from treadle.git.layout import Checkout
from treadle.projects import superprojects
from treadle.request.context import RequestContext
from treadle.util.text import escape_surrogates

MAX_GLOBS = 64
_MAX_GLOB_CHARS = 4_096


def _invalid_path_error(typed: str, cause: str) -> BadInput:
    return BadInput(
        "invalid_path",
        f"The path {typed!r} {cause}.",
        "Give one inside the repository, like src/auth/**.",
    )


def expand_braces(text: str) -> list[str]:
    """Expand `{a,b}` as a shell does. It stops once there are more than MAX_GLOBS results."""
    done: list[str] = []
    pending = [text]
    while pending and len(done) + len(pending) <= MAX_GLOBS:
        text = pending.pop()
        if match := re.search(r"\{([^{},]*,[^{}]*)\}", text):
            options = reversed(match[1].split(","))
            pending += [text[: match.start()] + option + text[match.end() :] for option in options]
        else:
            done.append(text)
    return done + pending


def _from_absolute(path: str, checkout: Checkout | None) -> str | None:
    """Make an absolute path relative to whichever worktree of the caller's clone holds it."""
    real = os.path.realpath(path)
    containing = checkout and superprojects.locate_checkout(real, "")
    if not checkout or not containing or containing.common_dir != checkout.common_dir:
        return None
    return "." if real == containing.root else containing.relative_path(real)


def _from_relative(path: str, checkout: Checkout | None, cwd: str) -> str:
    """Resolve a path from the caller's folder, as git does, unless it exists only at the top."""
    folder = checkout and checkout.relative_path(os.path.realpath(cwd))
    if checkout is None or not folder:
        return path
    first = path.partition("/")[0]
    here, at_top = (os.path.lexists(os.path.join(base, first)) for base in (cwd, checkout.root))
    return path if at_top and not here else f"{folder}/{path}"


def _split_existing(path: str, checkout: Checkout | None) -> tuple[str, str]:
    """Split a path into the part that exists and the rest.

    Links are followed, since edits are checked by real paths. The existing part is literal even if
    it looks like a glob, as `app/[id]` does.
    """
    if checkout is None:
        return "", path
    names = path.split("/")
    for count in range(len(names), 0, -1):
        existing = os.path.join(checkout.root, *names[:count])
        if os.path.exists(existing):
            real = checkout.relative_path(os.path.realpath(existing)) or "/".join(names[:count])
            return real, "/".join(names[count:])
    return "", path


def _relative(typed: str, checkout: Checkout | None, cwd: str) -> str:
    expanded = os.path.expanduser(typed).replace("\\", "/")
    if os.path.isabs(expanded):
        relative = _from_absolute(expanded, checkout)
    else:
        relative = _from_relative(expanded, checkout, cwd)
    path = posixpath.normpath(relative or "..")
    if path == ".." or path.startswith("../"):
        raise _invalid_path_error(typed, "is outside the repository")
    return path


def affected_paths(typed: str, checkout: Checkout | None, cwd: str) -> list[str]:
    """Return the paths that changing this file or folder affects, for `path_claims.claims_on`."""
    path = _relative(typed, checkout, cwd)
    if checkout is None:
        return [path]
    return [
        relative + "/" * os.path.isdir(real)
        for real in path_claims.real_paths([os.path.join(checkout.root, path)])
        if (relative := "." if real == checkout.root else checkout.relative_path(real))
    ]


def files_of(typed: list[str], checkout: Checkout | None, cwd: str) -> list[str]:
    """Return `affected_paths` for each typed path."""
    return [file for path in typed for file in affected_paths(path, checkout, cwd)]


def _path_to_globs(typed: str, checkout: Checkout | None, cwd: str) -> list[str]:
    path = _relative(typed, checkout, cwd)
    if any("**" in name and name != "**" for name in path.split("/")):
        raise BadInput(
            "invalid_path",
            f"In {typed!r}, ** is part of a name, where it would not reach into folders.",
            "Let it stand alone, as in src/**/*.py, or use one *.",
        )
    if path == ".":
        return ["**"]
    existing, rest = _split_existing(path, checkout)
    glob = "/".join(part for part in (globs.escape(existing), rest) if part)
    is_folder = not rest and checkout and os.path.isdir(os.path.join(checkout.root, existing))
    if is_folder or (typed.endswith(("/", "\\")) and not glob.endswith("**")):
        return [f"{glob}/**"]
    if rest and globs.is_literal(rest) and "." not in posixpath.basename(rest)[1:]:
        return [glob, f"{glob}/**"]  # not there yet, and it could become a file or a folder
    return [glob]


def resolve_globs(
    context: RequestContext, typed: list[str], checkout: Checkout | None, cwd: str
) -> list[str]:
    """Return the globs for the typed paths, with their number and length checked."""
    if not typed:
        return []
    resolved = [*map(escape_surrogates, context.client.call(globs_of, typed, checkout, cwd))]
    if len(resolved) > 2 * MAX_GLOBS or any(len(glob) > _MAX_GLOB_CHARS for glob in resolved):
        raise BadInput("too_many", "These are too many paths, or too long.", "Use wider globs.")
    return resolved


def globs_of(typed: list[str], checkout: Checkout | None, cwd: str) -> list[str]:
    """Convert typed paths into globs, by what exists in the caller's checkout."""
    expanded = [path for text in typed for path in expand_braces(text)]
    found = list(dict.fromkeys(g for path in expanded for g in _path_to_globs(path, checkout, cwd)))
    if len(expanded) > MAX_GLOBS:
        raise BadInput(
            "too_many",
            f"A claim can name at most {MAX_GLOBS} paths, counting each choice in braces.",
            "Name their folders, or use wider globs.",
        )
    return found
