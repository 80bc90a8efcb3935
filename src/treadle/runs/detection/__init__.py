"""Detect how a repository is tested, from the files of one commit.

The detectors run nothing. `trials` tries the commands that they find.
"""

from treadle.git.repository import Repository
from treadle.runs.detection import cargo, go, make, node, python
from treadle.runs.detection.model import CommitFiles, Suite


def find_suites(repository: Repository, commit: str) -> list[Suite]:
    """Return the test suites, outermost first.

    Within a folder, make's comes first, since it may run the others.
    """
    files = CommitFiles(repository, commit)
    suites = [suite for module in (make, python, node, cargo, go) for suite in module.find(files)]
    return sorted(suites, key=lambda suite: suite.folder)
