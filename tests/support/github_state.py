"""The state and rules of the fake GitHub: a bare repository, its pull requests and its settings.

These rules and their wording are our reading of GitHub's. It needs git 2.38, for `merge-tree`.
"""

import os
import subprocess
import threading

from support import github_checks

HOST, NAME = "github.com", "acme/shop"
METHODS = {"merge": "Merge commits", "squash": "Squash merges", "rebase": "Rebase merges"}
SETTINGS = {
    "ci": "green",  # of any commit without `set_ci`: green, red, pending, none, or a list
    "requires_approval": False,
    "requires_ci": False,  # without it GitHub merges a red head, so only Treadle stands in the way
    "requires_up_to_date": False,
    "blocked": False,  # by some other rule of protection
    "is_computing": False,  # the merge state is not known yet
    "methods": ("merge", "squash", "rebase"),
    "has_queue": False,  # `merge_by_hand` and `remove_from_queue` play the queue
    "push_before_merge": False,  # once, between gh reading the pull request and merging it
    "base_moves": 0,  # so many times, at that same point
    "hangs": None,  # once, as "before createPullRequest"; it is None again while gh waits
    "down": False,  # for gh; git still reaches origin
    "rate_limited": False,
    "denied": (),  # what the token may not use: checks, actions, statuses, summary, writes
    "loses_answers": False,  # mutations take effect, and then fail
}


class GraphQLFailure(Exception):
    """An error in a GraphQL response."""

    def __init__(self, message, kind="UNPROCESSABLE"):
        super().__init__(message)
        self.kind = kind


class GitHubState:
    """The repository and its pull requests, with `SETTINGS` as attributes.

    Hold `lock` to use it. The caller is an administrator.
    """

    def __init__(self, folder):
        vars(self).update(SETTINGS)
        self.folder, self.origin = folder, os.path.join(folder, "shop.git")
        self.pulls, self.ci_of, self.mutations = [], {}, []
        self.lock = threading.RLock()
        self._environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}

    def git(self, *arguments, stdin="", allow_status_1=False, cwd=None):
        """Run git and return its output; with `allow_status_1`, None for status 1."""
        identity = ["-c", "user.name=GitHub", "-c", "user.email=noreply@example.invalid"]
        done = subprocess.run(
            ["git", "-C", cwd or self.origin, *identity, *arguments],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=self._environment,
        )
        if allow_status_1 and done.returncode == 1:
            return None
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def refresh(self):
        """Follow what was pushed: an open pull request has its branch's tip, or is closed."""
        lines = self.git("for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        self.refs = dict(line.split() for line in lines)
        for pull in self.pulls:
            if pull["state"] == "OPEN":
                tip = self.tip(pull["branch"], pull["fork"])
                if tip is None:
                    pull["state"] = "CLOSED"
                elif tip != pull["head"]:
                    pull["head"] = tip
                    if pull["queued"]:
                        self.dequeue(pull, "manual")
                    self.git("update-ref", f"refs/pull/{pull['number']}/head", tip)

    def tip(self, branch, fork=False):
        return self.refs.get(f"refs/{'fork' if fork else 'heads'}/{branch}")

    def contains(self, commit, ancestor):
        return self.git("merge-base", "--is-ancestor", ancestor, commit, allow_status_1=True) == ""

    def pull(self, number):
        if not 0 < number <= len(self.pulls):
            message = f"Could not resolve to a PullRequest with the number of {number}."
            raise GraphQLFailure(message, "NOT_FOUND")
        return self.pulls[number - 1]

    def open(self, branch, base, title, body, draft=False, fork=False):
        for pull in self.pulls:
            is_same = (pull["branch"], pull["base"], pull["fork"]) == (branch, base, fork)
            if is_same and pull["state"] == "OPEN":
                raise GraphQLFailure(f"A pull request already exists for acme:{branch}.")
        head = self.tip(branch, fork)
        if not head or not self.tip(base):
            raise GraphQLFailure(f"{'Base' if head else 'Head'} ref must be a branch")
        if self.contains(self.tip(base), head):
            raise GraphQLFailure(f"No commits between {base} and {branch}")
        for name, text, limit in (("Title", title, 256), ("Body", body, 65_536)):
            if len(text) > limit:
                raise GraphQLFailure(f"{name} is too long (maximum is {limit} characters)")
        number = len(self.pulls) + 1
        self.git("update-ref", f"refs/pull/{number}/head", head)
        pull = {"number": number, "url": f"https://{HOST}/{NAME}/pull/{number}", "state": "OPEN"}
        pull |= {"branch": branch, "base": base, "head": head, "title": title, "body": body}
        pull |= {"draft": draft, "fork": fork, "review": None, "merge_commit": None}
        pull |= {"queued": False, "auto_merge": False, "timeline": []}
        self.pulls.append(pull)
        return pull

    def push(self, branch, path, content, fork=False):
        """Commit one top-level file as someone else, and return the commit."""
        tip = self.tip(branch, fork)
        blob = self.git("hash-object", "-w", "--stdin", stdin=content)
        entries = [e for e in self.git("ls-tree", tip).splitlines() if e.split("\t")[1] != path]
        tree = self.git("mktree", stdin="\n".join([*entries, f"100644 blob {blob}\t{path}\n"]))
        commit = self.git("commit-tree", tree, "-p", tip, stdin="Someone else's change\n")
        self.git("update-ref", f"refs/{'fork' if fork else 'heads'}/{branch}", commit, tip)
        self.refresh()
        return commit

    def merged_tree(self, pull):
        """Return the tree that merging would give, or None for a conflict."""
        sides = self.tip(pull["base"]), pull["head"]
        return self.git("merge-tree", "--write-tree", *sides, allow_status_1=True)

    def land(self, pull, method, subject=None, body=""):
        base, head = self.tip(pull["base"]), pull["head"]
        if method == "rebase":
            folder = os.path.join(self.folder, "rebase")
            self.git("worktree", "add", "--quiet", "--detach", folder, head)
            is_done = self.git("rebase", "--force-rebase", base, cwd=folder, allow_status_1=True)
            commit = self.git("rev-parse", "HEAD", cwd=folder)
            self.git("worktree", "remove", "--force", folder)
            if is_done is None:
                raise GraphQLFailure("This branch can't be rebased")
        else:
            parents = ["-p", base, "-p", head] if method == "merge" else ["-p", base]
            usual = {
                "merge": f"Merge pull request #{pull['number']} from acme/{pull['branch']}",
                "squash": f"{pull['title']} (#{pull['number']})",
            }
            message = f"{subject or usual[method]}\n\n{body}".strip() + "\n"
            tree = self.merged_tree(pull)
            assert tree, "it conflicts with its base"
            commit = self.git("commit-tree", tree, *parents, stdin=message)
        self.git("update-ref", f"refs/heads/{pull['base']}", commit, base)
        pull |= {"state": "MERGED", "merge_commit": commit, "queued": False}
        return commit

    def checks(self, commit):
        ci = self.ci_of.get(commit, self.ci)
        return github_checks.NAMED[ci] if isinstance(ci, str) else ci

    def check_runs(self):
        """Return the check runs of every commit."""
        every = [each for commit in (None, *self.ci_of) for each in self.checks(commit)]
        return list({c["id"]: c for c in github_checks.contexts(every) if "name" in c}.values())

    def review_decision(self, pull):
        return pull["review"] or ("REVIEW_REQUIRED" if self.requires_approval else None)

    def merge_state(self, pull):
        if pull["state"] != "OPEN" or self.is_computing:
            return "UNKNOWN"
        if not self.contains(pull["head"], self.tip(pull["base"])):
            if not self.merged_tree(pull):
                return "DIRTY"
            if self.requires_up_to_date:
                return "BEHIND"
        ci = github_checks.rollup_state(self.checks(pull["head"]))
        lacks_approval = self.requires_approval and pull["review"] != "APPROVED"
        if self.blocked or lacks_approval or (self.requires_ci and ci != "SUCCESS"):
            return "BLOCKED"
        return "CLEAN" if ci in (None, "SUCCESS") else "UNSTABLE"

    def _require_head(self, pull, head):
        if self.push_before_merge:
            self.push_before_merge = False
            self.push(pull["branch"], "late.txt", f"after {pull['head']}\n", pull["fork"])
        if pull["state"] != "OPEN":
            raise GraphQLFailure("Pull Request is not mergeable")
        if pull["draft"]:
            raise GraphQLFailure("Pull Request is still a draft")
        if head not in (None, pull["head"]):
            raise GraphQLFailure("Head branch was modified. Review and try the merge again.")

    def merge(self, pull, method, head, subject, body):
        """Merge as an administrator, whom protection does not stop."""
        self._require_head(pull, head)
        if self.base_moves:
            self.base_moves -= 1
            self.push(pull["base"], "moved.txt", f"after {self.tip(pull['base'])}\n")
            raise GraphQLFailure("Base branch was modified. Review and try the merge again.")
        if method not in self.methods:
            raise GraphQLFailure(f"{METHODS[method]} are not allowed on this repository.")
        self.land(pull, method, subject, body)

    def enqueue(self, pull, head):
        self._require_head(pull, head)
        if pull["queued"]:
            raise GraphQLFailure("Pull request is already in the queue")
        if self.merge_state(pull) == "BLOCKED":
            raise GraphQLFailure('Pull request Required status check "deploy" is expected.')
        pull["queued"] = True
        pull["timeline"].append({"__typename": "AddedToMergeQueueEvent"})

    def dequeue(self, pull, reason, commit=None):
        if not pull["queued"]:
            raise GraphQLFailure("Pull request is not in the queue")
        pull["queued"] = False
        removal = {"reason": reason, "beforeCommit": commit and {"oid": commit}}
        pull["timeline"].append({"__typename": "RemovedFromMergeQueueEvent", **removal})
