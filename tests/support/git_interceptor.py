"""A `git` wrapper, first on a worker's PATH, that stops the worker inside Treadle's own code."""

import os
import shlex
import shutil

KILL = "kill -9 $PPID; exit 1"
FAST_FORWARD = "merge --ff-only"

_GIT = """\
#!/bin/sh
. {library}
case " $* " in *" ${{BEFORE:-(none)}} "*) eval "$ACTION";; esac
{git} "$@"; status=$?
case " $* " in *" ${{AFTER:-(none)}} "*) eval "$ACTION";; esac
exit $status
"""


def intercept_git(shop, action, *, before="", after=""):
    """Return variables that run `action` before or after each git command with these words."""
    names = {"library": str(shop.folder / "library"), "git": shutil.which("git")}
    text = _GIT.format(**{name: shlex.quote(path) for name, path in names.items()})
    wrapper = shop.folder / "bin/git"
    if not wrapper.exists():
        shop.script("bin/git", text).chmod(0o755)
    path = f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}"
    return {"PATH": path, "ACTION": action, "BEFORE": before, "AFTER": after}


def hold_once(name):
    """Return shell code that holds only the first process to reach it."""
    return f'{{ [ -e "$SHOP/{name}.reached" ] || hold {name}; }}'
