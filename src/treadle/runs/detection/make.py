"""Detect the make target that runs the tests, in the outermost Makefiles."""

import re
from collections.abc import Iterator

from treadle.runs.detection.model import CommitFiles, Suite, innermost_folder, runs_no_tests

_MAKEFILE_NAMES = ("GNUmakefile", "makefile", "Makefile")
_TARGETS = ("test", "tests", "check")
_RULE = (
    r"(?m)^([^\s:=#][^:=#\n]*)::?(?![:=])([^;\n]*);?(.*)((?:\n(?:\t.*|#.*|if.*|else.*|endif|$))*)"
)
_VARIABLE = r"(?m)^(?:export )?(\w+) *[:?+]*= *(.*)"
_WATCH_MODE = r"--watch\b(?!=false)|\b(ptw|entr|watchexec|nodemon|cargo watch)\b"


def expand_recipes(makefile: str, target: str) -> str:
    """Return the commands of a target and its prerequisites, with plain variables expanded."""
    text = makefile.replace("\\\n", " ")
    variables = dict(re.findall(_VARIABLE, text))
    rules = [(names.split(), *rest) for names, *rest in re.findall(_RULE, text)]
    targets, lines = [target], []
    for name in targets:
        for names, prerequisites, inline, recipe in rules:
            if name in names and "=" not in prerequisites:
                lines += [inline, *re.findall(r"(?m)^\t\s*([^#\s].*)", recipe)]
                called = prerequisites.split() + re.findall(r"(?:MAKE[)}]|make) ([\w-]+)", recipe)
                targets += [each for each in dict.fromkeys(called) if each not in targets]
    script = "\n".join(lines)
    return re.sub(r"\$[({](\w+)[)}]", lambda match: variables.get(match[1], match[0]), script)


def find(files: CommitFiles) -> Iterator[Suite]:
    folders = files.folders_with(*_MAKEFILE_NAMES)
    for folder in folders:
        if folder and innermost_folder(folder, folders) is not None:
            continue
        text = files.read_text(
            folder, next(name for name in _MAKEFILE_NAMES if files.has(folder, name))
        )
        for target in _TARGETS:
            script = expand_recipes(text, target)
            is_lint = target == "check" and not re.search(r"(?i)test", script)
            if not (runs_no_tests(script) or is_lint or re.search(_WATCH_MODE, script)):
                yield Suite(folder, "make", (f"make {target}",), rf"\bmake .*\b{target}\b", script)
                break
