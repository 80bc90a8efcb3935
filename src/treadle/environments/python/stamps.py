"""The files by which a Makefile knows that an environment is installed, such as `.venv/.ok`."""

from treadle.environments import folders
from treadle.environments.layers import Layer
from treadle.environments.preparation import Preparation
from treadle.environments.python.manifests import Project


def renew(work: Preparation, layer: Layer, project: Project) -> None:
    """Make those that are newer than the user's manifests newer than the checkout's too."""
    written = max((folders.modified(work.request.in_source(p)) for p in project.files), default=0)
    for entry in layer.entries():
        if entry.is_file(follow_symlinks=False) and entry.stat().st_mtime >= written:
            layer.touch(entry.name)
