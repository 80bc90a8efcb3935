"""Small projects, in which the package `shop` says whose code it is."""

import json

BACKENDS = {
    "setuptools": "setuptools.build_meta",
    "hatchling": "hatchling.build",
    "flit_core": "flit_core.buildapi",
    "pdm-backend": "pdm.backend",
    "poetry-core": "poetry.core.masonry.api",
    "uv_build": "uv_build",
}
WHOSE = "-c 'import shop; print(shop.WHOSE)'"


def code(whose):
    return f"WHOSE = {whose!r}\ndef main(): print(WHOSE)\n"


def pyproject(*dependencies, backend="setuptools", name="shop", more=""):
    return (
        f'[build-system]\nrequires = ["{backend}"]\nbuild-backend = "{BACKENDS[backend]}"\n'
        f'[project]\nname = "{name}"\nversion = "1.0"\ndescription = ""\n'
        f'requires-python = ">=3.11"\ndependencies = {json.dumps(dependencies)}\n'
        f'[project.scripts]\n{name} = "{name}:main"\n{more}\n'
    )


def package(*dependencies, **options):
    return {
        "pyproject.toml": pyproject(*dependencies, **options),
        "src/shop/__init__.py": code("user"),
        "src/shop/old.py": "",
    }


CHANGE = {"src/shop/__init__.py": code("run"), "src/shop/new.py": "", "src/shop/old.py": None}


def assert_sees_the_change(checkout, python="python"):
    assert checkout.sh(f"{python} {WHOSE}") == "run"
    assert checkout.imports("shop.new", python)
    assert not checkout.imports("shop.old", python)
