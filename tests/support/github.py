"""GitHub for tests: a real bare `origin`, a stand-in `gh` on the PATH, and the people there."""

import json
import os
import sys
from contextlib import contextmanager
from pathlib import Path

from support.gh import Site

SETTINGS = {
    "ci": "green",  # of any head without `set_ci`: green, red, pending, none, or a list of checks
    "requires_approval": False,
    "requires_ci": False,  # without it GitHub merges a red head, so only Treadle stands in the way
    "requires_up_to_date": False,
    "blocked": False,  # by some other rule of protection
    "methods": ["merge", "squash", "rebase"],
    "only_squash": False,
    "only_queues": False,  # `gh pr merge` exits 0; `merge_on_site` plays the queue
    "push_before_merge": False,  # once, between gh's look at the pull request and its merge
    "base_moves": 0,  # so many times, at that same moment
    "hangs": None,  # once, as "before create" or "after merge"; it is None again while gh hangs
    "down": False,  # for gh; git still reaches origin
    "logged_out": False,
    "loses_answers": False,  # create and merge take effect, and then fail
}
PROGRAM = """#!{python} -SI
import sys
sys.path.append({support!r})
import gh
gh.main({folder!r})
"""
PROTECTION = """#!/bin/sh
if [ "$1" = "refs/heads/{branch}" ]; then
    echo "error: GH006: Protected branch update failed for $1." >&2
    exit 1
fi
"""


class GitHub:
    """The repository acme/shop, as `origin` of `world.repo`. Read and set `SETTINGS` as attributes.

    With a `url`, origin is configured as that, and git is told to use the bare repository instead.
    """

    def __init__(self, world, url=None):
        folder = world.root / "github"
        vars(self).update(world=world, folder=folder, origin=folder / "shop.git")
        program = folder / "bin" / "gh"
        support = str(Path(__file__).parent)
        world.write(
            program, PROGRAM.format(python=sys.executable, support=support, folder=str(folder))
        ).chmod(0o755)
        state = SETTINGS | {"pulls": [], "calls": [], "ci_of": {}}
        world.write(folder / "state.json", json.dumps(state))
        world.git("init", "-q", "--bare", "--template=", "--initial-branch=main", str(self.origin))
        if url:
            world.git("config", f"url.{self.origin}.insteadOf", url)
        world.git("remote", "add", "origin", url or str(self.origin))
        world.git("push", "--quiet", "--set-upstream", "origin", "main")
        os.environ["PATH"] = f"{program.parent}{os.pathsep}{os.environ['PATH']}"

    def __getattr__(self, name):
        if name not in SETTINGS and name != "calls":
            raise AttributeError(name)
        with Site(str(self.folder)) as site:
            return site.state[name]

    def __setattr__(self, name, value):
        if name not in SETTINGS:
            raise AttributeError(name)
        with Site(str(self.folder)) as site:
            site.state[name] = value

    @contextmanager
    def _site(self):
        with Site(str(self.folder)) as site:
            site.refresh()
            yield site

    @property
    def pulls(self):
        """A copy of every pull request, oldest first."""
        with self._site() as site:
            return [pull | {"state": pull["state"].lower()} for pull in site.state["pulls"]]

    def git(self, *arguments):
        """Git's stripped output in origin."""
        return Site(str(self.folder)).git(*arguments)

    def tip(self, branch="main"):
        with self._site() as site:
            return site.tip(branch)

    def set_ci(self, commit, ci):
        with self._site() as site:
            site.state["ci_of"][commit] = ci

    def protect(self, branch="main"):
        """Reject pushes to the branch. Merges on GitHub still move it."""
        hook = self.origin / "hooks" / "update"
        self.world.write(hook, PROTECTION.format(branch=branch)).chmod(0o755)

    def open(self, branch, base="main", *, draft=False, fork=False):
        """A person's pull request; returns its number. A branch that origin lacks is pushed."""
        if fork or not self.tip(branch):
            refs = f"refs/heads/{branch}:refs/{'fork' if fork else 'heads'}/{branch}"
            self.world.git("push", "--quiet", "origin", refs)
        with self._site() as site:
            return site.open(branch, base, f"Work on {branch}", "", draft, fork)["number"]

    def push(self, branch="main", path="theirs.txt", content=None):
        """Someone else's commit of one top-level file, whatever the protection. Returns its id."""
        with self._site() as site:
            return site.push(branch, path, content or f"after {site.tip(branch)}\n")

    def approve(self, number):
        with self._site() as site:
            site.pull(number)["review"] = "APPROVED"

    def request_changes(self, number):
        with self._site() as site:
            site.pull(number)["review"] = "CHANGES_REQUESTED"

    def retarget(self, number, base):
        with self._site() as site:
            site.pull(number)["base"] = base

    def close(self, number):
        with self._site() as site:
            site.pull(number).update(state="CLOSED", queued=False)

    def merge_on_site(self, number, squash=False):
        """A person merges it, whatever the rules. Returns the base's new commit."""
        with self._site() as site:
            assert site.pull(number)["state"] == "OPEN"
            return site.land(site.pull(number), "squash" if squash else "merge")
