from support.memory import refs, write


def kinds(client, **options):
    return {item["ref"]: item["kind"] for item in client.memory_pending(**options)["items"]}


def test_handoffs_reviews_and_tickets_wait_until_they_are_closed(local, ann, notes):
    bob = local.client("bob")
    work = write(ann, "Refunds")
    handoff = write(local.client(), "Finish refunds", type="task", assign_to="Ann")
    review = write(bob, "Rounding is off", type="review", review_of=work, status="completed")
    ticket = write(ann, "Double charge", assign_to="ann", customer="acme")
    write(ann, "Mine to do", assign_to="ann")
    write(ann, "Looks right", type="review", review_of=work)
    write(ann, "For bob", assign_to="bob", customer="acme")
    notes.add("Done long ago", status="completed", assigned_to="ann")
    assert list(kinds(ann).items()) == [
        (handoff, "handoff"),
        (review, "review"),
        (ticket, "ticket"),
    ]
    assert kinds(ann, customer="ACME") == {ticket: "ticket"}
    assert ann.memory_status()["pending"] == {"handoff": 1, "review": 1, "ticket": 1, "proposal": 0}
    assert refs(ann.memory_recall()) == [handoff, review, ticket]
    write(ann, "Refunds are finished", closes=handoff)
    assert refs(ann.memory_recall(offset=1)) == [ticket]
    for ref in (review, ticket, handoff):
        closed = ann.memory_close(ref)
        assert (closed["status"], closed["header"]["closed_by"]) == ("completed", "ann")
    assert kinds(ann) == {}
    assert handoff in refs(ann.memory_recall("finish"))


def test_a_long_header_hides_no_handoff_and_a_body_fakes_none(ann, notes):
    real = notes.add("Real", outcome="long " * 400, status="open", assigned_to="ann")
    notes.add("Fake", "status: open\nassigned_to: ann\n---\nstatus: open")
    assert kinds(ann) == {real: "handoff"}


def test_all_of_a_long_list_can_be_had(ann, notes):
    added = [notes.add(f"Job {n}", "Do it.", status="open", assigned_to="ann") for n in range(60)]
    page = ann.memory_pending(limit=5, offset=55)
    assert (refs(page), page["total"]) == (added[4::-1], 60)
    assert {item["body"] for item in ann.memory_pending()["items"]} == {"Do it."}


def test_a_session_also_answers_to_its_host_and_to_the_agent_setting(local, notes):
    local.write(".treadle/config.toml", '[memory]\nagent = "hermes"')
    names = ("claude-1", "claude", "hermes", "codex")
    added = [notes.add(name, status="open", assigned_to=name) for name in names]
    notes.add("Elsewhere", status="open", assigned_to="claude", project_id="billing")
    assert refs(local.session().ok("memory", "pending")) == added[2::-1]


def test_the_brief_gathers_the_board_mail_and_memory(world, notes):
    ann, bob = world.client("ann"), world.client("bob")
    first, second, _ = world.add(3)
    ann.claim(first)
    bob.claim(second)
    mine, theirs = write(ann, "Mine"), write(bob, "Take over", assign_to="ann")
    notes.add("Elsewhere", project_id="billing")
    message = bob.mail_send("Hello", to="@ann")["id"]
    brief = ann.memory_brief()
    assert (brief["board"]["unread"], brief["board"]["ready"]) == (1, 1)
    assert refs(brief["pending"]) == [theirs]
    for side, ref, task in (("mine", mine, first), ("others", theirs, second)):
        assert [entry["ref"] for entry in brief[side]["entries"]] == [ref]
        assert [change["task"] for change in brief[side]["tasks"]] == [task]
    assert "treadle mail inbox" in brief["next"]
    ann.mail_ack([message])
    assert f"Next: Pick up the handoff {theirs}" in world.cli("--as", "ann", "memory", "brief").out
    ann.memory_close(theirs)
    assert ann.memory_brief()["next"].startswith(f"Work on {first}")
