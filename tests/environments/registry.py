"""A package index and npm registry on loopback, with made-up packages and real build backends."""

import base64
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from packaging.utils import canonicalize_name

from support.toolchains import TOOLCHAINS

PYTHON = {
    ("left", "1.0"): [],
    ("left", "2.0"): [],
    ("right", "1.0"): ["inner"],
    ("inner", "1.0"): [],
    ("runner", "1.0"): ["runner-core"],
    ("runner-core", "1.0"): [],
}
"""Each version, and what it requires. The script of `runner` runs its argument as Python."""
NODE = {
    ("left", "1.0.0"): {},
    ("left", "2.0.0"): {},
    ("right", "1.0.0"): {"left": "2.0.0"},
    ("runner", "1.0.0"): {},
}
"""Likewise. The script of `runner` prints what `require` gives for its argument."""


def wheel(name, version, requires, more=""):
    module = name.replace("-", "_")
    info = f"{module}-{version}.dist-info"
    files = {
        f"{module}/__init__.py": f"import sys\nVERSION = {version!r}\n"
        f"def main(): exec(sys.argv[1])\n{more}",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        + "".join(f"Requires-Dist: {each}\n" for each in requires),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    if name == "runner":
        files[f"{info}/entry_points.txt"] = "[console_scripts]\nrunner = runner:main\n"
    record = f"{info}/RECORD,,\n"
    for path, text in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).rstrip(b"=")
        record += f"{path},sha256={digest.decode()},{len(text)}\n"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, text in (files | {f"{info}/RECORD": record}).items():
            archive.writestr(path, text)
    return f"{module}-{version}-py3-none-any.whl", buffer.getvalue()


def tarball(package):
    files = {
        "package.json": json.dumps(package),
        "index.js": f"module.exports = {package['version']!r}",
        "cli.js": "#!/usr/bin/env node\nconsole.log(require(process.argv[2]))",
    }
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


def _python_pages():
    wheels = dict(wheel(*key, requires) for key, requires in PYTHON.items())
    wheels |= {path.name: path.read_bytes() for path in (TOOLCHAINS / "wheels").iterdir()}
    pages = {}
    for name, data in wheels.items():
        pages[f"/files/{name}"] = data
        index = f"/simple/{canonicalize_name(name.partition('-')[0])}/"
        link = f'<a href="/files/{name}#sha256={hashlib.sha256(data).hexdigest()}">{name}</a>'
        pages[index] = pages.get(index, b"") + link.encode()
    return pages


def _node_pages(url):
    pages, versions = {}, {}
    for (name, version), dependencies in NODE.items():
        package = {"name": name, "version": version, "dependencies": dependencies}
        if name == "runner":
            package["bin"] = {"runner": "cli.js"}
        path = f"/npm/{name}/-/{name}-{version}.tgz"
        pages[path] = tarball(package)
        digest = base64.b64encode(hashlib.sha512(pages[path]).digest()).decode()
        dist = {"tarball": url + path, "integrity": f"sha512-{digest}"}
        versions.setdefault(name, {})[version] = package | {"dist": dist}
        about = {"name": name, "versions": versions[name], "dist-tags": {"latest": version}}
        pages[f"/npm/{name}"] = json.dumps(about).encode()
    return pages


class Registry:
    """While `is_down`, it has no packages. `requests` holds each path that was asked for."""

    def __init__(self):
        self.is_down, self.requests = False, []
        registry = self

        class Handler(BaseHTTPRequestHandler):
            def do_HEAD(self):
                registry.requests.append(self.path)
                page = None if registry.is_down else registry.pages.get(self.path)
                self.send_response(404 if page is None else 200)
                is_index = self.path.startswith("/simple/")
                self.send_header("Content-Type", "text/html" if is_index else "application/json")
                self.send_header("Content-Length", str(len(page or b"")))
                self.end_headers()
                return page or b""

            def do_GET(self):
                self.wfile.write(self.do_HEAD())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.pages = _python_pages() | _node_pages(self.url)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def variables(self):
        return {
            "PIP_CONFIG_FILE": "/dev/null",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PIP_INDEX_URL": f"{self.url}/simple",
            "UV_DEFAULT_INDEX": f"{self.url}/simple",
            "UV_PYTHON_DOWNLOADS": "never",
            "npm_config_registry": f"{self.url}/npm/",
            "pnpm_config_registry": f"{self.url}/npm/",
            "npm_config_audit": "false",
            "npm_config_update_notifier": "false",
            "YARN_REGISTRY": f"{self.url}/npm/",
        }

    def close(self):
        self._server.shutdown()
        self._server.server_close()
