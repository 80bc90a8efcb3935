"""Providing one Python environment: the user's, a rebuilt copy of it, or a fresh one."""

import os
import posixpath
from functools import partial

from treadle.environments import folders, paths
from treadle.environments.layers import Layer
from treadle.environments.paths import PathMap
from treadle.environments.preparation import Preparation
from treadle.environments.python import (
    inheritance,
    installers,
    members,
    products,
    relocation,
    stamps,
    uv,
)
from treadle.environments.python.comparison import Comparison
from treadle.environments.python.discovery import Place
from treadle.environments.python.installations import Installation
from treadle.environments.python.manifests import Project
from treadle.environments.store import key_of

_ENVIRONMENT = ".environment"
"""Its name in a store entry, beside the build products."""


class Provision:
    """`users` is the Python that the user has for this place, if any."""

    def __init__(self, work: Preparation, place: Place, users: Installation | None) -> None:
        self.work, self.place, self.users = work, place, users
        inside = paths.relative(place.target, work.request.checkout)
        self.subject = inside or f"Python in {place.folder}".removesuffix(" in ")
        self.members: list[members.Member] = []
        self.moves = work.moves
        if users:
            spellings = {users.prefix, os.path.realpath(users.prefix)}
            if place.venv and not users.outer_sites:
                spellings.add(place.venv)
            moves = work.moves.plus(dict.fromkeys(spellings, place.target))
            # What is inherited stays where it is, even if that is in the user's checkout.
            moves = moves.plus({f: f for f in (*users.outer_sites, *users.outer_scripts)})
            self.members, self.moves = members.find(work, place.folder, users, moves)
        self.found = Comparison(work, place.folder, users, self.members)
        self._is_derived = False

    def _offer_users(self, users: Installation, *, must_copy: bool = False) -> None:
        work, is_outer = self.work, bool(users.outer_sites)
        if is_outer and not self._is_derived:
            inheritance.derive(work, users, self.members, self.moves)
            self._is_derived = True
        layer = Layer(os.path.realpath(users.prefix), self.place.target)
        relocation.relocate(work, layer, users, self.members, self.moves)
        if is_outer:
            inheritance.put_first(work, layer, users.site, self.members)
        elif not (self.found.is_edited or self.found.difference):
            stamps.renew(work, layer, self.found.root)
        work.offer(layer, must_copy=must_copy or is_outer)

    def _offer_made(self, prefix: str, moves: PathMap, *, is_fresh: bool) -> None:
        """Offer an environment that Treadle made. A fresh one gets the user's undeclared tools."""
        work, made = self.work, Installation(prefix)
        own, moves = members.find(work, self.place.folder, made, moves)
        layer = Layer(prefix, self.place.target)
        relocation.relocate(work, layer, made, own, moves)
        if is_fresh and self.users and made.site == self.users.site:
            kept = self.found.extras_by_hand - made.distributions.keys()
            hidden = [dist for name, dist in self.found.installed.items() if name not in kept]
            if kept:
                inheritance.inherit(work, layer, made.site, self.users, hidden, work.moves)
        work.offer(layer)

    def _key(self, *more: object) -> str:
        work, found = self.work, self.found
        projects = [*found.projects, *found.other_projects]
        python = installers.interpreter(work, found)
        return key_of(
            *(self.place.folder, found.tool, found.lock, python, folders.modified(python), more),
            work.read(posixpath.join(self.place.folder, ".python-version")),
            [(p.folder, p.version, p.dependency_settings, p.build_settings) for p in projects],
            [sorted(found.chosen(project)) for project in found.projects],
            [member.project.folder for member in self.members],
            work.repository.blobs(found.archives),
            work.repository.blobs([path for p in projects for path in products.inputs(work, p)]),
        )

    def _restore(self, key: str, *, is_fresh: bool) -> bool:
        entry = self.work.store.find(key)
        if entry is None:
            return False
        prefix = entry.path(_ENVIRONMENT)
        moves = dict.fromkeys([prefix, entry.origins[_ENVIRONMENT]], self.place.target)
        built = {name: entry.path(name) for name in entry.origins if name != _ENVIRONMENT}
        products.bring(self.work, built)
        moves[entry.checkout] = self.work.request.checkout
        self._offer_made(prefix, PathMap(moves), is_fresh=is_fresh)
        return True

    def _publish(self, key: str | None) -> None:
        """Record what a build left in the checkout, and store it if another checkout can use it."""
        work, checkout, target = self.work, self.work.request.checkout, self.place.target
        own, _ = members.find(work, self.place.folder, Installation(target), work.moves)
        origins = {_ENVIRONMENT: target}
        for member in own:
            built = products.find(work, member.project, checkout)
            origins |= {path: work.request.in_checkout(path) for path in built}
            is_copied_build = not member.dist.is_editable and products.inputs(work, member.project)
            if is_copied_build:
                products.bring(work, products.in_site(work, member))
                key = None
            if products.needs_build_folder(member) or products.shadows_source(
                work, member.project, built
            ):
                key = None
            for leftover in products.leftovers(work, member.project):
                work.made(leftover)
        for path in origins.values():
            work.made(path)
        if key:
            work.publish(key, origins)

    def _install(self) -> str | None:
        key, target = self._key("fresh"), self.place.target
        if self._restore(key, is_fresh=True):
            self.work.report(self.subject, "from an earlier install of the same dependencies")
            return None
        folders.remove(target)
        install = partial(installers.install, self.work, self.found, target)
        is_optional = self.place.venv is not None and not self.found.is_edited
        if failure := self.work.attempt(key, install, is_optional=is_optional):
            folders.remove(target)
            return failure
        self._publish(key)
        self._offer_made(target, PathMap({target: target}), is_fresh=True)
        reason = self.users and not self.found.is_edited and self.found.difference
        outcome = f"installed afresh with {self.found.tool}"
        self.work.report(self.subject, f"{outcome}, since in yours {reason}" if reason else outcome)
        return None

    def _rebuild(self, users: Installation, stale: list[Project]) -> str | None:
        """Offer the user's environment with these projects built again. Returns the failure."""
        installed = sorted((dist.entry, dist.installed_at) for dist in users.distributions.values())
        # One that inherits leads into this checkout's scratch folder, and is of no use to another.
        key = None if users.outer_sites else self._key("rebuilt", users.prefix, installed)
        if key and self._restore(key, is_fresh=False):
            return None
        self._offer_users(users, must_copy=True)
        failure = installers.rebuild(self.work, stale, self.place.target)
        if failure is None:
            self._publish(key)
        return failure

    def _adopt(self, users: Installation) -> None:
        """Offer the user's environment, with the build products that it needs."""
        work, stale = self.work, []
        usable: dict[str, str] = {}
        for member in self.members:
            brought, is_complete = products.of_user(work, member)
            usable |= brought
            is_complete &= member.dist.is_editable or bool(relocation.roots_of_copy(work, member))
            is_there = work.is_tracked(member.project.folder)
            if is_there and (not is_complete or self.found.must_rebuild(member)):
                stale.append(member.project)
            else:
                products.bring(work, brought)
        outcome = "yours, with the project built again" if stale else "yours"
        if not stale:
            self._offer_users(users)
        elif failure := self._rebuild(users, stale):
            products.bring(work, usable)
            inputs = [path for p in stale for path in (*p.paths, *products.inputs(work, p))]
            work.report_failure(
                self.subject, failure, blocks_merge=not work.changed.isdisjoint(inputs)
            )
            outcome = "yours"
        work.report(self.subject, outcome)

    def provide(self) -> bool:
        """Returns whether there is an environment at the place's target."""
        work, found = self.work, self.found
        failure = None
        uv.bring_lock(work, self.place.folder)
        is_unrelated = self.place.is_shared and not self.members
        if not is_unrelated and (self.users is None or found.is_edited or found.difference):
            is_global = self.users is not None and self.place.venv is None
            if work.request.has_setup and (
                is_global or not installers.has_installer(work, found.tool)
            ):
                work.report(self.subject, "its dependencies are left to the setup")
            elif (failure := self._install()) is None:
                return True
            else:
                work.report_failure(self.subject, failure, blocks_merge=found.is_edited)
        if self.users:
            self._adopt(self.users)
            has_new_version = any(
                m.project.version not in ("", m.dist.version) for m in self.members
            )
            if failure or has_new_version or work.has_outside_dependencies:
                uv.skip_sync(work, self.place.folder)
        return self.users is not None
