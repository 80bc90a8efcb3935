"""An MCP client without hooks, which starts the server that its arguments name.

Each line of its input is a tool call or a command, as JSON, and gets one line in reply.
"""

import json
import os
import pty
import subprocess
import sys


def _request(server, method, **params):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    print(json.dumps(message), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline())["result"]


def _run(command, env, typed=False):
    """Run a command; with `typed`, in an interactive shell on a terminal, as in an editor."""
    options = {"env": os.environ | env, "capture_output": True, "text": True}
    if not typed:
        return subprocess.run(["sh", "-c", command], stdin=subprocess.DEVNULL, **options)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{command}\nexit\n".encode())
    return subprocess.run(["bash", "--norc"], stdin=terminal, start_new_session=True, **options)


def main():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(sys.argv[1:], **pipes) as server:
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
        _request(server, "initialize", clientInfo={"name": "Cline", "version": "0"}, **hello)
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin)
        print(flush=True)
        for instruction in map(json.loads, sys.stdin):
            if "name" in instruction:
                reply = json.loads(
                    _request(server, "tools/call", **instruction)["content"][0]["text"]
                )
            else:
                done = _run(**instruction)
                reply = [done.returncode, done.stdout, done.stderr]
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
