"""Python field names that are also JSON keys, in something stored or sent to another process.

To rename such a field, keep its key, as `msgspec.field(name=...)` does. New keys may be added.
"""

import inspect

import msgspec
import pytest

from treadle.board import history
from treadle.broker import calls
from treadle.claims import last_seen
from treadle.horizon import evidence
from treadle.hub import forwarded
from treadle.operations import broker_hooks, hooks
from treadle.radar import records as radar
from treadle.remote import discovery, envelope
from treadle.runs import commits, grounds, owners, plan, settings, shifts, trials
from treadle.transfer import importing, records, said

STORED = {
    plan.Plan: "task title body context lane reviewers bench target deliver merge rounds"
    " review_bytes jobs attempts base head tree branch pr touches exclusive read_only gates_only"
    " needs_plan shared ci_grace",
    settings.CheckSettings: "checks setup copy env deadline sandbox sandbox_read sandbox_write",
    settings.Lane: "host command model base_url arguments env estimate name",
    settings.Settings: "checks lanes run plan_gate",
    settings.RunSettings: "lane reviewers target deliver setup copy env sandbox sandbox_read "
    "sandbox_write"
    " merge rounds deadline ci_grace review_bytes jobs attempts max_waiting",
    settings.PlanGateSettings: "seats on_block required rounds deadline",
    shifts.WorkerScope: "repository clone machine patrons",
    owners.OwnerFilter: "names anyone",
    commits.WorktreeState: "run tip tree incoming from_setup copied patched branch merge "
    "made_on is_replay"
    " targets base variables created siblings commands prepared_at ignored",
    history.TaskHistoryEntry: "action at by before after assignee why note handoff former "
    "fields forced rev"
    " task",
    discovery.HubInfo: "protocol origin pid process startedAt features mcp tokenFile store",
    radar.Comparison: "paths conflicts unchecked state read",
    radar.Sweep: "slices opened paths is_resting",
    last_seen.Reservation: "task holder globs session process lease",
    records.TaskRecord: "id where title status stage body priority labels author assignee created"
    " updated parent after past aliases number rev band source pr branch claim",
    records.ClaimRecord: "since minutes lapsed repository touches exclusive",
    said.MessageRecord: (
        "id at by where thread kind to reply_to subject body is_open request recipients"
    ),
    said.MailRequestRecord: "state deadline accepted_by task",
    said.NoticeRecord: "id at by where text expires",
    said.OperatorRequestRecord: (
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
    calls._Request: "machine project arguments tool_call position kind typed",
    calls._ClientInfo: "folder",
    hooks.ForwardedEvent: "host moment session cause subagent call_id can_speak was_continued "
    "is_here"
    " opens_pull_request prompt edits steps written pending context",
    hooks.MailPoll: "host session waiter take_back",
    broker_hooks.BrokeredEvent: "host moment session subagent can_speak cwd edits steps deadline",
    grounds.RepoState: "target deliver shared settings branch base head tree is_pushed taken absent"
    " warnings",
    evidence.MergeStatus: "outcome detail commit seconds authored",
    records.ParsedBoard: "format path records skipped warnings talk tombstones store workflow saved"
    " missing_blocks claims_waiting mapped missing allows_secrets",
    records.Tombstone: "id created at",
    records.ImportIssue: "code reason id where",
    importing.ImportCounts: "created updated unchanged others statuses",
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
    kinds = (said.MessageRecord, said.NoticeRecord, said.OperatorRequestRecord)
    tags = [(info.tag_field, info.tag) for info in msgspec.inspect.multi_type_info(kinds)]
    assert tags == [("type", "message"), ("type", "notice"), ("type", "petition")]
