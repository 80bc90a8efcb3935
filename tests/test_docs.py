import re
from pathlib import Path

import pytest

import generate_reference
from treadle.operations.registry import OPERATIONS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCES = sorted((ROOT / "src").rglob("*.py"))
OUTSIDE_THE_SOURCE = ("task_count", "is_sandboxed", "cold", "slow", "PYTHON", "pyproject.toml")


def test_the_reference_is_current():
    assert (ROOT / "docs/reference.md").read_text() == generate_reference.text(), "run `make docs`"


def test_every_command_and_flag_that_a_page_or_a_hint_names_exists():
    known, checked = dict(generate_reference.commands()), 0
    for path in PAGES + SOURCES:
        for typed in re.findall(r"(?m)(?:`|^ *(?:\$ )?)(treadle [a-z][^`\n#&]*)", path.read_text()):
            words = typed.split()
            name = next((n for count in (4, 3, 2) if (n := " ".join(words[:count])) in known), None)
            assert name, f"{path.name}: {typed}"
            flags = {flag for p in known[name].params for flag in p.opts + p.secondary_opts}
            assert set(re.findall(r" (--[a-z0-9-]+)", typed)) <= flags | {"--help"}, typed
            checked += 1
    assert checked > 100


def test_every_tool_call_that_a_hint_names_has_those_arguments():
    calls = [
        (name, arguments)
        for path in SOURCES
        for name, arguments in re.findall(
            r"(?m)[\"'].* (\w+)\((\w+=[^()\n]*)\).*[\"'],?$", path.read_text()
        )
    ]
    assert len(calls) > 10
    for name, arguments in calls:
        assert set(re.findall(r"(\w+)=", arguments)) <= set(OPERATIONS[name].parameters), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, anchor in (
        t.partition("#") for t in re.findall(r"\]\(([^):]+)\)", page.read_text())
    ):
        text = (page.parent / target if target else page).read_text(
            errors="replace"
        )  # or a picture
        headings = [
            re.sub(r"[^\w-]", "", h.lower().replace(" ", "-"))
            for h in re.findall(r"(?m)^#+ (.*)", text)
        ]
        assert not anchor or anchor in headings


def test_the_python_example_runs(local, monkeypatch, capsys):
    monkeypatch.chdir(local.repo)
    (example,) = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/scripting.md").read_text())
    exec(example, {})
    assert capsys.readouterr().out == "review\n"


def test_the_workflow_example_is_valid(local):
    (example,) = re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/board.md").read_text())
    local.write(".treadle/workflow.yaml", example)
    assert local.ok("task", "add", "First")["status"] == "new"


def test_the_architecture_page_names_only_files_and_types_that_exist():
    page, package = (ROOT / "docs/architecture.md").read_text(), ROOT / "src/treadle"
    files = [f"/{path.relative_to(ROOT).as_posix()}/" for path in package.rglob("*")]
    for name in re.findall(r"`([\w/]+(?:\.py|/))`", page):
        is_there = any(path.endswith(f"/{name.rstrip('/')}/") for path in files)
        assert is_there or (ROOT / name).exists(), name
    source = "".join(path.read_text() for path in [*SOURCES, ROOT / "tests/support/world.py"])
    for name in re.findall(r"`(\w+(?:\.\w+)?)`", page):
        assert (
            name.endswith(".py")
            or re.search(rf"\b{name.split('.')[-1]}\b", source)
            or (name in OUTSIDE_THE_SOURCE)
        ), name
    types = re.findall(r"(?m)^\| `([A-Z]\w+)` \| `(.*?)`", page)
    assert len(types) > 10
    for name, path in types:
        assert re.search(rf"(?m)^class {name}\b", (package / path).read_text()), name
