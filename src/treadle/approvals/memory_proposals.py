"""Agents' proposals to revise or pin memory entries, as items that wait for the operator."""

from collections.abc import Iterator

from treadle.approvals.waiting_items import WaitingItem
from treadle.memory import pending
from treadle.memory.entries import Entry
from treadle.memory.indexing.index import Index
from treadle.platform.system import shell_command

_MAX_RULE_LENGTH = 1_000


def _item(entry: Entry, by: str, text: str) -> WaitingItem:
    decline = f"treadle memory close {shell_command([entry.ref])}"
    text = f"{text}\nTo decline: {decline}"
    return WaitingItem(pending.PROPOSAL, entry.ref, entry.at, by, text, f"{decline} --accept")


def _describe_rule(entry: Entry) -> str:
    """Return where a pin would apply, and all the words that it would make the operator's."""
    where = "all projects" if entry.is_for_all_projects else entry.project or "this project"
    return f"for {where}: {entry.full_text[:_MAX_RULE_LENGTH]}"


def _revisions(index: Index) -> Iterator[WaitingItem]:
    for row, old in pending.find_proposals(index):
        for _, entry in index.read_entries([row]):
            if old["has_pin"] or entry.pin_proposer:
                text = f"To replace {old['ref']} with a pinned rule {_describe_rule(entry)}"
            else:
                text = f"To replace {old['ref']} with: {entry.summary}"
            yield _item(entry, entry.agent, text)


def list_items(index: Index) -> list[WaitingItem]:
    """Return the proposed revisions of the operator's entries, and then the proposed pins."""
    pins = [
        _item(entry, entry.pin_proposer, f"To pin a rule {_describe_rule(entry)}")
        for _, entry in index.read_entries(pending.find_proposed_pins(index))
    ]
    return [*_revisions(index), *pins]
