"""Measure the dashboard in Chromium, on a board of 10,000 tasks.

Times are by the clock, and end at the first frame that is drawn with the result in it.
"""

import json
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from measure import TREADLE, main, missed
from playwright.sync_api import Page, sync_playwright
from speed import fill

TARGET_MS, IDLE_TARGET, IDLE_SECONDS = 1_000, 0.01, 30


def run_treadle(*arguments: str) -> dict[str, str]:
    return json.loads(subprocess.check_output([TREADLE, "--json", *arguments]))


@contextmanager
def running_hub() -> Iterator[psutil.Process]:
    try:
        yield psutil.Process(int(run_treadle("hub", "start")["pid"]))
    finally:
        run_treadle("hub", "stop")


def wait_js(page: Page, condition: str) -> None:
    page.wait_for_function(f"() => {condition}", polling="raf")


def time_action(name: str, runs: int, act: Callable[[int], float]) -> bool:
    """Time an action and print the result. `act` does it, and returns its own start time."""
    times = [-1000 * (act(number) - time.perf_counter()) for number in range(runs)]
    median, verdict = statistics.median(times), missed(max(times) <= TARGET_MS)
    print(f"{name:38} {median:6.0f} ms, at most {max(times):4.0f} (target {TARGET_MS} ms){verdict}")
    return not verdict


def measure_page(page: Page, runs: int) -> Iterator[bool]:
    board = f"{page.url}/board"

    def load(number: int) -> float:
        page.goto("about:blank")
        started = time.perf_counter()
        page.goto(board)
        wait_js(
            page, "document.querySelector('.card') && document.querySelector('#connection.live')"
        )
        return started

    def move(number: int) -> float:
        card = page.locator("#column-backlog .card:not(:has(.tag.warn:text('After')))").first
        task = card.get_attribute("data-task")
        card.get_by_role("link").focus()
        started = time.perf_counter()
        page.keyboard.press("Shift+ArrowRight")
        wait_js(page, f"document.querySelector('.toast')?.textContent.startsWith('Moved {task}')")
        return started

    def change(number: int) -> float:
        task = run_treadle("task", "move", str(number + 1), "review")["id"]
        started = time.perf_counter()
        wait_js(page, f"document.querySelector('#column-review #card-{task}')")
        return started

    def search(number: int) -> float:
        started = time.perf_counter()
        page.get_by_role("searchbox").fill(f"part{100 + number}")
        page.keyboard.press("Enter")
        wait_js(page, f"document.querySelector('.card a').textContent.endsWith('{100 + number}')")
        return started

    yield time_action("the board, until it is live", runs, load)
    yield time_action("a move, until it is confirmed", runs, move)
    yield time_action("from a command's end to the page", runs, change)
    yield time_action("a search", runs, search)


def measure_idle(name: str, process: psutil.Process) -> bool:
    before = sum(process.cpu_times()[:4])
    time.sleep(IDLE_SECONDS)
    share = (sum(process.cpu_times()[:4]) - before) / IDLE_SECONDS
    verdict = missed(share <= IDLE_TARGET)
    print(f"{name:38} {share:7.2%} of a core (target {IDLE_TARGET:.0%}){verdict}")
    return not verdict


def measure(repository: Path, count: int, runs: int) -> list[bool]:
    chromium = shutil.which("chromium")
    if chromium is None:
        raise SystemExit("This needs chromium on the PATH.")
    fill(repository, count)
    with running_hub() as process, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(run_treadle("hub", "open", "--print")["url"])
        overview = page.url
        met = list(measure_page(page, min(runs, 20)))
        page.goto(overview)
        wait_js(page, "document.querySelector('#connection.live')")
        return [*met, measure_idle("the hub, with an idle page open", process)]


if __name__ == "__main__":
    main(__doc__, "tasks", 10_000, measure)
