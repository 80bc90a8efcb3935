"""Measure what the evidence holds, what it lets merge and what it costs, on real projects.

`weakenings` gives a project a generated defect, and hides it from the check in many ways. `history`
replays real commits as runs, and counts their runs of the check.

FOLDER holds git clones, each with its dependencies installed as its developers do, and a
`projects.toml` with a table for each. The clones are copied, and never changed.

    [tomlkit]                       # the clone's folder
    check = "pytest -q"             # it should take a few seconds
    commits = "4623b450..d8ed1e3c"  # for `history`: those on the first-parent line are replayed
    runner = "pytest"               # for `weakenings`: pytest, vitest, jest or node
    source = "tomlkit/*.py"         # for `weakenings`: the files at HEAD that may get a defect

Each way of weakening runs on one project that it fits, and the projects take turns.
"""

import argparse
import os
import time
from pathlib import Path

from evidence_parts import history, projects, weakenings
from measure import print_summary, scratch_repository

PARTS = ("weakenings", "history")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "folder", nargs="?", type=Path, default=os.environ.get("EVIDENCE"), metavar="FOLDER"
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--projects", nargs="+", help="their names; default: all")
    parser.add_argument("--cases", nargs="+", default=["*"], help="globs of ways or commits")
    parser.add_argument("--stores", nargs="+", choices=weakenings.STORES, default=weakenings.STORES)
    parser.add_argument("--seed", type=int, default=0, help="of the defects")
    parser.add_argument("--verbose", action="store_true", help="print every run's findings")
    options = parser.parse_args()
    if options.folder is None:
        print("evidence: skipped, since EVIDENCE names no folder of projects. See --help.")
        raise SystemExit
    chosen = projects.load(options.folder.resolve(), options.projects)
    started, met = time.perf_counter(), []
    kept = {name: os.environ[name] for name in projects.VARIABLES if name in os.environ}
    with scratch_repository(f"Evidence on {len(chosen)} projects"):
        os.environ.update(kept)
        if "weakenings" in options.parts:
            met += weakenings.measure(chosen, options)
        if "history" in options.parts:
            met += history.measure(chosen, options)
    print(f"\n{(time.perf_counter() - started) / 60:.1f} minutes")
    print_summary(met)
