"""The fixtures that all tests share."""

import gc
import os
import shutil
import signal
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from support import postgres as postgres_support
from support import toolchains
from support.forks import Forks
from support.github import GitHub, isolated_gh
from support.runs import Shop, make_pipeline_file
from support.team import Team
from support.world import World
from treadle.home import Home
from treadle.sandbox import detection
from treadle.store import migrate
from treadle.store.database import LOCK_TIMEOUT, VERSION
from treadle.store.sqlite import Sqlite

SURROUNDING_ENVIRONMENT = dict(os.environ)
PROGRAMS = ("basename", "bash", "cat", "dirname", "env", "git", "sed", "sh", "sleep", "uname")
COLD_ONE_IN = 8


def pytest_addoption(parser):
    parser.addoption(
        "--require-programs", action="store_true", help="fail, not skip, where a program is missing"
    )


def pytest_configure(config):
    # A shell's `&` has SIGINT ignored, and every program that a test interrupts would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    config.addinivalue_line("markers", "cold: on SQLite, World.cli starts each command from cold")
    config.addinivalue_line("markers", "programs: needs a program other than git and a shell")
    config.addinivalue_line("markers", "slow: takes over a second on a busy core")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that need an outside program, which `make check` leaves out."""
    for item in items:
        chosen = getattr(getattr(item, "callspec", None), "params", {})
        needs_server = chosen.get("engine") == "postgresql"
        if "missing" in item.fixturenames or needs_server or chosen.get("is_sandboxed"):
            item.add_marker("programs")


def pytest_collection():
    gc.disable()  # imports leave little garbage


def pytest_collection_finish():
    gc.freeze()  # or every full collection would go through all the modules and tests again
    gc.enable()


@pytest.fixture(scope="session")
def missing(pytestconfig):
    """A function that skips or fails the test, given the reason that a program is unavailable."""
    return pytest.fail if pytestconfig.getoption("--require-programs") else pytest.skip


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """The tests' whole PATH, so that they cannot find an agent CLI of the developer's."""
    folder = tmp_path_factory.mktemp("bin")
    for name in PROGRAMS:
        (folder / name).symlink_to(shutil.which(name, path=SURROUNDING_ENVIRONMENT["PATH"]))
    return folder


@pytest.fixture(scope="session")
def runtimes(missing):
    """A folder with the pinned `node`, `pwsh` and `git`."""
    folder = Path(__file__).parents[1] / ".tools/hosts/runtimes/bin"
    if not folder.exists():
        missing("the pinned Node, PowerShell and git are not installed: run `make hosts`")
    return folder


@pytest.fixture(scope="session")
def tools(tmp_path_factory, missing):
    """A folder of the real package managers, for the PATH."""
    return toolchains.link_all(tmp_path_factory.mktemp("toolchains"), missing)


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory, worker_id):
    """The temporary folder that this run's parallel workers have in common."""
    base = tmp_path_factory.getbasetemp()
    return base if worker_id == "master" else base.parent


@pytest.fixture(autouse=True)
def isolated(tmp_path, programs, shared_folder, monkeypatch):
    """Start every test in an empty folder, with an environment built from nothing."""
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    (tmp_path / "tmp").mkdir()
    environment = {
        "PATH": programs,
        "HOME": tmp_path / "home",
        "TMPDIR": tmp_path / "tmp",
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": 1,
        "GIT_AUTHOR_NAME": "test",
        "GIT_AUTHOR_EMAIL": "test@example.invalid",
        "GIT_COMMITTER_NAME": "test",
        "GIT_COMMITTER_EMAIL": "test@example.invalid",
        # Kingfisher would take seconds to compile its rules again for every home.
        "KF_RULE_CACHE_DIR": shared_folder / "rules",
        "POWERSHELL_TELEMETRY_OPTOUT": 1,
        "POWERSHELL_UPDATECHECK": "Off",
        # A busy machine must not fail a test. Those of the deadline itself remove this.
        "TREADLE_HOOK_TIMEOUT_MS": 30_000,
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def install(isolated, missing, tmp_path, monkeypatch):
    """A function that puts more of this machine's programs on the test's PATH."""
    (folder := tmp_path / "installed").mkdir()
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)

    def install(*names):
        for name in names:
            program = shutil.which(name, path=f"{os.defpath}:{SURROUNDING_ENVIRONMENT['PATH']}")
            if program is None:
                missing(f"{name} is not installed")
            if not (folder / name).exists():
                (folder / name).symlink_to(program)

    return install


@pytest.fixture
def sandbox(install, missing):
    """Bubblewrap, which other tests do not find."""
    install("bwrap")
    if isinstance(found := detection.find(), detection.NoSandbox):
        missing(found.cause)
    return found


@pytest.fixture(params=[False, True], ids=["unsandboxed", "sandboxed"])
def is_sandboxed(request, isolated):
    """Run a test once without the sandbox and once with it."""
    if request.param:
        request.getfixturevalue("sandbox")
    return request.param


@pytest.fixture(scope="session")
def postgres(missing):
    folder = postgres_support.find_programs(SURROUNDING_ENVIRONMENT["PATH"])
    if folder is None:
        missing("PostgreSQL's initdb is not installed")
    server = postgres_support.Server(folder)
    yield server
    server.close()


@pytest.fixture(params=["sqlite", "postgresql"])
def engine(request, isolated, monkeypatch):
    """Run a test once on each engine."""
    if request.param == "sqlite":
        yield request.param
        return
    server = request.getfixturevalue("postgres")
    is_project = "local" in request.fixturenames
    database = server.create_store() if is_project else server.create_database()
    monkeypatch.setenv("TREADLE_DATABASE_URL", server.url(database))
    yield request.param
    server.drop_database(database)


@pytest.fixture(scope="session")
def forks():
    with closing(Forks()) as forks:
        yield forks


def _is_cold(test):
    """Return whether a test's commands start without a fork.

    A fork would hide a bug in a lazy import, so a fixed sample of all tests does without.
    """
    is_sampled = zlib.crc32(test.name.encode()) % COLD_ONE_IN == 0
    return is_sampled or test.get_closest_marker("cold") is not None


@pytest.fixture
def blank(request, tmp_path, isolated, forks):
    """A repository that is not a project yet. On SQLite, unless the test also uses `engine`."""
    engine = request.getfixturevalue("engine") if "engine" in request.fixturenames else "sqlite"
    is_cold = engine == "sqlite" and _is_cold(request.node)
    world = World(tmp_path.resolve(), forks, engine, is_cold=is_cold)
    with world.cleanup:
        yield world


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """A SQLite store to copy, which is far quicker than migrating one."""
    home = Home(str(tmp_path_factory.mktemp("store")))
    with closing(Sqlite.open(home.database, True, LOCK_TIMEOUT)) as db:
        migrate.apply(db, VERSION)
    return home.database


@pytest.fixture
def local(blank, empty_store):
    """The project shop, for tests that do not depend on the engine."""
    if blank.engine == "sqlite" and not blank.is_cold and not blank.home.exists():
        Home().create()
        shutil.copy(empty_store, blank.home)
    with blank.client() as operator:
        operator.init()
    return blank


@pytest.fixture
def world(engine, local):
    """The project shop, on each engine in turn."""
    return local


@pytest.fixture(scope="session")
def empty_pipeline(tmp_path_factory):
    """DBOS's own SQLite file, to copy instead of creating it for each test."""
    return make_pipeline_file(tmp_path_factory.mktemp("pipeline"))


@pytest.fixture
def shop(local, empty_pipeline):
    """The project shop with scripted lanes. On SQLite, unless the test also asks for `engine`."""
    if local.engine == "sqlite" and not local.is_cold:
        shutil.copy(empty_pipeline, local.home)
    shop = Shop(local)
    shop.configure()
    return shop


@pytest.fixture(scope="session")
def gh(missing):
    return isolated_gh(SURROUNDING_ENVIRONMENT["PATH"], missing)


@pytest.fixture
def github(blank, gh):
    """A fake GitHub as origin, which gets main as the fixtures named before this one leave it."""
    return GitHub(blank, gh)


@pytest.fixture
def team(local):
    """A hub that serves the project shop. On SQLite, unless the test also asks for `engine`."""
    return Team(local)
