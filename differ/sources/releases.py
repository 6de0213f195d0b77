"""The releases and branches in a folder or at an address."""

import re
from collections.abc import Callable
from pathlib import Path

from differ.config.settings import Config
from differ.config.web import Address
from differ.errors import NoOutputError, SourceError
from differ.model.graph import Notice
from differ.store.subfolders import Subfolders, classified, subfolders
from differ.store.versions import are_named_alike
from differ.wording import some


def subfolders_of(
    parent: Path | Address, config: Config, on_wait: Callable[[], None] | None = None
) -> Subfolders:
    """Returns the releases and the branches in a folder or at an address.

    At an address, they are what `source.releases` names, or else what its page links to.
    """
    globs = config.source.releases
    if isinstance(parent, Path):
        return subfolders(parent, globs)
    from differ.tree.web.open import linked_folders

    names = [glob for glob in globs if not re.search(r"^!|[*?\[]", glob)]
    if not names or len(names) < len(globs):
        names += linked_folders(parent, config.web, on_wait)
    return classified(names, globs)


def newest_release(parent: Path | Address, config: Config) -> tuple[Path | Address, list[Notice]]:
    """Returns the newest release that has any output, or else the parent, and any doubts."""
    releases, branches = subfolders_of(parent, config)
    doubts = []
    while releases:
        if not has_output(parent / (name := releases.pop()), config):
            doubts.append(f"Passed over {name}, which has no Doxygen output.")
            continue
        if releases and not config.source.releases and not are_named_alike(name, releases[-1]):
            doubts.append(
                f"Took {name} for the newest release, though it is not named like {releases[-1]}. "
                "Say which are releases with source.releases."
            )
        return parent / name, [Notice("other-output", doubt) for doubt in doubts]
    if branches := [name for name in branches if has_output(parent / name, config)]:
        raise SourceError(
            f"There is no release in {parent}, only branches: {some(branches, 5)}.",
            "Name the folder to read, or say which are releases with source.releases.",
        )
    return parent, []


def has_output(place: Path | Address, config: Config) -> bool:
    """Tells whether a place has any Doxygen output, even one that cannot be read."""
    try:
        if isinstance(place, Path):
            from differ.doxygen.locate import locate
            from differ.tree.folder import FolderTree

            locate(FolderTree(place))
        else:
            from differ.tree.web.open import open_address

            open_address(place, config.web)[0].close()
    except SourceError as error:
        return not isinstance(error, NoOutputError)
    return True
