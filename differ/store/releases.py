"""Which subfolders of a folder are releases."""

import os
from pathlib import Path

from differ.store.snapshot import LATEST, version_key

_UNFINISHED = (".tmp", ".part", ".partial", "~")


def release_folders(parent: Path) -> list[str]:
    """Returns the releases' names in version order. A link to another release is left out."""
    try:
        with os.scandir(parent) as listing:
            folders = [entry for entry in listing if os.path.isdir(entry.path)]
    except (FileNotFoundError, NotADirectoryError):
        return []
    folders = [
        folder
        for folder in folders
        if not folder.name.startswith((".", "@")) and not folder.name.endswith(_UNFINISHED)
        if not LATEST.fullmatch(folder.name) and folder.name.isprintable()
    ]
    places: dict[str, str] = {}
    for folder in sorted(folders, key=lambda f: (f.is_symlink(), version_key(f.name))):
        place = os.path.realpath(folder.path)
        if not any(f"{place}/".startswith(f"{other}/") for other in places):
            places[place] = folder.name
    return sorted(places.values(), key=lambda name: (version_key(name), name))
