"""Claude Code's own memory folder, read as it is."""

import pytest

from support.memory import recalled

SUMMARY = "Never deploy: not on a Friday"
TYPES = [
    "type: feedback\noriginSessionId: 5dba77bc",
    "metadata: \n  node_type: memory\n  type: feedback\n  originSessionId: 5dba77bc",
    "metadata: {node_type: memory, type: feedback}",
]
INDEX = f"# Memory Index\n\n## Rules\n- [Freeze [all]](feedback_freeze.md) — {SUMMARY}\n"

pytestmark = pytest.mark.usefixtures("adopted")


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_file_is_an_entry_and_the_index_is_none(local, ann, notes, kind, mark, newline):
    text = f'---\nname: storefront-freeze\ndescription: "{SUMMARY}"\n{kind}\n---\n\nOne.\nTwo.\n'
    for name, content in {"feedback_freeze.md": text, "MEMORY.md": INDEX}.items():
        notes.save(name, mark + content.replace("\n", newline))
    found = ann.memory_recall("deploy Friday")
    (entry,) = found["items"]
    assert (entry["summary"], entry["type"], entry["body"]) == (SUMMARY, "feedback", "One.\nTwo.")
    assert (found["warnings"], ann.memory_status()["entries"]) == ([], 1)
    assert recalled(ann, "storefront") == [entry["ref"]]
    said = local.session().hook_context(
        "UserPromptSubmit", prompt="deploy the storefront on Friday"
    )
    shown = local.cli("memory", "show", entry["ref"]).out + local.cli("memory", "search", "e").out
    assert (SUMMARY in said, "\r" in said + shown, "\\r" in said + shown) == (True, False, False)
    assert ann.memory_curate(entry["ref"], "high")["type"] == "feedback"


def test_notes_in_the_index_a_long_description_and_the_time_are_kept(ann, notes):
    notes.save("MEMORY.md", f"{INDEX}- Use pnpm, see [why](https://example.com/a.md)\n")
    description = "description: >-\n  " + "Long. " * 100 + "\n  quokka\n"
    notes.save("a.md", f"---\n{description}metadata:\n  modified: 2026-10-25T17:21:10.346Z\n---\n")
    assert recalled(ann, "Friday") == []
    assert ann.memory_recall("pnpm")["items"][0]["file"] == "MEMORY.md"
    (entry,) = ann.memory_recall("quokka")["items"]
    assert (entry["body"][-6:], entry["at"][:19]) == ("quokka", "2026-10-25T17:21:10")
