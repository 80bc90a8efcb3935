"""The variables that toolchains need from the worker, and rewriting their paths."""

import os
import re
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from treadle.environments import path_mapping

if TYPE_CHECKING:
    from treadle.environments.preparation import Preparation

_CODE_VARIABLES = (
    "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "PYTHONPATH", "MYPYPATH", "NODE_PATH", "NODE_OPTIONS",
    "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CGO_*", "RUSTFLAGS", "GOFLAGS",
    "PKG_CONFIG_PATH", "LD_LIBRARY_PATH",
)  # fmt: skip
"""Variables that may point at the project's code, or at what was built from it."""
_TOOL_VARIABLES = (
    # Python
    "PYTHONUSERBASE", "PYTHONNOUSERSITE", "PYTHONUTF8",
    "PYENV_*", "CONDA_PREFIX", "CONDA_DEFAULT_ENV",
    "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_NO_INDEX", "PIP_FIND_LINKS", "PIP_TRUSTED_HOST",
    "PIP_CERT", "PIP_CLIENT_CERT", "PIP_PROXY", "PIP_CONFIG_FILE", "PIP_CONSTRAINT",
    "PIP_DEFAULT_TIMEOUT", "PIP_TIMEOUT", "PIP_RETRIES",
    "UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_INDEX_STRATEGY",
    "UV_FIND_LINKS", "UV_INSECURE_HOST", "UV_NATIVE_TLS", "UV_SYSTEM_CERTS", "UV_OFFLINE",
    "UV_HTTP_TIMEOUT", "UV_CONFIG_FILE", "UV_EXCLUDE_NEWER",
    "UV_PYTHON", "UV_PYTHON_INSTALL_DIR", "UV_PYTHON_PREFERENCE", "UV_PYTHON_DOWNLOADS",
    "POETRY_HOME", "POETRY_CONFIG_DIR", "POETRY_DATA_DIR", "POETRY_CACHE_DIR",
    "POETRY_VIRTUALENVS_PATH", "POETRY_CERTIFICATES_*",
    # Node
    "NODE_EXTRA_CA_CERTS", "NVM_DIR", "VOLTA_HOME", "PNPM_HOME",
    "NPM_CONFIG_REGISTRY", "NPM_CONFIG_CAFILE", "NPM_CONFIG_USERCONFIG", "NPM_CONFIG_OFFLINE",
    "npm_config_registry", "npm_config_cafile", "npm_config_userconfig", "npm_config_offline",
    "pnpm_config_registry", "pnpm_config_offline", "PNPM_CONFIG_REGISTRY", "PNPM_CONFIG_OFFLINE",
    "COREPACK_HOME", "COREPACK_NPM_REGISTRY", "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER",
    # Rust and Go
    "CARGO_HOME", "CARGO_NET_OFFLINE", "CARGO_HTTP_CAINFO",
    "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "RUSTUP_AUTO_INSTALL",
    "GOROOT", "GOPATH", "GOMODCACHE", "GOENV", "GOTOOLCHAIN", "GOEXPERIMENT",
    "GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB", "GONOSUMDB", "GOINSECURE",
    # Compilers, version managers, and large downloads that tests use
    "CC", "CXX", "SDKROOT", "DEVELOPER_DIR", "JAVA_HOME",
    "ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
    "PLAYWRIGHT_BROWSERS_PATH", "PUPPETEER_CACHE_DIR", "CYPRESS_CACHE_FOLDER", "TORCH_HOME",
    "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "PUPPETEER_SKIP_DOWNLOAD", "PUPPETEER_EXECUTABLE_PATH",
    "CYPRESS_INSTALL_BINARY", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_ENDPOINT",
)  # fmt: skip
"""Variables that name a tool, its settings or its downloads."""
VARIABLES: tuple[str, ...] = _CODE_VARIABLES + _TOOL_VARIABLES
"""The variables passed to a run, as names or PREFIX*. No publishing credential is listed."""

_NEVER_REWRITTEN = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "XDG_*", "TREADLE_*", "GIT_*")
_URL_CREDENTIALS = re.compile(r"://[^/@\s]+@")


def _matches_any(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def rewrite_variables(prep: "Preparation") -> None:
    """Rewrite each variable that points into the user's checkout to point into the run's.

    An untracked tool that the user keeps there stays where it is. So does everything untracked in a
    repository that contains the home folder.
    """
    holds_home = path_mapping.relative_to(prep.home, prep.request.user_checkout) is not None
    for name, value in prep.request.variables.items():
        # The result is saved, so a value with a login in it is left alone.
        if _matches_any(name, _NEVER_REWRITTEN) or _URL_CREDENTIALS.search(value):
            continue
        must_exist = holds_home or _matches_any(name, _TOOL_VARIABLES)
        parts = []
        for part in value.split(os.pathsep):
            moved = prep.path_map.rewrite_text(part)
            if moved == part:
                moved = prep.path_map.rewrite_path(part)
            parts.append(part if must_exist and not os.path.exists(moved) else moved)
        if (moved := os.pathsep.join(parts)) != value:
            prep.set_variable(name, moved)
