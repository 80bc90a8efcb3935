"""The scripted agent that `treadle work` starts in the terminal demo.

It reads a prompt on standard input and edits the current checkout. It is run by its path and needs
only the standard library, since a lane gets no PYTHONPATH.
"""

import sys
from pathlib import Path

PRICES, TAX = "List the prices", "Work out the tax"
RECEIPT, COUPONS = "Total the receipt", "Accept coupons"
REPORT = "Done. All tests pass."
FILE_BY_TASK = {
    PRICES: ("prices.py", "PRICES = {'tea': 250}\n"),
    TAX: ("tax.py", "def tax(cents): return cents // 5\n"),
    # This passes the check only in a checkout that has prices.py and tax.py.
    RECEIPT: (
        "receipt.py",
        "from prices import PRICES\nfrom tax import tax\n"
        "assert PRICES['tea'] + tax(PRICES['tea']) == 300\n",
    ),
}
"""The file to write for each task's title. For any other, the agent only reports success."""

if __name__ == "__main__":
    title = sys.stdin.read().partition("\n")[0].partition(": ")[2]
    if title in FILE_BY_TASK:
        name, content = FILE_BY_TASK[title]
        Path(name).write_text(content)
    print(REPORT)
