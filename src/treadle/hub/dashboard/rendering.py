"""Template rendering, the templates' filters, and the static files."""

import functools
import hashlib
import zlib
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from treadle.operations.core import responses
from treadle.platform import system
from treadle.util import text

if TYPE_CHECKING:
    import jinja2

_HERE = Path(__file__).parent
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
HUES = 8
"""The number of colours. The stylesheet has a class for each."""


@functools.cache
def _load_static_files() -> tuple[str, dict[str, bytes]]:
    """Return a digest of the static files, and their contents by name.

    The digest is part of their URLs, so that browsers can cache them.
    """
    paths = sorted(path for path in (_HERE / "static").iterdir() if path.suffix in _MEDIA_TYPES)
    files = {path.name: path.read_bytes() for path in paths}
    return hashlib.sha256(b"".join(files.values())).hexdigest()[:12], files


async def serve_static_file(request: Request) -> Response:
    """Serve a static file, which may be cached only if the URL's digest is this hub's."""
    (digest, files), name = _load_static_files(), request.path_params["name"]
    if name not in files:
        return Response("There is no such file.", 404, media_type="text/plain")
    # Hubs of two releases may share an address, so the URL may come from the other release.
    is_current = request.path_params["digest"] == digest
    cache_headers = {"Cache-Control": "max-age=31536000, immutable"} if is_current else {}
    return Response(files[name], headers=cache_headers, media_type=_MEDIA_TYPES[Path(name).suffix])


def _format_relative_time(timestamp: str) -> str:
    elapsed = system.now() - round(datetime.fromisoformat(timestamp).timestamp() * 1000)
    if abs(elapsed) < text.MINUTE:
        return "just now" if elapsed > -5_000 else "in a moment"
    duration = text.format_duration(abs(elapsed))
    return f"{duration} ago" if elapsed > 0 else f"in {duration}"


def _format_dollars(usd: float) -> str:
    return "<$0.01" if 0 < usd < 0.005 else f"${usd:,.2f}"


def _abbreviate_count(count: int) -> str:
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
    import jinja2  # not needed until a browser asks for a page

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["assets"] = f"/static/{_load_static_files()[0]}"
    environment.filters |= {
        "duration": lambda seconds: text.format_duration(round(seconds * 1000)),
        "ago": _format_relative_time,
        "count": "{:,}".format,
        "dollars": _format_dollars,
        "field_rows": responses.field_rows,
        "hue": lambda name: zlib.crc32(text.escape_surrogates(name).encode()) % HUES,
        "escape_controls": text.escape_controls,
        "initials": _initials,
        "plural": text.plural,
        "short": _abbreviate_count,
    }
    return environment


def render(template: str, variables: Mapping[str, Any], status: int = 200) -> Response:
    """Render a template as an HTML response."""
    return HTMLResponse(
        text.escape_surrogates(_environment().get_template(template).render(variables)), status
    )
