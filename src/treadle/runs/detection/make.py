"""Make: the target that runs the tests, in the outermost Makefiles."""

import re
from collections.abc import Iterator

from treadle.runs.detection.model import Files, Suite, innermost, runs_no_tests

_NAMES = ("GNUmakefile", "makefile", "Makefile")
_TARGETS = ("test", "tests", "check")
_RULE = (
    r"(?m)^([^\s:=#][^:=#\n]*)::?(?![:=])([^;\n]*);?(.*)((?:\n(?:\t.*|#.*|if.*|else.*|endif|$))*)"
)
_VARIABLE = r"(?m)^(?:export )?(\w+) *[:?+]*= *(.*)"
_WATCHES = r"--watch\b(?!=false)|\b(ptw|entr|watchexec|nodemon|cargo watch)\b"


def recipes(makefile: str, target: str) -> str:
    """The commands of a target and of those that it depends on, with plain variables filled in."""
    text = makefile.replace("\\\n", " ")
    variables = dict(re.findall(_VARIABLE, text))
    rules = [(names.split(), *rest) for names, *rest in re.findall(_RULE, text)]
    wanted, lines = [target], []
    for name in wanted:
        for names, prerequisites, inline, recipe in rules:
            if name in names and "=" not in prerequisites:
                lines += [inline, *re.findall(r"(?m)^\t\s*([^#\s].*)", recipe)]
                later = prerequisites.split() + re.findall(r"(?:MAKE[)}]|make) ([\w-]+)", recipe)
                wanted += [each for each in dict.fromkeys(later) if each not in wanted]
    script = "\n".join(lines)
    return re.sub(r"\$[({](\w+)[)}]", lambda found: variables.get(found[1], found[0]), script)


def find(files: Files) -> Iterator[Suite]:
    folders = files.folders_with(*_NAMES)
    for folder in folders:
        if folder and innermost(folder, folders) is not None:
            continue
        text = files.text(folder, next(name for name in _NAMES if files.has(folder, name)))
        for target in _TARGETS:
            script = recipes(text, target)
            is_lint = target == "check" and not re.search(r"(?i)test", script)
            if not (runs_no_tests(script) or is_lint or re.search(_WATCHES, script)):
                yield Suite(folder, "make", (f"make {target}",), rf"\bmake .*\b{target}\b", script)
                break
