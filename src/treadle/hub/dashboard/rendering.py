"""Templates, the words that they put numbers and times in, and the files that pages load."""

import functools
import hashlib
import zlib
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from treadle import system, text
from treadle.operations import shapes

if TYPE_CHECKING:
    import jinja2

_HERE = Path(__file__).parent
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
HUES = 8
"""The stylesheet has a class for each."""


@functools.cache
def _assets() -> tuple[str, dict[str, bytes]]:
    """A digest of them all, which is in their addresses so that browsers may keep them."""
    paths = sorted(path for path in (_HERE / "static").iterdir() if path.suffix in _TYPES)
    files = {path.name: path.read_bytes() for path in paths}
    return hashlib.sha256(b"".join(files.values())).hexdigest()[:12], files


async def asset(request: Request) -> Response:
    (digest, files), name = _assets(), request.path_params["name"]
    if name not in files:
        return Response("There is no such file.", 404, media_type="text/plain")
    # Behind one address, hubs of two releases may answer in turn.
    is_ours = request.path_params["digest"] == digest
    keep = {"Cache-Control": "max-age=31536000, immutable"} if is_ours else {}
    return Response(files[name], headers=keep, media_type=_TYPES[Path(name).suffix])


def _ago(timestamp: str) -> str:
    passed = system.now() - round(datetime.fromisoformat(timestamp).timestamp() * 1000)
    if abs(passed) < text.MINUTE:
        return "just now" if passed > -5_000 else "in a moment"
    return f"{text.age(passed)} ago" if passed > 0 else f"in {text.age(-passed)}"


def _dollars(usd: float) -> str:
    return "<$0.01" if 0 < usd < 0.005 else f"${usd:,.2f}"


def _short(count: int) -> str:
    for size, suffix in ((10**6, "M"), (10**3, "k")):
        if count >= size * 0.9995:
            return f"{count / size:.3g}{suffix}" if count < size * 999 else f"{count:,}"
    return str(count)


def _initials(handle: str) -> str:
    stem, _, number = handle.rpartition("-")
    if not (stem and number.isdecimal()):
        return handle[:2].capitalize()
    return stem[: 3 - len(number[-2:])].capitalize() + number[-2:]


@functools.cache
def _environment() -> "jinja2.Environment":
    import jinja2  # a hub that no browser visits has no use for it

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["assets"] = f"/static/{_assets()[0]}"
    environment.filters |= {
        "age": lambda seconds: text.age(round(seconds * 1000)),
        "ago": _ago,
        "count": "{:,}".format,
        "dollars": _dollars,
        "field_rows": shapes.field_rows,
        "hue": lambda name: zlib.crc32(text.storable(name).encode()) % HUES,
        "inert": text.inert,
        "initials": _initials,
        "plural": text.plural,
        "short": _short,
    }
    return environment


def html(template: str, facts: Mapping[str, Any], status: int = 200) -> Response:
    return HTMLResponse(text.storable(_environment().get_template(template).render(facts)), status)
