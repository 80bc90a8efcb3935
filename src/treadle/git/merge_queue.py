"""Adding a pull request to GitHub's merge queue, taking it out, and asking why it left.

`gh pr merge` queues by turning auto-merge on. A repository may forbid that, and it would also
merge commits that are pushed later.
"""

from dataclasses import dataclass

import msgspec

from treadle.git import gh
from treadle.git.pull_request import Commit, PullRequest
from treadle.text import inert

ENQUEUE = "enqueuePullRequest"
_ENQUEUE = """
mutation Enqueue($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
}
"""
_DEQUEUE = (
    "mutation Dequeue($id: ID!) { dequeuePullRequest(input: {id: $id}) { clientMutationId } }"
)
_DISABLE_AUTO_MERGE = """
mutation DisableAutoMerge($id: ID!) {
  disablePullRequestAutoMerge(input: {pullRequestId: $id}) { clientMutationId }
}
"""
_LAST_EVENT = """
query Removal($id: ID!) {
  node(id: $id) {
    ... on PullRequest {
      timelineItems(
        last: 1, itemTypes: [ADDED_TO_MERGE_QUEUE_EVENT, REMOVED_FROM_MERGE_QUEUE_EVENT]
      ) { nodes { ... on RemovedFromMergeQueueEvent { reason beforeCommit { oid } } } }
    }
  }
}
"""


@dataclass(frozen=True)
class Removal:
    reason: str | None
    """GitHub's, such as `failed_checks` or `manual`."""
    commit: str | None
    """The merge that the queue ran CI on."""


class _Event(msgspec.Struct, rename="camel"):
    reason: str | None = None
    before_commit: Commit | None = None


class _Timeline(msgspec.Struct, rename="camel"):
    timeline_items: gh.Connection[_Event]


class _Answer(msgspec.Struct):
    node: _Timeline


def enqueue(client: gh.Client, pull: PullRequest) -> None:
    client.graphql(_ENQUEUE, dict, id=pull.node_id, head=pull.head)


def dequeue(client: gh.Client, pull: PullRequest) -> None:
    client.graphql(_DEQUEUE, dict, id=pull.node_id)


def disable_auto_merge(client: gh.Client, pull: PullRequest) -> None:
    client.graphql(_DISABLE_AUTO_MERGE, dict, id=pull.node_id)


def last_removal(client: gh.Client, pull: PullRequest) -> Removal:
    """Why it left the queue. The fields are None if the timeline does not show that yet."""
    events = client.graphql(_LAST_EVENT, _Answer, id=pull.node_id).node.timeline_items.readable()
    event = events[-1] if events else _Event()
    reason = inert(event.reason.lower())[:200] if event.reason else None
    return Removal(reason, event.before_commit.oid if event.before_commit else None)
