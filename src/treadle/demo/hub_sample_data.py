"""The sample project of `demo --hub`: a shop's files, tracks and tasks."""

import sys
from typing import NamedTuple

import tomlkit

from treadle.demo import hub_lane
from treadle.platform.system import shell_command

CHECKOUT, PASSKEYS, SEARCH = "A faster checkout", "Sign in with passkeys", "Search that forgives"
TRACKS = {
    CHECKOUT: ("now", "From cart to confirmation on one page, with tax and coupons shown early."),
    PASSKEYS: ("next", "Customers sign in without a password, and can recover a lost device."),
    SEARCH: ("later", "A misspelt word still finds the product."),
}
"""Each track's band and goal, by title."""

TOTALS, CARDS = "Show live totals in the cart", "Take card payments"
ONE_PAGE, WALLETS = "Put checkout on one page", "Offer wallet payments"
SHIPPING, LIMIT = "Add shipping to the total", "Rate-limit the login"
CREDENTIALS, REGISTER = "Store passkey credentials", "Register a passkey"
IMAGES, RECEIPT = "Resize product images on upload", "Redesign the receipt email"
STOCK, INDEX = "Warn when stock runs low", "Index product names"
WORKER_LABEL = "unattended"
"""The label of the tasks that the worker takes."""


class SampleTask(NamedTuple):
    """A task to create. `track` and `after` hold titles; `labels` is space-separated."""

    title: str
    labels: str
    priority: int = 2
    track: str | None = None
    after: tuple[str, ...] = ()
    status: str | None = None
    body: str | None = None


TASKS = [
    SampleTask("Keep prices in integer cents", "payments", 1, CHECKOUT, status="done"),
    SampleTask(
        hub_lane.TAX,
        f"payments {WORKER_LABEL}",
        0,
        CHECKOUT,
        body="Germany, France and the UK first.",
    ),
    SampleTask(hub_lane.POSTCODES, f"forms lane:scripted-small {WORKER_LABEL}", 1, CHECKOUT),
    SampleTask(
        hub_lane.COUPONS,
        f"payments {WORKER_LABEL}",
        1,
        CHECKOUT,
        body="Codes ignore case and spaces.",
    ),
    SampleTask(TOTALS, "frontend", 1, CHECKOUT, ("Keep prices in integer cents",)),
    SampleTask(SHIPPING, "backend", 1, CHECKOUT, body="Free from 50 euros, and a flat rate below."),
    SampleTask(
        CARDS, "payments", 0, CHECKOUT, (hub_lane.TAX,), body="No card number reaches our servers."
    ),
    SampleTask(
        ONE_PAGE, "frontend", 1, CHECKOUT, (TOTALS, SHIPPING, hub_lane.POSTCODES, hub_lane.COUPONS)
    ),
    SampleTask(WALLETS, "payments", 3, CHECKOUT, (CARDS,)),
    SampleTask("Roll the new checkout out", "release", 2, CHECKOUT, (ONE_PAGE, WALLETS)),
    SampleTask(LIMIT, "security", 0, PASSKEYS, body="Five tries a minute for each account."),
    SampleTask(CREDENTIALS, "backend security", 2, PASSKEYS),
    SampleTask(REGISTER, "frontend", 2, PASSKEYS, (CREDENTIALS,)),
    SampleTask("Recover a lost device", "security", 3, PASSKEYS, (REGISTER, LIMIT)),
    SampleTask(INDEX, "backend", 3, SEARCH),
    SampleTask("Suggest spellings", "frontend", 4, SEARCH, (INDEX,)),
    SampleTask(hub_lane.REFUNDS, f"payments lane:scripted-small {WORKER_LABEL}"),
    SampleTask(hub_lane.HISTORY, f"backend {WORKER_LABEL}", 3),
    SampleTask(IMAGES, "backend"),
    SampleTask(STOCK, "backend", 3),
    SampleTask(RECEIPT, "email", 3),
    SampleTask("Fix the double click on Pay", "bug", 0, status="review"),
    SampleTask("Return 404 for a removed product", "bug", 1, status="done"),
    SampleTask("Label the form fields for screen readers", "frontend", 2, status="done"),
    SampleTask("Build our own image CDN", "backend", 4, status="cancelled"),
]
OTHER_PROJECT = "warehouse"
OTHER_TASKS = ["Print picking lists", "Report stock levels to the shop", "Scan returns"]

CART_TEMPLATE = """\
def total(items):
    return sum(item.cents * item.count for item in items){}
"""
RECEIPT_CODE = """\
def receipt(order, cents):
    return f"Thank you for order {order}. You paid {cents // 100}.{cents % 100:02} euros."
"""
_CHECK_SCRIPT = """\
import glob, runpy
for name in sorted(glob.glob("shop/*.py")):
    runpy.run_path(name)
    print("ok", name)
"""


def repository_files() -> dict[str, str]:
    """Return the sample repository's files by path, its settings included."""

    def lane(usd_per_million_tokens: int) -> dict[str, list[str]]:
        return {"command": [sys.executable, "-I", hub_lane.__file__, str(usd_per_million_tokens)]}

    settings = {
        "access": "ask",
        "checks": {"test": shell_command([sys.executable, "-B", "-m", "check"])},
        "lanes": {"scripted": lane(9), "scripted-small": lane(3), "scripted-review": lane(5)},
        "run": {
            "lane": "scripted",
            "reviewers": ["scripted-review"],
            "attempts": 1,
            "rounds": 1,
            "env": ["LD_LIBRARY_PATH"],
        },
        "context": {"window": 200_000, "warn": 0.7, "force": 0.85, "hard": 0.95},
    }
    return {
        ".treadle/config.toml": tomlkit.dumps(settings),
        "check.py": _CHECK_SCRIPT,
        "shop/cart.py": CART_TEMPLATE.format(""),
        "shop/tax.py": "RATE = 20\n\n\ndef tax(cents):\n    return cents * RATE // 100\n",
        "shop/coupons.py": "def discount(cents, code):\n    return 0\n",
        "shop/auth/login.py": "def login(name, password): ...\n",
        **dict.fromkeys(("shop/shipping.py", "shop/images.py", "shop/stock.py"), ""),
        "web/cart.html": "<p>Total</p>\n",
    }
