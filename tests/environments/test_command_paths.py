"""A setup or check that names the user's checkout or environment gets the run's."""

import pytest
from environments.developer import call, output, write
from environments.samples import CHANGE, package

from treadle.environments import command_paths
from treadle.environments.path_mapping import PathMap

NEW = "/it's a $run"


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("echo '/h/my shop'", NEW),
        (r"echo /h/my\ shop/src/ --in=~/'my shop'", f"{NEW}/src/ --in={NEW}"),
        ('echo "$HOME/my shop/a" "${HOME}"/my\\ shop/b', f"{NEW}/a {NEW}/b"),
        ('N=1; echo "/h/my shop/$N:/opt:/h/my shop"', f"{NEW}/1:/opt:{NEW}"),
        ("""sh -ec 'true && echo "/h/my shop/a"'""", f"{NEW}/a"),
        ("# don't\necho '/h/my shop' /h/my /", f"{NEW} /h/my /"),
        ("echo '/h/my shop 2' '/mnt/h/my shop'", "/h/my shop 2 /mnt/h/my shop"),
    ],
)
def test_paths_are_replaced_whatever_their_quotes(command, said, tmp_path):
    def move(path, _):
        moved = PathMap({"/h/my shop": NEW}).rewrite_text(path)
        return None if moved == path else moved

    moved = command_paths.replace_paths(command, "/h", move)
    assert output(call(["/bin/sh", "-c", moved], tmp_path, {"PATH": "/usr/bin:/bin"})) == said


@pytest.mark.parametrize(
    ("venv", "check"),
    [
        (".venv", "{repo}/.venv/bin/shop"),
        ("../envs/shop", ". ~/envs/shop/bin/activate && shop"),
        ("../envs/shop", "../envs/shop/bin/shop"),
        ("build/envs/dev", "build/envs/dev/bin/shop"),
    ],
)
def test_an_environment_that_a_check_names_is_replaced_by_the_runs(anyone, venv, check):
    anyone.commit(package(backend="flit_core"))
    anyone.venv("-e .", venv, active=False)
    check = check.format(repo=anyone.repo)
    with anyone.untouched():
        checkout = anyone.checkout(CHANGE, name="a checkout", checks=[check])
        assert checkout.sh(check) == "run"
    assert "afresh" not in checkout.summary


def test_an_environment_of_any_name_at_the_top_of_a_project(user):
    user.commit(package(backend="flit_core"))
    user.venv("-e .", ".venv311", active=False)
    assert user.checkout(CHANGE).sh(".venv311/bin/shop") == "run"


def test_a_program_on_the_path_that_links_into_an_environment(anyone):
    anyone.commit(package(backend="flit_core"))
    venv = anyone.venv("-e . runner", "../envs/shop", active=False)
    (anyone.home / "bin").mkdir()
    (anyone.home / "bin/runner").symlink_to(venv / "bin/runner")
    anyone.variables["PATH"] += f":{anyone.home}/bin"
    check = "runner 'import shop; shop.main()'"
    with anyone.untouched():
        assert anyone.checkout(CHANGE, checks=[check]).sh(check) == "run"


def test_a_setup_that_names_the_users_pip_installs_in_the_run(user):
    user.commit(package(backend="flit_core"))
    setup = f"{user.venv('-e .')}/bin/pip install -q -e {user.repo} left"
    with user.untouched():
        checkout = user.checkout(CHANGE, has_setup=True, checks=[setup])
        checkout.sh(setup)
        assert (checkout.sh("shop"), checkout.imports("left")) == ("run", True)


def test_an_environment_that_only_holds_a_tool_is_used_where_it_is(user):
    user.commit(package(backend="flit_core"))
    check = f"{user.venv('runner', '../tools', active=False)}/bin/runner 'print(1)'"
    checkout = user.checkout(checks=[check])
    assert (checkout.sh(check), checkout.environment.commands) == ("1", {})


def test_only_untracked_paths_stay_in_the_users_checkout(user):
    user.commit({"a.txt": "user", "gone.txt": ""})
    write(user.repo, {"data.csv": "data", "out.log": "kept"})
    check = f"cd {user.repo}; cat ~/shop/a.txt ~/shop/data.csv > ~/shop/out.log; cat out.log"
    check += "; test ! -e ~/shop/gone.txt"
    with user.untouched():
        checkout = user.checkout({"a.txt": "run", "gone.txt": None}, checks=[check])
        assert checkout.sh(check) == "rundata"
