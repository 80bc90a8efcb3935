"""The scripted agent and reviewer of `demo --hub`. Its tokens and costs are made up.

Like `terminal_lane.py`, it is run by its path and needs only the standard library.
"""

import json
import os
import sys
import time
from pathlib import Path

TAX, POSTCODES = "Charge tax by country", "Validate postcodes"
COUPONS, REFUNDS = "Apply coupon codes", "Refund part of an order"
HISTORY = "Migrate the order history"
FILE_BY_TASK = {
    TAX: (
        "shop/tax.py",
        'RATES = {"DE": 19, "FR": 20, "GB": 20}\n\n\n'
        "def tax(cents, country):\n"
        '    """Rounded half up, as the invoices are."""\n'
        "    return (cents * RATES.get(country, 0) + 50) // 100\n",
    ),
    POSTCODES: (
        "shop/address.py",
        'import re\n\nPOSTCODES = {"DE": r"\\d{5}", "FR": r"\\d{5}"}\n\n\n'
        "def is_valid(postcode, country):\n"
        '    return bool(re.fullmatch(POSTCODES.get(country, ".+"), postcode.strip()))\n',
    ),
    COUPONS: (
        "shop/coupons.py",
        'PERCENT_OFF = {"WELCOME": 10, "SPRING": 15}\n\n\n'
        "def discount(cents, code):\n"
        '    """An unknown code takes nothing off."""\n'
        "    return cents * PERCENT_OFF.get(code.strip().upper(), 0) // 100\n",
    ),
    # This one fails the check.
    REFUNDS: (
        "shop/refunds.py",
        "def refund(cents, share):\n    return cents * share\n\n\n"
        'assert refund(999, 0.5) == 500, "a refund must be whole cents"\n',
    ),
    HISTORY: ("shop/orders.py", "VERSION = 2\n\n\ndef history(customer):\n    return []\n"),
}
"""The file to write for each task's title."""
_BATCHES = 600


def _print_usage(tokens: int) -> None:
    """Print made-up usage, priced at `argv[1]` dollars per million tokens."""
    usage = {"input_tokens": tokens, "output_tokens": tokens // 14}
    print(json.dumps({"usage": usage | {"cost_usd": round(tokens * float(sys.argv[1]) / 1e6, 2)}}))


def _do_task(title: str) -> None:
    name, content = FILE_BY_TASK[title]
    print(f"(A scripted agent.)\nRead {name}\nRead shop/cart.py\nWrite {name}", flush=True)
    Path(name).write_text(content)
    for batch in range(1, _BATCHES + 1) if title == HISTORY else ():
        print(f"Converted batch {batch} of {_BATCHES}", flush=True)
        time.sleep(3)
    _print_usage(900 * len(content))
    print(f"Done: see {name}. All tests pass.")


if __name__ == "__main__":
    prompt = sys.stdin.read()
    if os.environ["TREADLE_ROLE"] == "review":
        _print_usage(25 * len(prompt))
        print('(A scripted reviewer.) It does the task.\n{"verdict": "pass", "findings": []}')
    else:
        _do_task(prompt.partition("\n")[0].partition(": ")[2])
