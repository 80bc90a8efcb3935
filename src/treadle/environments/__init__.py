"""Giving a checkout the user's toolchain and dependencies, pointed at that checkout's own code."""

import os

from treadle.environments import folders
from treadle.environments.layers import Layer
from treadle.environments.model import Environment, Request
from treadle.environments.paths import PathMap
from treadle.environments.variables import VARIABLES

__all__ = ["VARIABLES", "Environment", "Request", "prepare"]


def prepare(request: Request) -> Environment:
    """Offer the user's dependencies in the checkout, and say how to start programs there."""
    result = Environment()
    moves = PathMap(dict.fromkeys([request.source, *request.aliases], request.checkout))
    for name, value in request.variables.items():
        if moves.text(value) != value:
            result.variables[name] = moves.text(value)
    result.variables["XDG_CACHE_HOME"] = request.cache
    result.variables["npm_config_cache"] = os.path.join(request.cache, "npm")
    for name in (".venv", "venv", "node_modules"):
        layer = Layer(request.in_source(name), request.in_checkout(name))
        if not os.path.isdir(layer.lower) or os.path.lexists(layer.target):
            continue
        sites = [f"lib/{entry.name}/site-packages" for entry in layer.entries("lib")]
        for folder in ("bin", ".bin", *sites):
            for entry in layer.entries(folder):
                path = f"{folder}/{entry.name}"
                if entry.is_symlink():
                    layer.relink(path, moves)
                elif entry.is_file() and "\0" not in folders.read(entry.path, 512):
                    layer.update(path, moves.text(layer.read(path)))
        if request.may_overlay and (lowers := layer.overlay(request.scratch)):
            result.overlays.append((lowers, layer.target))
        else:
            layer.copy()
        result.created.append(name)
        result.summary.append(f"{name}: the user's")
    return result
