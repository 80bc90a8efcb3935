"""Scripted agents do the same tasks, with the same faults, with Treadle and with a TODO file.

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
from sim.agents import Crew
from sim.governed import Governed
from sim.judge import judge
from sim.scenario import Assumptions, Scenario
from sim.todo import Disciplined, Todo

ARMS = {"todo": Todo, "disciplined": Disciplined, "treadle": Governed}
Counts = dict[str, float]


def simulate(name: str, seed: int, assumed: Assumptions) -> Counts:
    """It takes over its process's environment."""
    with tempfile.TemporaryDirectory(prefix="treadle-simulation-") as scratch:
        folder, path = Path(scratch).resolve(), os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(folder), LANG="C.UTF-8", GIT_CONFIG_NOSYSTEM="1")
        os.environ["TREADLE_HOOK_TIMEOUT_MS"] = "120000"  # or load could change the counts
        scenario = Scenario(seed, assumed)
        with closing(ARMS[name](folder, scenario)) as arm:
            log = Crew(arm).run()
        if (failed := folder / ".treadle/hooks.log").exists():
            raise RuntimeError(f"a hook failed: {failed.read_text()}")
        return judge(arm.project, scenario, log)


def cell(values: list[float]) -> str:
    digits = 0 if all(isinstance(value, int) for value in values) else 1
    return f"{statistics.mean(values):.1f} ({min(values):.{digits}f}-{max(values):.{digits}f})"


def report(results: dict[str, list[Counts]]) -> None:
    print(f"{'mean (least-most)':28}", *(f"{ARMS[name].title:>18}" for name in results))
    for row in next(iter(results.values()))[0]:
        cells = (cell([counts[row] for counts in seeds]) for seeds in results.values())
        print(f"{row:28}", *(f"{each:>18}" for each in cells))


def assumption(typed: str) -> tuple[str, float]:
    name, _, value = typed.partition("=")
    kinds = {field.name: field.type for field in dataclasses.fields(Assumptions)}
    if name not in kinds:
        raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(kinds)}")
    return name, kinds[name](value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4])
    parser.add_argument("--arms", choices=ARMS, nargs="+", default=list(ARMS))
    parser.add_argument("--set", type=assumption, nargs="+", default=[], metavar="NAME=VALUE")
    parser.add_argument("--json", action="store_true", help="print each seed's counts")
    options = parser.parse_args()
    assumed = Assumptions(**dict(options.set))
    if assumed.dies + assumed.hangs + assumed.lies >= 1:
        parser.error("dies, hangs and lies must leave some tries that succeed")
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        started = {
            name: [pool.submit(simulate, name, seed, assumed) for seed in options.seeds]
            for name in options.arms[::-1]  # the slowest first
        }
        results = {name: [each.result() for each in started[name]] for name in options.arms}
    if options.json:
        print(json.dumps(results))
        return
    seeds = ", ".join(map(str, options.seeds))
    print(f"{assumed.agents} scripted agents, {assumed.tasks} tasks, seeds {seeds}")
    report(results)


if __name__ == "__main__":
    main()
