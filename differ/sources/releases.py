"""The releases and branches of the `releases` layout, in a folder or at an address."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from differ import notices
from differ.config.places import Place, PlainSources
from differ.config.settings import Config
from differ.config.web import Address
from differ.doxygen.locate import locate
from differ.errors import NoOutputError, SourceError
from differ.model.versions import are_named_alike, is_release, version_key
from differ.notices import Notice
from differ.paths import has_source_extension
from differ.store.snapshot import LATEST
from differ.tree.folder import FolderTree
from differ.wording import some

_Place = TypeVar("_Place", Address, Place)
_UNFINISHED = (".tmp", ".part", ".partial", "~")


class Subfolders(NamedTuple):
    """The names of the releases, in version order, and of the branches. Any may lack output."""

    releases: list[str]
    branches: list[str]


def subfolders(parent: Path, release_globs: Sequence[str] = ()) -> Subfolders:
    """Returns the releases and the branches. A link to another of them is left out."""
    try:
        with os.scandir(parent) as listing:
            folders = [entry for entry in listing if os.path.isdir(entry.path)]
    except (FileNotFoundError, NotADirectoryError):
        return Subfolders([], [])
    folders = [folder for folder in folders if _counts(folder.name)]
    releases = {folder.name for folder in folders if is_release(folder.name, release_globs)}
    # A stranger's folder, such as lost+found, is no branch.
    folders = [f for f in folders if f.name in releases or os.access(f.path, os.R_OK | os.X_OK)]
    places: dict[str, str] = {}
    # A release that is a link to a folder with any other name is still that release.
    for folder in sorted(
        folders, key=lambda f: (f.name not in releases, f.is_symlink(), version_key(f.name))
    ):
        place = os.path.realpath(folder.path)
        if not any((place + os.sep).startswith(other + os.sep) for other in places):
            places[place] = folder.name
    return _classified(places.values(), release_globs)


def _classified(names: Iterable[str], release_globs: Sequence[str]) -> Subfolders:
    counted = set(filter(_counts, names))
    releases = {name for name in counted if is_release(name, release_globs)}
    return Subfolders(sorted(releases, key=version_key), sorted(counted - releases))


def _counts(name: str) -> bool:
    is_set_apart = name.startswith((".", "@")) or name.endswith(_UNFINISHED)
    return name.isprintable() and not is_set_apart and not LATEST.fullmatch(name)


def subfolders_of(
    parent: _Place, config: Config, on_wait: Callable[[], None] | None = None
) -> tuple[_Place, Subfolders]:
    """Returns the releases and the branches in a folder or at an address, and where they are.

    At an address, they are what `source.releases` names, or else what its page links to.
    """
    globs = config.source.releases
    if isinstance(parent, PlainSources):
        if parent.folders != list(parent.layers):
            raise SourceError(
                f"{parent} has no folder for each release.",
                'Name a folder on disk, or set source.layout to "single".',
            )
        return parent, subfolders(parent.folders[0], globs)
    if isinstance(parent, Path):
        return parent, subfolders(parent, globs)
    from differ.tree.web.open import linked_folders

    names = [glob for glob in globs if not re.search(r"^!|[*?\[]", glob)]
    if names and len(names) == len(globs):
        return parent, _classified(names, globs)
    linked = linked_folders(parent, config.web, on_wait)
    if linked.moved_to and not _classified(linked.names, globs).releases:
        raise SourceError(
            f"{parent} redirects to {linked.moved_to}, which links to no release.",
            "It may be a login page. Otherwise give the address of the page that lists the "
            "releases, or name them in source.releases.",
        )
    return linked.parent, _classified(names + linked.names, globs)


def newest_release(parent: Place, config: Config) -> tuple[Place, list[Notice]]:
    """Returns the newest release that has any output, or else the parent, and any doubts."""
    parent, (releases, branches) = subfolders_of(parent, config)
    doubts = []
    while releases:
        if not has_output(parent / (name := releases.pop()), config):
            doubts.append(notices.release_without_output(name))
            continue
        if releases and not config.source.releases and not are_named_alike(name, releases[-1]):
            doubts.append(notices.oddly_named_release(name, releases[-1]))
        return parent / name, doubts
    if branches := [name for name in branches if has_output(parent / name, config)]:
        raise SourceError(
            f"There is no release in {parent}, only branches: {some(branches, 5)}.",
            "Name the folder to read, or say which are releases with source.releases.",
        )
    return parent, []


def has_output(place: Place, config: Config) -> bool:
    """Tells whether a place has any Doxygen output, even one that cannot be read."""
    if isinstance(place, PlainSources):
        return any(map(has_source_extension, FolderTree(place.folders[0]).walk()))
    try:
        if isinstance(place, Path):
            locate(FolderTree(place))
        else:
            from differ.tree.web.open import open_address

            open_address(place, config.web)[0].close()
    except SourceError as error:
        return not isinstance(error, NoOutputError)
    return True
