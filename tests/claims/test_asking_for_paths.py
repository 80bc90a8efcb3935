"""A refused edit offers to ask for that file, and not for the whole task."""


def test_an_agent_asks_for_a_file_and_hears_when_it_is_free(world):
    holder, asker, (task,) = world.session(), world.session(), world.add()
    holder.ok("claim", task, "--touch", "src/**", "--exclusive")
    is_allowed, refusal = asker.edit("src/cart.py")
    assert not is_allowed
    assert f'claim(task="{task}", ask=true, touches=["src/cart.py"])' in refusal
    for _ in range(2):
        asked = asker.cli("--json", "claim", task, "--ask", "--touch", "src/cart.py")
        assert (asked.status, asked.json["error"]["code"]) == (3, "held")
    heard = holder.prompt()
    assert (heard.count("asks to edit «src/cart.py»"), "hand over" in heard) == (1, False)
    holder.ok("claim", task, "--touch", "src/auth/**")
    assert "try your edit again" in asker.prompt()
    assert asker.edit("src/cart.py")[0]


def test_asking_for_a_file_that_is_free_does_not_ask_for_the_task(local):
    holder, asker, (task,) = local.session(), local.session(), local.add()
    holder.ok("claim", task, "--touch", "src/auth/**", "--exclusive")
    asked = asker.cli("--json", "claim", task, "--ask", "--touch", "src/cart.py")
    assert (asked.json["error"]["code"], holder.prompt()) == ("not_reserved", "")
