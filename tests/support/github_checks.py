"""The CI of the fake GitHub: suites of check runs, and commit statuses."""

import itertools

UNFINISHED = ("QUEUED", "IN_PROGRESS", "WAITING", "PENDING", "REQUESTED")
PASSING = {"SUCCESS", "SKIPPED", "NEUTRAL"}
_ids = itertools.count(1)
"""The source of ids. As on GitHub, a later object has a higher id."""


def _progress(result):
    is_done = result not in UNFINISHED
    return {"status": "COMPLETED" if is_done else result, "conclusion": result if is_done else None}


def job(name, result, log=None, **output):
    """Build a check run. `result` is its conclusion, or its status if it has not finished."""
    number = next(_ids)
    return {
        "__typename": "CheckRun",
        "id": f"CR_{number}",
        "databaseId": number,
        "name": name,
        "detailsUrl": f"https://ci.example.invalid/{name}",
        "result": result,
        "log": log,
        **_progress(result),
        **output,
    }


def app(*jobs, result=None):
    """Build the suite of an app other than GitHub Actions. By default its jobs give its result."""
    results = list({each["name"]: each["result"] for each in jobs}.values())
    if result is None and set(results) & set(UNFINISHED):
        result = "IN_PROGRESS"
    result = result or min(results, key=lambda r: (r in PASSING, r != "SUCCESS"))
    return {"id": f"CS_{next(_ids)}", "jobs": jobs, "result": result, **_progress(result)}


def workflow(*jobs, result=None, event="pull_request", file=1, branch="work"):
    """Build a run of GitHub Actions. Every workflow is called CI, whatever its `file`."""
    run = {"databaseId": next(_ids), "event": event, "url": "https://ci.example.invalid/run"}
    run["workflow"] = {"databaseId": file, "name": "CI"}
    return app(*jobs, result=result) | {"workflowRun": run, "branch": {"name": branch}}


def status(context, state, hour=10, description=None):
    return {
        "__typename": "StatusContext",
        "context": context,
        "state": state,
        "result": state,
        "description": description,
        "createdAt": f"2026-01-01T{hour}:00:00Z",
        "targetUrl": f"https://ci.example.invalid/{context}",
    }


def suites(ci):
    return [each for each in ci if "jobs" in each]


def contexts(ci):
    """Return what the rollup lists: superseded check runs too, and no suite that has none."""
    runs = [run | {"checkSuite": suite} for suite in suites(ci) for run in suite["jobs"]]
    return runs + [each for each in ci if "context" in each]


def rollup_state(ci):
    """Return GitHub's summary at its most lenient: only the last check of each name counts."""
    results = set({c.get("name") or c["context"]: c["result"] for c in contexts(ci)}.values())
    if results - PASSING - {*UNFINISHED, "EXPECTED"}:
        return "FAILURE"
    return None if not results else "SUCCESS" if results <= PASSING else "PENDING"


NAMED = {
    "green": [workflow(job("tests", "SUCCESS"))],
    "red": [workflow(job("tests", "FAILURE", log="assert total == 3\n"))],
    "pending": [workflow(job("tests", "IN_PROGRESS"))],
    "none": [],
}
