"""The dashboard as a person uses it, in Chromium."""

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from support.runs import WAIT_TIMEOUT, wait_until
from support.team import Hub
from support.transcripts import TranscriptSession
from support.world import refused
from treadle.hub.dashboard.actions import ALLOWED_OPERATIONS
from treadle.operations.registry import OPERATIONS
from treadle.remote.tokens import new_secret

CHROMIUM = shutil.which("chromium")  # now, since a test's PATH has next to nothing
AXE = Path(__file__).parents[3] / ".tools/hosts/node_modules/axe-core/axe.min.js"
COSTS = """echo '{"usage": {"cost_usd": 1.25}}'"""
AUDIT = """async () => {
    const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
    const {violations} = await axe.run({runOnly, resultTypes: ["violations"]});
    return violations.flatMap(rule => rule.nodes.map(n => `${n.target}: ${n.failureSummary}`));
}"""
OVERFLOWING = """[document.documentElement, ...document.querySelectorAll(".panel, dialog")]
    .filter(box => box.scrollWidth > box.clientWidth).map(box => box.id || box.tagName)"""
FORMS = """[...document.querySelectorAll("[data-operation]")].map(form => [
    form.dataset.operation,
    [...Object.keys(JSON.parse(form.dataset.arguments)), ...new FormData(form).keys()],
])"""
NAVIGATE = """async address =>
    (await import(`${document.getElementById("app").dataset.assets}/page.js`)).navigate(address)"""
"""Navigates as a link does, so that axe need not be loaded again."""
SLOW_PAGES = """() => {
    const [real, gate] = [fetch, new Promise(open => window.releasePages = open)];
    window.fetch = async (address, how) => (how.method || await gate, real(address, how));
}"""
"""Delays the page's refreshes, but not its actions, until `releasePages()`."""


@pytest.fixture(scope="module")
def browser(missing, tmp_path_factory):
    """Chromium, for this module only: while it runs, its thread can run no other event loop."""
    if CHROMIUM is None:
        missing("chromium is not installed")
    expect.set_options(timeout=WAIT_TIMEOUT * 1000)
    environment = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": "/usr/bin:/bin"}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, env=environment)


@pytest.fixture
def hub(local):
    return Hub(local)


@pytest.fixture
def page(browser, local, hub):
    """The operator's overview page. A script error or a CSP violation fails the test."""
    size, problems = {"width": 1440, "height": 900}, []
    with browser.new_context(base_url=hub.url, viewport=size, reduced_motion="reduce") as context:
        context.set_default_timeout(WAIT_TIMEOUT * 1000)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda log: "Security Policy" in log.text and problems.append(log.text))
        page.goto(local.ok("hub", "open", "--print")["url"])
        expect(page.locator("#connection")).to_have_text("Live")
        yield page
    assert problems == []


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def open_section(page, section):
    page.locator(f"#to-{section}").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(section.capitalize())


def card(page, task, column=""):
    return page.locator(f"{column and f'#column-{column}'} #card-{task}")


def expect_status(page, text):
    expect(page.get_by_role("status")).to_contain_text(text)


def test_what_waits_arrives_and_is_answered_in_place(local, hub, page):
    assert page.url == f"{hub.url}/p/shop"
    expect(page.locator("#waiting")).to_contain_text("Nothing waits for you")
    ada, operator, (task,) = local.client("ada"), local.client(), local.add()
    local.ok("--as", "ada", "ask", "Red or blue?", "--option", "Red", "--option", "Blue")
    ada.ask("What is it called?", blocks=[task])
    ada.ask("And when?")
    first, second, third = (page.locator(f"#waiting-question-Q-000{n}") for n in (1, 2, 3))

    third.get_by_role("textbox").fill("Half a thou")
    second.get_by_role("textbox").fill("Tread")
    with refused("approval_required"):
        ada.effect_request("publish", "shop 2.0")
    operator.answer("Q-0003", "Never")
    expect(third).to_have_class(re.compile("orphaned"))
    expect(third.get_by_role("textbox")).to_have_value("Half a thou")
    page.keyboard.type("le")  # the focus and the caret are where they were
    page.keyboard.press("Enter")
    expect_status(page, "Answered Q-0002")
    assert operator.task_show(task)["questions"][0]["answer"] == "Treadle"

    press(third, "Answer")
    expect(third.get_by_role("alert")).to_contain_text("Q-0003")
    press(first, "Blue")
    expect(first).to_have_count(0)
    assert "Blue" in ada.mail_inbox()["items"][0]["body"]
    press(page, "Approve once")
    expect_status(page, "Approved E-0001")
    assert ada.effect_request("publish", "shop 2.0")["allowed"]

    ada.mail_send("Are you there?", to="@operator", subject="Hello")
    page.get_by_role("link", name="Read", exact=True).click()
    page.get_by_role("textbox", name="Reply", exact=True).fill("I am.")
    press(page.locator("#reply"), "Send")
    expect_status(page, "Reply sent")
    assert ada.mail_inbox()["items"][0]["body"] == "I am."
    press(page, "Post a notice")
    page.keyboard.type("Main is frozen.")
    press(page, "Post")
    expect(page.locator("#notices")).to_contain_text("Main is frozen.")

    open_section(page, "memory")
    local.ok("memory", "write", "Floats lose cents.", "--type", "note", "--summary", "Use cents")
    page.get_by_role("link", name="Use cents").click()
    expect(page.locator("#entry")).to_contain_text("Floats lose cents.")

    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    hub.kill()
    expect(page.get_by_role("alert")).to_contain_text("The hub does not answer")
    hub.start()  # with a new token of its own
    expect(page.get_by_role("heading", level=1)).to_have_text("You are signed out")


def test_mail_proposals_rotations_and_reviews_are_dealt_with_in_place(local, page):
    ada, operator, (task,) = local.client("ada"), local.client(), local.add()
    operator.task_update(task, status="review")
    for word in ("First", "Second"):
        old = operator.memory_write("Old", type="decision", summary=f"{word} old")["ref"]
        ada.memory_write("New", type="decision", summary=f"{word} new", revises=old)
        ada.mail_send(f"{word} letter", to="@operator")
    ada.memory_write("Always", type="decision", summary="Use tabs", pin=True)
    TranscriptSession(local).ok("rotate", "--goal", "All", "--remaining", "Some", "--step", "Go on")

    def item(text):
        return page.locator(".waiting-item", has_text=text)

    item("Second letter").get_by_role("textbox").fill("Thanks")
    for text, button, outcome in (
        ("First new", "Accept", "Accepted the proposal"),
        ("Second new", "Decline", "Declined the proposal"),
        ("Use tabs", "Accept", "Accepted the proposal"),
        ("First letter", "Mark read", "Marked read"),
        ("Second letter", "Reply", "Reply sent"),
        ("Go on", "Cancel rotation", "Cancelled H-0001"),
    ):
        item(text).get_by_role("button", name=button).press("Enter")
        expect_status(page, outcome)
        expect(item(text)).to_have_count(0)
    active = {entry["summary"] for entry in operator.memory_recall("first second")["items"]}
    assert active == {"First new", "Second old"}
    assert ada.mail_inbox()["items"][0]["body"] == "Thanks"

    item(task).get_by_role("link").press("Enter")
    drawer = page.locator(".drawer")
    drawer.get_by_text("Edit", exact=True).click()
    press(drawer, "Save")  # with nothing changed
    expect(drawer.get_by_label("Title")).to_be_hidden()
    expect(drawer.get_by_role("button", name="Done")).to_have_count(0)
    press(drawer, "Accept")
    expect(drawer.locator("#task-title")).to_be_focused()
    drawer.get_by_role("button", name="Backlog").hover()
    page.mouse.down(click_count=2)  # the rest of a double click on Accept
    page.mouse.up(click_count=2)
    assert drawer.locator("[aria-busy]").count() == 0
    assert operator.task_show(task)["status"] == "done"
    page.keyboard.press("Escape")
    expect(page.locator("#waiting")).to_contain_text("Nothing waits for you")
    expect(page.locator("main")).to_be_focused()
    open_section(page, "memory")
    expect(page.locator("#entries li", has_text="Pinned")).to_contain_text("Use tabs")


def test_cards_move_by_the_rules_of_the_board(local, page):
    operator, (one, two, three, *_) = local.client(), local.add(35)
    open_section(page, "board")

    def status_of(task):
        return operator.task_show(task)["status"]

    card(page, one).drag_to(page.locator("#column-review"))
    expect_status(page, f"Moved {one} to Review")
    assert status_of(one) == "review"
    page.keyboard.press("Shift+ArrowRight")
    expect_status(page, f"Moved {one} to Done")
    page.keyboard.press("ArrowLeft")
    for key in ("m", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect_status(page, f"Moved {two} to Cancelled")
    expect(card(page, two, "cancelled").get_by_role("link")).to_be_focused()
    assert [status_of(one), status_of(two)] == ["done", "cancelled"]

    card(page, three).hover()
    page.mouse.down()
    page.locator("#column-running").hover()
    page.locator("#column-done").hover()
    local.ok("task", "edit", three, "--title", "Changed in mid-air")
    page.mouse.up()
    expect_status(page, f"{three} is at revision 2, not 1")
    expect(card(page, three, "backlog")).to_contain_text("Changed in mid-air")
    assert status_of(three) == "backlog"

    cards = page.locator("#column-backlog .cards")
    cards.evaluate("cards => cards.scrollTop = 300")
    press(page, "New task")
    page.keyboard.type("Half ty")
    local.ok("--as", "ada", "claim", "T-0030")
    expect(card(page, "T-0030", "running")).to_contain_text("ada")
    assert cards.evaluate("cards => cards.scrollTop") == 300
    page.keyboard.type("ped")
    page.get_by_label("Labels").fill("api, bug")
    press(page, "Add task")
    expect_status(page, "Added T-0036")
    added = operator.task_show("T-0036")
    assert (added["title"], added["labels"]) == ("Half typed", ["api", "bug"])
    page.get_by_role("link", name="Next page of Backlog").click()
    expect(page.locator("#column-backlog .card")).to_have_count(3)

    press(page, "Move T-0030")
    press(page.locator("#move"), "Backlog")
    expect(page.locator("#override")).to_contain_text("T-0030 is held by ada")
    page.keyboard.type("She has left")
    page.keyboard.press("Enter")
    expect_status(page, "Moved T-0030 to Backlog")
    assert operator.task_show("T-0030")["history"][-1]["why"] == "She has left"

    press(page, "Move T-0035")
    press(page.locator("#move"), "Running")
    expect_status(page, "Moved T-0035 to Running. You now hold it, so no agent can take it.Let go")
    press(page.get_by_role("status"), "Let go")
    expect(card(page, "T-0035", "backlog")).to_be_visible()
    assert operator.task_show("T-0035")["assignee"] is None

    search = page.get_by_role("searchbox")
    search.fill("!?")
    expect(page.locator(".card")).to_have_count(0)
    search.fill("typed")
    page.get_by_role("link", name="Half typed").click()
    expect(page).to_have_url(re.compile(r"/board\?q=typed&task=T-0036$"))
    drawer = page.locator(".drawer")
    drawer.get_by_text("Edit", exact=True).click()
    drawer.get_by_label("Title").fill("Mine")
    operator.task_update("T-0036", body="Theirs, typed")
    expect(drawer.locator("#task-body")).to_have_text("Theirs, typed")
    page.evaluate(SLOW_PAGES)
    press(drawer, "Save")
    expect(drawer.get_by_role("alert").first).to_contain_text("it changed since you read it")
    press(drawer, "Save")
    expect_status(page, "Saved T-0036")
    page.evaluate("releasePages()")
    saved = operator.task_show("T-0036")
    assert (saved["title"], saved["body"]) == ("Mine", "Theirs, typed")
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="Mine")).to_be_focused()


def test_a_run_is_followed_and_merged(shop, page):
    shop.configure(merge="manual")
    task = shop.task(f"echo thinking; hold agent; echo two > README.md; echo finished; {COSTS}")
    shop.start(task, "--detach")
    page.get_by_role("link", name="A change").click()
    expect(page.get_by_role("log")).to_contain_text("thinking")
    shop.release("agent")
    expect(page.get_by_role("log")).to_contain_text("finished")
    expect(page.locator("#run-state")).to_have_text("Passed")
    expect(page.locator("#verdicts li", has_text="check:test")).to_contain_text("Pass")
    page.get_by_role("link", name="Diff").click()
    expect(page.locator(".diff .added")).to_contain_text("+two")
    assert shop.show()["head"] in page.locator("form", has_text="Merge").evaluate(
        "f => f.outerHTML"
    )

    open_section(page, "overview")
    press(page.locator("#waiting"), "Merge")
    expect(page.locator("#run-R-0001")).to_contain_text("Merged")
    assert (shop.merges(), shop.status_of(task)) == (["R-0001"], "done")
    open_section(page, "spend")
    expect(page.locator("#totals")).to_contain_text("$1.25")
    wait_until(lambda: not shop.show()["has_worker"])


def hand_in(shop, task, name, text, note="Have a look"):
    """Have ada commit a file on her branch, leave another uncommitted, and hand the task in."""
    world, folder = shop.world, shop.world.root / "ada"
    if not folder.exists():
        world.git("worktree", "add", "--quiet", "-b", "ada", str(folder))
    ada = world.client("ada", folder=folder)
    ada.claim(task)
    world.write(name, f"{text}\n", folder)
    world.git("add", name, cwd=folder)
    world.git("commit", "--quiet", "--message", "Work", cwd=folder)
    world.write(f"loose {name}", "Not yet\n", folder)
    return ada.release(task, done=True, note=note)["hand_in"]["work"]["head"]


def test_a_hand_in_is_sent_back_and_accepted(shop, page):
    shop.configure()
    task = shop.operator.task_add("Greet", criteria=["It says hello"])["id"]
    first = hand_in(shop, task, "a.txt", "hi")
    item, drawer = page.locator(f"#waiting-review-{task}"), page.locator(".drawer")
    for text in ("from ada", "1 file", "Left uncommitted: loose a.txt", "Have a look", first[:10]):
        expect(item).to_contain_text(text)
    press(item, "Send back")
    page.keyboard.type("Say hello")
    page.keyboard.press("Control+Enter")
    expect(item).to_have_count(0)
    shown = shop.operator.task_show(task)
    assert (shown["assignee"], shown["notes"][-1]["text"]) == ("ada", "Say hello")

    broken = hand_in(shop, task, "a.txt", "BROKEN")
    expect(item).to_contain_text(broken[:10])
    press(item, "Accept")  # the commit changed in a live update
    expect(item.get_by_role("alert")).to_contain_text(f"is not {first[:10]}")
    press(item, "Accept")
    expect_status(page, "R-0001 takes it through the gates")
    page.locator("#run-R-0001").get_by_role("link").click()
    expect(page.locator("#run-state")).to_have_text("Failed")
    buttons = page.locator("#top").get_by_role("button")
    expect(buttons).to_have_text(["Send back", "Check again", "Merge anyway"])
    expect(page.locator("#revise-R-0001 [data-operation=task_revise]")).to_have_count(1)
    good = hand_in(shop, task, "a.txt", "hello")
    expect(buttons).to_have_count(0)

    open_section(page, "board")
    card(page, task).drag_to(page.locator("#column-done"))
    expect_status(page, "needs your Accept")
    expect(drawer.locator("#task-facts")).to_contain_text("It says hello")
    expect(drawer.locator(".diff .added")).to_contain_text("+hello")
    expect(drawer.locator("#task-uncommitted")).to_contain_text("loose a.txt")
    assert shop.status_of(task) == "review"
    press(drawer, "Accept")
    expect(card(page, task, "done")).to_have_count(1)
    assert (shop.merges(), shop.tip("main^2")) == (["R-0002"], good)
    wait_until(lambda: not shop.show("R-0002")["has_worker"])


def test_a_run_is_steered_answered_and_dismissed(shop, page):
    shop.configure()
    task = shop.task(
        """if [ -e draft.txt ]; then echo "CANNOT BE DONE: there is no blue"
        else echo draft > draft.txt; hold agent; treadle ask "Which colour?"; fi"""
    )
    shop.start(task, "--detach")
    shop.reached("agent")
    page.evaluate(NAVIGATE, "/p/shop/runs/R-0001?tab=diff")
    expect(page.locator(".diff .added")).to_contain_text("+draft")
    expect(page.locator("#uncommitted")).to_be_visible()
    press(page, "Send a comment")
    page.keyboard.type("Keep it short")
    press(page, "Send")
    expect(page.locator("#run-unread")).to_contain_text("1 message")
    shop.release("agent")
    expect(page.locator("#run-state")).to_have_text("Waiting")
    page.get_by_role("textbox", name="Your answer").fill("Blue")
    page.keyboard.press("Enter")
    expect(page.locator("#run-detail")).to_contain_text("there is no blue")
    assert all(text in shop.prompt(round=shop.show()["round"]) for text in ("it short", "Blue"))

    open_section(page, "overview")
    expect(item := page.locator("#waiting-failure-R-0001")).to_contain_text("Cannot be done")
    press(item, "Dismiss")
    expect(item).to_have_count(0)
    page.evaluate(NAVIGATE, "/p/shop/runs/R-0001?tab=history")
    for text in ("paused it", "resumed it", "gave its agent the notes", "dismissed it"):
        expect(page.locator("#run-history")).to_contain_text(text)


def test_the_session_is_not_sent_to_another_server_on_this_machine(local, hub, page):
    other = Hub(local)
    with page.expect_request(f"{other.url}/healthz") as sent:
        page.goto(f"{other.url}/healthz")
    assert "cookie" not in sent.value.all_headers()
    page.goto("/")
    expect(page).to_have_url(f"{hub.url}/p/shop")
    press(page, "Sign out")
    expect(page.get_by_role("heading", level=1)).to_have_text("You are signed out")
    assert page.context.cookies() == []


def test_an_answer_is_what_was_typed_or_pressed(local, page):
    ada = local.client("ada")
    for text in ("How many?", "And then?"):
        ada.ask(text, options=["3", "5", "10"])
    ada.ask("Which?", options=["Red", "Blue"])
    first, second, third = (page.locator(f"#waiting-question-Q-000{n}") for n in (1, 2, 3))
    for item in (first, third):
        item.get_by_role("textbox").fill("2")
        press(item, "Answer")
        expect(item).to_have_count(0)
    press(second, "3")
    expect(second).to_have_count(0)
    assert [message["body"] for message in ada.mail_inbox()["items"]] == ["3", "2", "2"]

    open_section(page, "mail")
    press(page, "Post a notice")
    page.keyboard.insert_text(pasted := "word " * 300)
    press(page, "Post")  # too long, which is no reason to post the start of it
    expect(page.locator("#post-notice").get_by_role("alert")).to_contain_text("1,000")
    expect(page.locator("#post-notice textarea")).to_have_value(pasted)

    page.locator("#post-notice textarea").fill(alarm := f"The sample key is {new_secret()}")
    press(page, "Post")
    expect(page.locator("#post-notice").get_by_role("alert")).to_contain_text("credential")
    assert ada.notice_list()["total"] == 0
    press(page, "It is no secret: send it")
    expect(page.locator("#notices")).to_contain_text(alarm)


def test_a_reply_goes_to_the_author_of_the_message_that_was_opened(local, page):
    ada, bob, operator = local.client("ada"), local.client("bob"), local.client()
    call = operator.mail_send("Any questions?", to="project:shop")["id"]
    hers = ada.mail_reply(call, "Which port?")["id"]
    his = bob.mail_reply(call, "May I drop the table?")["id"]

    def unread(client):
        return {message["body"] for message in client.mail_inbox()["items"]} - {"Any questions?"}

    item = page.locator(f"#waiting-mail-{hers}")
    expect(item.get_by_placeholder("Reply to @ada")).to_be_visible()
    item.get_by_role("link", name="Read").click()
    box = page.locator("#reply textarea")
    box.fill("8080")
    local.client("eve").mail_reply(call, "And me?")
    expect(page.locator("#mail")).to_contain_text("And me?")
    expect(page.locator("#recipient")).to_contain_text("To @ada")
    press(page.locator("#reply"), "Send")
    expect_status(page, "Reply sent to @ada")
    assert (unread(ada), unread(bob)) == ({"8080"}, set())
    assert unread(operator) == {"May I drop the table?", "And me?"}

    expect(page.locator("[aria-busy]")).to_have_count(0)
    box.fill("No")  # begun under her message, and then meant for his
    page.locator(f"#message-{his}").get_by_role("link", name="Reply to this").click()
    expect(page.locator("#recipient")).to_contain_text("To @bob")
    press(page.locator("#reply"), "Send")
    expect_status(page, "Reply sent to @bob")
    assert (unread(ada), unread(bob), unread(operator)) == ({"8080"}, {"No"}, {"And me?"})


def test_a_held_run_shows_its_findings_and_is_merged(shop, page):
    shop.world.write("tests/readme.sh", "test ! -e gone.txt\n")
    shop.world.commit()
    shop.configure({"test": "sh tests/readme.sh"})
    shop.start(shop.task("echo > gone.txt; echo '# <b>bold</b>' > tests/readme.sh"))
    item = page.locator("#waiting-merge-R-0001")
    expect(item).to_contain_text("Held for its changes to tests")
    expect(item).to_contain_text("+# <b>bold</b>")
    item.get_by_role("link", name="See the diff").click()
    expect(page.locator("#evidence")).to_contain_text("With the base's tests/readme.sh")
    press(page.locator("#top"), "Merge")
    expect_status(page, "R-0001 is in the merge queue")


def test_merge_is_for_the_commit_that_was_shown(shop, page):
    shop.configure(merge="manual")
    run, world = shop.start(shop.task("echo two > README.md")), shop.world
    item = page.locator("#waiting-merge-R-0001")
    expect(item).to_contain_text(run["head"][:10])

    def add_commit(name):
        world.write(name, "More\n", worktree := Path(shop.show()["worktree"]))
        world.git("add", name, cwd=worktree)
        world.git("commit", "--quiet", "--message", name, cwd=worktree)
        return shop.show()["head"]

    page.evaluate(SLOW_PAGES)  # a page that is behind
    second = add_commit("second.txt")
    shop.json("run", "recheck", "R-0001")
    press(item, "Merge")
    expect(item.get_by_role("alert")).to_contain_text(f"is at {second[:10]}")
    page.evaluate("releasePages()")

    item.get_by_role("link", name="See the diff").click()  # a page that updates unnoticed
    form = page.locator("#top [data-operation=merge]")
    expect(form).to_contain_text(second[:10])
    third = add_commit("third.txt")
    shop.json("run", "recheck", "R-0001")
    expect(form).to_contain_text(third[:10])
    press(form, "Merge")
    expect(page.locator("#top").get_by_role("alert")).to_contain_text(f"not at {second[:10]}")

    add_commit("fourth.txt")  # and a confirmation that is open meanwhile
    page.reload()
    press(page, "Merge anyway")
    page.get_by_label("Your reason").fill("I read it")
    fifth = add_commit("fifth.txt")
    press(page, "Override")
    expect(page.locator("#top").get_by_role("alert")).to_contain_text(f"is at {fifth[:10]}")
    assert shop.merges() == []

    shop.json("run", "recheck", "R-0001")
    open_section(page, "overview")
    expect(item).to_contain_text(fifth[:10])
    press(item, "Merge")
    expect(page.locator("#run-R-0001")).to_contain_text("Merged")
    assert shop.tip("main^2") == fifth
    wait_until(lambda: not shop.show()["has_worker"])


class HostileText:
    """Hostile text for each field, which carries the field's name."""

    def __init__(self):
        self.given = {}

    def __call__(self, field):
        return self.given.setdefault(field, f"""'"></textarea><img src=x onerror=x()>{field}""")


def fill(shop, bad):
    """Fill every field, and return each view's address with the fields that it must show."""
    world, operator, ada = shop.world, shop.operator, shop.world.client("ada")
    script = "</script><script>x()</script>" + "wide" * 30
    flow = f"""
initial: backlog
statuses:
  - {{id: backlog, label: "<img src=x>label"}}
  - {{id: running, label: Running, active: true}}
  - {{id: review, label: Review}}
  - {{id: done, label: Done, terminal: true}}
transitions: {{backlog: [running], running: [backlog, review], review: [done, backlog]}}
name: {script[:9]}
"""
    world.write(".treadle/workflow.yaml", flow)
    bad.given["status"] = "<img src=x>label"
    path = bad.given["file"] = "<img src=x onerror=x()>.txt"
    branch = bad.given["branch"] = "<img/src=x>"
    shop.script("output", "\n".join([bad("log"), script]))
    shop.script("verdict", json.dumps({"verdict": "block", "findings": [bad("finding")]}))
    shop.script("review", f'{COSTS}; cat "$SHOP/verdict"')
    check = shop.shell('cat "$SHOP/output"; false')
    shop.configure(checks={"test": check}, plan_gate={"seats": ["judge"]})
    track = operator.horizon_add(bad("track"), goal=bad("goal"))["id"]
    task = operator.task_add(
        bad("title"), body=bad("body") + script, labels=[bad("label")], parent=track
    )["id"]
    operator.task_add(script, parent=track, after=[task])
    operator.horizon_plan_gate(track, text="1. Do it.")
    operator.task_note(task, bad("note"))
    operator.task_note(task, bad("handoff"), handoff=bad("name"))
    ada.claim(task, touches=[path])
    operator.task_update(task, branch=bad("task-branch"), priority=0, force=True, reason=bad("why"))
    ada.report(bad("stage"), note=bad("stage-note"))
    ada.ask(bad("question"), options=[bad("option"), script], blocks=[task])
    operator.answer(ada.ask("Really?", blocks=[task])["id"], bad("answer"))
    with refused("approval_required"):
        ada.effect_request("delete", bad("target"), why=bad("effect-why"))
    mail = ada.mail_send(bad("mail") + script, to="@operator", subject=bad("subject"))["id"]
    ada.notice_post(bad("notice"))
    old = operator.memory_write("Old", type="decision", summary="Old")["ref"]
    entry = ada.memory_write(
        bad("entry"), type="decision", summary=bad("summary"), tags=[path], revises=old
    )["ref"]
    world.git("worktree", "add", "--quiet", "-b", branch, str(world.root / "apart"))
    (talker := TranscriptSession(world)).fill(450_000).edit(path)
    talker.ok("rotate", "--goal", "All", "--remaining", "Some", "--step", bad("step"))
    world.session("codex", world.root / "apart").edit(path)
    shop.start(
        shop.task(f'cat "$SHOP/output" > "new {path}"; cat "$SHOP/output"; {COSTS}', bad("run"))
    )
    handed = operator.task_add("Handed in")["id"]
    hand_in(shop, handed, path, bad("code"), bad("hand-in"))
    return {
        f"?task={handed}": "hand-in code file",
        "": "question option target effect-why subject summary stage run file status step track",
        "/agents": "title stage stage-note file branch",
        "/board": "title label track status",
        f"/board?task={task}": "title body note handoff name why task-branch answer file label",
        f"/mail/{mail}": "subject mail notice",
        f"/memory?entry={entry}": "summary entry",
        "/runs": "run",
        "/runs/R-0001": "run log",
        "/runs/R-0001?tab=diff": "file log",
        "/runs/R-0001?tab=history": "log",
        "/horizon": "track goal title finding",
        "/spend": "",
        f"/board?q={bad('search')}&label={bad('filter')}": "filter",
        f"/runs/{path}": "file",
    }


def test_every_view_keeps_text_as_text_and_is_accessible_at_any_width(shop, page, missing):
    if not AXE.exists():
        missing("the pinned axe-core is not installed: run `make hosts`")
    bad, problems = HostileText(), []
    views = fill(shop, bad)
    page.evaluate(AXE.read_text())
    for address, fields in views.items():
        page.evaluate(NAVIGATE, f"/p/shop{address}")
        for field in fields.split():
            expect(page.locator("main")).to_contain_text(bad.given[field])
        for name, arguments in page.evaluate(FORMS):
            assert name in {operation.name for operation in ALLOWED_OPERATIONS}
            assert set(arguments) <= set(OPERATIONS[name].parameters)
        assert page.locator("main :is(img, script, [onerror])").count() == 0, address
        for width, scheme in ((1440, "light"), (360, "dark")):
            page.set_viewport_size({"width": width, "height": 900})
            page.emulate_media(color_scheme=scheme)
            problems += [f"{address} {scheme}: {each}" for each in page.evaluate(AUDIT)]
            problems += [
                f"{address} overflows {box} at {width}" for box in page.evaluate(OVERFLOWING)
            ]
    assert sum(item["known_cost_usd"] for item in shop.operator.spend()["items"]) == 2.5
    assert not problems, "\n".join(problems)
    assert set(bad.given) - {"search"} == set(" ".join(views.values()).split())
