"""Which workflow is in force: the main checkout's file, else the store's last valid copy."""

from __future__ import annotations

import json
import os
from typing import Any

from treadle import files
from treadle.board.workflow import Workflow
from treadle.errors import BadInput, Refused
from treadle.git.layout import SETTINGS_FOLDER, WORKFLOW_NAMES, workflow_files
from treadle.projects.resolve import Clone, Place
from treadle.remote.checkouts import Described
from treadle.store import journal
from treadle.store.database import Database


def _texts(clone: Clone) -> dict[str, str | None]:
    """Of its workflow files, by path."""
    if isinstance(clone.checkout, Described):
        facts = clone.checkout.facts
        folder = os.path.join(facts.main, SETTINGS_FOLDER)
        return {os.path.join(folder, name): text for name, text in facts.workflows.items()}
    return {path: files.read_settings(path) for path in workflow_files(clone.main)}


class Source:
    """A project's clones may differ; the one whose file changed last decides."""

    def __init__(self, place: Place, *, reads_files: bool) -> None:
        """Without `reads_files`, the store's workflow applies whatever the clone has."""
        self._place = place
        self._definition = place.workflow
        self._text: str | None = None
        self.is_news = False
        clone = place.clone
        if clone is None or not reads_files:
            return
        texts = _texts(clone)
        paths = list(texts)
        if len(paths) > 1:
            problem = f"{' and '.join(paths)} both exist"
            raise BadInput("invalid_workflow", f"{problem}.", "Keep one.", problems=[problem])
        self._text = texts[paths[0]] if paths else None
        recorded = (
            clone.row and clone.row["project"] == place.project and clone.row["workflow_text"]
        )
        self.is_news = self._text != (recorded or None)
        if self.is_news and self._text is not None:
            from treadle.board import workflow_file  # YAML is slow to load, and rarely needed

            self._definition = json.dumps(workflow_file.parse(self._text, paths[0]))
        elif self.is_news and place.workflow_from == clone.key:
            self._definition = None

    def workflow(self) -> Workflow:
        return Workflow.stored(self._definition)

    def publish(self, db: Database, author: journal.Author) -> None:
        """Keep a changed workflow for hooks and other clones. Call it inside a transaction."""
        place = self._place
        if not self.is_news or place.clone is None:
            return
        common = place.clone.key
        db.update("clones", {"common": common}, workflow_text=self._text)
        if self._text is None and place.workflow_from != common:
            return
        before = db.value("SELECT workflow FROM projects WHERE id = ?", place.project)
        db.update(
            "projects", {"id": place.project}, workflow=self._definition, workflow_from=common
        )
        if before != self._definition:
            texts = {"definition": json.dumps(self.workflow().definition)}
            journal.append(db, place.project, author, "project.workflow", {}, texts)


def write_template(main: str, definition: dict[str, Any]) -> str:
    from treadle.board import workflow_file

    if found := workflow_files(main):
        raise Refused(
            "workflow_exists",
            f"{found[0]} already exists.",
            "Edit it, then run `treadle board validate`.",
        )
    path = os.path.join(main, SETTINGS_FOLDER, WORKFLOW_NAMES[0])
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.replace(path, workflow_file.template(definition).encode())
    return path
