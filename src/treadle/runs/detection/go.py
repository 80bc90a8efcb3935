"""Detect Go tests: each module that has any."""

from collections.abc import Iterator

from treadle.runs.detection.model import CommitFiles, Suite, innermost_folder


def find(files: CommitFiles) -> Iterator[Suite]:
    modules = files.folders_with("go.mod")
    tested = {innermost_folder(path, modules) for path in files.paths if path.endswith("_test.go")}
    for folder in modules:
        if folder in tested:
            yield Suite(folder, "go", ("go test ./...",), r"(?i)\bgo\)? test\b|gotestsum")
