"""Fetch the output of a failed check, for an agent that cannot log in to GitHub."""

import re

import msgspec

from treadle.errors import Unavailable
from treadle.git.forge import gh
from treadle.git.forge.ci_status import CiCheck
from treadle.privacy.credentials import mask
from treadle.util.text import TERMINAL_CODES, escape_controls

_LOG_BYTES = 1_000_000
_MAX_REPORT, _MAX_LOG = 2_000, 4_000
_TIMESTAMP = re.compile(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]{8,20}Z ")
_REPORT_QUERY = """
query Report($id: ID!) {
  node(id: $id) {
    ... on CheckRun {
      title summary text
      annotations(first: 50) { nodes { annotationLevel path location { start { line } } message } }
    }
  }
}
"""


class _Position(msgspec.Struct):
    """A position in a file."""

    line: int


class _Span(msgspec.Struct):
    """A range in a file."""

    start: _Position


class _Annotation(msgspec.Struct, rename="camel"):
    """A check's message about a range in a file."""

    annotation_level: str | None
    path: str
    location: _Span
    message: str


class _Report(msgspec.Struct):
    """The output that a check run reported."""

    title: str | None
    summary: str | None
    text: str | None
    annotations: gh.Connection[_Annotation] | None


class _ReportResponse(msgspec.Struct):
    """The data of `_REPORT_QUERY`."""

    node: _Report


def _sanitize(text: str) -> str:
    """Remove terminal codes and mask credentials, before truncation can split one."""
    lines = mask(re.sub(TERMINAL_CODES, "", text)).splitlines()
    return "\n".join(map(escape_controls, lines)).strip()


def _read_report(client: gh.GhClient, check: CiCheck) -> str:
    """Return the start of a check's title, summary, failure annotations and text."""
    if check.node_id is None:
        return _sanitize(check.description)
    report = client.graphql(_REPORT_QUERY, _ReportResponse, id=check.node_id).node
    annotations = [
        f"{note.path}:{note.location.start.line}: {note.message}"
        for note in (report.annotations.readable_nodes() if report.annotations else [])
        if note.annotation_level == "FAILURE"
    ]
    parts = [report.title, report.summary, *annotations, report.text]
    return _sanitize("\n".join(filter(None, parts)))[:_MAX_REPORT]


def excerpt(log: str) -> str:
    """Return the end of a job's log, up to its last error. Only clean-up follows that."""
    before, marker, after = _TIMESTAMP.sub("", log).rpartition("##[error]")
    log = before + marker + after.partition("\n")[0] if marker else after
    return _sanitize(log)[-_MAX_LOG:]


def _read_log(client: gh.GhClient, check: CiCheck) -> str:
    if check.job_id is None:
        return ""
    log = client.tail(f"actions/jobs/{check.job_id}/logs", _LOG_BYTES)
    return excerpt(log.decode(errors="replace"))


def read_output(client: gh.GhClient, check: CiCheck) -> str:
    """Return a check's report and log. A part that cannot be read is replaced by the reason."""
    parts = []
    for name, reader in (("report", _read_report), ("log", _read_log)):
        try:
            parts.append(reader(client, check))
        except Unavailable as error:
            parts.append(f"(Its {name} could not be read: {error.details['cause']}.)")
    return "\n".join(filter(None, parts))
