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
from support.github_site import SETTINGS, Site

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
    """The command that runs the pinned gh without a network. `path` is where to find unshare."""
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
        site = Site(str(folder))
        vars(self).update(world=world, folder=folder, origin=folder / "shop.git", _state=site)
        server = Server(site)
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
    def _site(self):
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
        """With an empty token, gh is logged out."""
        self.world.write(self.folder / "token", f"{token}\n")

    @property
    def pulls(self):
        """A copy of every pull request, oldest first."""
        with self._site() as site:
            return [pull | {"state": pull["state"].lower()} for pull in site.pulls]

    def mutations(self, name):
        """The input of each call of this mutation, whether or not it succeeded."""
        with self._state.lock:
            return [given for called, given in self._state.mutations if called == name]

    def git(self, *arguments):
        """Git's stripped output in origin."""
        return self._state.git(*arguments)

    def tip(self, branch="main"):
        with self._site() as site:
            return site.tip(branch)

    def set_ci(self, commit, ci):
        with self._site() as site:
            site.ci_of[commit] = ci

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

    def enable_auto_merge(self, number):
        with self._site() as site:
            site.pull(number)["auto_merge"] = True

    def add_to_queue(self, number):
        with self._site() as site:
            site.enqueue(site.pull(number), None)

    def remove_from_queue(self, number, reason, ci="green"):
        """`ci` is that of the queue's own merge commit."""
        with self._site() as site:
            pull = site.pull(number)
            parents = "-p", site.tip(pull["base"]), "-p", pull["head"]
            commit = site.git("commit-tree", site.merged_tree(pull), *parents, stdin="Queued\n")
            site.ci_of[commit] = ci
            site.dequeue(pull, reason, commit)
