"""A stand-in for `gh pr create|list|view|merge`, after the manual of gh 2.102.0.

It runs as a program of its own, on the standard library alone; tests steer it through
`support.github`. What it does not model, it rejects. It needs git 2.38, for `merge-tree`.
"""

import fcntl
import json
import os
import subprocess
import sys
import time

HOST, NAME = "github.com", "acme/shop"
NEVER = "0001-01-01T00:00:00Z"
CHECKS_LISTED = 100
SWITCHES = {"--merge", "--squash", "--rebase", "--draft"}
FLAGS = {
    "create": {"--head", "--base", "--title", "--body", "--body-file", "--draft"},
    "list": {"--head", "--base", "--state", "--limit", "--json"},
    "view": {"--json"},
    "merge": {
        *("--merge", "--squash", "--rebase"),
        *("--match-head-commit", "--subject", "--body", "--body-file"),
    },
}
FIELDS = {
    *("baseRefName", "body", "headRefName", "headRefOid", "isCrossRepository", "isDraft"),
    *("mergeCommit", "mergeStateStatus", "number", "reviewDecision", "state"),
    *("statusCheckRollup", "title", "url"),
}
METHODS = {"merge": "Merge commits", "squash": "Squash merges", "rebase": "Rebase merges"}
NOT_MERGEABLE = {
    "BLOCKED": "the base branch policy prohibits the merge",
    "BEHIND": "the head branch is not up to date with the base branch",
    "DIRTY": "the merge commit cannot be cleanly created",
}


class Failure(Exception):
    def __init__(self, message, status=1):
        super().__init__(message)
        self.status = status


def check_run(name, result, started="2026-01-01T10:00:00Z", workflow="CI"):
    """`result` is a conclusion, or the status of a run that has not finished."""
    is_done = result not in ("QUEUED", "IN_PROGRESS", "WAITING", "PENDING", "REQUESTED")
    return {
        "__typename": "CheckRun",
        "name": name,
        "workflowName": workflow,
        "status": "COMPLETED" if is_done else result,
        "conclusion": result if is_done else "",
        "startedAt": NEVER if result == "QUEUED" else started,
        "completedAt": started if is_done else NEVER,
        "detailsUrl": f"https://ci.example.invalid/{name}",
    }


def commit_status(context, state, started="2026-01-01T10:00:00Z"):
    return {
        "__typename": "StatusContext",
        "context": context,
        "state": state,
        "startedAt": started,
        "targetUrl": f"https://ci.example.invalid/{context}",
    }


CI = {
    "green": [check_run("tests", "SUCCESS")],
    "red": [check_run("tests", "FAILURE")],
    "pending": [check_run("tests", "IN_PROGRESS")],
    "none": [],
}


class Site:
    """GitHub's side: a bare repository and a JSON file. Only one `with` block runs at a time."""

    def __init__(self, folder):
        self.folder = folder
        self.origin = os.path.join(folder, "shop.git")
        self.file = os.path.join(folder, "state.json")

    def __enter__(self):
        self.lock = os.open(self.folder, os.O_RDONLY)
        fcntl.flock(self.lock, fcntl.LOCK_EX)
        with open(self.file) as file:
            self.state = json.load(file)
        return self

    def __exit__(self, *_):
        try:
            # Renamed into place, because tests kill workers together with their gh.
            with open(self.file + ".new", "w") as file:
                json.dump(self.state, file)
            os.replace(self.file + ".new", self.file)
        finally:
            os.close(self.lock)

    def git(self, *arguments, stdin="", may_say_no=False, cwd=None):
        """Git's output; with `may_say_no`, None for status 1."""
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        identity = ["-c", "user.name=GitHub", "-c", "user.email=noreply@example.invalid"]
        done = subprocess.run(
            ["git", "-C", cwd or self.origin, *identity, *arguments],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=environment,
        )
        if may_say_no and done.returncode == 1:
            return None
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def refresh(self):
        """Follow what was pushed: an open pull request has its branch's tip, or is closed."""
        lines = self.git("for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        self.refs = dict(line.split() for line in lines)
        for pull in self.state["pulls"]:
            if pull["state"] == "OPEN":
                tip = self.tip(pull["branch"], pull["fork"])
                if tip is None:
                    pull["state"] = "CLOSED"
                elif tip != pull["head"]:
                    pull["head"] = tip
                    self.git("update-ref", f"refs/pull/{pull['number']}/head", tip)

    def tip(self, branch, fork=False):
        return self.refs.get(f"refs/{'fork' if fork else 'heads'}/{branch}")

    def contains(self, commit, ancestor):
        return self.git("merge-base", "--is-ancestor", ancestor, commit, may_say_no=True) == ""

    def pull(self, number):
        if not 0 < number <= len(self.state["pulls"]):
            raise Failure(
                f"GraphQL: Could not resolve to a PullRequest with the number of {number}."
                " (repository.pullRequest)"
            )
        return self.state["pulls"][number - 1]

    def open(self, branch, base, title, body, draft=False, fork=False):
        def failure(why):
            return Failure(f"pull request create failed: GraphQL: {why} (createPullRequest)")

        for pull in self.state["pulls"]:
            is_same = (pull["branch"], pull["base"], pull["fork"]) == (branch, base, fork)
            if is_same and pull["state"] == "OPEN":
                raise Failure(
                    f'a pull request for branch "{branch}" into branch "{base}" already exists:\n'
                    + pull["url"]
                )
        head = self.tip(branch, fork)
        if not head or not self.tip(base):
            raise failure(f"{'Base' if head else 'Head'} ref must be a branch")
        if self.contains(self.tip(base), head):
            raise failure(f"No commits between {base} and {branch}")
        for name, text, most in (("Title", title, 256), ("Body", body, 65_536)):
            if len(text) > most:
                raise failure(f"{name} is too long (maximum is {most} characters)")
        number = len(self.state["pulls"]) + 1
        self.git("update-ref", f"refs/pull/{number}/head", head)
        pull = {"number": number, "url": f"https://{HOST}/{NAME}/pull/{number}", "state": "OPEN"}
        pull |= {"branch": branch, "base": base, "head": head, "title": title, "body": body}
        pull |= {"draft": draft, "fork": fork, "review": "", "queued": False, "merge_commit": None}
        self.state["pulls"].append(pull)
        return pull

    def push(self, branch, path, content, fork=False):
        """Someone else's commit, which writes one file at the top of the tree."""
        tip = self.tip(branch, fork)
        blob = self.git("hash-object", "-w", "--stdin", stdin=content)
        entries = [e for e in self.git("ls-tree", tip).splitlines() if e.split("\t")[1] != path]
        tree = self.git("mktree", stdin="\n".join([*entries, f"100644 blob {blob}\t{path}\n"]))
        commit = self.git("commit-tree", tree, "-p", tip, stdin="Someone else's change\n")
        self.git("update-ref", f"refs/{'fork' if fork else 'heads'}/{branch}", commit, tip)
        self.refresh()
        return commit

    def merged_tree(self, pull):
        """None for a conflict."""
        sides = self.tip(pull["base"]), pull["head"]
        return self.git("merge-tree", "--write-tree", *sides, may_say_no=True)

    def land(self, pull, method, subject=None, body=""):
        base, head = self.tip(pull["base"]), pull["head"]
        if method == "rebase":
            folder = os.path.join(self.folder, "rebase")
            self.git("worktree", "add", "--quiet", "--detach", folder, head)
            is_done = self.git("rebase", "--force-rebase", base, cwd=folder, may_say_no=True)
            commit = self.git("rev-parse", "HEAD", cwd=folder)
            self.git("worktree", "remove", "--force", folder)
            if is_done is None:
                raise Failure("GraphQL: This branch can't be rebased (mergePullRequest)")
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

    def checks(self, pull):
        ci = self.state["ci_of"].get(pull["head"], self.state["ci"])
        return CI[ci] if isinstance(ci, str) else ci

    def review_decision(self, pull):
        return pull["review"] or ("REVIEW_REQUIRED" if self.state["requires_approval"] else "")

    def merge_state(self, pull):
        if pull["state"] != "OPEN":
            return "UNKNOWN"
        if not self.contains(pull["head"], self.tip(pull["base"])):
            if not self.merged_tree(pull):
                return "DIRTY"
            if self.state["requires_up_to_date"]:
                return "BEHIND"
        results = {check.get("state") or check.get("conclusion") for check in self.checks(pull)}
        passes = results <= {"SUCCESS", "SKIPPED", "NEUTRAL"}
        if (
            self.state["blocked"]
            or (self.state["requires_approval"] and pull["review"] != "APPROVED")
            or (self.state["requires_ci"] and not (passes and results))
        ):
            return "BLOCKED"
        return "CLEAN" if passes else "UNSTABLE"

    def export(self, pull, fields, most_checks=None):
        known = {
            "baseRefName": pull["base"],
            "headRefName": pull["branch"],
            "headRefOid": pull["head"],
            "isCrossRepository": pull["fork"],
            "isDraft": pull["draft"],
            "mergeCommit": pull["merge_commit"] and {"oid": pull["merge_commit"]},
            "mergeStateStatus": self.merge_state(pull),
            "reviewDecision": self.review_decision(pull),
            "statusCheckRollup": self.checks(pull)[:most_checks],
        }
        return {field: (pull | known)[field] for field in sorted(fields)}


def parse(arguments):
    """The command, its selector and its flags. As in gh, a flag's value may start with a dash."""
    if len(arguments) < 2 or arguments[0] != "pr" or arguments[1] not in FLAGS:
        raise Failure(f'unknown command "{" ".join(arguments[:2])}" for "gh"')
    command, rest, selectors, flags = arguments[1], iter(arguments[2:]), [], {}
    for word in rest:
        flag, has_value, value = word.partition("=")
        if not word.startswith("-"):
            selectors.append(word)
        elif flag not in FLAGS[command] | {"--repo"}:
            raise Failure(f"unknown flag: {flag}\n\nUsage:  gh pr {command} [flags]")
        elif flag in SWITCHES:
            flags[flag] = True
        else:
            flags[flag] = value if has_value else next(rest, None)
            if flags[flag] is None:
                raise Failure(f"flag needs an argument: {flag}")
    is_about_one = command in ("view", "merge")
    if len(selectors) != is_about_one or not all(word.isdigit() for word in selectors):
        raise Failure(f"the stand-in takes {'one number' if is_about_one else 'only flags'} here")
    if "--json" in FLAGS[command]:
        if not flags.get("--json"):
            raise Failure("the stand-in answers only with --json")
        flags["--json"] = flags["--json"].split(",")
        for field in set(flags["--json"]) - FIELDS:
            names = "".join(f"\n  {name}" for name in sorted(FIELDS))
            raise Failure(f'Unknown JSON field: "{field}"\nAvailable fields:{names}')
    if file := flags.get("--body-file"):
        if "--body" in flags:
            raise Failure("specify only one of `--body` or `--body-file`")
        with open(0 if file == "-" else file, "rb") as source:
            flags["--body"] = source.read().decode()
    return command, int(selectors[0]) if selectors else None, flags


def create(site, _, flags):
    if not flags.get("--title") or "--body" not in flags:
        raise Failure("must provide `--title` and `--body` when not running interactively")
    if not flags.get("--head"):
        raise Failure("you must first push the current branch to a remote, or use the --head flag")
    where = flags["--head"], flags.get("--base") or "main"
    return site.open(*where, flags["--title"], flags["--body"], "--draft" in flags)["url"]


def list_(site, _, flags):
    states = {"open": ["OPEN"], "closed": ["CLOSED", "MERGED"], "merged": ["MERGED"]}
    states["all"] = ["OPEN", "CLOSED", "MERGED"]
    state = flags.get("--state", "open")
    if state not in states:
        raise Failure(f'invalid argument "{state}" for "-s, --state" flag')
    pulls = [
        site.export(pull, flags["--json"], CHECKS_LISTED)
        for pull in reversed(site.state["pulls"])
        if pull["state"] in states[state]
        and flags.get("--head", "") in ("", pull["branch"])
        and flags.get("--base", "") in ("", pull["base"])
    ]
    return json.dumps(pulls[: int(flags.get("--limit", 30))])


def view(site, number, flags):
    return json.dumps(site.export(site.pull(number), flags["--json"]))


def merge(site, number, flags):
    methods = [method for method in METHODS if f"--{method}" in flags]
    if len(methods) > 1:
        raise Failure("only one of --merge, --rebase, or --squash can be enabled")
    pull, state, name = site.pull(number), site.state, f"Pull request {NAME}#{number}"
    if pull["state"] == "MERGED" or pull["queued"]:
        what = "is already queued to merge" if pull["queued"] else "was already merged"
        print(f"! {name} {what}", file=sys.stderr)
        return
    if state["only_queues"]:
        print(f"! The merge strategy for {pull['base']} is set by the merge queue", file=sys.stderr)
    elif why := NOT_MERGEABLE.get(site.merge_state(pull)):
        raise Failure(
            f"X {name} is not mergeable: {why}.\n"
            "To have the pull request merged after all the requirements have been met,"
            " add the `--auto` flag.\n"
            "To use administrator privileges to immediately merge the pull request,"
            " add the `--admin` flag."
        )
    elif not methods:
        raise Failure("--merge, --rebase, or --squash required when not running interactively")
    if state["push_before_merge"]:
        state["push_before_merge"] = False
        site.push(pull["branch"], "late.txt", f"after {pull['head']}\n", pull["fork"])
    if is_base_modified := state["base_moves"] > 0:
        state["base_moves"] -= 1
        site.push(pull["base"], "moved.txt", f"after {site.tip(pull['base'])}\n")
    allowed = ["squash"] if state["only_squash"] else state["methods"]
    if pull["state"] == "CLOSED":
        why = "Pull Request is not mergeable"
    elif pull["draft"]:
        why = "Pull Request is still a draft"
    elif flags.get("--match-head-commit", "") not in ("", pull["head"]):
        why = "Head branch was modified. Review and try the merge again."
    elif is_base_modified:
        why = "Base branch was modified. Review and try the merge again."
    elif state["only_queues"]:
        pull["queued"] = True
        return
    elif methods[0] not in allowed:
        why = f"{METHODS[methods[0]]} are not allowed on this repository."
    else:
        site.land(pull, methods[0], flags.get("--subject"), flags.get("--body", ""))
        return
    raise Failure(f"GraphQL: {why} (mergePullRequest)")


def hang(folder, moment):
    """If the test asked for it at this moment, never answer: it is about to kill our caller."""
    caller = os.getppid()
    with Site(folder) as site:
        if site.state["hangs"] != moment:
            return
        site.state["hangs"] = None
    while os.getppid() == caller:
        time.sleep(0.05)
    sys.exit(1)


def answer(folder, arguments):
    with Site(folder) as site:
        site.state["calls"].append(arguments)
    command, number, flags = parse(arguments)
    hang(folder, f"before {command}")
    with Site(folder) as site:
        if site.state["logged_out"]:
            raise Failure("To get started with GitHub CLI, please run:  gh auth login", 4)
        if site.state["down"]:
            raise Failure(f"error connecting to api.{HOST}\ncheck your internet connection")
        repo = flags.get("--repo") or os.environ.get("GH_REPO") or NAME
        if repo.lower().removeprefix(f"{HOST}/") != NAME:
            raise Failure(
                f"GraphQL: Could not resolve to a Repository with the name '{repo}'. (repository)"
            )
        site.refresh()
        commands = {"create": create, "list": list_, "view": view, "merge": merge}
        output = commands[command](site, number, flags)
        if site.state["loses_answers"] and command in ("create", "merge"):
            raise Failure(f"HTTP 502: Bad Gateway (https://api.{HOST}/graphql)")
    hang(folder, f"after {command}")
    return output


def main(folder):
    try:
        output = answer(folder, sys.argv[1:])
    except Failure as failure:
        print(failure, file=sys.stderr)
        sys.exit(failure.status)
    if output:
        print(output)
