"""The files by which a Makefile knows that an environment is installed, such as `.venv/.ok`."""

from treadle.environments import folders
from treadle.environments.layers import Layer
from treadle.environments.preparation import Preparation
from treadle.environments.python.manifests import PythonProject


def touch_stamp_files(prep: Preparation, layer: Layer, project: PythonProject) -> None:
    """Keep up-to-date stamp files, such as `.venv/.ok`, up to date in the checkout.

    A Makefile uses them to tell that an environment is installed. Those that are newer than the
    user's manifests are made newer than the checkout's too.
    """
    written = max((folders.mtime(prep.request.user_path(p)) for p in project.files), default=0)
    for entry in layer.list_dir():
        if entry.is_file(follow_symlinks=False) and entry.stat().st_mtime >= written:
            layer.touch(entry.name)
