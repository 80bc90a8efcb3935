"""Finding how a repository is tested, from the files of one commit. Nothing here runs them."""

from treadle.git.repository import Repository
from treadle.runs.detection import cargo, go, make, node, python
from treadle.runs.detection.model import Files, Suite

__all__ = ["Suite", "find"]


def find(repository: Repository, commit: str) -> list[Suite]:
    """The test suites, outermost first. In a folder, make's comes first: it may run the others."""
    files = Files(repository, commit)
    suites = [suite for module in (make, python, node, cargo, go) for suite in module.find(files)]
    return sorted(suites, key=lambda suite: suite.folder)
