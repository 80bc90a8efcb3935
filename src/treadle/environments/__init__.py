"""Give a checkout the user's toolchain and dependencies, pointed at its own code."""

from treadle.environments.model import EnvironmentRequest, PreparedEnvironment


def prepare(request: EnvironmentRequest) -> PreparedEnvironment:
    """Provide the commit's dependencies in its checkout, and return how to run programs."""
    # These are slow to import, and most processes that load this package prepare nothing.
    from treadle.environments import (
        cache_redirects,
        command_paths,
        go,
        node,
        path_dependencies,
        python,
        rust,
        variables,
    )
    from treadle.environments.preparation import Preparation

    prep = Preparation(request)
    variables.rewrite_variables(prep)
    cache_redirects.redirect_global_installs(prep)
    path_dependencies.copy_all(prep)
    # Python comes last, since building an extension may take any of the others.
    for step in (cache_redirects.redirect_xdg_cache, go.prepare, rust.prepare, node.prepare):
        step(prep)
    python.prepare(prep)
    command_paths.rewrite_commands(prep)
    return prep.result
