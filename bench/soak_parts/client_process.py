"""A program that keeps one `Client` open, and makes a call for each line on its input."""

import json
import sys

from treadle import Client, TreadleError

if __name__ == "__main__":
    with Client(handle=sys.argv[1]) as client:
        print("{}", flush=True)
        for line in sys.stdin:
            operation, arguments = json.loads(line)
            try:
                reply = getattr(client, operation)(**arguments)
            except TreadleError as error:
                reply = {"error": {"code": error.code, "message": error.message}}
            print(json.dumps(reply), flush=True)
