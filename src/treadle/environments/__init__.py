"""Give a checkout the user's toolchain and dependencies, pointed at its own code."""

from treadle.environments.model import EnvironmentRequest, PreparedEnvironment
from treadle.environments.variables import VARIABLES

__all__ = ["VARIABLES", "EnvironmentRequest", "PreparedEnvironment", "prepare"]


def prepare(request: EnvironmentRequest) -> PreparedEnvironment:
    """Provide the commit's dependencies in its checkout, and return how to run programs."""
    # These are slow to import, and most processes that load this package prepare nothing.
    from treadle.environments import (
        caches,
        commands,
        global_installs,
        go,
        node,
        python,
        rust,
        siblings,
        variables,
    )
    from treadle.environments.preparation import Preparation

    prep = Preparation(request)
    variables.rewrite_variables(prep)
    global_installs.redirect_global_installs(prep)
    siblings.copy_all(prep)
    # Python comes last, since building an extension may take any of the others.
    for step in (caches.redirect_xdg_cache, go.prepare, rust.prepare, node.prepare):
        step(prep)
    python.prepare(prep)
    commands.rewrite_commands(prep)
    return prep.result
