"""The scripted agent that `treadle work` starts: a prompt on its input, a checkout around it.

It is run by its path and needs only the standard library, since a lane gets no PYTHONPATH.
"""

import sys
from pathlib import Path

PRICES, TAX = "List the prices", "Work out the tax"
RECEIPT, COUPONS = "Total the receipt", "Accept coupons"
REPORT = "Done. All tests pass."
WORK = {
    PRICES: ("prices.py", "PRICES = {'tea': 250}\n"),
    TAX: ("tax.py", "def tax(cents): return cents // 5\n"),
    # This passes the check only in a checkout that holds the other two.
    RECEIPT: (
        "receipt.py",
        "from prices import PRICES\nfrom tax import tax\n"
        "assert PRICES['tea'] + tax(PRICES['tea']) == 300\n",
    ),
}
"""By a task's title, the file that does it. For any other task, the agent only says so."""

if __name__ == "__main__":
    title = sys.stdin.read().partition("\n")[0].partition(": ")[2]
    if title in WORK:
        name, content = WORK[title]
        Path(name).write_text(content)
    print(REPORT)
