"""The environment in which a subprocess can use the semantic extra."""

import os
from pathlib import Path

_TOOLS = Path(__file__).resolve().parents[2] / ".tools"
_CERTIFICATES = ("SSL_CERT_DIR", "SSL_CERT_FILE")
# Taken on import, before each test's environment is emptied.
_FOR_DOWNLOADS = {
    name: value
    for name, value in os.environ.items()
    if name in _CERTIFICATES or (name.startswith("HF_HUB_") and name != "HF_HUB_CACHE")
}


def environment(missing):
    """Return the variables to add. All tests share one download of the model."""
    libraries = _TOOLS / "semantic"
    if not (libraries / ".synced").exists():
        missing("the semantic extra is not installed: run `make semantic`")
    return {**_FOR_DOWNLOADS, "PYTHONPATH": str(libraries), "HF_HOME": str(libraries / "models")}
