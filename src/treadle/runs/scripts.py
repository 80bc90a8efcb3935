"""Pointing the scripts that checks run at their checkout, where they name the user's own."""

import glob
import os
import re
import shlex

from treadle.environments.paths import is_under
from treadle.git.worktree import Worktree
from treadle.runs import script_search
from treadle.runs.bench import PreparedCheckout, Workbench

_HOME = r"(?:~|\$?\$HOME|\$?\$\{HOME\}|\$\(HOME\))"
_START = r"""(?:(?<![\w./*)}-])|(?<=:-))(?<![\w)}]["'])"""
"""Not the end of a longer path: for a checkout in `/app`, neither `${PWD}/app` nor `"$D"/app`."""


def _pattern(root: str) -> str:
    """The user's checkout, and then the rest of a path in it."""
    spellings, home = [re.escape(root)], os.path.realpath(os.path.expanduser("~"))
    if root.startswith(home + os.sep):
        spellings.append(_HOME + re.escape(root.removeprefix(home)))
    others = (re.escape(path.removeprefix(root)) for path in glob.glob(f"{glob.escape(root)} *"))
    longer = "|".join([r"[\w.@+-]", *others])  # `shop 2` is not `shop`
    return rf"{_START}(?:{'|'.join(spellings)})(?!{longer})((?:/[\w.@+-]*)*)"


def _without_spaces(checkout: PreparedCheckout) -> str:
    """A path to the checkout that a script need not quote."""
    if os.name != "posix" or shlex.quote(checkout.root) == checkout.root:
        return checkout.root
    if not os.path.lexists(link := os.path.join(checkout.temporary, "treadle-checkout")):
        os.symlink(checkout.root, link)
    return link


def repoint(bench: Workbench, checkout: PreparedCheckout, worktree: Worktree) -> None:
    """In a disposable checkout only. Otherwise such a check would test the user's files."""
    root, commands = bench.repository.root, bench.bench.commands()
    pattern = _pattern(root)

    def moved(match: re.Match[str]) -> str:
        """An untracked file that only the user has, such as data, stays theirs."""
        inside = match[1].strip("/")
        is_provided = any(is_under(inside, made) for made in checkout.environment.created)
        is_here = is_provided or os.path.lexists(checkout.root + match[1])
        is_theirs = not is_here and os.path.exists(root + match[1])
        is_theirs = is_theirs and not bench.repository.text("ls-files", "--", inside)
        return match[0] if is_theirs else _without_spaces(checkout) + match[1]

    for path, text in script_search.run_by(commands, checkout.root, worktree.tracked()).items():
        if (changed := re.sub(pattern, moved, text)) != text:
            with open(os.path.join(checkout.root, path), "wb") as rewritten:
                rewritten.write(os.fsencode(changed))
            worktree.output("update-index", "--assume-unchanged", "--", path)
            bench.log.write(f"{path}: its paths into {root} now lead into this checkout")
