"""Python field names that are also JSON keys, in something stored or sent to another process.

To rename such a field, keep its key, as `msgspec.field(name=...)` does. New keys may be added.
"""

import inspect

import msgspec
import pytest

from treadle.board import history
from treadle.broker import routes
from treadle.claims import reservation_cache
from treadle.horizon import merge_check
from treadle.hub import forwarded
from treadle.import_export import message_records, records
from treadle.import_export.importer import apply
from treadle.operations.internal import broker_hooks, hub_hooks
from treadle.radar import records as radar
from treadle.remote import envelope, hub_files
from treadle.runs import owners, settings
from treadle.runs.detection import trials
from treadle.runs.execution import commits
from treadle.runs.planning import plan, repo_state
from treadle.runs.worker import worker_sessions

STORED = {
    plan.Plan: "task title body context lane reviewers bench target deliver merge rounds"
    " review_bytes jobs attempts base head tree branch pr touches exclusive read_only gates_only"
    " needs_plan shared ci_grace",
    settings.CheckSettings: "checks setup copy env deadline sandbox sandbox_read sandbox_write",
    settings.Lane: "host command model base_url arguments env estimate name",
    settings.Settings: "checks lanes run plan_gate",
    settings.RunSettings: "lane reviewers target deliver setup copy env sandbox sandbox_read"
    " sandbox_write merge rounds deadline ci_grace review_bytes jobs attempts max_waiting",
    settings.PlanGateSettings: "seats on_block required rounds deadline",
    owners.OwnerFilter: "names anyone",
    commits.WorktreeState: "run tip tree incoming from_setup copied patched branch merge made_on"
    " is_replay targets base variables created siblings commands prepared_at ignored",
    history.TaskHistoryEntry: "action at by before after assignee why note handoff former fields"
    " forced rev task",
    hub_files.HubInfo: "protocol origin pid process startedAt features mcp tokenFile store",
    radar.Comparison: "paths conflicts unchecked state read trunk",
    radar.Sweep: "slices opened paths is_resting",
    reservation_cache.Reservation: "task holder globs session process lease",
    records.TaskRecord: "id where title status stage body priority labels author assignee created"
    " updated parent after past aliases number rev band source pr branch claim",
    records.ClaimRecord: "since minutes lapsed repository touches exclusive",
    message_records.MessageRecord: (
        "id at by where thread kind to reply_to subject body is_open request recipients"
    ),
    message_records.MailRequestRecord: "state deadline accepted_by task",
    message_records.NoticeRecord: "id at by where text expires",
    message_records.OperatorRequestRecord: (
        "id at by where state text options blocks chosen reply effect target expires"
    ),
}
SENT = {
    envelope.MachineInfo: "id is_paused folder checkout variables settings process ancestors hosts"
    " client",
    envelope.CheckoutInfo: (
        "root git_dir common main name has_git branch head origin config workflows"
    ),
    forwarded._Envelope: "machine project answers arguments handle tool_call",
    forwarded._HookEnvelope: "event seconds spent",
    forwarded._WakeEnvelope: "look",
    forwarded._WatchEnvelope: "position",
    forwarded._CompleteEnvelope: "kind typed",
    routes._Request: "machine project arguments tool_call position kind typed",
    routes._ClientInfo: "folder",
    hub_hooks.ForwardedEvent: "host moment session cause subagent call_id can_speak"
    " was_continued is_here opens_pull_request prompt edits steps written pending context",
    hub_hooks.MailPoll: "host session waiter take_back",
    broker_hooks.BrokeredEvent: "host moment session subagent can_speak cwd edits steps deadline",
    repo_state.RepoState: "target deliver shared settings branch base head tree is_pushed taken"
    " absent warnings",
    merge_check.MergeStatus: "outcome detail commit seconds authored",
    records.ParsedBoard: "format path records skipped warnings talk tombstones store workflow"
    " saved missing_blocks claims_waiting mapped missing allows_secrets",
    records.Tombstone: "id created at",
    records.ImportIssue: "code reason id where",
    apply.ImportCounts: "created updated unchanged others statuses",
    trials.Trial: "name command outcome seconds detail",
}
PINNED = STORED | SENT


def keys(kind):
    if issubclass(kind, msgspec.Struct):
        return {field.encode_name for field in msgspec.structs.fields(kind)}
    # The others are written from an instance's attributes, and read back as keywords.
    names = inspect.signature(kind).parameters
    return set(names) & set(vars(kind(**dict.fromkeys(names, ()))))


@pytest.mark.parametrize("kind", PINNED, ids=lambda kind: f"{kind.__module__}.{kind.__name__}")
def test_no_key_is_lost(kind):
    assert set(PINNED[kind].split()) - keys(kind) == set()


def test_each_kind_of_exported_message_keeps_its_tag():
    kinds = (
        message_records.MessageRecord,
        message_records.NoticeRecord,
        message_records.OperatorRequestRecord,
    )
    tags = [(info.tag_field, info.tag) for info in msgspec.inspect.multi_type_info(kinds)]
    assert tags == [("type", "message"), ("type", "notice"), ("type", "petition")]


def test_a_workers_scope_keeps_its_keys():
    stored = (
        '{"repository": "shop", "clone": "/shop/.git", "machine": "0a1b2c3d",'
        ' "patrons": {"names": ["ana"], "anyone": false}}'
    )
    assert worker_sessions.WorkerScope.decode(stored).encode() == stored
