"""Go: each module that has tests."""

from collections.abc import Iterator

from treadle.runs.detection.model import Files, Suite, innermost


def find(files: Files) -> Iterator[Suite]:
    modules = files.folders_with("go.mod")
    tested = {innermost(path, modules) for path in files.paths if path.endswith("_test.go")}
    for folder in modules:
        if folder in tested:
            yield Suite(folder, "go", ("go test ./...",), r"(?i)\bgo\)? test\b|gotestsum")
