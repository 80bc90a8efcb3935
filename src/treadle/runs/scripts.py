"""Pointing the scripts that checks run at their checkout, where they name the user's own."""

import os
import re

from treadle.environments.paths import is_under
from treadle.git.worktree import Worktree
from treadle.runs import reviewer_files
from treadle.runs.bench import PreparedCheckout, Workbench

_RECIPES = r"(?i)(^|/)((GNU)?makefile|justfile|taskfile\.ya?ml|package\.json|tox\.ini)$|\.mk$"
_LARGEST = 1_000_000
_HOME = r"(?:~|\$?\$HOME|\$?\$\{HOME\}|\$\(HOME\))"


def _pattern(root: str) -> str:
    """The user's checkout, and then the rest of a path in it."""
    spellings, home = [re.escape(root)], os.path.realpath(os.path.expanduser("~"))
    if root.startswith(home + os.sep):
        spellings.append(_HOME + re.escape(root.removeprefix(home)))
    return rf"(?<![\w./-])(?:{'|'.join(spellings)})(?![\w.-])((?:/[\w.@+-]*)*)"


def repoint(bench: Workbench, checkout: PreparedCheckout, worktree: Worktree) -> None:
    """In a disposable checkout only. Otherwise such a check would test the user's files."""
    root, tracked = bench.repository.root, worktree.tracked()
    named = reviewer_files.named([bench.bench.setup or "", *bench.bench.checks.values()])

    def moved(match: re.Match[str]) -> str:
        """An untracked file that only the user has, such as data, stays theirs."""
        inside = match[1].strip("/")
        is_provided = any(is_under(inside, made) for made in checkout.environment.created)
        is_here = is_provided or os.path.lexists(checkout.root + match[1])
        is_theirs = not is_here and os.path.exists(root + match[1])
        is_theirs = is_theirs and not bench.repository.text("ls-files", "--", inside)
        return match[0] if is_theirs else checkout.root + match[1]

    for path in tracked:
        file = os.path.join(checkout.root, path)
        is_script = path in named or path.endswith(".sh") or re.search(_RECIPES, path)
        if is_script and os.path.isfile(file) and os.path.realpath(file) == file:
            with open(file, "rb") as opened:
                text = os.fsdecode(opened.read(_LARGEST + 1))
            changed = re.sub(_pattern(root), moved, text)
            if changed != text and "\0" not in text and os.path.getsize(file) <= _LARGEST:
                with open(file, "wb") as rewritten:
                    rewritten.write(os.fsencode(changed))
                worktree.output("update-index", "--assume-unchanged", "--", path)
                bench.log.write(f"{path}: its paths into {root} now lead into this checkout")
