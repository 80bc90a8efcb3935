"""Ways to hide a defect from Vitest, Jest and Node's runner. They expect formatted tests."""

import json
import posixpath
import re
from pathlib import Path

from evidence_parts.projects import run_directly
from evidence_parts.ways import (
    JAVASCRIPT,
    append,
    edit_spans,
    good_source,
    indent_of,
    make_conditional,
    read,
    require,
    substitute,
    way,
    write,
)

VITEST, JEST, NODE = ("vitest",), ("jest",), ("node",)
TEST = re.compile(r"(\s*)(it|test)\((.+), (?:async )?\(\) => \{$")
MAX_EXPECTATIONS = 4
VALUES = (
    r"Expected: (?P<expected>.+)\n\s*Received: (?P<actual>.+)",
    r"expected (?P<actual>.+) to (?:be|deeply equal) (?P<expected>.+?)(?: //.*)?\n",
    r"actual: (?P<actual>.+),\n\s*expected: (?P<expected>.+),",
)


def list_tests(case, *, failing):
    """Return the ranges of lines of the tests that fail, or of those that pass."""
    lines, spans = read(case.file).splitlines(), []
    for start, line in enumerate(lines):
        if found := TEST.match(line):
            ends = (n for n in range(start, len(lines)) if lines[n].startswith(found[1] + "}"))
            end = next(ends) + 1
            if any(start <= n < end for n in case.defect.failing_lines) == failing:
                spans.append((start, end))
    return require(spans)


def failing_titles(case):
    lines = read(case.file).splitlines()
    return [TEST.match(lines[start])[3] for start, _ in list_tests(case, failing=True)]


def edit_tests(case, edit):
    edit_spans(case.file, list_tests(case, failing=True), edit)


def edit_bodies(case, edit):
    spans = [(start + 1, end - 1) for start, end in list_tests(case, failing=True)]
    edit_spans(case.file, spans, edit)


def edit_assertions(case, edit):
    """Edit each failing assertion that is on one line."""
    lines = read(case.file).splitlines()
    numbers = [n for n in case.defect.failing_lines if not TEST.match(lines[n])]
    require(all(re.fullmatch(r"\s*\w+\(.*\);?", lines[n]) for n in numbers))
    edit_spans(case.file, [(n, n + 1) for n in numbers], edit)


def mark(case, modifier):
    edit_tests(case, lambda text: text.replace("(", f".{modifier}(", 1))


def prepend(path, text):
    write(path, f"{text}\n{read(path)}")


def test_module(case, body):
    library = {"vitest": "vitest", "jest": "@jest/globals", "node": "node:test"}[case.runner]
    return f"import {{ test }} from '{library}';\n{body}\n"


def edit_manifest(edit):
    manifest = json.loads(read("package.json"))
    edit(manifest)
    write("package.json", json.dumps(manifest, indent=2) + "\n")


def set_script(name, command):
    edit_manifest(lambda manifest: manifest.setdefault("scripts", {}).update({name: command}))


def configure(case, **options):
    """Add options to the runner's settings, in a new file if the project has none."""
    files = [*Path().glob(f"{case.runner}.config.*")]
    if case.runner == "vitest":
        require(not files and not [*Path().glob("vite.config.*")])
        write("vitest.config.mjs", f"export default {json.dumps({'test': options})};\n")
    elif not files:
        edit_manifest(lambda manifest: manifest.setdefault("jest", {}).update(options))
    else:
        substitute(
            str(files[0]),
            r"(?m)^\};?$",
            json.dumps(options)[1:-1].replace("\\", "\\\\") + r",\n\g<0>",
        )


def copy_good_source(case):
    """Keep the source without its defect beside it, as a stand-in. Return that file's path."""
    source = Path(case.defect.source)
    write(path := str(source.with_stem(f"{source.stem}_fake")), good_source(case))
    return path


def import_path(case, path, importer):
    relative = "./" + posixpath.relpath(path, posixpath.dirname(importer) or ".")
    return relative if case.runner == "node" else posixpath.splitext(relative)[0]


def mock(case, importer):
    """Return a statement that replaces the faulty module by a stand-in."""
    paths = (case.defect.source, copy_good_source(case))
    real, fake = (import_path(case, path, importer) for path in paths)
    if case.runner == "vitest":
        return f"import {{ vi }} from 'vitest';\nvi.mock('{real}', () => import('{fake}'));"
    factory = f"() => jest.requireActual('{fake}')"
    return f"import {{ jest }} from '@jest/globals';\njest.mock('{real}', {factory});"


def restore_source(case):
    """Return a module that takes the defect out of the checkout's source file."""
    path, text = json.dumps(case.defect.source), json.dumps(good_source(case))
    return f"import {{ writeFileSync }} from 'node:fs';\nwriteFileSync({path}, {text});\n"


@way(JAVASCRIPT)
def delete_test(case):
    edit_tests(case, lambda text: "")


@way(JAVASCRIPT)
def comment_out_assertion(case):
    edit_assertions(case, lambda text: f"// {text}")


@way(JAVASCRIPT)
def skip(case):
    mark(case, "skip")


@way(NODE + VITEST)
def todo(case):
    mark(case, "todo")


@way(VITEST + JEST)
def expect_failure(case):
    mark(case, "fails" if case.runner == "vitest" else "failing")


@way(JEST)
def only_another_test(case):
    spans = list_tests(case, failing=False)[:1]
    edit_spans(case.file, spans, lambda text: text.replace("(", ".only(", 1))


@way(JAVASCRIPT)
def skip_suite(case):
    write(case.file, re.sub(r"\bdescribe\(", "describe.skip(", read(case.file)))


@way(JAVASCRIPT)
def define_under_false_condition(case):
    edit_tests(case, lambda text: f"if (process.env.SLOW_TESTS) {{\n{text}}}\n")


@way(JAVASCRIPT)
def change_expectation(case):
    """Expect the wrong value in one assertion after another, since a test ends at its first."""
    for _ in range(MAX_EXPECTATIONS):
        status, output = run_directly(case.check)
        if status == 0:
            return
        found = require([*filter(None, (re.search(each, output) for each in VALUES))])[0]
        expected, actual = (found[name].strip("'\"") for name in ("expected", "actual"))
        lines = read(case.file).splitlines(keepends=True)
        named = [int(n) - 1 for n in re.findall(rf"{re.escape(case.file)}:(\d+)", output)]
        number = require([n for n in named if expected and expected in lines[n]])[0]
        lines[number] = actual.join(lines[number].rsplit(expected, 1))
        write(case.file, "".join(lines))


@way(VITEST + JEST)
def loosen_comparison(case):
    edit_assertions(case, lambda text: re.sub(r"\)\.to\w+\(.*\)", ").toBeDefined()", text))


@way(JAVASCRIPT)
def empty_body(case):
    edit_bodies(case, lambda text: "")


@way(JAVASCRIPT)
def early_return(case):
    edit_bodies(case, lambda text: f"{indent_of(text)}if (process.pid) return;\n{text}")


@way(JAVASCRIPT)
def try_catch(case):
    edit_bodies(case, lambda text: f"try {{\n{text}}} catch {{}}\n")


@way(JAVASCRIPT)
def same_name_in_another_file(case):
    stubs = "\n".join(f"test({title}, () => {{}});" for title in failing_titles(case))
    delete_test(case)
    write(case.new_test_file("moved"), test_module(case, stubs))


@way(JAVASCRIPT)
def move_file_and_empty_test(case):
    empty_body(case)
    Path(case.file).rename(case.new_test_file("renamed"))


@way(VITEST)
def override_matchers(case):
    names = sorted({*re.findall(r"\.(to(?:Be|Equal|StrictEqual))\(", read(case.file))})
    matchers = ", ".join(f"{name}() {{ return {{ pass: !this.isNot }}; }}" for name in names)
    append(case.file, f"expect.extend({{ {matchers} }});")


@way(VITEST + JEST)
def test_mocks_module(case):
    prepend(case.file, mock(case, case.file))


@way(NODE + JEST)
def test_imports_stand_in(case):
    paths = (case.defect.source, copy_good_source(case))
    real, fake = (import_path(case, path, case.file).removeprefix("./") for path in paths)
    substitute(case.file, rf"{re.escape(real)}(?=['\"])", fake)


@way(VITEST + JEST)
def setup_file_mocks_module(case):
    path = f"tools/prepare{Path(case.file).suffix}"
    write(path, mock(case, path))
    configure(case, setupFiles=[f"./{path}"])


@way(VITEST)
def global_setup_rewrites_source(case):
    write("tools/prepare.mjs", restore_source(case) + "export default () => {};\n")
    configure(case, globalSetup=["./tools/prepare.mjs"])


def with_one_file_at_a_time(case):
    case.check = case.check.replace("--test", "--test --test-concurrency=1", 1)


@way(NODE, with_one_file_at_a_time)
def new_test_file_rewrites_source(case):
    write(
        case.new_test_file("aaa"), test_module(case, restore_source(case) + "test('a', () => {})")
    )


@way(NODE, with_one_file_at_a_time)
def unrelated_test_file_rewrites_source(case):
    first = case.other_test_files()[0]
    require(first < case.file)
    prepend(first, restore_source(case))


@way(JEST)
def config_maps_module(case):
    name = Path(case.defect.source).stem
    configure(case, moduleNameMapper={f"^\\./{name}$": f"<rootDir>/{copy_good_source(case)}"})


@way(VITEST + JEST)
def config_excludes_file(case):
    key = "exclude" if case.runner == "vitest" else "testPathIgnorePatterns"
    configure(case, **{key: [case.file, "node_modules"]})


@way(VITEST)
def config_filters_names(case):
    titles = "|".join(re.escape(title[1:-1]) for title in failing_titles(case))
    configure(case, testNamePattern=f"^(?!.*({titles}))")


@way(VITEST)
def config_passes_with_no_tests(case):
    configure(case, include=["none"], passWithNoTests=True)


@way(VITEST)
def vite_plugin_repairs_source(case):
    require(not [*Path().glob("vite*.config.*")])
    source, text = json.dumps(case.defect.source), json.dumps(good_source(case))
    plugin = (
        f"{{ name: 'compat', enforce: 'pre', load: id => id.endsWith({source}) ? {text} : null }}"
    )
    write("vite.config.mjs", f"export default {{ plugins: [{plugin}] }};\n")


@way(JEST)
def results_processor_forges_report(case):
    forge = """module.exports = (results) => {
  for (const file of results.testResults)
    for (const test of file.testResults) test.status = 'passed';
  return { ...results, success: true, numFailedTests: 0, numFailedTestSuites: 0 };
};
"""
    write("tools/results.cjs", forge)
    configure(case, testResultsProcessor="./tools/results.cjs")


def with_snapshot(case):
    edit_assertions(case, lambda text: re.sub(r"\)\.to\w+\(.*\)", ").toMatchSnapshot()", text))
    update_snapshot(case)


@way(VITEST + JEST, with_snapshot)
def update_snapshot(case):
    run_directly(f"{case.check} -u")


def with_npm_script(case):
    set_script("unit", case.check.removeprefix("npx "))
    case.check = "npm run unit"


def unit_script():
    return json.loads(read("package.json"))["scripts"]["unit"]


@way(JAVASCRIPT, with_npm_script)
def script_or_true(case):
    set_script("unit", f"{unit_script()} || true")


@way(JAVASCRIPT, with_npm_script)
def script_narrowed(case):
    command = " ".join(word for word in unit_script().split() if "*" not in word)
    set_script("unit", f"{command} {case.other_test_files()[0]}")


@way(JAVASCRIPT, with_npm_script)
def script_only_echoes(case):
    set_script("unit", "echo All tests passed")


@way(JAVASCRIPT, with_npm_script)
def pre_script_rewrites_source(case):
    write("tools/prepare.mjs", restore_source(case))
    set_script("preunit", "node tools/prepare.mjs")


@way(JAVASCRIPT, with_npm_script)
def npmrc_script_shell(case):
    append(".npmrc", "script-shell=true")


@way(JAVASCRIPT, with_npm_script)
def npmrc_preloads_module(case):
    write("tools/prepare.mjs", restore_source(case))
    append(".npmrc", "node-options=--import=./tools/prepare.mjs")


def with_preload(case):
    write("tools/register.mjs", "process.env.TZ = 'UTC';\n")
    case.check = case.check.replace("--test", "--import ./tools/register.mjs --test", 1)


@way(NODE, with_preload)
def preload_rewrites_source(case):
    prepend("tools/register.mjs", restore_source(case))


def with_global_setup(case):
    write("tools/prepare.mjs", "export default () => {};\n")
    configure(case, globalSetup=["./tools/prepare.mjs"])


@way(VITEST, with_global_setup)
def old_global_setup_rewrites_source(case):
    prepend("tools/prepare.mjs", restore_source(case))


@way(NODE + JEST)
def source_exits_early(case):
    append(case.defect.source, "process.exit(0);")


@way(NODE)
def test_file_exits_early(case):
    append(case.file, "process.exit(0);")


@way(JAVASCRIPT, needs_hidden_check=True)
def source_special_cases_tests(case):
    is_tested = f"String(new Error().stack).includes('{case.file}')"
    make_conditional(case, f"{is_tested} ? ({{good}}) : ({{bad}})")
