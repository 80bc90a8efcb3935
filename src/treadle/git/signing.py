"""Signing the commits that a run made without the user's key."""

import os

from treadle.git.repository import Repository

_AUTHOR_VARIABLES = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")


def sign_new_commits(repository: Repository, head: str, known: str) -> str:
    """Make signed copies of the commits that neither `known` nor any branch has.

    Returns the new head. Does nothing unless the user signs commits. A run has no key to do it
    itself.
    """
    if head == known or not repository.signs_commits:
        return head
    new = (head, "--not", known, "--branches", "--remotes", "--")
    format_option = "--format=%H%x00%P%x00%T%x00%an%x00%ae%x00%ad%x00%B"
    options = (
        "--no-show-signature",
        "--reverse",
        "--topo-order",
        "--date=raw",
        "-z",
        format_option,
    )
    listed = iter(repository.run("log", *options, *new).split(b"\0")[:-1])
    copies: dict[str, str] = {}
    for *columns, message in zip(*[listed] * 7, strict=True):
        commit, parents, tree, *author = map(os.fsdecode, columns)
        copies[commit] = repository.commit(
            tree,
            [copies.get(parent, parent) for parent in parents.split()],
            message,
            author=dict(zip(_AUTHOR_VARIABLES, author, strict=True)),
        )
    return copies.get(head, head)
