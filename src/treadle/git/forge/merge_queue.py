"""Add a pull request to GitHub's merge queue, remove it, and find out why it left.

`gh pr merge` is not used, since it queues by turning auto-merge on. A repository may forbid that,
and it would also merge commits that are pushed later.
"""

from dataclasses import dataclass

import msgspec

from treadle.git.forge import gh
from treadle.git.forge.pull_request import CommitNode, PullRequest
from treadle.util.text import escape_controls

ENQUEUE_FIELD = "enqueuePullRequest"
_ENQUEUE_MUTATION = """
mutation Enqueue($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
}
"""
_DEQUEUE_MUTATION = (
    "mutation Dequeue($id: ID!) { dequeuePullRequest(input: {id: $id}) { clientMutationId } }"
)
_DISABLE_AUTO_MERGE_MUTATION = """
mutation DisableAutoMerge($id: ID!) {
  disablePullRequestAutoMerge(input: {pullRequestId: $id}) { clientMutationId }
}
"""
_LAST_EVENT_QUERY = """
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
class QueueRemoval:
    """The removal of a pull request from the merge queue."""

    reason: str | None
    """GitHub's reason, such as `failed_checks` or `manual`."""
    commit: str | None
    """The merge commit that the queue ran CI on."""


class _Event(msgspec.Struct, rename="camel"):
    """A merge queue event. Only a removal has these fields."""

    reason: str | None = None
    before_commit: CommitNode | None = None


class _Timeline(msgspec.Struct, rename="camel"):
    """A pull request's merge queue events."""

    timeline_items: gh.Connection[_Event]


class _TimelineResponse(msgspec.Struct):
    """The data of `_LAST_EVENT_QUERY`."""

    node: _Timeline


def enqueue(client: gh.GhClient, pull: PullRequest) -> None:
    client.graphql(_ENQUEUE_MUTATION, dict, id=pull.node_id, head=pull.head)


def dequeue(client: gh.GhClient, pull: PullRequest) -> None:
    client.graphql(_DEQUEUE_MUTATION, dict, id=pull.node_id)


def disable_auto_merge(client: gh.GhClient, pull: PullRequest) -> None:
    client.graphql(_DISABLE_AUTO_MERGE_MUTATION, dict, id=pull.node_id)


def last_removal(client: gh.GhClient, pull: PullRequest) -> QueueRemoval:
    """Return why a pull request left the queue. Fields are None until the timeline shows it."""
    response = client.graphql(_LAST_EVENT_QUERY, _TimelineResponse, id=pull.node_id)
    events = response.node.timeline_items.readable_nodes()
    event = events[-1] if events else _Event()
    reason = escape_controls(event.reason.lower())[:200] if event.reason else None
    return QueueRemoval(reason, event.before_commit.oid if event.before_commit else None)
