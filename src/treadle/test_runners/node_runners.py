"""Reach Node's own runner, Jest and Vitest through a module that every Node process loads first."""

import re
import shlex

from treadle.test_runners.workspace import Workspace

_LAUNCHERS = {
    *("node", "nodejs", "npm", "npx", "pnpm", "pnpx", "yarn", "corepack"),
    *("jest", "vitest", "tsx", "turbo", "lerna", "nx"),
}
_WRAPPER = """\
# A version manager may pass the call on to the first `node` on the PATH, which is this one.
[ -n "$TREADLE_NODE_WRAPPER" ] && PATH=$rest
case $NODE_OPTIONS in *{added}*) ;; *) NODE_OPTIONS=$NODE_OPTIONS{added} ;; esac
export NODE_OPTIONS TREADLE_NODE_WRAPPER=1
exec "$(PATH=$rest; command -v node)" "$@"
"""


def prepare(workspace: Workspace) -> dict[str, str]:
    """Install the preload if the command may start Node, and return the variables it needs."""
    if workspace.words.isdisjoint(_LAUNCHERS):
        return {}
    options = workspace.request.variables.get("NODE_OPTIONS", "")
    if re.search(r"-(?:permission|policy)\b", f"{options} {workspace.text}"):
        return {}  # Node could refuse to load the preload, and exit
    for name in ("node_test.cjs", "jest.cjs", "vitest.cjs"):
        workspace.inject(name)
    preload = re.sub(r'["\\]', r"\\\g<0>", workspace.inject("preload.cjs"))
    added = workspace.settings["node_added"] = f' --require "{preload}"'
    variables = {"NODE_OPTIONS": options + added}
    if "NODE_OPTIONS" in workspace.words:  # the command may replace the variable
        variables |= workspace.wrap_program("node", _WRAPPER.format(added=shlex.quote(added)))
    return variables
