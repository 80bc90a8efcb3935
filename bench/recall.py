"""Measure what memory recalls, and how often it stays silent, through the Python client."""

import argparse
import os
import random
import shutil
import statistics
import sys
from pathlib import Path

import corpora
from corpora import Record
from measure import missed, print_summary, scratch_repository

from treadle import Client

LEXICAL_TARGETS = {"beads": 0.52, "bugs": 0.70}
SEMANTIC_TARGETS = {"beads": 0.54, "bugs": 0.78}
MIN_SILENT, MIN_KEPT, MIN_KEPT_SMALL = 0.95, 0.92, 0.85
SMALL = 30
EXTRA = Path(__file__).parents[1] / ".tools/semantic"


def share_found(client: Client, query: Record, *, auto: bool = False) -> float:
    found = {item["id"] for item in client.memory_recall(query["text"], auto=auto)["items"]}
    return len(found & set(query["relevant"])) / len(query["relevant"])


def is_silent(client: Client, prompt: str) -> bool:
    return not client.memory_recall(prompt, auto=True)["items"]


def report(name: str, value: float, target: float) -> bool:
    print(f"{name:62} {value:5.3f}  (target {target}){missed(value >= target)}")
    return value >= target


def measure_corpus(
    name: str, folder: Path, queries: list[Record], unrelated: dict[str, list[str]]
) -> list[bool]:
    with Client(memory_dir=folder) as client:
        explicit = statistics.mean(share_found(client, query) for query in queries)
        automatic = statistics.mean(share_found(client, query, auto=True) for query in queries)
        silent = {k: statistics.mean(is_silent(client, p) for p in v) for k, v in unrelated.items()}
    return [
        report(f"{name}: Recall@5 by words", explicit, LEXICAL_TARGETS[name]),
        report(f"{name}: share of that kept by automatic recall", automatic / explicit, MIN_KEPT),
        *(report(f"{name}: silent on {kind}", share, MIN_SILENT) for kind, share in silent.items()),
    ]


def measure_small_folders(
    name: str, records: list[Record], queries: list[Record], unrelated: list[str]
) -> list[bool]:
    """Give each query its own folder: the entries that answer it, and others at random."""
    rng, explicit, automatic, silent = random.Random(0), 0.0, 0.0, []
    for number, query in enumerate(queries):
        wanted = [record for record in records if record["id"] in query["relevant"]]
        others = [record for record in records if record["id"] not in query["relevant"]]
        chosen = wanted + rng.sample(others, max(SMALL - len(wanted), 0))
        folder = corpora.fill(Path.home() / f"{name}-{number}", chosen)
        with Client(memory_dir=folder) as client:
            explicit += share_found(client, query)
            automatic += share_found(client, query, auto=True)
            silent += [is_silent(client, prompt) for prompt in rng.sample(unrelated, 5)]
        shutil.rmtree(folder)
    return [
        report(
            f"{name}, {SMALL} entries: share of recall kept", automatic / explicit, MIN_KEPT_SMALL
        ),
        report(
            f"{name}, {SMALL} entries: silent on the silence set",
            statistics.mean(silent),
            MIN_SILENT,
        ),
    ]


def measure_semantic(name: str, folder: Path, queries: list[Record]) -> bool:
    with Client(memory_dir=folder) as client:
        if problems := client.memory_recall(queries[0]["text"])["warnings"]:
            raise SystemExit(f"the model was not used: {problems}")
        assert client.memory_status()["semantic"]
        found = statistics.mean(share_found(client, query) for query in queries)
    return report(f"{name}: Recall@5 with the model", found, SEMANTIC_TARGETS[name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words-only", action="store_true", help="leave out the semantic extra")
    options, _ = parser.parse_known_args()
    sets = {
        name: (corpora.read(f"{name}/corpus.jsonl"), corpora.read(f"{name}/queries.jsonl"))
        for name in LEXICAL_TARGETS
    }
    unrelated = {
        "the silence set": [query["text"] for query in corpora.read("silence/queries.jsonl")],
        "our own prompts": Path(__file__).with_name("silence.txt").read_text().splitlines(),
    }
    for_downloads = {k: v for k, v in os.environ.items() if k.startswith(("HF_HUB_", "SSL_CERT_"))}
    met = []
    with scratch_repository("Recall"):
        for name, (records, queries) in sets.items():
            met += measure_corpus(
                name, corpora.fill(Path.home() / name, records), queries, unrelated
            )
            met += measure_small_folders(name, records, queries, unrelated["the silence set"])
        if not options.words_only:
            os.environ.update(for_downloads, HF_HOME=str(EXTRA / "models"))
            sys.path.append(str(EXTRA))
            met += [
                measure_semantic(n, Path.home() / n, queries) for n, (_, queries) in sets.items()
            ]
    print_summary(met)


if __name__ == "__main__":
    main()
