"""Loading of the workflow in force: the main checkout's file, or the last valid copy."""

from __future__ import annotations

import json
import os
from typing import Any

from treadle.board.workflow import Workflow
from treadle.errors import BadInput, Refused
from treadle.git.layout import SETTINGS_FOLDER, WORKFLOW_NAMES, workflow_files
from treadle.projects.resolve import Clone, ProjectLocation
from treadle.remote.checkouts import RemoteCheckout
from treadle.store import journal
from treadle.store.database import Database
from treadle.util import files


def _read_workflow_files(clone: Clone) -> dict[str, str | None]:
    """Return the text of each of the clone's workflow files, by path."""
    if isinstance(clone.checkout, RemoteCheckout):
        info = clone.checkout.info
        folder = os.path.join(info.main, SETTINGS_FOLDER)
        return {os.path.join(folder, name): text for name, text in info.workflows.items()}
    return {path: files.read_settings(path) for path in workflow_files(clone.main)}


class WorkflowLoader:
    """The loader of a project's workflow for one caller.

    A project's clones may differ; the one whose file changed last decides.
    """

    def __init__(self, location: ProjectLocation, *, reads_files: bool) -> None:
        """Load the workflow. Without `reads_files`, ignore the clone's file and use the store's."""
        self._location = location
        self._definition = location.workflow
        self._text: str | None = None
        self.has_changed = False
        clone = location.clone
        if clone is None or not reads_files:
            return
        texts = _read_workflow_files(clone)
        paths = list(texts)
        if len(paths) > 1:
            problem = f"{' and '.join(paths)} both exist"
            raise BadInput("invalid_workflow", f"{problem}.", "Keep one.", problems=[problem])
        self._text = texts[paths[0]] if paths else None
        recorded = (
            clone.row and clone.row["project"] == location.project and clone.row["workflow_text"]
        )
        self.has_changed = self._text != (recorded or None)
        if self.has_changed and self._text is not None:
            from treadle.board import workflow_file  # YAML is slow to load, and rarely needed

            self._definition = json.dumps(workflow_file.parse(self._text, paths[0]))
        elif self.has_changed and location.workflow_from == clone.key:
            self._definition = None

    def workflow(self) -> Workflow:
        return Workflow.from_json(self._definition)

    def publish(self, db: Database, author: journal.Author) -> None:
        """Store a changed workflow for hooks and other clones. Call it inside a transaction."""
        location = self._location
        if not self.has_changed or location.clone is None:
            return
        key = location.clone.key
        db.update("clones", {"common": key}, workflow_text=self._text)
        if self._text is None and location.workflow_from != key:
            return
        before = db.value("SELECT workflow FROM projects WHERE id = ?", location.project)
        db.update(
            "projects", {"id": location.project}, workflow=self._definition, workflow_from=key
        )
        if before != self._definition:
            texts = {"definition": json.dumps(self.workflow().definition)}
            journal.append(db, location.project, author, "project.workflow", {}, texts)


def write_template(main: str, definition: dict[str, Any]) -> str:
    """Write a new workflow file in the main checkout, and return its path."""
    from treadle.board import workflow_file

    if existing := workflow_files(main):
        raise Refused(
            "workflow_exists",
            f"{existing[0]} already exists.",
            "Edit it, then run `treadle board validate`.",
        )
    path = os.path.join(main, SETTINGS_FOLDER, WORKFLOW_NAMES[0])
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.write_atomically(path, workflow_file.template(definition).encode())
    return path
