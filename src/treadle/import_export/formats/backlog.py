"""Read Backlog.md's folder: a Markdown file for each task, in subfolders by state."""

import os
import re

from treadle.board.history import TaskHistoryEntry
from treadle.import_export.formats import backlog_body
from treadle.import_export.formats.backlog_ids import IdResolver
from treadle.import_export.parsing import markdown_files, source_files
from treadle.import_export.parsing.json_fields import join_paragraphs, read_date
from treadle.import_export.parsing.markdown_files import (
    HeaderFields,
    UnusableFile,
    candidate_folders,
    child_path,
    list_folder,
    list_markdown,
)
from treadle.import_export.parsing.source_files import invalid_import_error
from treadle.import_export.parsing.status_meanings import (
    StatusMeanings,
    category_by_name,
    normalize_status,
)
from treadle.import_export.records import ImportIssue, ParsedBoard, StatusCategory, TaskRecord

_TASK_FOLDERS = ("tasks", "completed", "drafts", "archive/tasks", "archive/drafts")
"""The folders of tasks, in order of precedence when tasks share an id."""
_MILESTONE_FOLDERS = ("milestones", "archive/milestones")
_DOCUMENT_FOLDERS = ("docs", "decisions")
_SUBFOLDER_NAMES = {
    name
    for subfolder in _TASK_FOLDERS + _MILESTONE_FOLDERS + _DOCUMENT_FOLDERS
    for name in subfolder.split("/")
}
_CONFIGS = ("config.yml", "config.yaml")
_ROOT_CONFIG = "backlog.config.yml"
_LIST_KEYS = ("assignee", "labels", "dependencies", "references", "documentation", "modified_files")
_TASK_FILE = re.compile(r"(\w[\w-]*?-[0-9]+(?:\.[0-9]+)*) - (.*)\.md", re.IGNORECASE)


def _read_settings(path: str) -> HeaderFields:
    if not os.path.isfile(path):
        return HeaderFields({})
    try:
        text = source_files.read_text(path) + "\n"
        return markdown_files.parse_header(text, path, list_keys=["statuses"])
    except UnusableFile as error:
        raise invalid_import_error(error.where, error.cause) from None


def _find_config(folder: str) -> str | None:
    return next(filter(os.path.isfile, (child_path(folder, name) for name in _CONFIGS)), None)


def _is_board(folder: str) -> bool:
    folder_name = os.path.basename(folder).lower()
    if folder_name == "archive" and not _find_config(folder):
        return False
    subfolders = [child_path(folder, *subfolder.split("/")) for subfolder in _TASK_FOLDERS]
    if any(_TASK_FILE.fullmatch(name) for path in subfolders for name in list_folder(path)):
        return True
    is_named = folder_name in ("backlog", ".backlog")
    return is_named and bool(_find_config(folder) or os.path.isdir(subfolders[0]))


def _configured_folders(root: str) -> list[str]:
    """Return the folder that a repository's own settings name, if it is in the repository."""
    name = _read_settings(os.path.join(root, _ROOT_CONFIG)).take_text("backlog_directory")
    folder = os.path.abspath(os.path.join(root, name))
    is_inside = "\0" not in name and folder.startswith(os.path.join(os.path.abspath(root), ""))
    return [folder] if is_inside else []


def find(path: str) -> str | None:
    """Return the Backlog.md folder at, in or around a path, if there is one."""
    name = os.path.basename(path).lower()
    inner_folders = []
    if os.path.isdir(path) or name == _ROOT_CONFIG:
        root = next(candidate_folders(path, ()))
        inner_folders = [
            *_configured_folders(root),
            child_path(root, "backlog"),
            child_path(root, ".backlog"),
        ]
    elif not (_TASK_FILE.fullmatch(name) or name in _CONFIGS):
        return None
    return next(
        filter(_is_board, [*inner_folders, *candidate_folders(path, _SUBFOLDER_NAMES)]), None
    )


def _find_root_config(folder: str) -> str:
    root = os.path.dirname(os.path.abspath(folder))
    nearest = os.path.join(root, _ROOT_CONFIG)
    while os.path.abspath(folder) not in _configured_folders(root):
        if root == (root := os.path.dirname(root)):
            return nearest
    return os.path.join(root, _ROOT_CONFIG)


class _ConfiguredStatuses:
    """The categories of a board's statuses, inferred from their names and order.

    Backlog.md knows only where tasks start, and that the last status is final.
    """

    def __init__(self, settings: HeaderFields, meanings: StatusMeanings) -> None:
        names = settings.take_list("statuses") or ["To Do", "In Progress", "Done"]
        self.default, self._meanings = settings.take_text("default_status") or names[0], meanings
        self.spellings = {normalize_status(name): name for name in (*names, self.default)}
        categories = {normalize_status(name): meanings.known_category(name) for name in names}
        categories[normalize_status(self.default)] = (
            meanings.known_category(self.default) or "waiting"
        )
        started = [
            at
            for at, category in enumerate(categories.values())
            if category in ("active", "review")
        ]
        for at, name in enumerate(categories):
            is_doubtful = categories[name] == "waiting" and name != normalize_status(self.default)
            if started and at > started[0] and (is_doubtful or categories[name] is None):
                # After work has begun, `Ready` may be ready to ship.
                categories[name] = "active" if at < started[-1] else None
        final = normalize_status(names[-1])
        others = {category for name, category in categories.items() if name != final}
        # After a status that may mean done, the last may as well mean cancelled.
        if others.isdisjoint(("done", None)) and categories[final] in (None, "active", "review"):
            categories[final] = "done"
        self._categories = categories

    def category(self, status: str) -> StatusCategory:
        inferred = self._categories.get(normalize_status(status), category_by_name(status))
        return self._meanings.task_category(status, inferred)


class _Reader:
    """Reads the task and milestone files of one board."""

    def __init__(self, folder: str, meanings: StatusMeanings) -> None:
        self.parsed = ParsedBoard("backlog", folder, missing_blocks=True)
        settings = _read_settings(_find_config(folder) or _find_root_config(folder))
        self.statuses = _ConfiguredStatuses(settings, meanings)
        self.prefix = settings.take_text("task_prefix")
        self.milestones: dict[str, str] = {}

    def read_milestone(self, path: str) -> None:
        fields = markdown_files.read_file(path, _LIST_KEYS).fields
        id, title = fields.take_text("id"), fields.take_text("title")
        self.milestones.setdefault(id.lower(), title or id)
        reason = "A milestone is not a task. Its tasks have its title in a label."
        self.parsed.skipped.append(ImportIssue("milestone", reason, id or None, path))

    def _status(self, written_status: str, subfolder: str) -> tuple[str, StatusCategory]:
        if subfolder == "drafts":
            return "Draft", "parked"
        category = self.statuses.category(written_status)
        if category in ("done", "cancelled") or subfolder == "tasks":
            return written_status, category
        return ("Done", "done") if subfolder == "completed" else ("Archived", "cancelled")

    def _labels(self, fields: HeaderFields, status: str, subfolder: str) -> tuple[str, ...]:
        labels = fields.take_list("labels")
        if kind := fields.take_text("type").lower():
            labels.append(f"type:{kind}")
        if milestone := fields.take_text("milestone"):
            labels.append(f"milestone:{self.milestones.get(milestone.lower(), milestone)}")
        if subfolder.startswith("archive/"):
            labels.append("archived")
        usual = ("To Do", "In Progress", "Done", "Draft")
        if normalize_status(status) not in map(normalize_status, usual):
            labels.append(f"status:{status.lower()}")
        return tuple(labels)

    def read_task(self, path: str, subfolder: str) -> TaskRecord:
        document, warnings = markdown_files.read_file(path, _LIST_KEYS), self.parsed.warnings
        fields, name_match = document.fields, _TASK_FILE.fullmatch(os.path.basename(path))
        id = fields.take_text("id") or (name_match[1] if name_match else "")
        title = fields.take_text("title") or (name_match[2] if name_match else "")
        if not (id and title):
            raise UnusableFile(f"{path}:1", f"its header has no `{'title' if id else 'id'}`")

        def parse_time(text: str) -> int | None:
            return read_date(text, warnings, id, path, day_first=True)

        written_status = fields.take_text("status") or self.statuses.default
        written_status = self.statuses.spellings.get(
            normalize_status(written_status), written_status
        )
        assignees = fields.take_list("assignee")
        if assignees[1:]:
            fields.put_back("assignees", ", ".join(assignees))
        fields.take("ordinal")  # discard the card's position in its column
        text, comments = backlog_body.split_comments(document)
        record = TaskRecord(
            id,
            path,
            title,
            *self._status(written_status, subfolder),
            priority=fields.take_priority(warnings, id, path),
            labels=self._labels(fields, written_status, subfolder),
            author=fields.take_text("reporter").lstrip("@") or None,
            assignee=assignees[0].lstrip("@") or None if assignees else None,
            created=parse_time(fields.take_text("created_date")),
            updated=parse_time(fields.take_text("updated_date")),
            parent=fields.take_text("parent_task_id") or None,
            after=tuple(fields.take_list("dependencies")),
            history=tuple(
                TaskHistoryEntry(
                    "note",
                    parse_time(comment.created) or 0,
                    comment.author.lstrip("@"),
                    note=comment.text,
                )
                for comment in comments
            ),
        )
        record.body = join_paragraphs([text, fields.format_remaining()])
        return record


def read(path: str, progress: source_files.Progress, meanings: StatusMeanings) -> ParsedBoard:
    """Parse a Backlog.md folder."""
    files = [
        (file, subfolder)
        for subfolder in _MILESTONE_FOLDERS + _TASK_FOLDERS
        for file in list_markdown(child_path(path, *subfolder.split("/")))
    ]
    markdown_files.require_total_size(path, [file for file, _ in files])
    reader = _Reader(path, meanings)
    parsed, subfolders = reader.parsed, dict(files)
    for done, (file, subfolder) in enumerate(files):
        progress("Reading", done, len(files))
        try:
            if os.path.basename(file).lower() == "readme.md":
                raise UnusableFile(file, "it describes its folder", "not_a_task")
            if subfolder in _MILESTONE_FOLDERS:
                reader.read_milestone(file)
            else:
                parsed.records.append(reader.read_task(file, subfolder))
        except UnusableFile as error:
            parsed.skipped.append(error.to_issue())
    markdown_files.require_a_task(parsed)
    for folder in filter(list_markdown, (child_path(path, name) for name in _DOCUMENT_FOLDERS)):
        reason = "This folder holds no tasks, so it was left where it is."
        parsed.warnings.append(ImportIssue("not_imported", reason, where=folder))
    ranked = sorted(
        parsed.records, key=lambda r: (_TASK_FOLDERS.index(subfolders[r.where]), r.created or 0)
    )
    archived = {file for file, subfolder in files if subfolder.startswith("archive/")}
    IdResolver(ranked, archived, reader.prefix).resolve(parsed.warnings)
    parsed.records.sort(key=lambda record: (record.created or 0, record.id.lower()))
    return parsed
