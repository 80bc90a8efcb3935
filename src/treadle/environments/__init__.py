"""Giving a checkout the user's toolchain and dependencies, pointed at that checkout's own code."""

from treadle.environments.model import Environment, Request
from treadle.environments.variables import VARIABLES

__all__ = ["VARIABLES", "Environment", "Request", "prepare"]


def prepare(request: Request) -> Environment:
    """Offer the commit's dependencies in its checkout, and say how to start programs there."""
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

    work = Preparation(request)
    variables.repoint(work)
    global_installs.redirect(work)
    siblings.bring(work)
    # Python comes last, since building an extension may take any of the others.
    for step in (caches.redirect, go.prepare, rust.prepare, node.prepare):
        step(work)
    python.prepare(work)
    commands.repoint(work)
    return work.result
