"""Measures the dashboard in Chromium, on a board of 10,000 tasks.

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
from measure import TREADLE, main
from playwright.sync_api import Page, sync_playwright
from speed import fill

TARGET_MS, IDLE_TARGET, IDLE_SECONDS = 1_000, 0.01, 30


def treadle(*arguments: str) -> dict[str, str]:
    return json.loads(subprocess.check_output([TREADLE, "--json", *arguments]))


@contextmanager
def hub() -> Iterator[psutil.Process]:
    try:
        yield psutil.Process(int(treadle("hub", "start")["pid"]))
    finally:
        treadle("hub", "stop")


def until(page: Page, condition: str) -> None:
    page.wait_for_function(f"() => {condition}", polling="raf")


def report(name: str, runs: int, once: Callable[[int], float]) -> bool:
    """`once` does it, and returns the moment from which to count."""
    times = [-1000 * (once(number) - time.perf_counter()) for number in range(runs)]
    median, verdict = statistics.median(times), "" if max(times) <= TARGET_MS else "  MISSED"
    print(f"{name:38} {median:6.0f} ms, at most {max(times):4.0f} (target {TARGET_MS} ms){verdict}")
    return not verdict


def in_browser(page: Page, runs: int) -> Iterator[bool]:
    board = f"{page.url}/board"

    def load(number: int) -> float:
        page.goto("about:blank")
        started = time.perf_counter()
        page.goto(board)
        until(page, "document.querySelector('.card') && document.querySelector('#connection.live')")
        return started

    def move(number: int) -> float:
        card = page.locator("#column-backlog .card:not(:has(.tag.warn:text('After')))").first
        task = card.get_attribute("data-task")
        card.get_by_role("link").focus()
        started = time.perf_counter()
        page.keyboard.press("Shift+ArrowRight")
        until(page, f"document.querySelector('.toast')?.textContent.startsWith('Moved {task}')")
        return started

    def change(number: int) -> float:
        task = treadle("task", "move", str(number + 1), "review")["id"]
        started = time.perf_counter()
        until(page, f"document.querySelector('#column-review #card-{task}')")
        return started

    def search(number: int) -> float:
        started = time.perf_counter()
        page.get_by_role("searchbox").fill(f"part{100 + number}")
        page.keyboard.press("Enter")
        until(page, f"document.querySelector('.card a').textContent.endsWith('{100 + number}')")
        return started

    yield report("the board, until it is live", runs, load)
    yield report("a move, until it is confirmed", runs, move)
    yield report("from a command's end to the page", runs, change)
    yield report("a search", runs, search)


def idle(name: str, process: psutil.Process) -> bool:
    before = sum(process.cpu_times()[:4])
    time.sleep(IDLE_SECONDS)
    share = (sum(process.cpu_times()[:4]) - before) / IDLE_SECONDS
    verdict = "" if share <= IDLE_TARGET else "  MISSED"
    print(f"{name:38} {share:7.2%} of a core (target {IDLE_TARGET:.0%}){verdict}")
    return not verdict


def measure(repository: Path, count: int, runs: int) -> list[bool]:
    chromium = shutil.which("chromium")
    if chromium is None:
        raise SystemExit("This needs chromium on the PATH.")
    fill(repository, count)
    with hub() as process, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(treadle("hub", "open", "--print")["url"])
        overview = page.url
        met = list(in_browser(page, min(runs, 20)))
        page.goto(overview)
        until(page, "document.querySelector('#connection.live')")
        return [*met, idle("the hub, with an idle page open", process)]


if __name__ == "__main__":
    main(__doc__, "tasks", 10_000, measure)
