"""Backlog.md's folder: a Markdown file for each task, in folders that say how alive it is."""

import os
import re

from treadle.transfer import files, pages
from treadle.transfer.fields import joined, read_date
from treadle.transfer.formats import backlog_text
from treadle.transfer.formats.backlog_ids import Ids
from treadle.transfer.meanings import Meanings, by_name, folded
from treadle.transfer.pages import Fields, Unusable
from treadle.transfer.records import Reading, Record, Remark, Stage, Step

_PLACES = ("tasks", "completed", "drafts", "archive/tasks", "archive/drafts")
"""In the order in which their tasks have a right to an id."""
_MILESTONES = ("milestones", "archive/milestones")
_PAPERS = ("docs", "decisions")
_INNER = {name for place in _PLACES + _MILESTONES + _PAPERS for name in place.split("/")}
_CONFIGS = ("config.yml", "config.yaml")
_ROOT_CONFIG = "backlog.config.yml"
_LISTS = ("assignee", "labels", "dependencies", "references", "documentation", "modified_files")
_FILE = re.compile(r"(\w[\w-]*?-[0-9]+(?:\.[0-9]+)*) - (.*)\.md", re.IGNORECASE)


def _settings(path: str) -> Fields:
    if not os.path.isfile(path):
        return Fields({})
    try:
        return pages.fields(files.text(path) + "\n", path, lists=["statuses"])
    except Unusable as error:
        raise files.invalid(error.where, error.cause) from None


def _config_of(folder: str) -> str | None:
    return next(filter(os.path.isfile, (pages.child(folder, name) for name in _CONFIGS)), None)


def _is_board(folder: str) -> bool:
    own_name = os.path.basename(folder).lower()
    if own_name == "archive" and not _config_of(folder):
        return False
    places = [pages.child(folder, *place.split("/")) for place in _PLACES]
    if any(_FILE.fullmatch(name) for place in places for name in pages.listing(place)):
        return True
    is_named = own_name in ("backlog", ".backlog")
    return is_named and bool(_config_of(folder) or os.path.isdir(places[0]))


def _configured(root: str) -> list[str]:
    """The folder that a repository's own settings name, unless it lies outside."""
    name = _settings(os.path.join(root, _ROOT_CONFIG)).text("backlog_directory")
    folder = os.path.abspath(os.path.join(root, name))
    is_inside = "\0" not in name and folder.startswith(os.path.join(os.path.abspath(root), ""))
    return [folder] if is_inside else []


def find(path: str) -> str | None:
    name = os.path.basename(path).lower()
    inside = []
    if os.path.isdir(path) or name == _ROOT_CONFIG:
        root = next(pages.upwards(path, ()))
        inside = [*_configured(root), pages.child(root, "backlog"), pages.child(root, ".backlog")]
    elif not (_FILE.fullmatch(name) or name in _CONFIGS):
        return None
    return next(filter(_is_board, [*inside, *pages.upwards(path, _INNER)]), None)


def _root_config(folder: str) -> str:
    root = os.path.dirname(os.path.abspath(folder))
    nearest = os.path.join(root, _ROOT_CONFIG)
    while os.path.abspath(folder) not in _configured(root):
        if root == (root := os.path.dirname(root)):
            return nearest
    return os.path.join(root, _ROOT_CONFIG)


class _Statuses:
    """Backlog.md knows only where tasks start, and that the last status is final."""

    def __init__(self, settings: Fields, meanings: Meanings) -> None:
        names = settings.items("statuses") or ["To Do", "In Progress", "Done"]
        self.default, self._meanings = settings.text("default_status") or names[0], meanings
        self.spellings = {folded(name): name for name in (*names, self.default)}
        stages = {folded(name): meanings.known(name) for name in names}
        stages[folded(self.default)] = meanings.known(self.default) or "waiting"
        started = [at for at, stage in enumerate(stages.values()) if stage in ("active", "review")]
        for at, name in enumerate(stages):
            is_doubtful = stages[name] == "waiting" and name != folded(self.default)
            if started and at > started[0] and (is_doubtful or stages[name] is None):
                # After work has begun, `Ready` may be ready to ship.
                stages[name] = "active" if at < started[-1] else None
        final = folded(names[-1])
        others = {stage for name, stage in stages.items() if name != final}
        # After a status that may mean done, the last may as well mean cancelled.
        if others.isdisjoint(("done", None)) and stages[final] in (None, "active", "review"):
            stages[final] = "done"
        self._stages = stages

    def stage(self, status: str) -> Stage:
        return self._meanings.of_a_task(status, self._stages.get(folded(status), by_name(status)))


class _Reader:
    def __init__(self, folder: str, meanings: Meanings) -> None:
        self.reading = Reading("backlog", folder, missing_blocks=True)
        settings = _settings(_config_of(folder) or _root_config(folder))
        self.statuses = _Statuses(settings, meanings)
        self.prefix = settings.text("task_prefix")
        self.milestones: dict[str, str] = {}

    def milestone(self, path: str) -> None:
        fields = pages.read(path, _LISTS).fields
        id, title = fields.text("id"), fields.text("title")
        self.milestones.setdefault(id.lower(), title or id)
        reason = "A milestone is not a task. Its tasks have its title in a label."
        self.reading.skipped.append(Remark("milestone", reason, id or None, path))

    def _status(self, given: str, place: str) -> tuple[str, Stage]:
        if place == "drafts":
            return "Draft", "parked"
        stage = self.statuses.stage(given)
        if stage in ("done", "cancelled") or place == "tasks":
            return given, stage
        return ("Done", "done") if place == "completed" else ("Archived", "cancelled")

    def _labels(self, fields: Fields, status: str, place: str) -> tuple[str, ...]:
        labels = fields.items("labels")
        if kind := fields.text("type").lower():
            labels.append(f"type:{kind}")
        if milestone := fields.text("milestone"):
            labels.append(f"milestone:{self.milestones.get(milestone.lower(), milestone)}")
        if place.startswith("archive/"):
            labels.append("archived")
        usual = ("To Do", "In Progress", "Done", "Draft")
        if folded(status) not in map(folded, usual):
            labels.append(f"status:{status.lower()}")
        return tuple(labels)

    def task(self, path: str, place: str) -> Record:
        page, warnings = pages.read(path, _LISTS), self.reading.warnings
        fields, name = page.fields, _FILE.fullmatch(os.path.basename(path))
        id = fields.text("id") or (name[1] if name else "")
        title = fields.text("title") or (name[2] if name else "")
        if not (id and title):
            raise Unusable(f"{path}:1", f"its header has no `{'title' if id else 'id'}`")

        def time(text: str) -> int | None:
            return read_date(text, warnings, id, path, day_first=True)

        given = fields.text("status") or self.statuses.default
        given = self.statuses.spellings.get(folded(given), given)
        assignees = fields.items("assignee")
        if assignees[1:]:
            fields.keep("assignees", ", ".join(assignees))
        fields.take("ordinal")  # where a card was dragged to
        text, comments = backlog_text.split(page)
        record = Record(
            id,
            path,
            title,
            *self._status(given, place),
            priority=fields.priority(warnings, id, path),
            labels=self._labels(fields, given, place),
            author=fields.text("reporter").lstrip("@") or None,
            assignee=assignees[0].lstrip("@") or None if assignees else None,
            created=time(fields.text("created_date")),
            updated=time(fields.text("updated_date")),
            parent=fields.text("parent_task_id") or None,
            after=tuple(fields.items("dependencies")),
            past=tuple(
                Step("note", time(each.created) or 0, each.author.lstrip("@"), note=each.text)
                for each in comments
            ),
        )
        record.body = joined([text, fields.rest()])
        return record


def read(path: str, progress: files.Progress, meanings: Meanings) -> Reading:
    found = [
        (file, place)
        for place in _MILESTONES + _PLACES
        for file in pages.markdown_in(pages.child(path, *place.split("/")))
    ]
    pages.require_size(path, [file for file, _ in found])
    reader = _Reader(path, meanings)
    reading, places = reader.reading, dict(found)
    for done, (file, place) in enumerate(found):
        progress("Reading", done, len(found))
        try:
            if os.path.basename(file).lower() == "readme.md":
                raise Unusable(file, "it describes its folder", "not_a_task")
            if place in _MILESTONES:
                reader.milestone(file)
            else:
                reading.records.append(reader.task(file, place))
        except Unusable as error:
            reading.skipped.append(error.remark())
    pages.require_a_task(reading)
    for folder in filter(pages.markdown_in, (pages.child(path, name) for name in _PAPERS)):
        reason = "This folder holds no tasks, so it was left where it is."
        reading.warnings.append(Remark("not_imported", reason, where=folder))
    ranked = sorted(reading.records, key=lambda r: (_PLACES.index(places[r.where]), r.created or 0))
    archived = {file for file, place in found if place.startswith("archive/")}
    Ids(ranked, archived, reader.prefix).settle(reading.warnings)
    reading.records.sort(key=lambda record: (record.created or 0, record.id.lower()))
    return reading
