"""From the text of a SOURCE to a tree of files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from differ.errors import SourceError
from differ.tree.base import Tree
from differ.tree.folder import FolderTree


def names_files(source: str | Path) -> bool:
    """Whether a SOURCE is one for `open_tree`, and so not the name of a snapshot."""
    return os.path.lexists(source)


@contextmanager
def open_tree(source: str | Path) -> Iterator[tuple[Tree, str]]:
    """Yields a tree, and the path in it that SOURCE names: `""`, or the name of one file."""
    if os.path.isdir(source):
        yield FolderTree(source), ""
    elif os.path.isfile(source):
        folder, name = os.path.split(os.path.realpath(source))
        yield FolderTree(folder, os.path.dirname(source) or "."), name
    else:
        raise SourceError(f"{source} does not exist.")
