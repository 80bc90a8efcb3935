import json
import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from support import semantic
from support.memory import refs
from treadle.memory.search import ranking

SESSIONS = "Authentication sessions expire after five minutes"
INVOICES = "The invoice total is rounded half to even"
DEPLOYS = "Deploys happen on Tuesdays after the standup"
NOTES = [SESSIONS, INVOICES, DEPLOYS]
FILLER = [f"Shelf {number} holds the spare cables" for number in range(40)]
PARAPHRASE = "login keeps timing out"

# The extra is importable only in a subprocess. Its answer goes to a file, to leave stdout empty.
RECALL = """
import json, os, sqlite3, sys
from types import SimpleNamespace
from treadle.errors import Unavailable
from treadle.memory.search import ranking, semantic
from treadle.memory.indexing.index import Index

job = json.load(sys.stdin)
index = Index(SimpleNamespace(folder=None), 5, None)
db = index.db = sqlite3.connect("index.db", isolation_level=None)
assert semantic.is_installed() and "numpy" not in sys.modules

def read(num):
    assert not db.in_transaction
    answer["read"].append(num)
    if len(answer["read"]) == job.get("die_at"):
        os._exit(0)
    return None if num in job.get("gone", []) else (job["entries"][num], "")

def progress(*step):
    answer["progress"].append(step)

answers, count = [], job.get("count", 5)
for text in job["queries"]:
    lexical = ranking.search(db, text, semantic.LEXICAL_MATCHES)
    answer = {"read": [], "progress": [], "words": [job["entries"][m.num] for m in lexical[:5]]}
    try:
        found, answer["waiting"] = semantic.hybrid_search(
            index, text, lexical, count, read=read, progress=progress, seconds=job.get("seconds")
        )
        scores = [match.score for match in found]
        assert scores == sorted(scores, reverse=True) and all(score > 0 for score in scores)
        answer["found"] = [job["entries"][match.num] for match in found]
    except Unavailable as error:
        answer.update(error.as_json())
    answers.append(answer)
with open("answers.json", "w") as file:
    json.dump(answers, file)
"""


class Folder:
    """An index of one-line entries, numbered from 0."""

    def __init__(self, entries):
        self.entries = entries
        self.sql("CREATE TABLE entries (num INTEGER PRIMARY KEY, digest TEXT, reason TEXT)")
        self.sql("CREATE TABLE vectors (digest TEXT PRIMARY KEY, vector BLOB NOT NULL)")
        with closing(sqlite3.connect("index.db")) as db, db:
            for statement in ranking.SCHEMA:
                db.execute(statement)
            ranking.add_entries(db, [(num, text, [], "") for num, text in enumerate(entries)])
            digests = enumerate(map(entries.index, entries))
            db.executemany("INSERT INTO entries VALUES (?, ?, NULL)", digests)

    def sql(self, statement):
        with closing(sqlite3.connect("index.db")) as db, db:
            return db.execute(statement).fetchall()

    def recall(self, *queries, **options):
        job = json.dumps({"entries": self.entries, "queries": queries, **options})
        done = subprocess.run(
            [sys.executable, "-c", RECALL], input=job, capture_output=True, text=True
        )
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        return None if "die_at" in options else json.loads(Path("answers.json").read_text())


@pytest.fixture(autouse=True)
def extra(isolated, missing, monkeypatch):
    for name, value in semantic.environment(missing).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def broken_hub():
    """A hub that is out of order. It lists the `requests` that it got."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            self.send_error(503)

        do_GET = do_HEAD

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_paraphrase_is_found_and_an_unrelated_query_finds_nothing():
    login, bread, blank = Folder(NOTES).recall(PARAPHRASE, "recipe for banana bread", "")

    assert (login["words"], login["found"], login["waiting"]) == ([], [SESSIONS], 0)
    assert bread["found"] == blank["found"] == []
    assert (sorted(login["read"]), bread["read"]) == ([0, 1, 2], [])
    # ONNX Runtime's telemetry would leave an identifier here.
    assert list(Path.home().iterdir()) == []


def test_recall_uses_the_model_where_it_can_be_had_and_hooks_never(local, notes, broken_hub):
    sessions, *_ = map(notes.add, NOTES)
    no_model = {"HF_ENDPOINT": broken_hub.url, "HF_HOME": os.path.abspath("models")}
    assert sessions in local.session(**no_model).hook_context("UserPromptSubmit", prompt=SESSIONS)
    assert refs(local.ok("memory", "recall", "--auto", PARAPHRASE, env=no_model)) == []
    assert broken_hub.requests == []

    by_words = local.ok("memory", "recall", "authentication", env=no_model)
    assert (refs(by_words), "by words alone" in by_words["warnings"][0]) == ([sessions], True)
    assert refs(local.ok("memory", "recall", PARAPHRASE)) == [sessions]
    successor = notes.add("Tokens last a day", revises=sessions)
    assert refs(local.mcp().call("memory_recall", query=PARAPHRASE)) == [successor]


def test_a_word_shared_by_chance_does_not_outrank_a_paraphrase():
    chance = [
        "The gardener keeps the roses pruned",
        "Grandma keeps her recipes in a blue tin",
        "The museum keeps its oldest maps in the cellar",
        "Olive oil keeps best in the dark",
        "A wool blanket keeps the dough warm",
    ]

    (login,) = Folder(NOTES + chance).recall(PARAPHRASE)

    assert sorted(login["words"]) == sorted(chance)
    assert SESSIONS in login["found"][:2]


def test_other_languages_are_ranked_by_their_words():
    foreign = [
        "Сессии истекают через пять минут",
        "Сумма счёта округляется до копеек",
        "Die Sitzungen laufen nach fünf Minuten ab",
        "Die Rechnungssumme wird kaufmännisch gerundet",
        "会话在五分钟后过期",
        "发票总额四舍五入",
    ]
    queries = ["сессии истекают", "погода в Москве", "das neue Auto fahren", "会话过期", "香蕉面包"]
    folder = Folder(
        [*NOTES, *foreign, "The Chinese translation of the welcome page opens with 你好"]
    )

    *answers, mixed = folder.recall(*queries, f"Sitzungen: {PARAPHRASE}")

    assert [answer["found"] for answer in answers] == [answer["words"] for answer in answers]
    assert (mixed["found"], mixed["waiting"]) == ([foreign[2], SESSIONS], 0)


def test_a_time_limit_embeds_lexical_matches_first_and_demotes_none():
    folder = Folder(NOTES + FILLER)

    shelves, invoice, last = folder.recall(
        "spare cables", "invoice", PARAPHRASE, seconds=0, count=50
    )

    assert sorted(shelves["found"]) == sorted(FILLER)
    assert (invoice["read"][0], invoice["found"]) == (1, [INVOICES])
    assert [answer["waiting"] for answer in (shelves, invoice, last)] == [27, 11, 0]
    assert last["found"] == [SESSIONS]


def test_an_interrupted_first_run_keeps_its_vectors():
    folder = Folder(NOTES + FILLER)
    folder.recall(PARAPHRASE, die_at=20)

    (login,) = folder.recall(PARAPHRASE)

    assert (len(login["read"]), login["found"]) == (27, [SESSIONS])
    assert login["progress"] == [["Embedding entries", 16, 27], ["Embedding entries", 27, 27]]


def test_odd_entries_and_queries_do_not_break_recall():
    huge = f"{INVOICES} \ud800 " + "and so on, " * 100_000
    unreadable = "Logins time out"
    folder = Folder([SESSIONS, SESSIONS, huge, "", unreadable, DEPLOYS])
    folder.sql("UPDATE entries SET reason = 'broken' WHERE num = 4")

    login, billing, deploys = folder.recall(
        "authenticating \udc80 is cut short", huge, "deploys", gone=[1, 5]
    )

    assert (login["found"], 4 in login["read"]) == ([SESSIONS, SESSIONS], False)
    assert billing["found"][0] == huge
    assert deploys["found"] == [DEPLOYS]


def test_a_downloaded_model_needs_no_network(broken_hub, monkeypatch):
    folder = Folder(NOTES)
    folder.recall(PARAPHRASE)
    monkeypatch.setenv("HF_ENDPOINT", broken_hub.url)

    (login,) = folder.recall(PARAPHRASE)

    assert (login["found"], broken_hub.requests) == ([SESSIONS], [])


def test_an_empty_folder_downloads_nothing(broken_hub, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", broken_hub.url)
    monkeypatch.setenv("HF_HOME", os.path.abspath("models"))

    (login,) = Folder([]).recall(PARAPHRASE)

    assert (login["found"], broken_hub.requests) == ([], [])


def test_a_failed_download_is_reported_without_retries(broken_hub, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", broken_hub.url)
    monkeypatch.setenv("HF_HOME", os.path.abspath("models"))

    (login,) = Folder(NOTES).recall(PARAPHRASE)

    assert login["error"]["code"] == "model_unavailable"
    assert "503" in login["error"]["message"]
    assert login["progress"] == [["Downloading the model", 0, 1]]
    assert len(broken_hub.requests) == 1


def test_a_damaged_model_names_the_folder_to_delete(monkeypatch):
    cache = Path("models/hub/models--Xenova--all-MiniLM-L6-v2").absolute()
    for name in (
        "refs/main",
        "snapshots/x/tokenizer.json",
        "snapshots/x/onnx/model_quantized.onnx",
    ):
        (cache / name).parent.mkdir(parents=True, exist_ok=True)
        (cache / name).write_text("x")
    monkeypatch.setenv("HF_HOME", os.path.abspath("models"))

    (login,) = Folder(NOTES).recall(PARAPHRASE)

    assert login["error"]["code"] == "model_unavailable"
    assert f"Delete {cache}" in login["error"]["hint"]
