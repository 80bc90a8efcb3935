"""The background process that `treadle hub start` launches. Its standard error is hub.log."""

import gc
import json
import os
import sys

from treadle import errors
from treadle.errors import TreadleError
from treadle.home import Home


def main() -> int:
    """Serve with the JSON arguments in `argv`, and return the exit status."""
    gc.disable()  # re-enabled once the server has started
    errors.set_crash_log(lambda: Home().prepare_crash_log())
    errors.report_uncaught_exceptions()
    try:
        from treadle.hub import server

        port, leased = json.loads(sys.argv[1])
        server.serve(Home(), port, leased=leased)
    except Exception as error:
        failure = TreadleError.from_exception(error)
        print(json.dumps(failure.for_forwarding()), file=sys.stderr, flush=True)
        return failure.exit_code
    return 0


if __name__ == "__main__":
    os._exit(main())  # Python would wait for a thread that is stuck
