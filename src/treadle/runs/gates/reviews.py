"""Run a reviewer, and parse its answer into a verdict."""

import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from treadle.git import patches
from treadle.runs import lifecycle, updates
from treadle.runs.execution import metered_launch, provisioning
from treadle.runs.execution.command_runner import CommandRunner, PreparedCheckout
from treadle.runs.execution.launcher import LaunchOutcome
from treadle.runs.gates import verdicts
from treadle.runs.gates.rulings import Rulings
from treadle.runs.gates.verdicts import BLOCK, PASS, REVISE, UNAVAILABLE, Verdict
from treadle.runs.planning import prompts
from treadle.runs.settings import Lane
from treadle.runs.worker.job import Job
from treadle.util.text import abbreviate_list, escape_surrogates

_MAX_FINDINGS = 50
_MAX_FINDING_CHARS = 4_000
_MAX_VERDICT_LINES = 400


def _unavailable(why: str, reason: str = "review_unavailable") -> Verdict:
    return Verdict(UNAVAILABLE, [why], reason)


def _reject_duplicate_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(unique := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return unique


def _parse_final_object(text: str) -> dict[str, object] | None:
    """Parse the JSON object that ends the text, on lines of its own, fenced or not."""
    text = text.strip().removeprefix("\ufeff").removesuffix("```").rstrip()
    lines = text.split("\n")[-_MAX_VERDICT_LINES:]
    for start in reversed(range(len(lines))):
        if lines[start].lstrip(" `").startswith("{"):
            candidate = "\n".join(lines[start:]).strip(" `")
            with suppress(ValueError, RecursionError):
                return dict(json.loads(candidate, object_pairs_hook=_reject_duplicate_keys))
    return None


def _contains_pass(text: str) -> bool:
    """Return whether the text contains a pass verdict, however JSON may spell it."""
    plain = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text)
    return bool(re.search(r"(?i)verdict\W+pass\b(?!\|)", plain))


def parse_verdict(
    text: str, key: str, reviewed: str, criteria: Sequence[str] = (), *, is_command: bool = False
) -> Verdict:
    """Parse a reviewer's answer into a verdict.

    A pass could be quoted from `reviewed`. If that text contains one, the answer needs the key.
    A pass also needs each of the `criteria` ruled met. The rulings are added to the findings.
    A command, such as a linter, may be unable to rule, and so may give no ruling at all.
    """
    answer = _parse_final_object(text) or {}
    outcome, findings = answer.get("verdict"), answer.get("findings", [])
    if outcome != PASS and isinstance(findings, list):  # accept an objection in any form
        findings = [f if isinstance(f, str) else json.dumps(f) for f in findings]
    if (
        outcome not in (PASS, REVISE, BLOCK)
        or not isinstance(findings, list)
        or not all(isinstance(f, str) for f in findings)
    ):
        return _unavailable("did not end with a verdict." if text.strip() else "said nothing.")
    if answer.get("key", None if outcome == PASS and _contains_pass(reviewed) else key) != key:
        return _unavailable(
            "gave a verdict without this review's key, "
            "which may be one that was planted in what it read."
        )
    findings = [text[:_MAX_FINDING_CHARS] for text in findings[:_MAX_FINDINGS] if text.strip()]
    rulings = Rulings(answer.get("criteria"), criteria)
    if outcome == PASS and not rulings.unmet:
        if rulings.unruled and is_command and "criteria" not in answer:
            findings.append("It gave no ruling on the acceptance criteria.")
        elif rulings.unruled:
            numbers = abbreviate_list(rulings.unruled)
            return _unavailable(f"said pass, but gave no ruling on acceptance criterion {numbers}.")
        return Verdict(PASS, [*findings, *rulings.met])
    objections = [*rulings.unmet, *findings] or ["It gave no findings."]
    outcome = REVISE if outcome == PASS else outcome
    return Verdict(str(outcome), [*objections, *rulings.met], "review_blocked")


def run_reviewer(
    runner: CommandRunner,
    commit: str,
    lane: Lane,
    reviewed: str,
    launch: Callable[[PreparedCheckout, str], LaunchOutcome],
    base: str | None = None,
    criteria: Sequence[str] = (),
) -> Verdict:
    """Run one reviewer in a disposable checkout of a commit, and return its verdict.

    `launch` gets a checkout that holds no copied file, and the key that the answer may need.
    """
    key, name = os.urandom(6).hex(), lane.name
    with provisioning.disposable_checkout(runner, commit) as (checkout, worktree):
        if not lane.host:  # a host's reviewer only reads
            changed = runner.repository.changed_paths(base, commit) if base else []
            provisioning.add_dependencies(
                runner, checkout, worktree, changed, include_configured=False
            )
        before = set(worktree.dirty_paths())  # line endings can make a fresh checkout differ
        outcome = launch(checkout, key)
        edited = ["its HEAD"]
        if worktree.is_intact() and worktree.resolve("HEAD") == commit:
            edited = [
                escape_surrogates(path) for path in worktree.dirty_paths() if path not in before
            ]
    if outcome.reason:
        reason = "budget" if outcome.reason == "budget" else "review_unavailable"
        return _unavailable(f"{name} {outcome.failure}", reason)
    verdict = parse_verdict(outcome.text, key, reviewed, criteria, is_command=not lane.host)
    if verdict.outcome == UNAVAILABLE:
        return _unavailable(f"{name} {verdict.findings[0]}")
    if edited and verdict.outcome == PASS:
        return _unavailable(
            f"{name} changed {abbreviate_list(edited)}, so what it passed is not this commit."
        )
    return Verdict(verdict.outcome, [*map(runner.sanitize, verdict.findings)], verdict.reason)


def review_run(job: Job, reviewers: list[Lane], evidence: str = "") -> Verdict:
    """Run the first remaining reviewer on the run's diff, and return its verdict.

    `evidence` is a formatted section for its prompt.
    """
    run, limit, name = job.run, job.plan.review_bytes, reviewers[0].name
    diff, size = patches.readable_patch(job.repository, run.base, run.head, limit)
    if size > limit:
        return _unavailable(
            f"The diff is {size:,} bytes, too large to review whole: `review_bytes` is {limit:,}."
        )

    board = job.board
    known = prompts.describe_for_review(
        job.plan,
        verdicts.list_findings(board, run),
        updates.list_all(board, run),
        lifecycle.latest_report(board, run),
        evidence,
    )

    def launch(checkout: PreparedCheckout, key: str) -> LaunchOutcome:
        prompt = prompts.build_review_prompt(job.plan, diff, key, known)
        return metered_launch.run_lane(job, reviewers, "review", lambda: prompt, checkout)

    job.notify(f"{name} is reviewing")
    reviewed, criteria = f"{known}\n{diff}", job.plan.criteria.splitlines()
    return run_reviewer(job.runner, run.head, reviewers[0], reviewed, launch, run.base, criteria)
