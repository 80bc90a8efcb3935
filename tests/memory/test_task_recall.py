import subprocess
import sys
from contextlib import closing

from support.memory import write
from treadle.memory import task_recall
from treadle.operations.core.executor import Executor

QUERY = "Fix invoice rounding\nDecide whether invoice totals use banker's rounding."
ROUNDING = "Invoice rounding uses banker's rounding"
FIND_IN_NEW_PROCESS = """
import sys
from treadle.operations.core.executor import Executor
board = Executor(".").board
from treadle.memory import task_recall
print(task_recall.find(board, "invoices"), "treadle.memory.indexing.index" in sys.modules)
"""


def find(world, query=QUERY):
    with closing(Executor(str(world.repo))) as executor:
        return task_recall.find(executor.board, query)


def test_a_single_entry_matches_filtered_and_with_its_files_checked(world):
    ref = write(world.client("ann"), ROUNDING, "See /etc/tax/rates.conf", files=["src/cart.py"])
    (found,) = find(world)
    assert (found.ref, found.type, found.summary) == (ref, "note", ROUNDING)
    assert (found.text, found.is_pinned, found.is_stale) == ("See [path withheld]", False, False)
    world.write("src/cart.py", "changed\n")
    assert find(world)[0].is_stale
    assert find(world, "Upgrade the linter") == []


def test_pins_come_first_once_and_even_without_automatic_recall(local, notes):
    match = notes.add(ROUNDING, "Half to even. " * 500)
    rule = notes.add("House rule", "Add a changelog line.", pinned_by="operator")
    both = notes.add(f"{ROUNDING} everywhere", pinned_by="operator")
    notes.add(f"{ROUNDING} there", pinned_by="operator", project_id="billing")
    found = find(local)
    assert [(m.ref, m.is_pinned) for m in found] == [(rule, True), (both, True), (match, False)]
    assert (len(found[2].text), found[2].text[-1]) == (1_501, "…")
    (local.home / "config.toml").write_text("[memory]\nauto = false\n")
    assert [m.ref for m in find(local)] == [rule, both]


def test_an_unreadable_folder_gives_nothing(local, monkeypatch):
    monkeypatch.setenv("FABRIC_DIR", str(local.repo / "README.md"))
    assert find(local) == []


def test_no_index_is_loaded_without_memory(local):
    command = [sys.executable, "-c", FIND_IN_NEW_PROCESS]
    done = subprocess.run(command, capture_output=True, text=True, cwd=local.repo)
    assert done.stdout == "[] False\n", done.stderr


def test_a_hub_makes_no_client_call_to_check_files(local, monkeypatch):
    ref = write(local.client(), ROUNDING, files=["src/cart.py"], pin=True)
    with closing(Executor(str(local.repo))) as executor:
        board = executor.board
        monkeypatch.setattr(board.context.client, "is_remote", True)
        monkeypatch.setattr(board.context.client, "call", None)
        (found,) = task_recall.find(board, QUERY)
    assert (found.ref, found.is_pinned, found.is_stale) == (ref, True, None)
