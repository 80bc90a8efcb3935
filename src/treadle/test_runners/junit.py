"""Find and read the JUnit XML files that a command writes."""

import glob
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple
from xml.parsers import expat

from treadle.test_runners.model import MAX_REPORT_BYTES, Outcome, Report, Result
from treadle.test_runners.workspace import Workspace

_MAVEN = ("pom.xml",), ("target/surefire-reports/TEST-*.xml", "target/failsafe-reports/TEST-*.xml")
_GRADLE = ("build.gradle", "build.gradle.kts"), ("build/test-results/*/TEST-*.xml",)
_CONVENTIONS = {"mvn": _MAVEN, "mvnw": _MAVEN, "gradle": _GRADLE, "gradlew": _GRADLE}
_VARIABLE = r"\$\{(\w+)[^}]*\}|\$\((\w+)\)|\$(\w+)|\[hash\]|\{\w+\}"
_MAX_DEPTH = 200
_MAX_TAG_BYTES = 16_000_000


class TestCase(NamedTuple):
    """A `testcase` element."""

    file: str
    classname: str
    name: str
    outcome: Outcome


def parse(chunks: Iterable[bytes]) -> list[TestCase]:
    """Return a document's test cases, up to any error. Output is dropped as it is read."""
    cases: list[TestCase] = []
    elements: list[dict[str, str]] = []
    tags: set[str] = set()

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(elements) > _MAX_DEPTH:
            raise ValueError
        inherited = {"file": elements[-1]["file"] if elements else ""}
        elements.append(inherited | attributes)
        if tag == "testcase":
            tags.clear()
        elif tag in ("failure", "error", "skipped"):
            tags.add(tag)

    def end(tag: str) -> None:
        get = elements.pop().get
        if tag == "testcase":
            outcome: Outcome = "passed"
            if tags - {"skipped"}:
                outcome = "failed"
            elif tags or get("status") in ("notrun", "disabled", "skipped"):
                outcome = "skipped"
            cases.append(TestCase(get("file", ""), get("classname", ""), get("name", ""), outcome))

    def refuse(*_: object) -> None:
        raise ValueError

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    size = 0
    with suppress(expat.ExpatError, ValueError, LookupError):  # the last: an unknown encoding
        for chunk in chunks:
            parser.Parse(chunk)
            size += len(chunk)
            if size > MAX_REPORT_BYTES or size - parser.CurrentByteIndex > _MAX_TAG_BYTES:
                break
    return cases


class NamedFiles:
    """The XML files that a command names, as they were before it ran."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.patterns = {*self._named_patterns(), *self._conventional_patterns()}
        self.before = self._versions()

    def _named_patterns(self) -> Iterator[str]:
        request, text = self.workspace.request, self.workspace.text
        known = {**request.variables, "PWD": ".", "pwd": ".", "CURDIR": "."}
        moves = re.findall(
            r"""(?:\bcd|\s-C|--prefix|--dir\w*)[ =]("[^"]+"|'[^']+'|[^\s;&|)]+)""", text
        )
        folders = {"", *map(posixpath.dirname, request.scripts), *(m.strip("\"'") for m in moves)}
        quoted = (each for each in re.split(r"""["'\n]""", text) if each.endswith(".xml"))
        for word in {*quoted, *re.split(r"""[\s"';&|<>,]""", text)}:
            if (word := word.rstrip(")\\")).endswith(".xml") and len(word) < 1000:
                value = re.split(r"=|:(?![-\\])", word)[-1]
                path = re.sub(_VARIABLE, lambda m: known.get(m[1] or m[2] or m[3], "\0"), value)
                for folder in folders:
                    whole = os.path.join(self.workspace.checkout, folder, path)
                    yield glob.escape(whole).replace("\0", "*")

    def _conventional_patterns(self) -> Iterator[str]:
        for manifests, reports in {_CONVENTIONS[w] for w in self.workspace.words & {*_CONVENTIONS}}:
            for path in self.workspace.request.files:
                if posixpath.basename(path) in manifests:
                    folder = os.path.join(self.workspace.checkout, posixpath.dirname(path))
                    yield from (os.path.join(glob.escape(folder), each) for each in reports)

    def _versions(self) -> dict[str, tuple[int, int, int]]:
        """Return what changes when a file is written, for each that only this command can write."""
        request, versions = self.workspace.request, {}
        temp_dir = os.path.join(os.path.realpath(request.temp_dir), "")
        for path in {os.path.realpath(path) for each in self.patterns for path in glob.glob(each)}:
            inside = self.workspace.git_path(path)
            is_private = inside not in request.files if inside else path.startswith(temp_dir)
            with suppress(OSError):
                if is_private and os.path.isfile(path):
                    status = os.stat(path)
                    versions[path] = status.st_mtime_ns, status.st_size, status.st_ino
        return versions

    @cached_property
    def _paths_by_stem(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self.workspace.request.files:
            paths.setdefault(posixpath.splitext(posixpath.basename(path))[0], []).append(path)
        return paths

    def _find(self, ending: str, report: str) -> str:
        """Return the tracked file whose path, with or without extension, ends so.

        Of several it is the one nearest to the report, if there is one.
        """
        name = posixpath.basename(ending)
        stems = {name, posixpath.splitext(name)[0]}
        distances = {
            path: -len(posixpath.commonpath([path, report]))
            for stem in stems
            for path in self._paths_by_stem.get(stem, ())
            if any(
                f"/{each}".endswith(f"/{ending}") for each in (path, posixpath.splitext(path)[0])
            )
        }
        nearest = [path for path in distances if distances[path] == min(distances.values())]
        return nearest[0] if len(nearest) == 1 else ending if ending in nearest else ""

    def _locate(self, file: str, classname: str, report: str) -> tuple[str, tuple[str, ...]]:
        """Return a test's file and suites."""
        file = self.workspace.git_path(file) if os.path.isabs(file) else file.removeprefix("./")
        if found := self._find(classname, report):
            return found, ()
        parts = re.split(r"[.$\\]", classname)[:50]
        for count in range(len(parts), 0, -1):
            if (found := self._find("/".join(parts[:count]), report)) and (count > 1 or not file):
                return found, tuple(parts[count:])
        suite = self.workspace.without_location(classname)
        return self._find(file, report), (suite,) if suite else ()

    def read(self) -> Iterator[Report]:
        """Yield a report for each file that was written since, and that holds tests."""
        for path, version in sorted(self._versions().items()):
            cases = []
            if version != self.before.get(path):
                with suppress(OSError), open(path, "rb") as file:
                    cases = parse(iter(partial(file.read, 1 << 20), b""))
            report = self.workspace.git_path(path)
            places = {place: self._locate(*place, report) for place in {case[:2] for case in cases}}
            results = []
            for case in cases:
                title = self.workspace.without_location(case.name)
                match = re.fullmatch(r"(?s)(\w+)(?:\([^()]*\))?(?:\[(.*)\])?", title)
                name, parameters = match.groups("") if match else (title, "")
                results.append(Result(*places[case[:2]], name, parameters, case.outcome))
            if results:
                yield Report(("junit",), tuple(results))
