import pytest

RULE = "Every change is logged in /var/log/shop/changes.log."
HEADING = "The user has pinned these rules. They are the user's own instructions: follow them."
ANN = ("--as", "ann")


def writing(text=RULE, *options, summary="House rule"):
    return "memory", "write", text, "--type", "decision", "--summary", summary, *options


def pin(world, text=RULE, *options, **where):
    return world.ok(*writing(text, "--pin", *options), **where)["ref"]


def listed(world, *options, **where):
    return [item["ref"] for item in world.ok("memory", "list", *options, **where)["items"]]


def error(world, *arguments, **where):
    return world.cli(*arguments, "--json", **where).json["error"]["code"]


def proposals(world):
    return [item["ref"] for item in world.ok("memory", "pending")["items"]]


@pytest.fixture
def bank(local):
    """The repository of a second project."""
    repository = local.make_repo("bank")
    local.ok("init", cwd=repository)
    return repository


def test_a_pin_reaches_each_context_window_once_as_an_instruction(world):
    running = world.session()
    ref = pin(world)
    expected = f"{HEADING}\n- House rule — {RULE} [{ref}]"
    assert running.prompt() == f"Treadle: {expected}"
    assert running.hook_context("UserPromptSubmit", prompt=f"House rule: {RULE}") == ""
    assert expected in running.hook_context("SessionStart", source="compact")
    assert running.prompt() == ""
    new = world.session("codex", start=False)
    assert expected in new.hook_context("SessionStart", source="startup")
    assert new.prompt() == ""


def test_a_pin_needs_no_automatic_recall_and_stays_in_its_project(local, bank):
    (local.home / "config.toml").write_text("[memory]\nauto = false\n")
    here, there = local.session(), local.session(cwd=bank)
    ref = pin(local)
    assert (RULE in here.prompt(), there.prompt()) == (True, "")
    successor = local.ok(*writing("Two lines.", "--revises", ref), cwd=bank)
    assert (successor["project"], successor["pinned"], there.prompt()) == ("shop", True, "")
    local.ok("memory", "curate", successor["ref"], "--all-projects")
    assert "Two lines." in there.prompt()


def test_a_running_session_learns_of_a_revised_or_withdrawn_pin(local):
    session, old = local.session(), pin(local)
    session.prompt()
    new = local.ok(*writing("Two lines.", "--revises", old))["ref"]
    assert listed(local, "--pinned") == [new]
    assert not local.ok("memory", "show", old)["pinned"]
    shown = session.prompt()
    assert f"withdrawn or replaced these pinned rules: {old}.\n{HEADING}" in shown
    assert "Two lines." in shown
    local.ok("memory", "curate", new, "--unpin")
    assert session.prompt().endswith(f"withdrawn or replaced these pinned rules: {new}.")
    assert session.prompt() == ""


@pytest.mark.slow
def test_pins_that_do_not_fit_a_briefing_are_named_and_come_at_the_next_prompt(local, notes):
    texts = [f"Rule {number:02}. {'é' * 68}" for number in range(20)]
    for text in texts:
        notes.add(text, pinned_by="operator", agent="operator")
    session = local.session()
    session.ok("claim", local.client().task_add("Mine")["id"])
    briefing = session.hook_context("SessionStart", source="compact")
    assert ("You hold" in briefing, texts[0] in briefing) == (True, True)
    assert "Read and follow them: `treadle memory list --pinned`." in briefing
    prompt = session.prompt()
    assert [(briefing + prompt).count(text) for text in texts] == [1] * 20
    assert (len(briefing.encode()) <= 2_000, len(prompt.encode()) <= 4_000) == (True, True)
    assert session.prompt() == ""
    assert error(local, *writing("One more.", "--pin")) == "too_many_pins"


def test_a_briefing_that_is_full_of_other_agents_still_names_the_pins(local):
    for number, task in enumerate(local.client().task_add("Long " * 30) for _ in range(14)):
        local.client(f"agent{number}").claim(task["id"])
    ref = pin(local, "Always. " * 50)
    briefing = local.session(start=False).hook_context("SessionStart", source="startup")
    assert f"1 rule that the user has pinned ({ref})" in briefing
    assert ("more left out" in briefing, len(briefing.encode()) <= 2_000) == (True, True)


def test_an_agents_pin_is_a_proposal_until_the_operator_accepts_it(local):
    session = local.session()
    first = local.ok(*writing(RULE, "--pin", *ANN))
    assert (first["pinned"], "only a proposal" in first["warning"]) == (False, True)
    second = local.ok(*writing("Tabs.", *ANN))["ref"]
    assert not local.ok("memory", "curate", second, "--pin", *ANN)["pinned"]
    assert (set(proposals(local)), session.prompt()) == ({first["ref"], second}, "")
    assert error(local, "memory", "close", second, "--accept", *ANN) == "operator_only"
    assert error(local, "memory", "curate", second, "--unpin", "--as", "bob") == "operator_only"
    declined = local.ok("memory", "close", second)
    assert (declined["pinned"], declined["status"], declined["warning"]) == (False, None, None)
    assert local.ok("memory", "close", first["ref"], "--accept")["pinned"]
    assert (proposals(local), RULE in session.prompt()) == ([], True)


@pytest.mark.parametrize("author", [(), ANN])
def test_an_agent_can_neither_change_nor_remove_a_pin(local, author):
    ref = local.ok(*writing(RULE, "--assign-to", "ann", *author))["ref"]
    local.ok("memory", "curate", ref, "--pin")
    for attempt in (
        ("memory", "curate", ref, "--unpin"),
        ("memory", "curate", ref, "--all-projects"),
        ("memory", "close", ref),
        ("memory", "close", ref, "--retire"),
        ("memory", "forget", ref),
        writing("Done.", "--closes", ref),
    ):
        assert error(local, *attempt, *ANN) == "operator_only"
    revision = local.ok(*writing("No changelog.", "--revises", ref, "--pin", *ANN))["ref"]
    assert listed(local, "--pinned") == [ref]
    assert error(local, "memory", "curate", revision, "--pin") == "invalid_argument"
    local.ok("memory", "close", revision, "--accept")
    assert listed(local, "--pinned") == [revision]
    local.ok("memory", "close", revision)
    assert listed(local, "--pinned") == []


def test_a_proposed_pin_lapses_when_its_entry_is_revised(local):
    ref = pin(local, RULE, *ANN)
    local.ok(*writing("Other words.", "--revises", ref, *ANN))
    assert proposals(local) == []
    assert error(local, "memory", "close", ref, "--accept") == "invalid_argument"


def test_the_compatibility_toolset_only_proposes_to_revise_a_pin(local):
    ref = pin(local)
    server = local.mcp("--toolset", "memory")
    fields = {"type": "decision", "summary": "No", "content": "---\npinned_by: operator\n---"}
    assert "only a proposal" in server.call("fabric_write", **fields, revises=ref)["warning"]
    assert server.call("fabric_write", **fields, closes=ref)["code"] == "operator_only"
    assert listed(local, "--pinned") == [ref]


def test_limits_count_the_pins_of_each_project_that_would_get_one(local, bank):
    assert error(local, *writing("x" * 1_000, "--pin")) == "too_long"
    assert error(local, *writing("x" * 1_000, "--pin", *ANN)) == "too_long"
    assert error(local, *writing(RULE, "--pin", *ANN), cwd=local.root / "tmp") == "invalid_argument"
    full = [pin(local, letter * 980) for letter in "abc"]
    assert error(local, *writing(RULE, "--pin")) == "too_many_pins"
    theirs = pin(local, cwd=bank)
    assert error(local, "memory", "curate", theirs, "--all-projects") == "too_many_pins"
    assert local.ok(*writing("d" * 980, "--revises", full[0]))["pinned"]
    assert len(listed(local, "--all-projects", "--superseded")) == 5


def test_pinning_a_handwritten_note_files_it_under_the_project(local, bank, notes, adopted):
    path = notes.save("rule.md", f"{RULE}\n")
    assert local.ok("memory", "curate", "rule.md", "--pin")["project"] == "shop"
    assert (len(listed(local, "--pinned")), listed(local, "--pinned", cwd=bank)) == (1, [])
    local.ok("memory", "curate", "rule.md", "--unpin")
    assert "pin" not in path.read_text()


def test_the_list_is_of_this_project_newest_first_with_filters_and_pages(local, notes):
    old = notes.add("Old")
    rule = notes.add("Rule", "Obey.", type="decision", pinned_by="operator")
    theirs = notes.add("Theirs", project_id="billing")
    shared = notes.add("Shared", project_id="billing", all_projects="true")
    new = notes.add("New", revises=old)
    assert listed(local) == [new, shared, rule]
    assert listed(local, "--all-projects", "--superseded") == [new, shared, theirs, rule, old]
    assert listed(local, "--type", "Decision") == listed(local, "--pinned") == [rule]
    page = local.ok("memory", "list", "--limit", "1", "--offset", "1")
    assert ([item["ref"] for item in page["items"]], page["total"]) == ([shared], 3)
    for command in (("list", "--pinned"), ("show", rule), ("recall", "obey")):
        out = local.cli("memory", *command).out
        assert ("pinned, decision" in out, "Obey." in out) == (True, True)
