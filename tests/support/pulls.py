"""Helpers for the tests of delivery by pull request."""

from support.runs import wait_until

CHANGE = 'echo "$TREADLE_ROUND" > "$TREADLE_TASK.txt"'


def configure(shop, github, checks=None, **run):
    """Commit the settings on origin only. By default, CI is given no time to start."""
    shop.configure(checks, **{"ci_grace": "1ms"} | run)
    shop.world.git("push", "--quiet", "origin", "main:settings")
    github.git("update-ref", "refs/heads/main", shop.tip())
    github.git("branch", "-D", "settings")
    shop.world.git("reset", "--quiet", "--hard", "HEAD~")


def requested_merges(github):
    return github.mutations("mergePullRequest") + github.mutations("enqueuePullRequest")


def wait_for_log(shop, run, text):
    wait_until(lambda: text in shop.operator.run_logs(run)["text"], lambda: shop.show(run))
