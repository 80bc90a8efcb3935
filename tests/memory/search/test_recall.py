import json

import pytest

from support.memory import recalled, refs, write
from support.world import refused


def test_the_best_match_is_first_and_an_unrelated_query_finds_nothing(ann):
    write(ann, "Invoices are numbered by year", "The webhook sends them on.", assign_to="ann")
    best = write(ann, "Stripe webhooks need the raw body", "The signature covers its bytes.")
    assert recalled(ann, "stripe webhook signature")[0] == best
    assert len(recalled(ann, "stripe webhook signature")) == 2
    for query in ("quantum knitting", "the of and", '" * NEAR( -', "'; DROP TABLE entries"):
        assert ann.memory_recall(query) == {"items": [], "total": 0, "warnings": []}


def test_identifiers_accents_and_other_scripts(ann):
    texts = {
        "invoice totals": "parseInvoiceTotals rounds twice",
        "creme brulee": "La crème brûlée est prête",
        "МИГРАЦИЯ": "Миграция базы данных сломана",
        "连接池": "数据库连接池已满",
    }
    written = {query: write(ann, summary) for query, summary in texts.items()}
    assert {query: recalled(ann, query) for query in texts} == {q: [r] for q, r in written.items()}


def test_long_entries_are_cut_to_the_budget_and_none_is_dropped(local, ann):
    long = [write(ann, f"Zebra {n}", f'{n} "stripe"\n' * 4_000) for n in range(6)]
    short = write(ann, "Zebra herd", "Zebra herd, whole.")
    found = ann.memory_recall("zebra herd")
    assert (len(found["items"]), found["items"][0]["ref"]) == (5, short)
    assert [item["cut"] for item in found["items"]] == [False, True, True, True, True]
    assert 7_800 < len(json.dumps(found["items"], separators=(",", ":"))) <= 8_000
    assert recalled(ann, "zebra", limit=7)[5:] == recalled(ann, "zebra", offset=5) != []
    assert len(ann.memory_show(long[0])["body"]) == len(
        ann.memory_recall(long[0])["items"][0]["body"]
    )
    assert not ann.memory_show(long[0])["cut"]
    local.write(".treadle/config.toml", "[memory]\nmax_results = 2\nmax_tokens = 50\n")
    texts = [[item["summary"], item["body"]] for item in ann.memory_recall("stripe")["items"]]
    assert (len(texts), all(map(all, texts)), len(str(texts)) < 200) == (2, True, True)


def test_duplicates_show_once_and_a_shared_opening_is_no_duplicate(ann, notes):
    twins = [notes.add("Zebra zebra", "Same  text.", agent=f"a{n}") for n in range(70)]
    opening = "This zebra session was started by the nightly job, as always. "
    others = [notes.add("Night", opening + ending) for ending in ("It failed.", "It passed.")]
    found = recalled(ann, "zebra")
    assert (found[0], sorted(found[1:])) == (twins[-1], others)


def test_everyday_words_are_enough_only_when_the_entry_echoes_the_prompt(ann):
    ref = write(ann, "Never commit directly to main", "The main branch takes pull requests.")
    assert recalled(ann, "can I commit directly to the main branch?", auto=True) == [ref]
    assert recalled(ann, "commit this on a new branch", auto=True) == []


def test_curating_moves_an_entry_up_or_down(ann):
    first, second = write(ann, "Zebra one"), write(ann, "Zebra two")
    ann.memory_curate(first, "high")
    assert recalled(ann, "zebra") == [first, second]
    ann.memory_curate(first, "low")
    assert recalled(ann, "zebra") == [second, first]


def test_a_revised_entry_is_superseded_by_its_revision_even_for_its_own_words(ann, notes):
    old = write(ann, "Sessions live in Redis", assign_to="ann", customer="acme")
    before = notes.contents()
    new = write(ann, "Sessions live in Postgres", revises=old[:8])
    newest = write(ann, "Logins are stateless", revises=new)
    assert recalled(ann, "redis") == recalled(ann, "sessions logins") == [newest]
    assert ann.memory_show(old)["warning"] == f"has given way to {newest}"
    assert ann.memory_show(new)["header"] == {"revises": old}
    assert refs(ann.memory_pending()) == []
    assert notes.contents().items() >= before.items()
    ann.memory_forget(newest)
    assert recalled(ann, "redis") == [new]
    ann.memory_close(new, retire=True)
    assert recalled(ann, "sessions") == []
    assert refs(ann.memory_search("redis")) == [old]


def test_entries_that_revise_each_other_are_not_all_hidden(ann, notes):
    notes.add("Zebra one", revises="icarus:00000002")
    newer = notes.add("Zebra two", revises="icarus:00000001")
    notes.add("Zebra wrong", status="superseded")
    assert recalled(ann, "zebra") == [newer]


@pytest.mark.parametrize("setting", ["", '[memory]\nagent = "sam"'])
def test_an_agent_can_only_propose_to_retire_the_operators_entry(local, ann, setting):
    local.write(".treadle/config.toml", setting)
    operator = local.client()
    rule = write(operator, "Deploy on Mondays")
    assert rule.startswith("sam:" if setting else "operator:")
    proposal = ann.memory_write("x", type="note", summary="Deploy daily", revises=rule)
    assert "only a proposal" in proposal["warning"]
    assert recalled(ann, "mondays") == [rule]
    for attempt in (
        ann.memory_forget,
        ann.memory_close,
        lambda r: ann.memory_close(r, retire=True),
    ):
        with refused("operator_only"):
            attempt(rule)
    with refused("operator_only"):
        ann.memory_close(proposal["ref"], accept=True)
    with refused("operator_only"):
        ann.memory_curate(rule, "low")
    declined, rival = (write(ann, f"Deploy {when}", revises=rule) for when in ("never", "late"))
    assert operator.memory_close(declined)["warning"] == "retired"
    assert sorted(refs(operator.memory_pending())) == sorted([proposal["ref"], rival])
    (need,) = (n for n in operator.waiting()["items"] if n["id"] == proposal["ref"])
    assert local.ok(*need["next"].split()[1:])["warning"] is None
    assert recalled(ann, "deploy mondays") == [proposal["ref"]]
    assert (refs(operator.memory_pending()), operator.waiting()["total"]) == ([], 0)


def test_all_that_an_agent_adds_to_the_operators_chain_is_a_proposal(local, ann):
    operator = local.client()
    first = write(ann, "Logs are plain")
    older = write(operator, "Logs are lines", revises=first)
    rule = write(operator, "Logs are JSON", revises=older)
    draft = write(ann, "Logs are XML", revises=rule)
    proposals = [write(ann, f"Logs like {ref}", revises=ref) for ref in (first, older, draft)]
    assert sorted(refs(operator.memory_pending())) == sorted(proposals)
    assert all(rule in ann.memory_show(ref)["warning"] for ref in proposals)
    assert recalled(ann, "plain") == recalled(ann, "lines") == [rule]
    ann.memory_curate(write(ann, "Logs are JSON"), "high")
    assert recalled(ann, "json") == [rule]
    amended = write(operator, "Logs are YAML", revises=draft)
    assert recalled(ann, "json", limit=9).count(amended) == 1
    assert ann.memory_show(rule)["warning"] == f"has given way to {amended}"


@pytest.mark.usefixtures("adopted")
def test_a_note_written_by_hand_is_the_operators(ann, notes):
    notes.save("rules.md", "Never deploy on Fridays.")
    ref = ann.memory_curate("rules.md", "high")["ref"]
    with refused("operator_only"):
        ann.memory_forget(ref)


def test_search_finds_exact_text_with_its_lines(ann, notes):
    notes.save("a.md", '---\nid: abcd\nsummary: "Caf\\u00e9 50%_off"\n---\n\nno\nCAFE\u0301 open\n')
    notes.add("Other", "x" * 500 + " 50%_off " + "y" * 500 + "\n50%_off" * 5)
    notes.add("Near", "50 percent off, cafe")
    (found,) = ann.memory_search("café")["items"]
    assert found["matches"] == [
        {"line": 3, "text": "summary: Café 50%_off"},
        {"line": 7, "text": "CAFE\u0301 open"},
    ]
    page = ann.memory_search("50%_OFF", limit=1, offset=1)
    texts = [match["text"] for match in page["items"][0]["matches"]]
    assert page["total"] == 2
    assert texts == [f"…{'x' * 99} 50%_off {'y' * 99}…", "50%_off", "50%_off"]


def test_credentials_stay_out_and_paths_are_made_relative(local, ann, notes):
    secret = "postgres://ann:hunter2x@db.example/shop"
    with refused("credential_found"):
        write(ann, "The database", secret)
    notes.add("Zebra", f"Connect to {secret}")
    shown = [ann.memory_recall("zebra"), ann.memory_search("connect"), ann.memory_brief()]
    assert json.dumps(shown).count("[secret withheld]") == 4
    assert "hunter2x" not in json.dumps(shown)
    entry = ann.memory_write(f"See {local.repo}/src/cart.py", type="note", summary="Cart")
    assert entry["body"] == "See src/cart.py"


def test_a_terminal_gets_inert_text_and_commands_that_are_safe_to_paste(blank, notes):
    notes.add("Zebra \x1b[2J", "\x1b]0;x\x07" + "long " * 3_000, agent="a; touch x")
    shown = blank.cli("memory", "recall", "zebra").out
    assert "\x1b" not in shown
    assert "`treadle memory show 'a; touch x:00000001'`" in shown
