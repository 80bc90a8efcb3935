"""Asking a reviewer, and deciding for ourselves whether its answer is a verdict."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress

from treadle.git import patches
from treadle.runs import lanes, prompts, provisioning
from treadle.runs.bench import PreparedCheckout, Workbench
from treadle.runs.job import Job
from treadle.runs.launching import Outcome
from treadle.runs.settings import Lane
from treadle.runs.verdicts import BLOCK, PASS, REVISE, UNAVAILABLE, Verdict
from treadle.text import some, storable

_MOST_FINDINGS = 50
_LONGEST_FINDING = 4_000
_MOST_LINES = 400


def _unavailable(why: str, reason: str = "review_unavailable") -> Verdict:
    return Verdict(UNAVAILABLE, [why], reason)


def _no_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return found


def _closing_object(text: str) -> dict[str, object] | None:
    """The JSON object that ends the text, on lines of its own. Models like to fence it."""
    lines = (
        text.strip().removeprefix("\ufeff").removesuffix("```").rstrip().split("\n")[-_MOST_LINES:]
    )
    for start in reversed(range(len(lines))):
        if lines[start].lstrip(" `").startswith("{"):
            with suppress(ValueError, RecursionError):
                return dict(
                    json.loads("\n".join(lines[start:]).strip(" `"), object_pairs_hook=_no_repeats)
                )
    return None


def _holds_a_pass(text: str) -> bool:
    """However JSON may spell it."""
    plain = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text)
    return bool(re.search(r"(?i)verdict\W+pass\b(?!\|)", plain))


def parse(text: str, key: str, judged: str) -> Verdict:
    """A pass could be quoted from `judged`. If that holds one, the answer needs the key."""
    answer = _closing_object(text) or {}
    outcome, findings = answer.get("verdict"), answer.get("findings", [])
    if outcome != PASS and isinstance(findings, list):  # an objection counts, however it is put
        findings = [f if isinstance(f, str) else json.dumps(f) for f in findings]
    if (
        outcome not in (PASS, REVISE, BLOCK)
        or not isinstance(findings, list)
        or not all(isinstance(f, str) for f in findings)
    ):
        return _unavailable("did not end with a verdict." if text.strip() else "said nothing.")
    if answer.get("key", None if outcome == PASS and _holds_a_pass(judged) else key) != key:
        return _unavailable(
            "gave a verdict without this review's key, "
            "which may be one that was planted in what it read."
        )
    findings = [text[:_LONGEST_FINDING] for text in findings[:_MOST_FINDINGS] if text.strip()]
    if outcome == PASS:
        return Verdict(PASS, findings)
    return Verdict(str(outcome), findings or ["It gave no findings."], "review_blocked")


def hear(
    bench: Workbench,
    commit: str,
    lane: Lane,
    judged: str,
    launch: Callable[[PreparedCheckout, str], Outcome],
    base: str | None = None,
) -> Verdict:
    """`launch` gets a checkout that holds no copied file, and the key that the answer may need."""
    key, name = os.urandom(6).hex(), lane.name
    with provisioning.disposable(bench, commit) as (checkout, worktree):
        if not lane.host:  # a host's reviewer only reads
            changed = bench.repository.changed(base, commit) if base else []
            provisioning.add_dependencies(bench, checkout, worktree, changed, own=False)
        before = set(worktree.dirty())  # line endings can make a fresh checkout differ
        outcome = launch(checkout, key)
        edited = ["its HEAD"]
        if worktree.is_whole() and worktree.resolve("HEAD") == commit:
            edited = [storable(path) for path in worktree.dirty() if path not in before]
    if outcome.reason:
        reason = "budget" if outcome.reason == "budget" else "review_unavailable"
        return _unavailable(f"{name} {outcome.fault}", reason)
    verdict = parse(outcome.text, key, judged)
    if verdict.outcome == UNAVAILABLE:
        return _unavailable(f"{name} {verdict.findings[0]}")
    if edited and verdict.outcome == PASS:
        return _unavailable(f"{name} changed {some(edited)}, so what it passed is not this commit.")
    return Verdict(verdict.outcome, [*map(bench.quote, verdict.findings)], verdict.reason)


def ask(job: Job, reviewers: list[Lane]) -> Verdict:
    """The first of them."""
    run, limit, name = job.run, job.plan.review_bytes, reviewers[0].name
    diff, size = patches.for_reading(job.repository, run.base, run.head, limit)
    if size > limit:
        return _unavailable(
            f"The diff is {size:,} bytes, too large to review whole: `review_bytes` is {limit:,}."
        )

    def launch(checkout: PreparedCheckout, key: str) -> Outcome:
        prompt = prompts.for_reviewer(job.plan, diff, key)
        return lanes.start(job, reviewers, "review", lambda: prompt, checkout)

    job.say(f"{name} is reviewing")
    return hear(job.bench, run.head, reviewers[0], diff, launch, run.base)
