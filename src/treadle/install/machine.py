"""What `setup` and `uninstall` find on this machine: settings, guards, and data to leave."""

import os
from contextlib import suppress

from treadle.errors import Refused, TreadleError
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.hosts import HOSTS
from treadle.install import change, connect, git_hook
from treadle.install.connect import GIT, Plan
from treadle.operations.site import Site
from treadle.projects import config, marker


def check_settings(site: Site) -> None:
    """Refuse a broken config file now, before anything has been asked or written."""
    config.load(site.home.config)
    if checkout := site.checkout():
        config.load(layout.config_path(checkout.main()))


def _checkouts(site: Site) -> list[Checkout]:
    folders = [site.folder]
    with suppress(TreadleError):  # a broken store must not stand in the way of leaving
        if db := site.own_store():
            folders += db.column("SELECT main FROM clones ORDER BY main")
    found = (layout.locate(folder, site.home.folder) for folder in folders if os.path.isdir(folder))
    return list({checkout.common: checkout for checkout in found if checkout}.values())


def removals(site: Site) -> tuple[list[Plan], list[TreadleError]]:
    """One file that cannot be understood does not keep us in the others."""
    places: list[tuple[str, Checkout | None]] = [(name, None) for name in HOSTS]
    places += [(GIT, checkout) for checkout in _checkouts(site) if checkout.has_git]
    plans, failures = [], []
    seen: set[str] = set()
    for name, checkout in places:
        try:
            plan = connect.plan(site.home, name, checkout, remove=True, others_stay=False)
        except TreadleError as error:
            failures.append(error)
            continue
        # Repositories may share one folder of hooks.
        plan.changes = [each for each in plan.changes if each.path not in seen]
        seen.update(each.path for each in plan.changes)
        plans.append(plan)
    return plans, failures


def backups(site: Site, plans: list[Plan]) -> list[str]:
    """The copies that Treadle has made. Those of a host that failed may be needed to mend it."""
    found = [
        path for plan in plans for each in plan.changes for path in change.backups_of(each.path)
    ]
    for checkout in _checkouts(site):
        with suppress(TreadleError):  # `removals` has reported it
            found += git_hook.backups(checkout) if checkout.has_git else []
    return list(dict.fromkeys(found))


def delete(paths: list[str]) -> list[TreadleError]:
    """Returns a failure for each file that stays."""
    failures: list[TreadleError] = []
    for path in paths:
        try:
            os.remove(path)
        except OSError as error:
            message = f"{path} cannot be deleted: {error.strerror}."
            failures.append(Refused("unwritable_file", message, "Delete it yourself."))
    return failures


def kept(site: Site, plans: list[Plan]) -> list[str]:
    paths = [site.home.folder]
    for checkout in _checkouts(site):
        paths += [
            marker.path(checkout.common),
            os.path.join(checkout.main(), layout.SETTINGS_FOLDER),
        ]
    paths += backups(site, plans)
    paths += [skill.path for plan in plans for skill in plan.skills if skill.is_edited]
    remote = ["the database that TREADLE_DATABASE_URL names"] if site.home.database_url else []
    return [path for path in paths if os.path.exists(path)] + remote
