"""Rewrite the paths in the links, shims and records of a `node_modules` folder."""

import json
import os
import posixpath
import re

from treadle.environments import filesystem
from treadle.environments.layers import Layer
from treadle.environments.path_mapping import PathMap

_STORE_DIR_LINE = re.compile(r"""^(\s*"?storeDir"?: ).*[/\\](v\d+)["']?(,?)\r?$""", re.MULTILINE)


def _relocate_shims(layer: Layer, folder: str, path_map: PathMap) -> None:
    """Rewrite a `.bin` folder. npm's shims are links; pnpm's are scripts with a NODE_PATH."""
    for entry in layer.list_dir(folder):
        path = posixpath.join(folder, entry.name)
        if filesystem.is_link(entry):
            layer.relink(path, path_map)
        elif entry.is_file():
            layer.update(path, path_map.rewrite_text(layer.read(path)))


def _relocate_packages(layer: Layer, folder: str, path_map: PathMap) -> None:
    for entry in layer.list_dir(folder):
        path = posixpath.join(folder, entry.name)
        if filesystem.is_link(entry):
            layer.relink(path, path_map)
        elif entry.name == ".bin":
            _relocate_shims(layer, path, path_map)
        elif entry.name.startswith("@"):
            _relocate_packages(layer, path, path_map)


def _relocate_pnpm(layer: Layer, path_map: PathMap, store: str) -> None:
    _relocate_packages(layer, ".pnpm/node_modules", path_map)
    for entry in layer.list_dir(".pnpm"):
        name = (entry.name[0] + entry.name[1:].partition("@")[0]).replace("+", "/")
        _relocate_shims(
            layer, f".pnpm/{entry.name}/node_modules/{name}/node_modules/.bin", path_map
        )
    for entry in layer.list_dir():
        if entry.name == ".modules.yaml" or entry.name.startswith(".pnpm-workspace-state"):
            # With another store on record, `pnpm add` refuses and `pnpm install` starts over.
            text = _STORE_DIR_LINE.sub(
                lambda found: found[1] + json.dumps(os.path.join(store, found[2])) + found[3],
                path_map.rewrite_text(layer.read(entry.name)),
            )
            layer.update(entry.name, text)


def relocate(layer: Layer, path_map: PathMap, pnpm_store: str) -> None:
    """Edit a layer over `node_modules` so that it works at its new location."""
    _relocate_packages(layer, "", path_map)
    _relocate_pnpm(layer, path_map, pnpm_store)
