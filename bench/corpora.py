"""Memory folders made from corpora of entries, which are not in this repository."""

import json
import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Record = dict[str, Any]

FOLDER = Path(os.environ.get("RECALL", Path(__file__).parents[2] / "shared/recall")).resolve()


def read(name: str) -> list[Record]:
    if not (FOLDER / name).exists():
        print(f"Skipped: there is no {name} in {FOLDER}. RECALL names the folder of corpora.")
        raise SystemExit
    return [json.loads(line) for line in (FOLDER / name).read_text().split("\n") if line]


def fill(folder: Path, records: Iterable[Record]) -> Path:
    """Write the records as memory files in icarus's format, modified a minute ago."""
    folder.mkdir(parents=True)
    past = (time.time() - 60.5,) * 2
    for record in records:
        header = {"id": record["id"], "agent": "bench", "timestamp": record["created"]}
        header |= {"type": "note", "summary": record["summary"], "tags": record["tags"]}
        lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in header.items())
        path = folder / f"{record['id']}.md"
        path.write_text(f"---\n{lines}---\n\n{record['body']}", errors="replace")
        os.utime(path, past)
    os.utime(folder, past)
    return folder
