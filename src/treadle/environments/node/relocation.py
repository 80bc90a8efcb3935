"""Re-pointing the links, shims and records in a `node_modules` folder."""

import json
import os
import posixpath
import re

from treadle.environments import folders
from treadle.environments.layers import Layer
from treadle.environments.paths import PathMap

_STORE = re.compile(r"""^(\s*"?storeDir"?: ).*[/\\](v\d+)["']?(,?)\r?$""", re.MULTILINE)


def _relocate_shims(layer: Layer, folder: str, moves: PathMap) -> None:
    """npm's are links. pnpm's are scripts, with an absolute NODE_PATH."""
    for entry in layer.entries(folder):
        path = posixpath.join(folder, entry.name)
        if folders.is_link(entry):
            layer.relink(path, moves)
        elif entry.is_file():
            layer.update(path, moves.text(layer.read(path)))


def _relocate_packages(layer: Layer, folder: str, moves: PathMap) -> None:
    for entry in layer.entries(folder):
        path = posixpath.join(folder, entry.name)
        if folders.is_link(entry):
            layer.relink(path, moves)
        elif entry.name == ".bin":
            _relocate_shims(layer, path, moves)
        elif entry.name.startswith("@"):
            _relocate_packages(layer, path, moves)


def _relocate_pnpm(layer: Layer, moves: PathMap, store: str) -> None:
    _relocate_packages(layer, ".pnpm/node_modules", moves)
    for entry in layer.entries(".pnpm"):
        name = (entry.name[0] + entry.name[1:].partition("@")[0]).replace("+", "/")
        _relocate_shims(layer, f".pnpm/{entry.name}/node_modules/{name}/node_modules/.bin", moves)
    for entry in layer.entries():
        if entry.name == ".modules.yaml" or entry.name.startswith(".pnpm-workspace-state"):
            # With another store on record, `pnpm add` refuses and `pnpm install` starts over.
            text = _STORE.sub(
                lambda found: found[1] + json.dumps(os.path.join(store, found[2])) + found[3],
                moves.text(layer.read(entry.name)),
            )
            layer.update(entry.name, text)


def relocate(layer: Layer, moves: PathMap, pnpm_store: str) -> None:
    _relocate_packages(layer, "", moves)
    _relocate_pnpm(layer, moves, pnpm_store)
