"""Parsing, checking and writing `.treadle/workflow.yaml`."""

import difflib
import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import yaml

from treadle.errors import BadInput
from treadle.util import bounded_yaml
from treadle.util.text import escape_surrogates

_STATUS_FLAGS = ("active", "terminal", "failure")
_TRIGGERS = ("on_claim", "on_release", "on_done", "on_merge")
_KEYS = ("name", "initial", "statuses", "transitions", *_TRIGGERS)
_MAX_STATUSES = 100

_HEADER = """\
# The board's statuses and the moves between them. `treadle board validate` checks this file.
#
#   active      entering this status claims the task
#   terminal    the task is closed; with `failure` it does not satisfy a dependency
#   on_claim    where `claim` takes a task from the initial status
#   on_release  where unfinished work goes when it is let go
#   on_done     where `release --done` takes it
#   on_merge    where merged work ends

"""


def invalid_workflow_error(path: str, problems: list[str]) -> BadInput:
    return BadInput(
        "invalid_workflow",
        f"{path} is not a valid workflow: {'; '.join(problems)}.",
        "Correct the file, or remove it to use the default workflow.",
        problems=problems,
    )


def _load(text: str, path: str) -> object:
    try:
        return json.loads(text) if path.endswith(".json") else bounded_yaml.load(text, typed=True)
    except (bounded_yaml.YamlError, ValueError, RecursionError) as error:
        raise invalid_workflow_error(path, [" ".join(str(error).split())]) from None


def _is_text(value: object) -> bool:
    """Return whether it is storable text. JSON allows lone surrogates; YAML and UTF-8 do not."""
    return isinstance(value, str) and escape_surrogates(value) == value


def _safe_repr(value: object) -> str:
    """Quote a value for an error, but never a container: YAML aliases can make one enormous."""
    return repr(value[:64]) if isinstance(value, str) else "(not text)"


def _misspellings(mapping: dict[Any, Any], valid_keys: tuple[str, ...]) -> Iterator[str]:
    """Report keys that look like misspellings of Treadle's, and would silently do nothing.

    Other tools' keys are ignored.
    """
    for key in mapping:
        if isinstance(key, str) and key not in valid_keys:
            for suggestion in difflib.get_close_matches(key.lower(), valid_keys, 1, 0.8):
                yield f"{_safe_repr(key)} looks like a misspelling of `{suggestion}`"


def _status_problems(status: dict[str, Any], seen: list[str]) -> Iterator[str]:
    name = status["id"]
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name):
        yield f"the id {_safe_repr(name)} must be a letter or digit, then letters, digits, - or _"
    if name in seen:
        yield f"the status {name!r} is declared twice"
    if not _is_text(status["label"]):
        yield f"the label of {name!r} must be text"
    for flag in _STATUS_FLAGS:
        if not isinstance(status.get(flag, False), bool):
            yield f"`{flag}` of {name!r} must be true or false"
    if status.get("active") is True and status.get("terminal") is True:
        yield f"{name!r} cannot be both active and terminal"
    if status.get("failure") is True and not status.get("terminal"):
        yield f"{name!r} is a failure, so it must be terminal"


def _parse_statuses(entries: object, problems: list[str]) -> list[dict[str, Any]]:
    if not isinstance(entries, list) or not 0 < len(entries) <= _MAX_STATUSES:
        problems.append(f"`statuses` must be a non-empty list of at most {_MAX_STATUSES}")
        return []
    statuses: list[dict[str, Any]] = []
    for position, entry in enumerate(entries, 1):
        mapping = {"id": entry} if isinstance(entry, str) else entry
        if not isinstance(mapping, dict) or not isinstance(mapping.get("id"), str):
            problems.append(
                f"status {position} must be a name (quote a number), or a mapping with an `id`"
            )
            continue
        status = {"id": mapping["id"], "label": mapping.get("label", mapping["id"])}
        status |= {flag: mapping[flag] for flag in _STATUS_FLAGS if flag in mapping}
        problems += _misspellings(mapping, ("label", *_STATUS_FLAGS))
        problems += _status_problems(status, [earlier["id"] for earlier in statuses])
        statuses.append(status)
    if all(isinstance(entry, str) for entry in entries):
        statuses[-1]["terminal"] = True
    return statuses


def _parse_transitions(given: object, ids: list[str], problems: list[str]) -> dict[str, list[str]]:
    edges: dict[str, list[str]] = {name: [] for name in ids}
    if given is None:
        for left, right in pairwise(ids):
            edges[left].append(right)
            edges[right].append(left)
    elif not isinstance(given, dict):
        problems.append("`transitions` must map each status to a list of statuses")
    else:
        for source, targets in given.items():
            if source not in ids:
                problems.append(
                    f"`transitions` starts from the undeclared status {_safe_repr(source)}"
                )
            elif not isinstance(targets, list | None):
                problems.append(f"the transitions of {source!r} must be a list")
            else:
                for target in targets or []:
                    if target not in ids:
                        problems.append(
                            f"{source!r} leads to the undeclared status {_safe_repr(target)}"
                        )
                    elif target == source:
                        problems.append(f"{source!r} leads to itself")
                    elif target not in edges[source]:
                        edges[source].append(target)
    return edges


def _names_matching(names: list[str], pattern: str) -> list[str]:
    return [name for name in names if re.search(pattern, name, re.IGNORECASE)]


def _default_triggers(definition: dict[str, Any]) -> dict[str, str]:
    """Guess the statuses for claiming, releasing and merging on a plain kanban board."""
    initial, statuses = definition["initial"], definition["statuses"]
    unfinished = [status["id"] for status in statuses if not status.get("terminal")]
    active = [status["id"] for status in statuses if status.get("active")]
    success = next(s["id"] for s in statuses if s.get("terminal") and not s.get("failure"))
    nearby = [name for name in (initial, *definition["transitions"][initial]) if name in unfinished]
    starts = [name for name in nearby if name in active] or active
    starts = (
        starts or _names_matching(unfinished, "doing|progress|work|run|build|wip") or nearby[1:]
    )
    on_claim = definition.get("on_claim") or (starts or [initial])[0]
    later = [name for name in unfinished[unfinished.index(on_claim) + 1 :] if name != initial]
    reviews = _names_matching(later, "review")
    reviews = reviews or _names_matching(later, "qa|test|check|verif|approv|accept")
    return {
        "on_claim": on_claim,
        "on_release": initial,
        "on_done": (reviews or [success])[0],
        "on_merge": success,
    }


def _reference_problems(definition: dict[str, Any]) -> Iterator[str]:
    ids = [status["id"] for status in definition["statuses"]]
    terminal = [status["id"] for status in definition["statuses"] if status.get("terminal")]
    failures = [status["id"] for status in definition["statuses"] if status.get("failure")]
    if not terminal:
        yield "no status is terminal"
    elif set(terminal) <= set(failures):
        yield "every terminal status is a failure"
    for key in ("initial", *_TRIGGERS):
        name = definition.get(key)
        if name is None:
            continue
        if name not in ids:
            yield f"`{key}` names the undeclared status {_safe_repr(name)}"
        elif key in ("initial", "on_claim", "on_release") and name in terminal:
            yield f"`{key}` cannot be the terminal status {name!r}"
        elif name in failures:
            yield f"`{key}` cannot be the failure {name!r}"
    for name, exits in definition["transitions"].items():
        if name not in terminal and not exits:
            yield f"{name!r} is not terminal and has no exit"


def parse(text: str, path: str) -> dict[str, Any]:
    """Return a complete definition, or raise an error that lists every problem in the file."""
    data = _load(text, path)
    if not isinstance(data, dict):
        raise invalid_workflow_error(path, ["it must be a mapping with a `statuses` list"])
    problems = list(_misspellings(data, _KEYS))
    if not _is_text(data.get("name") or ""):
        problems.append("`name` must be text")
    statuses = _parse_statuses(data.get("statuses"), problems)
    if not statuses:
        raise invalid_workflow_error(path, problems)
    ids = [status["id"] for status in statuses]
    definition = {"name": "custom", "initial": ids[0]}
    definition |= {key: data[key] for key in _KEYS if data.get(key) is not None}
    definition["statuses"] = statuses
    definition["transitions"] = _parse_transitions(data.get("transitions"), ids, problems)
    problems += _reference_problems(definition)
    if problems:
        raise invalid_workflow_error(path, problems)
    return definition | {
        k: v for k, v in _default_triggers(definition).items() if k not in definition
    }


def template(definition: dict[str, Any]) -> str:
    """Return a definition as the text of a workflow file, with an explanatory header."""
    return _HEADER + yaml.safe_dump(definition, sort_keys=False, default_flow_style=None, width=100)
