"""GitHub for tests: a real bare `origin`, the real gh on the PATH, and a fake of the API.

gh reaches the fake through a Unix socket, from a network namespace with no way out.
"""

import os
import shlex
import shutil
import subprocess
from contextlib import contextmanager

from support.github_graphql import SCHEMA, TOOLS
from support.github_server import TOKEN, Server
from support.github_state import SETTINGS, GitHubState

URL = "https://github.com/acme/shop.git"
WRAPPER = """#!/bin/sh
read -r GH_TOKEN < {folder}/token
export GH_TOKEN HOME={folder}/home GH_TELEMETRY=0
exec {command} "$@"
"""
PROTECTION = """#!/bin/sh
if [ "$1" = "refs/heads/{branch}" ]; then
    echo "error: GH006: Protected branch update failed for $1." >&2
    exit 1
fi
"""


def isolated_gh(path, missing):
    """Return the command that runs the pinned gh offline. `path` is where to find unshare."""
    program, unshare = TOOLS / "bin/gh", shutil.which("unshare", path=path)
    if not (program.exists() and SCHEMA.exists()):
        missing("the pinned gh and GitHub's schema are not installed: run `make gh`")
    if unshare is None:
        missing("unshare is not installed")
    isolate = [unshare, "--map-root-user", "--net"]
    tried = subprocess.run([*isolate, unshare, "--version"], env={}, capture_output=True, text=True)
    if tried.returncode:
        missing(f"namespaces are not permitted: {tried.stderr.strip()}")
    return [*isolate, str(program)]


class GitHub:
    """The repository acme/shop, as `origin` of `world.repo`. It has `SETTINGS` as attributes."""

    def __init__(self, world, gh):
        folder = world.root / "github"
        state = GitHubState(str(folder))
        vars(self).update(world=world, folder=folder, origin=folder / "shop.git", _state=state)
        server = Server(state)
        world.cleanup.callback(server.close)
        settings = f'version: "1"\nhttp_unix_socket: {server.server_address}\n'
        world.write(folder / "home/.config/gh/config.yml", settings)
        wrapper = WRAPPER.format(folder=shlex.quote(str(folder)), command=shlex.join(gh))
        world.write(folder / "bin/gh", wrapper).chmod(0o755)
        os.environ["PATH"] = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
        self.log_in()
        world.git("init", "-q", "--bare", "--template=", "--initial-branch=main", str(self.origin))
        world.git("remote", "add", "origin", URL)
        self.connect(world)
        world.git("push", "--quiet", "--set-upstream", "origin", "main")

    def __getattr__(self, name):
        if name not in SETTINGS:
            raise AttributeError(name)
        return getattr(self._state, name)

    def __setattr__(self, name, value):
        if name not in SETTINGS:
            raise AttributeError(name)
        with self._state.lock:
            setattr(self._state, name, value)

    @contextmanager
    def _refreshed(self):
        with self._state.lock:
            self._state.refresh()
            yield self._state

    def connect(self, world, url=URL):
        """Give a clone this URL as its origin, and have git use the bare repository for it."""
        world.git("config", "protocol.https.allow", "never")
        world.git("config", "protocol.ssh.allow", "never")
        world.git("config", f"url.{self.origin}.insteadOf", url)
        world.git("remote", "set-url", "origin", url)

    def log_in(self, token=TOKEN):
        """Set gh's token. An empty one logs it out."""
        self.world.write(self.folder / "token", f"{token}\n")

    @property
    def pulls(self):
        """A copy of every pull request, oldest first."""
        with self._refreshed() as state:
            return [pull | {"state": pull["state"].lower()} for pull in state.pulls]

    def mutations(self, name):
        """Return the input of each call of this mutation, whether or not it succeeded."""
        with self._state.lock:
            return [given for called, given in self._state.mutations if called == name]

    def git(self, *arguments):
        """Run git in origin, and return its stripped output."""
        return self._state.git(*arguments)

    def tip(self, branch="main"):
        with self._refreshed() as state:
            return state.tip(branch)

    def set_ci(self, commit, ci):
        with self._refreshed() as state:
            state.ci_of[commit] = ci

    def protect(self, branch="main"):
        """Reject pushes to the branch. Merges on GitHub still move it."""
        hook = self.origin / "hooks" / "update"
        self.world.write(hook, PROTECTION.format(branch=branch)).chmod(0o755)

    def open(self, branch, base="main", *, draft=False, fork=False):
        """Open a pull request as a person, and return its number. Push the branch if needed."""
        if fork or not self.tip(branch):
            refs = f"refs/heads/{branch}:refs/{'fork' if fork else 'heads'}/{branch}"
            self.world.git("push", "--quiet", "origin", refs)
        with self._refreshed() as state:
            return state.open(branch, base, f"Work on {branch}", "", draft, fork)["number"]

    def push(self, branch="main", path="theirs.txt", content=None):
        """Commit one top-level file as someone else, despite any protection. Return the id."""
        with self._refreshed() as state:
            return state.push(branch, path, content or f"after {state.tip(branch)}\n")

    def approve(self, number):
        with self._refreshed() as state:
            state.pull(number)["review"] = "APPROVED"

    def request_changes(self, number):
        with self._refreshed() as state:
            state.pull(number)["review"] = "CHANGES_REQUESTED"

    def retarget(self, number, base):
        with self._refreshed() as state:
            state.pull(number)["base"] = base

    def close(self, number):
        with self._refreshed() as state:
            state.pull(number).update(state="CLOSED", queued=False)

    def merge_by_hand(self, number, squash=False):
        """Merge as a person would, whatever the rules. Return the base's new commit."""
        with self._refreshed() as state:
            assert state.pull(number)["state"] == "OPEN"
            return state.land(state.pull(number), "squash" if squash else "merge")

    def enable_auto_merge(self, number):
        with self._refreshed() as state:
            state.pull(number)["auto_merge"] = True

    def add_to_queue(self, number):
        with self._refreshed() as state:
            state.enqueue(state.pull(number), None)

    def remove_from_queue(self, number, reason, ci="green"):
        """Drop a pull request from the queue. `ci` is that of the queue's own merge commit."""
        with self._refreshed() as state:
            pull = state.pull(number)
            parents = "-p", state.tip(pull["base"]), "-p", pull["head"]
            commit = state.git("commit-tree", state.merged_tree(pull), *parents, stdin="Queued\n")
            state.ci_of[commit] = ci
            state.dequeue(pull, reason, commit)
