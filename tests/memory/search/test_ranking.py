import sqlite3
from pathlib import Path

import pytest

from treadle.memory.search import ranking
from treadle.memory.search.ranking import Match

STRIPE = "Stripe webhooks must be verified against the raw body"
OTHERS = [
    "Run the tests with make test, never bare pytest",
    "Redis keys expire after 15 minutes",
    "Timestamps are stored in UTC",
    "Docker builds need BuildKit",
    "We chose SQS over Kafka for order events",
    "The checkout test is flaky on Safari",
    "CSV export needs a BOM for Excel",
    "Prices are integers in cents",
    "Never commit to main directly",
]
CHORES = (
    "Yesterday I redesigned the onboarding carousel and swapped the illustrations. Marketing would "
    "like another headline, a testimonial from the dentist and a bigger logo in the footer.\n"
)


def folder(*notes):
    """Numbered from 1. A note is a summary, or (summary, tags, body)."""
    db = sqlite3.connect(":memory:", isolation_level=None)
    for statement in ranking.SCHEMA:
        db.execute(statement)
    whole = [(note, [], "") if isinstance(note, str) else note for note in notes]
    ranking.add_entries(db, [(num, *note) for num, note in enumerate(whole, 1)])
    return db


def found(db, text, count=30):
    return [match.num for match in ranking.search(db, text, count)]


def confident(db, text):
    return [match.num for match in ranking.filter_confident(ranking.search(db, text, 30)[:5])]


def scores(db, text):
    return [(match.num, match.score, match.confidence) for match in ranking.search(db, text, 30)]


@pytest.mark.parametrize(
    ("note", "text"),
    [
        ("Run the tests first", "testing"),
        ("call getUserById", "user by id"),
        ("call getUserById", "getuserbyid"),
        ("call get_user_by_id", "getuserbyid"),
        ("the HTTPServer class", "server"),
        ("pass --dry-run", "dryRun"),
        ("see src/billing/invoice.py", "invoice"),
        ("log in with oauth2", "OAuth"),
        ("pinned to jackson-2.9.10", "v2.9"),
        ("the café opens", "cafe"),
        ("the cafe opens", "CAFÉ"),
        ("a re\u0301sume\u0301 parser", "résumé"),
        ("Миграции базы данных", "миграция"),
        ("数据库迁移必须可逆", "迁移"),
        ("数据库迁移必须可逆", "库"),
        ("先调用getUserById函数", "getuserbyid"),
        ("りんごを買う", "りんご"),
        ("데이터베이스를 백업", "데이터베이스"),
        ("ฐานข้อมูลหลัก", "ข้อมูล"),
        (("A note", ["billing"], ""), "billing"),
        (("A note", [], "word " * 5000 + "zeppelin"), "zeppelin"),
    ],
)
def test_search_finds_other_spellings_of_a_word(note, text):
    assert found(folder(note, "Prices are integers"), text) == [1]


@pytest.mark.parametrize(
    ("text", "best", "worse"),
    [
        ("get_user_by_id", "call getUserById", "call get user id"),
        ("kafka 3.4.1", "kafka 3.4.0", "kafka 4.3.1"),
        ("redis", ("redis", [], "cache"), ("cache", [], "redis")),
        ("redis", "redis cache", "redis cache keys expire hourly"),
        ("rate limit", "rate limit a1 b1 c1 d1", "rate a1 b1 c1 d1 limit"),
        ("explain redis", "redis", "explain"),
        ("redis\nkafka", "redis", "kafka"),
    ],
)
def test_the_better_match_ranks_first(text, best, worse):
    assert found(folder(best, worse), text) == [1, 2]


def test_similarity_to_the_best_match_boosts_an_entry():
    db = folder("redis eviction lru maxmemory", "redis lru maxmemory", "redis docker compose")
    assert found(db, "redis eviction") == [1, 2, 3]


def test_ties_go_to_the_higher_num_and_count_is_kept():
    db = folder(*[STRIPE] * 100)
    assert found(db, "stripe", 3) == [100, 99, 98]
    matches = ranking.search(db, "stripe", 500)
    assert [match.num for match in matches] == list(range(100, 0, -1))
    assert matches[-1].score > 0


def test_a_common_word_neither_hides_a_rare_one_nor_is_dropped():
    db = folder("zeppelin hangar", *(f"hangar {num}" for num in range(1000)))
    nums = found(db, "hangar zeppelin")
    assert (nums[0], len(nums)) == (1, 30)


@pytest.mark.parametrize("text", ["", " \n", "the of and", '"', "*", "___", "\0", "\ud800", "🎉"])
def test_text_without_words_finds_nothing(text):
    assert found(folder(STRIPE, text), text) == []


@pytest.mark.parametrize(
    "form", ['"{}', "NEAR({} x)", "-{}*", "head:{} AND NOT", "x\0{}", "\udc80{}", "^{} ½ ﷺ"]
)
def test_query_syntax_is_only_text(form):
    assert found(folder(STRIPE, OTHERS[1]), form.format("stripe")) == [1]
    assert found(folder(form.format("stripe"), OTHERS[1]), "stripe") == [1]


def test_both_ends_of_a_huge_prompt_are_read():
    db = folder(STRIPE, OTHERS[1])
    assert found(db, "stripe " + "lorem ipsum " * 90_000 + "redis") == [1, 2]


def test_an_empty_folder_has_no_matches():
    assert found(folder(), "stripe") == []


def test_a_removed_entry_leaves_no_mark_on_scores():
    db = folder(STRIPE, OTHERS[0], "stripe zeppelin")
    ranking.remove_entries(db, [3, 3, 99])
    text = "stripe zeppelin tests"
    assert scores(db, text) == scores(folder(STRIPE, OTHERS[0]), text)


def test_purging_leaves_no_word_behind():
    db = folder(STRIPE, "zeppelin")
    db.execute("PRAGMA secure_delete = ON")
    ranking.remove_entries(db, [2])
    assert b"zeppelin" in db.serialize()
    ranking.purge_removed(db)
    assert b"zeppelin" not in db.serialize()
    assert found(db, "stripe") == [1]


def test_search_writes_nothing():
    db = folder(STRIPE)
    db.execute("PRAGMA query_only = ON")
    assert found(db, "stripe") == [1]


@pytest.mark.parametrize("size", [1, 2, 5, 10])
def test_a_small_folder_gives_confident_matches_on_its_subject(size):
    db = folder(STRIPE, *OTHERS[: size - 1])
    assert confident(db, "why does the stripe webhook signature check fail?") == [1]
    assert confident(db, "fix the stripe webhook handler") == [1]
    assert confident(db, "stripe webhooks") == [1]
    assert confident(db, CHORES + "Also, the webhook from Stripe is rejected. " + CHORES) == [1]
    assert confident(db, "is it safe to eat raw fish?") == []


def test_ordinary_prompts_match_nothing_confidently():
    db = folder(STRIPE, *OTHERS)
    prompts = (Path(__file__).parents[3] / "bench/silence.txt").read_text("utf-8").splitlines()
    assert [prompt for prompt in prompts if confident(db, prompt)] == []


def test_notes_that_share_the_words_are_all_confident():
    db = folder(STRIPE, "Stripe webhooks retry for three days", "Stripe webhooks arrive twice")
    assert sorted(confident(db, "fix the stripe webhook handler")) == [1, 2, 3]


def test_a_large_folder_needs_more_evidence():
    filler = [f"topic{num} widget" for num in range(1000)]
    db = folder(STRIPE, ("Rounding", [], "parseInvoiceTotals rounds half to even"), *filler)
    assert confident(db, "the webhook that I registered last week with my Stripe account") == [1]
    assert confident(db, "parseInvoiceTotals") == [2]
    assert confident(db, "fix the body") == []
    assert confident(folder(STRIPE), "fix the body") == [1]


@pytest.mark.parametrize(
    ("note", "prompt", "routine"),
    [
        ("Запусти тесты после миграции базы", "почему падает миграция базы?", "запусти тесты"),
        ("运行测试之前先做数据库迁移", "为什么数据库迁移失败了", "请运行测试"),
        (
            "テストを実行してください。署名の検証が必要",
            "署名の検証が失敗する",
            "テストを実行してください",
        ),
        ("테스트 실행 전에 결제 서명 검증", "결제 서명이 실패해요", "테스트 실행해 주세요"),
    ],
)
def test_confident_matches_in_other_scripts(note, prompt, routine):
    db = folder(note, STRIPE)
    assert confident(db, prompt) == [1]
    assert found(db, routine) == [1]
    assert confident(db, routine) == []


@pytest.mark.parametrize(
    ("strengths", "nums"), [([], []), ([0.99, 0.99], []), ([0.5, 0.1, 1.0], [0, 2])]
)
def test_one_strong_match_brings_fair_ones(strengths, nums):
    matches = [Match(num, 1, strength) for num, strength in enumerate(strengths)]
    assert [match.num for match in ranking.filter_confident(matches)] == nums


@pytest.mark.parametrize(
    ("name", "nums"),
    [("runTests", [1]), ("run_tests", [1]), ("RunTheTests", [1]), ("zeppelin", [])],
)
def test_a_name_from_code_is_enough_even_deep_in_a_long_entry(name, nums):
    body = " ".join(f"w{num}" for num in range(400)) + " " + name
    db = folder(("A long note", [], body), *OTHERS[1:4] * 20)
    assert confident(db, f"explain {name}") == nums
