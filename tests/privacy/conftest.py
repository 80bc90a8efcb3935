import pytest


@pytest.fixture(autouse=True)
def compiled_rules(isolated, tmp_path_factory, monkeypatch):
    """One cache for all these tests, since compiling the library's rules takes seconds."""
    monkeypatch.setenv("KF_RULE_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "rules"))
