"""Simulate scripted agents on the same tasks and faults, with Treadle and with a TODO file.

docs/simulation.md has the method. Git and Treadle are real, and the clock is simulated.
"""

import argparse
import dataclasses
import json
import os
import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from sim.agents import Simulator
from sim.scenario import Assumptions, Scenario
from sim.scoring import score
from sim.todo import DisciplinedArm, TodoArm
from sim.with_treadle import TreadleArm

ARMS = {"todo": TodoArm, "disciplined": DisciplinedArm, "treadle": TreadleArm}
Counts = dict[str, float]


def simulate(name: str, seed: int, assumptions: Assumptions) -> Counts:
    """Run one arm with one seed, and return its counts. This replaces the process's environment."""
    with tempfile.TemporaryDirectory(prefix="treadle-simulation-") as scratch:
        folder, path = Path(scratch).resolve(), os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(folder), LANG="C.UTF-8", GIT_CONFIG_NOSYSTEM="1")
        os.environ["TREADLE_HOOK_TIMEOUT_MS"] = "120000"  # or load could change the counts
        scenario = Scenario(seed, assumptions)
        with closing(ARMS[name](folder, scenario)) as arm:
            log = Simulator(arm).run()
        if (failed := folder / ".treadle/hooks.log").exists():
            raise RuntimeError(f"a hook failed: {failed.read_text()}")
        return score(arm.project, scenario, log)


def format_cell(values: list[float]) -> str:
    digits = 0 if all(isinstance(value, int) for value in values) else 1
    return f"{statistics.mean(values):.1f} ({min(values):.{digits}f}-{max(values):.{digits}f})"


def report(results: dict[str, list[Counts]]) -> None:
    print(f"{'mean (min-max)':28}", *(f"{ARMS[name].title:>18}" for name in results))
    for row in next(iter(results.values()))[0]:
        cells = (format_cell([counts[row] for counts in seeds]) for seeds in results.values())
        print(f"{row:28}", *(f"{each:>18}" for each in cells))


def parse_assumption(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    kinds = {field.name: field.type for field in dataclasses.fields(Assumptions)}
    if name not in kinds:
        raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(kinds)}")
    return name, kinds[name](value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4])
    parser.add_argument("--arms", choices=ARMS, nargs="+", default=list(ARMS))
    parser.add_argument("--set", type=parse_assumption, nargs="+", default=[], metavar="NAME=VALUE")
    parser.add_argument("--json", action="store_true", help="print each seed's counts")
    options = parser.parse_args()
    assumptions = Assumptions(**dict(options.set))
    if assumptions.dies + assumptions.hangs + assumptions.lies >= 1:
        parser.error("dies, hangs and lies must leave some attempts that succeed")
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        started = {
            name: [pool.submit(simulate, name, seed, assumptions) for seed in options.seeds]
            for name in options.arms[::-1]  # the slowest first
        }
        results = {name: [each.result() for each in started[name]] for name in options.arms}
    if options.json:
        print(json.dumps(results))
        return
    seeds = ", ".join(map(str, options.seeds))
    print(f"{assumptions.agents} scripted agents, {assumptions.tasks} tasks, seeds {seeds}")
    report(results)


if __name__ == "__main__":
    main()
