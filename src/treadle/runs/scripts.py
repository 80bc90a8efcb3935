"""Pointing the scripts that checks run at their checkout, where they name the user's own."""

import glob
import os
import re
import shlex

from treadle.environments.paths import is_under
from treadle.git.worktree import Worktree
from treadle.runs import script_search
from treadle.runs.bench import CommandRunner, PreparedCheckout

_HOME = r"(?:~|\$?\$HOME|\$?\$\{HOME\}|\$\(HOME\))"
_PATH_START = r"""(?:(?<![\w./*)}-])|(?<=:-))(?<![\w)}]["'])"""
"""Not the end of a longer path: for a checkout in `/app`, neither `${PWD}/app` nor `"$D"/app`."""


def _checkout_path_pattern(root: str) -> str:
    """Return a regex for the user's checkout, which captures the rest of a path in it."""
    spellings, home = [re.escape(root)], os.path.realpath(os.path.expanduser("~"))
    if root.startswith(home + os.sep):
        spellings.append(_HOME + re.escape(root.removeprefix(home)))
    others = (re.escape(path.removeprefix(root)) for path in glob.glob(f"{glob.escape(root)} *"))
    longer = "|".join([r"[\w.@+-]", *others])  # `shop 2` is not `shop`
    return rf"{_PATH_START}(?:{'|'.join(spellings)})(?!{longer})((?:/[\w.@+-]*)*)"


def _unquoted_root(checkout: PreparedCheckout) -> str:
    """Return a path to the checkout that a script need not quote."""
    if os.name != "posix" or shlex.quote(checkout.root) == checkout.root:
        return checkout.root
    if not os.path.lexists(link := os.path.join(checkout.temp_dir, "treadle-checkout")):
        os.symlink(checkout.root, link)
    return link


def rewrite_script_paths(
    runner: CommandRunner, checkout: PreparedCheckout, worktree: Worktree
) -> None:
    """Point the checks' scripts at this checkout wherever they name the user's own.

    Otherwise such a check would test the user's files. Use it only in a disposable checkout.
    """
    root, commands = runner.repository.root, runner.settings.commands()
    pattern = _checkout_path_pattern(root)

    def rewrite(match: re.Match[str]) -> str:
        """An untracked file that only the user has, such as data, stays theirs."""
        inside = match[1].strip("/")
        is_provided = any(is_under(inside, made) for made in checkout.environment.created)
        is_here = is_provided or os.path.lexists(checkout.root + match[1])
        is_users_only = not is_here and os.path.exists(root + match[1])
        is_users_only = is_users_only and not runner.repository.run_text("ls-files", "--", inside)
        return match[0] if is_users_only else _unquoted_root(checkout) + match[1]

    for path, text in script_search.find_scripts(
        commands, checkout.root, worktree.tracked_files()
    ).items():
        if (changed := re.sub(pattern, rewrite, text)) != text:
            with open(os.path.join(checkout.root, path), "wb") as rewritten:
                rewritten.write(os.fsencode(changed))
            worktree.run("update-index", "--assume-unchanged", "--", path)
            runner.log.write(f"{path}: its paths into {root} now lead into this checkout")
