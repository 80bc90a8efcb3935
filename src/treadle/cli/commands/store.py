"""`treadle init`, `log`, `audit`, `backup` and `restore`."""

from typing import Any

import click

from treadle.cli import terminal
from treadle.cli.shared import (
    call,
    command,
    exit_unless,
    paging_options,
    show,
)
from treadle.cli.terminal import print_line, truncate
from treadle.operations.admin import backup_restore, event_log, project_init, store_audit
from treadle.operations.core import responses
from treadle.util.text import abbreviate_list, plural

_EVENT_TEXT_KEYS = (
    *("target", "why", "title", "note", "stage"),
    *("subject", "notice", "question", "body"),
)
"""The keys of texts that can summarise an event. `log` shows the first one present."""


def print_project(project: project_init.InitResult) -> None:
    opening = "Created the project " if project["created"] else "This repository is in the project "
    print_line(opening, (project["id"], "bold"), (f" (store: {project['store']})", "dim"))
    for other in project["other_stores"]:
        terminal.warn(f"it also has a board in {other}; see `treadle audit`.")


@command
@click.option("--id", metavar="ID", help="Name the project, or join an existing one.")
def init(id: str | None) -> None:
    """Make this repository a project. Changes no tracked file.

    \b
    treadle init
    treadle init --id shop
    """

    def view(project: project_init.InitResult) -> None:
        print_project(project)
        print_line(("If your agents are not connected yet, run `treadle setup`.", "dim"))

    show(call(project_init.init, id=id), view)


def _print_event(event: event_log.EventResponse) -> None:
    data, texts = event["data"], event["texts"]
    transition = f"{data['from']} -> {data['set']['status']}" if "from" in data else ""
    excerpt = next((texts[name] for name in _EVENT_TEXT_KEYS if name in texts), "")
    subjects = [str(data[name]) for name in ("id", "to", "host") if name in data]
    prefix = f"{event['seq']:>5}  {event['at'][5:10]} {event['at'][11:19]}  "
    words = event["by"], event["kind"], event["task"], transition, *subjects, *excerpt.split()[:40]
    description = " ".join(filter(None, words))
    print_line((prefix, "dim"), truncate(description, max(terminal.width() - len(prefix), 50)))


@command
@click.option("--task", metavar="TASK", help="Only this task's events.")
@paging_options
def log(**arguments: Any) -> None:
    """Show the project's journal, newest first (times in UTC).

    \b
    treadle log --task T-0004
    """

    def view(page: responses.Page[event_log.EventResponse]) -> None:
        for event in page["items"]:
            _print_event(event)
        terminal.print_paging_hint(page, arguments["offset"])

    show(call(event_log.log, **arguments), view)


def _print_audit(result: store_audit.AuditResult) -> None:
    for problem in result["problems"]:
        project = f" in {problem['project']}" if problem["project"] else ""
        print_line((f"{problem['code']}{project}: ", "red"), problem["message"])
    if rewritten := [f"{row['event']} in {row['project']}" for row in result["rewritten"]]:
        terminal.warn(
            f"Redaction rewrote {plural(len(rewritten), 'event')}, checked only from then on:"
            f" {abbreviate_list(rewritten)}. `treadle log` shows who redacted, and when."
        )
    counts = f"{plural(result['events'], 'event')} and {plural(result['tasks'], 'task')}"
    counts += f", against {plural(result['anchors'], 'merge')}," if result["anchors"] else ""
    verdict = ("all is in order", "green") if result["ok"] else ("see above", "red")
    print_line(f"Checked {counts} in {plural(result['projects'], 'project')}: ", verdict, ".")


@command
def audit() -> None:
    """Verify the journal and the tasks. Exits 1 if they disagree."""
    exit_unless(show(call(store_audit.audit), _print_audit)["ok"])


def _format_backup_contents(copied: backup_restore.CopyResult) -> str:
    files = f"{plural(copied['files'], 'file')} of memory, settings and logs"
    if not copied["projects"]:
        return files
    return abbreviate_list(copied["projects"]) + (f", with {files}," if copied["files"] else "")


@command
@click.argument("path")
def backup(path: str) -> None:
    """Copy the store, memory, settings and runs' logs to a new file.

    \b
    treadle backup ~/backups/treadle.db
    """

    def view(saved: backup_restore.BackupResult) -> None:
        print_line(f"Saved {_format_backup_contents(saved)} to {saved['path']}")
        for warning in saved["warnings"]:
            terminal.warn(warning)

    show(call(backup_restore.backup, path=path), view)


@command
@click.argument("path")
@click.option("--files-only", is_flag=True, help="Only memory, settings and logs, not the store.")
def restore(**arguments: Any) -> None:
    """Restore a backup into an empty store, with any missing files.

    \b
    treadle restore ~/backups/treadle.db
    """

    def view(restored: backup_restore.RestoreResult) -> None:
        where = f" to {restored['store']}" if restored["projects"] else ""
        print_line(f"Restored {_format_backup_contents(restored)}{where}")
        for kept in restored["kept"]:
            path = kept["path"]
            reason = f"Kept {path}, which differs" if path else "A folder is not on this machine"
            print_line(f"{reason}. The backup's file is {kept['backed_up']}")

    show(call(backup_restore.restore, **arguments), view)
