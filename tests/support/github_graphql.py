"""The fake GitHub's GraphQL API. GitHub's published schema validates every query and response."""

import functools
import json
from collections import Counter
from pathlib import Path

import graphql

from support import github_checks
from support.github_state import HOST, NAME, GraphQLFailure

TOOLS = Path(__file__).parents[2] / ".tools/gh"
SCHEMA = TOOLS / "node_modules/@octokit/graphql-schema/schema.json"
DENIAL = "Resource not accessible by personal access token"


class Hang(Exception):
    """The signal that a request must get no response, as the test asked."""


@functools.cache
def _schema():
    """Load the schema from the introspection result, which is much faster than from SDL."""
    return graphql.build_client_schema(json.loads(SCHEMA.read_bytes()), assume_valid=True)


@functools.cache
def _parse(query):
    document = graphql.parse(query)
    return document, graphql.validate(_schema(), document)


def _connection(nodes, **more):
    def resolve(_, first=None, last=None, after=None, **filters):
        if not 0 < (first or last or 0) <= 100:
            raise GraphQLFailure("You must provide a `first` or `last` value of at most 100.")
        start = max(len(nodes) - last, 0) if last else int(after or 0)
        page = nodes[start : start + (first or last)]
        end = start + len(page)
        info = {"hasNextPage": end < len(nodes), "endCursor": str(end) if page else None}
        return {"nodes": page, "totalCount": len(nodes), "pageInfo": info, **more}

    return resolve


class Root:
    """The fields of Query and Mutation. A value that is an exception becomes that field's error."""

    def __init__(self, state):
        self._state = state

    def _if_allowed(self, permission, value):
        return GraphQLFailure(DENIAL, "FORBIDDEN") if permission in self._state.denied else value

    def _commit(self, oid):
        ci = self._state.checks(oid)
        listed = github_checks.contexts(ci)
        nodes = [self._if_allowed("checks" if "name" in c else "statuses", c) for c in listed]
        results = Counter(each["result"] for each in listed if "name" in each)
        counts = [
            {"state": "PENDING" if result == "REQUESTED" else result, "count": count}
            for result, count in results.items()
        ]
        rollup = {
            "state": github_checks.rollup_state(ci),
            "contexts": _connection(nodes, checkRunCountsByState=counts),
        }
        suites = [self._if_allowed("checks", suite) for suite in github_checks.suites(ci)]
        return {
            "__typename": "Commit",
            "oid": oid,
            "statusCheckRollup": self._if_allowed("summary", rollup if listed else None),
            "checkSuites": _connection(suites),
        }

    def _pull(self, pull):
        state = self._state
        return {
            **{name: pull[name] for name in ("number", "url", "state", "title", "body")},
            "__typename": "PullRequest",
            "id": f"PR_{pull['number']}",
            "baseRefName": pull["base"],
            "headRefName": pull["branch"],
            "headRefOid": pull["head"],
            "headRepositoryOwner": self._owner("stranger" if pull["fork"] else "acme"),
            "isCrossRepository": pull["fork"],
            "isDraft": pull["draft"],
            "mergeCommit": pull["merge_commit"] and {"oid": pull["merge_commit"]},
            "mergeStateStatus": lambda _: state.merge_state(pull),
            "reviewDecision": state.review_decision(pull),
            "isMergeQueueEnabled": state.has_queue,
            "isInMergeQueue": pull["queued"],
            "autoMergeRequest": {"mergeMethod": "MERGE"} if pull["auto_merge"] else None,
            "commits": _connection([{"commit": lambda _: self._commit(pull["head"])}]),
            "timelineItems": _connection(pull["timeline"]),
        }

    def _pulls(self, info, headRefName=None, baseRefName=None, states=None, **paging):
        pulls = [
            self._pull(pull)
            for pull in self._state.pulls
            if headRefName in (None, pull["branch"])
            and baseRefName in (None, pull["base"])
            and pull["state"] in (states or [pull["state"]])
        ]
        is_newest_first = paging.get("orderBy", {}).get("direction") == "DESC"
        return _connection(pulls[::-1] if is_newest_first else pulls)(info, **paging)

    def _owner(self, login):
        return {"__typename": "Organization", "id": f"O_{login}", "login": login}

    def _by_id(self, node_id):
        return self._state.pull(int(node_id.removeprefix("PR_")))

    def repository(self, _, owner, name, **options):
        if f"{owner}/{name}".lower() != NAME:
            message = f"Could not resolve to a Repository with the name '{owner}/{name}'."
            raise GraphQLFailure(message, "NOT_FOUND")
        return {
            "id": "R_shop",
            "name": name,
            "owner": self._owner(owner),
            "sshUrl": f"git@{HOST}:{NAME}.git",
            "defaultBranchRef": {"name": "main"},
            "viewerPermission": "ADMIN",
            **dict.fromkeys(("hasIssuesEnabled", "hasWikiEnabled", "isPrivate"), True),
            **{f"{m}Allowed": True for m in ("mergeCommit", "squashMerge", "rebaseMerge")},
            "pullRequest": lambda _, number: self._pull(self._state.pull(number)),
            "pullRequests": self._pulls,
            "object": lambda _, oid: self._commit(oid),
        }

    def viewer(self, _):
        return {"login": "ana"}

    def node(self, _, id):
        if id.startswith("PR_"):
            return self._pull(self._by_id(id))
        run = next(run for run in self._state.check_runs() if run["id"] == id)
        annotations = _connection(run.get("annotations", []))
        return self._if_allowed("checks", run | {"annotations": annotations})

    def _hang_if_asked(self, point):
        if self._state.hangs == point:
            self._state.hangs = None
            raise Hang

    def _mutate(self, info, given, change):
        if "writes" in self._state.denied:
            raise GraphQLFailure(DENIAL, "FORBIDDEN")
        self._hang_if_asked(f"before {info.field_name}")
        self._state.mutations.append((info.field_name, given))
        result = change()
        self._hang_if_asked(f"after {info.field_name}")
        return result or {}

    def createPullRequest(self, info, input):
        fields = [input[name] for name in ("headRefName", "baseRefName", "title", "body")]
        return self._mutate(
            info, input, lambda: {"pullRequest": self._pull(self._state.open(*fields))}
        )

    def addComment(self, info, input):
        self._by_id(input["subjectId"])
        return self._mutate(info, input, dict)

    def mergePullRequest(self, info, input):
        pull, method = self._by_id(input["pullRequestId"]), input["mergeMethod"].lower()
        rest = input.get("expectedHeadOid"), input.get("commitHeadline"), input.get("commitBody")
        return self._mutate(info, input, lambda: self._state.merge(pull, method, *rest))

    def enqueuePullRequest(self, info, input):
        pull, head = self._by_id(input["pullRequestId"]), input.get("expectedHeadOid")
        return self._mutate(info, input, lambda: self._state.enqueue(pull, head))

    def dequeuePullRequest(self, info, input):
        pull = self._by_id(input["id"])
        return self._mutate(info, input, lambda: self._state.dequeue(pull, "manual"))

    def enablePullRequestAutoMerge(self, info, input):
        raise GraphQLFailure("Auto merge is not allowed for this repository")

    def disablePullRequestAutoMerge(self, info, input):
        pull = self._by_id(input["pullRequestId"])
        return self._mutate(info, input, lambda: pull.update(auto_merge=False))


def execute(state, request):
    """Return the response to a request. Raise if the query is invalid or this fake has a bug."""
    document, problems = _parse(request["query"])
    assert not problems, problems
    variables = request.get("variables")
    result = graphql.execute_sync(_schema(), document, Root(state), variable_values=variables)
    errors = []
    for error in result.errors or []:
        if not isinstance(cause := error.original_error, GraphQLFailure):
            raise cause or error
        errors.append({"type": cause.kind, "path": error.path, "message": error.message})
    return {"data": result.data} | ({"errors": errors} if errors else {})
