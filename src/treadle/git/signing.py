"""Signing the commits that a run made without the user's key."""

import os

from treadle.git.repository import Repository

_AUTHOR = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")


def sign_new(repository: Repository, head: str, known: str) -> str:
    """Copy the commits that neither `known` nor any branch has, signed. Returns the new head.

    It does nothing unless the user signs commits.
    """
    if head == known or not repository.signs_commits:
        return head
    new = (head, "--not", known, "--branches", "--remotes", "--")
    form = "--format=%H%x00%P%x00%T%x00%an%x00%ae%x00%ad%x00%B"
    options = ("--no-show-signature", "--reverse", "--topo-order", "--date=raw", "-z", form)
    listed = iter(repository.output("log", *options, *new).split(b"\0")[:-1])
    copies: dict[str, str] = {}
    for *facts, message in zip(*[listed] * 7, strict=True):
        commit, parents, tree, *author = map(os.fsdecode, facts)
        copies[commit] = repository.commit(
            tree,
            [copies.get(parent, parent) for parent in parents.split()],
            message,
            author=dict(zip(_AUTHOR, author, strict=True)),
        )
    return copies.get(head, head)
