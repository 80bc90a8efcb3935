"""The simulated project's test suite, run in a checkout. A test lists lines that must be there."""

import glob
import sys


def failures(files: dict[str, str]) -> list[tuple[str, str]]:
    """Return (path, line) for each line that a test requires and its file lacks."""
    wanted = [
        line.partition(":")[::2]
        for name, text in files.items()
        if name.startswith("tests/")
        for line in text.splitlines()
    ]
    return [(path, line) for path, line in wanted if line not in files[path].splitlines()]


def read(root: str) -> dict[str, str]:
    files = {}
    for name in sorted(glob.glob("*/*", root_dir=root)):
        with open(f"{root}/{name}") as file:
            files[name] = file.read()
    return files


if __name__ == "__main__":
    sys.exit("\n".join(f"{path} lacks {line}" for path, line in failures(read("."))) or 0)
