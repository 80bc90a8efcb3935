"""Memory is shown automatically only to its own project."""

from contextlib import closing

import pytest

from support.memory import recalled, refs, write
from treadle.errors import Refused
from treadle.operations.core.executor import Executor
from treadle.runs.account import TaskAccount
from treadle.runs.planning import context

KAFKA = "Kafka consumer offsets rewind after a rebalance"


def project(world, name):
    repository = world.make_repo(name)
    world.client(folder=repository).init()
    return repository


def shown_to(world, folder=None):
    return world.session(cwd=folder).hook_context("UserPromptSubmit", prompt=KAFKA)


def test_another_projects_entry_comes_only_when_asked_for(world, notes):
    other = project(world, "billing")
    theirs = write(world.client("ann"), KAFKA)
    ann = world.client("ann", other)
    assert (theirs in shown_to(world), shown_to(world, other)) == (True, "")
    assert (recalled(ann, KAFKA), recalled(ann, KAFKA, auto=True)) == ([theirs], [])
    brief = ann.memory_brief()
    assert brief["mine"]["entries"] == brief["others"]["entries"] == []
    own = write(ann, KAFKA, "Ours.")
    assert recalled(ann, KAFKA) == [own, theirs]


def test_other_projects_entries_crowd_out_none_of_ours(local, notes):
    own = notes.add("About offsets", f"{KAFKA}. " + "Then more. " * 50)
    for number in range(200):
        notes.add(f"{KAFKA} {number}", project_id="billing")
    said = shown_to(local)
    assert (own in said, said.count(" old")) == (True, 1)


def test_a_successor_in_another_project_stays_there(local, ann):
    bob = local.client("bob", project(local, "billing"))
    added = bob.memory_write("x", type="note", summary="Secret", revises=write(ann, KAFKA))
    assert ("is filed under shop" in added["warning"], shown_to(local)) == (True, "")


def test_a_successor_written_outside_any_repository_keeps_the_project(local, ann):
    successor = write(local.client("ann", local.root / "home"), KAFKA, revises=write(ann, KAFKA))
    assert (successor in shown_to(local), shown_to(local, project(local, "billing"))) == (True, "")


def test_an_entry_for_all_goes_everywhere_until_the_mark_is_taken_off(local, ann):
    other = project(local, "billing")
    command = ("memory", "write", "x", "--type", "trap", "--summary", KAFKA, "--file", "README.md")
    first = local.ok(*command, "--all-projects", "--as", "ann")
    assert first["header"]["all_projects"] == "true"
    assert "from the project «shop»" in shown_to(local, other)
    assert first["ref"] in local.session(cwd=other).edit("README.md")[1]
    second = write(ann, f"{KAFKA} too", revises=first["ref"])
    local.ok("memory", "curate", second, "high")
    assert second in shown_to(local, other)
    local.ok("memory", "curate", second, "--own-project")
    assert shown_to(local, other) == ""
    with pytest.raises(Refused):
        ann.memory_curate(write(local.client(), "The operator's"), all_projects=True)


def test_an_entry_of_no_project_comes_only_where_it_can_be_no_others(local, notes):
    notes.add(f"{KAFKA} at home", project_id="unknown")
    by_hand = notes.add(KAFKA, project_id="", type="trap", artifact_paths="[README.md]")
    assert (by_hand in shown_to(local), shown_to(local).count(" old")) == (True, 1)
    other = project(local, "billing")
    assert shown_to(local) == shown_to(local, other) == local.session().edit("README.md")[1] == ""
    local.write(".treadle/config.toml", '[memory]\ndir = "~/fabric"')
    assert (by_hand in shown_to(local), shown_to(local, other)) == (True, "")


@pytest.mark.parametrize("is_repository", [True, False])
def test_what_was_written_before_init_goes_to_no_namesake(local, notes, is_repository):
    theirs = local.root / "client/api"
    local.make_repo("client/api") if is_repository else theirs.mkdir(parents=True)
    write(local.client("ann", theirs), KAFKA)
    ours = local.make_repo("api")
    own = write(local.client("ann", ours), KAFKA, "Ours.")
    local.client(folder=ours).init()
    said = shown_to(local, ours)
    assert (own in said, said.count(" old")) == (True, 1)


def test_a_repositorys_name_that_two_projects_have_is_neithers(local, notes):
    ref, first = notes.add(KAFKA, project_id="api"), local.make_repo("acme/api")
    local.ok("init", "--id", "acme", cwd=first)
    assert ref in shown_to(local, first)
    local.ok("init", "--id", "globex", cwd=(second := local.make_repo("globex/api")))
    assert shown_to(local, first) == shown_to(local, second) == ""


def test_another_projects_handoff_is_announced_only_to_the_session_that_it_names(local, notes):
    (local.home / "config.toml").write_text('[memory]\nagent = "sam"\n')
    session = local.session()
    ref = notes.add("Theirs", status="open", assigned_to="sam", project_id="billing")
    assert (session.prompt(), refs(local.client().memory_pending())) == ("", [ref])
    notes.add("For you", status="open", assigned_to="claude-1", project_id="billing")
    assert "1 handoff" in session.prompt()


def test_a_runs_prompt_holds_no_other_projects_entry(local, ann):
    theirs = write(local.client("bob", project(local, "billing")), KAFKA, "Theirs.")
    own, (task,) = write(ann, KAFKA), local.add(body=KAFKA)
    with closing(Executor(str(local.repo))) as executor:
        board = executor.open_board(writes=False)
        told = context.build(board, TaskAccount(board, board.get(task)))
    assert (own in told, theirs in told) == (True, False)
