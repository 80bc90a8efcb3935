"""The made-up shop of `demo --hub`: its files, tracks and tasks."""

import sys
from typing import NamedTuple

import tomlkit

from treadle.demo import hand
from treadle.system import shell_command

CHECKOUT, PASSKEYS, SEARCH = "A faster checkout", "Sign in with passkeys", "Search that forgives"
TRACKS = {
    CHECKOUT: ("now", "From cart to confirmation on one page, with tax and coupons shown early."),
    PASSKEYS: ("next", "Customers sign in without a password, and can recover a lost device."),
    SEARCH: ("later", "A misspelt word still finds the product."),
}
"""By title, the band and the goal."""

TOTALS, CARDS = "Show live totals in the cart", "Take card payments"
ONE_PAGE, WALLETS = "Put checkout on one page", "Offer wallet payments"
SHIPPING, LIMIT = "Add shipping to the total", "Rate-limit the login"
CREDENTIALS, REGISTER = "Store passkey credentials", "Register a passkey"
IMAGES, RECEIPT = "Resize product images on upload", "Redesign the receipt email"
STOCK, INDEX = "Warn when stock runs low", "Index product names"
QUEUED = "unattended"
"""The label of the tasks that the worker takes."""


class Task(NamedTuple):
    title: str
    labels: str
    priority: int = 2
    track: str | None = None
    after: tuple[str, ...] = ()
    status: str | None = None
    body: str | None = None


TASKS = [
    Task("Keep prices in integer cents", "payments", 1, CHECKOUT, status="done"),
    Task(hand.TAX, f"payments {QUEUED}", 0, CHECKOUT, body="Germany, France and the UK first."),
    Task(hand.POSTCODES, f"forms lane:scripted-small {QUEUED}", 1, CHECKOUT),
    Task(hand.COUPONS, f"payments {QUEUED}", 1, CHECKOUT, body="Codes ignore case and spaces."),
    Task(TOTALS, "frontend", 1, CHECKOUT, ("Keep prices in integer cents",)),
    Task(SHIPPING, "backend", 1, CHECKOUT, body="Free from 50 euros, and a flat rate below."),
    Task(CARDS, "payments", 0, CHECKOUT, (hand.TAX,), body="No card number reaches our servers."),
    Task(ONE_PAGE, "frontend", 1, CHECKOUT, (TOTALS, SHIPPING, hand.POSTCODES, hand.COUPONS)),
    Task(WALLETS, "payments", 3, CHECKOUT, (CARDS,)),
    Task("Roll the new checkout out", "release", 2, CHECKOUT, (ONE_PAGE, WALLETS)),
    Task(LIMIT, "security", 0, PASSKEYS, body="Five tries a minute for each account."),
    Task(CREDENTIALS, "backend security", 2, PASSKEYS),
    Task(REGISTER, "frontend", 2, PASSKEYS, (CREDENTIALS,)),
    Task("Recover a lost device", "security", 3, PASSKEYS, (REGISTER, LIMIT)),
    Task(INDEX, "backend", 3, SEARCH),
    Task("Suggest spellings", "frontend", 4, SEARCH, (INDEX,)),
    Task(hand.REFUNDS, f"payments lane:scripted-small {QUEUED}"),
    Task(hand.HISTORY, f"backend {QUEUED}", 3),
    Task(IMAGES, "backend"),
    Task(STOCK, "backend", 3),
    Task(RECEIPT, "email", 3),
    Task("Fix the double click on Pay", "bug", 0, status="review"),
    Task("Return 404 for a removed product", "bug", 1, status="done"),
    Task("Label the form fields for screen readers", "frontend", 2, status="done"),
    Task("Build our own image CDN", "backend", 4, status="cancelled"),
]
OTHER_PROJECT = "warehouse"
OTHER_TASKS = ["Print picking lists", "Report stock levels to the shop", "Scan returns"]

CART = """\
def total(items):
    return sum(item.cents * item.count for item in items){}
"""
_CHECK = """\
import glob, runpy
for name in sorted(glob.glob("shop/*.py")):
    runpy.run_path(name)
    print("ok", name)
"""


def files() -> dict[str, str]:
    def lane(dollars_a_million_tokens: int) -> dict[str, list[str]]:
        return {"command": [sys.executable, "-I", hand.__file__, str(dollars_a_million_tokens)]}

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
        "check.py": _CHECK,
        "shop/cart.py": CART.format(""),
        "shop/tax.py": "RATE = 20\n\n\ndef tax(cents):\n    return cents * RATE // 100\n",
        "shop/coupons.py": "def discount(cents, code):\n    return 0\n",
        "shop/auth/login.py": "def login(name, password): ...\n",
        **dict.fromkeys(("shop/shipping.py", "shop/images.py", "shop/stock.py"), ""),
        "web/cart.html": "<p>Total</p>\n",
    }
