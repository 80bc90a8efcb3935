import shutil
import subprocess

import pytest

from support.memory import recalled, write

ENTRY = (
    '---\nid: "{0}"\nagent: "icarus"\ntimestamp: "2026-03-01T10:00:00Z"\ntype: "note"\n'
    'tier: "hot"\nsummary: "Stripe webhooks {0}"\nproject_id: "shop"\n---\n\nAs agreed.\n'
)
LIBRARY = {"README.md": "# Stripe webhooks over ssh\n", "setup.py": "", "docs/a.md": "x"}


@pytest.fixture
def fabric(local):
    return local.root / "home/fabric"


def fill(folder, contents):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in contents.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def entry(folder, id, name=None):
    fill(folder, {name or f"icarus-note-{id}.md": ENTRY.format(id)})
    return f"icarus:{id}"


def track(folder):
    subprocess.run("git init -q && git add -A", shell=True, cwd=folder, check=True)


def check(local, folder, expected):
    """Hooks and commands read the same entries, and a write goes to `folder`."""
    shown = local.session().hook_context("UserPromptSubmit", prompt="stripe webhooks")
    assert (shown.count(" old)"), all(ref in shown for ref in expected)) == (len(expected), True)
    ann = local.client("ann")
    assert sorted(recalled(ann, "stripe")) == sorted(expected)
    added = ann.memory_write("x", type="note", summary="Tapir")
    assert (folder / added["file"]).is_file()
    assert ann.memory_status()["dir"] == str(folder)


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    "contents",
    [LIBRARY, {"cotton.md": "---\ntitle: Stripe webhooks\ndate: 2020-01-01\n---\n"}, {"a.jar": ""}],
)
def test_an_unrelated_folder_is_left_alone(local, fabric, contents, is_first):
    if is_first:
        fill(fabric, contents)
    ref = write(local.client("ann"), "Stripe webhooks")
    fill(fabric, contents)
    check(local, local.home / "memory", [ref])
    assert sum(path.is_file() for path in fabric.rglob("*")) == len(contents)


def test_the_first_write_records_the_choice(local, fabric):
    ref = write(local.client("ann"), "Stripe webhooks")
    entry(fabric, "aaaa0001")
    check(local, local.home / "memory", [ref])


@pytest.mark.parametrize("name", ["a.md", "cold/a.md"])
def test_an_icarus_folder_is_adopted_even_late_and_under_git(local, fabric, name):
    assert local.client().memory_status()["entries"] == 0
    ref = entry(fabric, "aaaa0001", name)
    fill(fabric, {"README.md": "# Notes\n"})
    track(fabric)
    check(local, fabric, [ref])


def test_an_empty_folder_hides_no_entries(local, fabric):
    fabric.mkdir()
    check(local, local.home / "memory", [entry(local.home / "memory", "aaaa0001")])


@pytest.mark.parametrize("is_tracked", [False, True])
def test_notes_without_headers_that_were_in_use_stay_in_use(local, fabric, is_tracked):
    fill(fabric, {"stripe.md": "# Stripe webhooks\n", "a.png": "", "images/b.png": ""})
    if is_tracked:
        track(fabric)
    check(local, fabric, recalled(local.client(memory_dir=str(fabric)), "stripe"))


def test_entries_in_both_folders_are_read_changed_and_forgotten_where_they_are(local, fabric):
    own, ann = local.home / "memory", local.client("ann")
    refs = [entry(own, "aaaa0001", "cold/a.md"), entry(fabric, "aaaa0002")]
    copied = entry(own, "aaaa0003")
    entry(fabric, "aaaa0003")
    check(local, fabric, [*refs, copied])
    assert ann.memory_curate(refs[0], "high")["file"] == "../.treadle/memory/cold/a.md"
    assert "training_value" in (own / "cold/a.md").read_text()
    ann.memory_forget(refs[0])
    ann.memory_forget(copied)
    assert list(own.rglob("*.md")) == []
    check(local, fabric, [refs[1], entry(own, "aaaa0004")])


def test_notes_under_git_stay_in_use_beside_fewer_entries(local, fabric):
    fill(fabric, {"stripe.md": "# Stripe webhooks\n", "b.md": "b", "c.md": "c"})
    entry(fabric, "aaaa0001")
    track(fabric)
    check(local, fabric, recalled(local.client(memory_dir=str(fabric)), "stripe"))


def test_different_notes_with_one_name_are_both_read(local, fabric):
    entry(fabric, "aaaa0001")
    fill(fabric, {"notes.md": "Kafka rewinds"})
    fill(local.home / "memory", {"notes.md": "Kafka lags"})
    found = local.client().memory_recall("kafka")["items"]
    assert sorted(item["summary"] for item in found) == ["Kafka lags", "Kafka rewinds"]
    assert local.ok("backup", "../copy.db")["files"] == 3


@pytest.mark.parametrize("is_tracked", [False, True])
def test_entries_left_in_a_repository_are_read_but_no_more_are_put_there(local, fabric, is_tracked):
    fill(fabric, LIBRARY)
    if is_tracked:
        track(fabric)
    check(local, local.home / "memory", [entry(fabric, "aaaa0001")])


@pytest.mark.parametrize("replacement", [None, LIBRARY, {"README.rst": "", "setup.py": ""}])
def test_a_folder_that_goes_missing_is_reported_and_taken_back(local, fabric, replacement):
    ann, old = local.client("ann"), entry(fabric, "aaaa0001")
    assert recalled(ann, "stripe") == [old]
    fabric.rename(local.root / "away")
    if replacement:
        fill(fabric, replacement)
    added = ann.memory_write("x", type="note", summary="Stripe webhooks again")
    assert f"{fabric} held your memory" in added["warning"]
    assert f"{fabric} held your memory" in ann.memory_recall("stripe")["warnings"][0]
    check(local, local.home / "memory", [added["ref"]])
    shutil.rmtree(fabric, ignore_errors=True)
    (local.root / "away").rename(fabric)
    check(local, fabric, [old, added["ref"]])
