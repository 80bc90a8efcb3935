"""Helpers for running an import format's reader and checking the board that it parsed."""

from pathlib import Path

import msgspec
import pytest

from treadle.import_export.parsing.status_meanings import StatusMeanings

SAMPLES = Path(__file__).parents[3] / "shared/samples"
needs_samples = pytest.mark.skipif(
    not SAMPLES.exists(), reason="the folder of real samples is absent"
)


def read(reader, path, *statuses):
    return reader.read(str(path), lambda what, done, total: None, StatusMeanings(statuses))


def by_id(reading):
    return {record.id: record for record in reading.records}


def ready(reading):
    stages = {record.id: record.category for record in reading.records}
    missing = "waiting" if reading.missing_blocks else "done"
    return {
        record.id
        for record in reading.records
        if record.category == "waiting"
        and all(stages.get(id, missing) == "done" for id in record.after)
    }


def codes(remarks):
    return [(remark.code, remark.id) for remark in remarks]


def without_locations(reading):
    return [msgspec.structs.replace(record, where="") for record in reading.records]
