"""Run `go test` with `-json`, record its tests, and print what it would have printed without."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter, defaultdict, deque
from contextlib import suppress
from typing import Any

FOLDER = os.path.dirname(os.path.abspath(__file__))
_RUNS_NO_TESTS = {"c", "n", "i", "h", "help", "list", "bench", "fuzz"}
_SWITCHES = _RUNS_NO_TESTS - {"list", "bench", "fuzz"} | {
    *("a", "v", "x", "race", "msan", "asan", "cover", "work", "trimpath", "buildvcs", "linkshared"),
    *("modcacherw", "json", "short", "failfast", "fullpath", "benchmem", "artifacts"),
}
_CHOOSES_FILES = ("tags", "mod", "modfile", "overlay", "race")
_OUTCOMES = {"run": "failed", "pass": "passed", "fail": "failed", "skip": "skipped"}
"""A test that has started counts as failed until it ends, since a panic ends no test."""


class Command:
    """The arguments of `go test`, in the order `head`, `before`, `packages`, `after`."""

    def __init__(self, arguments: list[str]) -> None:
        rest = deque(arguments)
        self.head: list[str] = []
        while rest and ("test" not in self.head or rest[0].partition("=")[0] == "-C"):
            self.head += [rest.popleft() for _ in range(2 if rest[0] == "-C" else 1)]
        self.before: list[str] = []
        self.packages: list[str] = []
        self.after: list[str] = []
        self.flags: dict[str, str] = {}
        for word in os.environ.get("GOFLAGS", "").split():
            self._read_flag(word, deque())
        while rest and rest[0] not in ("-args", "--args", "--"):
            if (word := rest.popleft()).startswith("-"):
                (self.after if self.packages else self.before).extend(self._read_flag(word, rest))
            else:
                (self.after or self.packages).append(word)
        self.after += rest

    def _read_flag(self, word: str, rest: deque[str]) -> list[str]:
        name, equals, value = word.lstrip("-").removeprefix("test.").partition("=")
        takes_next = not equals and name not in _SWITCHES and rest and not rest[0].startswith("-")
        words = [word, rest.popleft()] if takes_next else [word]
        self.flags[name] = words[1] if takes_next else value if equals else "true"
        return words

    def is_set(self, name: str) -> bool:
        return self.flags.get(name, "false") not in ("false", "0")

    def find_test_files(self) -> dict[str, list[str]]:
        """Return the test files of each package that the command names, by import path."""
        command = ["list" if word == "test" else word for word in self.head]
        flags = [f"-{name}={self.flags[name]}" for name in _CHOOSES_FILES if name in self.flags]
        listing = subprocess.run(
            ["go", *command, "-e", "-json", *flags, *self.packages], capture_output=True, check=True
        )
        return {
            package["ImportPath"]: [
                os.path.realpath(os.path.join(package["Dir"], name))
                for name in package.get("TestGoFiles", []) + package.get("XTestGoFiles", [])
            ]
            for package in json.loads(b"[%s]" % listing.stdout.replace(b"\n}\n{", b"},{"))
        }


class Recorder:
    """Turns the events of `go test -json` into records."""

    def __init__(self, test_files: dict[str, list[str]]) -> None:
        self.test_files = test_files
        self.path = os.path.join(FOLDER, f"{time.time_ns()}-{os.getpid()}.jsonl")
        self.starts = Counter[tuple[str, str]]()
        self.running = defaultdict[str, set[str]](set)
        self.definitions: dict[str, dict[str, str]] = {}
        self.write(runner="go", can_select=True)

    def write(self, **record: object) -> None:
        with suppress(OSError), open(self.path, "a") as file:
            file.write(json.dumps(record) + "\n")

    def find_definition(self, package: str, name: str) -> str:
        if package not in self.definitions:
            found = self.definitions[package] = {}
            for path in self.test_files.get(package, ()):
                with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                    for each in re.findall(r"(?m)^func\s+(\w+)", file.read()):
                        found.setdefault(each, path)
        return self.definitions[package].get(name, "")

    def add(self, package: str, test: str, action: str) -> None:
        if test and action in _OUTCOMES:
            self.starts[package, test] += action == "run"  # more than once with `-count`
            name, _, case = test.partition("/")
            key = f"{package} {test} {self.starts[package, test]}"
            file = self.find_definition(package, name)
            self.write(key=key, file=file, name=name, case=case, outcome=_OUTCOMES[action])
            (self.running[package].add if action == "run" else self.running[package].discard)(test)
        elif action == "pass":  # Before 1.20, Go misses a result after output with no newline.
            for each in self.running.pop(package, ()):
                self.add(package, each, action)
        elif action == "fail" and package not in self.definitions:  # before its first test
            for path in self.test_files.get(package, ()):
                self.write(file=path, outcome="broken")


class Printer:
    """Prints the output of `go test -v` without that of the tests that did not fail."""

    def __init__(self, *, lists_packages: bool) -> None:
        # Given packages, Go prints only one line for each that passes.
        self.dropped = ("PASS\n", "coverage: ") if lists_packages else ()
        self.held = defaultdict[tuple[str, str], deque[str]](lambda: deque(maxlen=10_000))

    def add(self, package: str, test: str, action: str, output: str) -> None:
        if test and action == "output":
            if not re.match(r"=== [A-Z]+ ", output):
                self.held[package, test].append(output)
        elif action in ("pass", "skip") and test:
            self.held.pop((package, test), None)
        elif test and action == "fail":
            self.release([(package, test)])
        elif not test and not output.startswith(self.dropped):
            self.release([key for key in self.held if key[0] == package])
            _print(output)

    def release(self, keys: list[tuple[str, str]]) -> None:
        for key in keys:
            lines = self.held.pop(key, ())
            _print("".join(sorted(lines, key=lambda line: "--- FAIL: " not in line)))


def _print(text: str, stream: Any = sys.stdout) -> None:
    stream.buffer.write(text.encode(errors="surrogateescape"))
    stream.buffer.flush()


def _parse_event(line: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(event := json.loads(line), dict):
            return event
    # Before 1.20, Go prints this of a package that does not compile, even with `-json`.
    failed = re.match(r"FAIL\s+(\S+) \[", line)
    return {"Output": line} | ({"Action": "fail", "Package": failed[1]} if failed else {})


def _run(command: Command, recorder: Recorder) -> int:
    arguments = ["go", *command.head, "-json", *command.before, *command.packages, *command.after]
    printer = Printer(lists_packages=bool(command.packages))
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        for line in (data.decode(errors="surrogateescape") for data in process.stdout or ()):
            event = _parse_event(line)
            package, test, action, output = (
                event.get(key, "") for key in ("Package", "Test", "Action", "Output")
            )
            recorder.add(package, test, action)
            if command.is_set("json"):
                _print(line)
            elif action == "build-output":
                _print(output, sys.stderr)
            elif command.is_set("v"):
                _print(output)
            else:
                printer.add(package, test, action, output)
    printer.release([*printer.held])
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def main(arguments: list[str]) -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.environ["TREADLE_OUTER_RUNNER"] = FOLDER
    try:
        with open(os.path.join(FOLDER, "request.json"), encoding="utf-8") as file:
            request = json.load(file)
        command = Command(arguments)
        is_usual = _RUNS_NO_TESTS.isdisjoint(command.flags) and command.flags.get("json") != "false"
        test_files = command.find_test_files() if is_usual else None
    except (OSError, ValueError, LookupError, subprocess.CalledProcessError):
        test_files = None
    if test_files is None:
        os.execvp("go", ["go", *arguments])
    recorder = Recorder(test_files)
    if request["keep_going"] and command.is_set("failfast"):
        for words in (command.before, command.after):
            words[:] = [word for word in words if not re.match(r"--?(test\.)?failfast\b", word)]
        command.before.insert(0, "-failfast=false")
    if request["only_files"] is not None:
        folders = set(map(os.path.dirname, request["only_files"]))
        wanted = [
            name for name, own in test_files.items() if folders & {*map(os.path.dirname, own)}
        ]
        if not wanted:
            return 0
        if len(test_files) > 1:
            command.packages = wanted
    return _run(command, recorder)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
