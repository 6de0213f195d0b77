"""Opens the tree of files that a SOURCE names."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from differ.errors import LimitError, SourceError
from differ.tree import limits
from differ.tree.base import Tree, refuse_lfs_pointer
from differ.tree.folder import FolderTree, unreadable

_ARCHIVE = re.compile(r"\.(?:zip|tar|tar\.\w+|tgz|tbz2?|txz)$", re.I)
_ARCHIVE_MARKS = b"PK\3\4", b"\x1f\x8b", b"\xfd7zXZ", b"BZh"


def names_files(source: str | Path) -> bool:
    """Tells whether a SOURCE is one for `open_tree`, and so not the name of a snapshot."""
    return isinstance(source, Path) or os.path.lexists(source) or source.startswith("git:")


@contextmanager
def open_tree(source: str | Path) -> Iterator[tuple[Tree, str]]:
    """Yields a tree, and the path in it that SOURCE names: `""`, or the name of one file."""
    with ExitStack() as stack:
        tree, start = _outermost(os.fspath(source), stack)
        yield unpacked(tree, start)


def unpacked(tree: Tree, start: str) -> tuple[Tree, str]:
    """Returns the tree of the archive that `start` names, or else the same tree."""
    source = tree.describe(start)
    depth = int(not start and _ARCHIVE.search(tree.label) is not None)
    if depth:
        start = _only_archive(tree)
    while start and _is_archive(tree, start):
        depth += 1
        if depth > limits.NESTING:
            raise LimitError(
                f"{source} nests archives more than {limits.NESTING} deep.",
                "Unpack it, and give the folder that you need.",
            )
        from differ.tree.archives import open_archive

        data = tree.read(start)
        tree = open_archive(io.BytesIO(data), len(data), tree.describe(start))
        start = _only_archive(tree)
    return tree, start


def _is_archive(tree: Tree, name: str) -> bool:
    if tree.stamp(name) is None:
        return False
    head = tree.ends(name, 64, 0).head
    refuse_lfs_pointer(head, tree.describe(name))
    is_unnamed = "." not in name and head.startswith(_ARCHIVE_MARKS)  # as a download may be
    return is_unnamed or _ARCHIVE.search(name) is not None


def _outermost(source: str, stack: ExitStack) -> tuple[Tree, str]:
    if os.path.isdir(source):
        return FolderTree(source), ""
    if os.path.isfile(source) and _ARCHIVE.search(source):
        from differ.tree.archives import open_archive

        try:
            stream = stack.enter_context(open(source, "rb"))  # noqa: SIM115 - the stack closes it
        except OSError as error:
            raise unreadable(source, error) from None
        return open_archive(stream, os.path.getsize(source), source), ""
    if os.path.isfile(source):
        folder, name = os.path.split(os.path.realpath(source))
        return FolderTree(folder, os.path.dirname(source) or "."), name
    if source.startswith("git:"):
        from differ.tree.git import open_revision

        tree, start = open_revision(source)
        return stack.enter_context(closing(tree)), start
    if os.path.exists(source):
        raise SourceError(f"{source} is neither a file nor a folder.", "Save it to a file first.")
    problem = "is a link that leads nowhere" if os.path.islink(source) else "does not exist"
    raise SourceError(f"{source} {problem}.", "Check the path, or run Doxygen first.")


def _only_archive(tree: Tree) -> str:
    """Returns the name of an archive that is all that a tree holds, as CI services wrap them."""
    entries = tree.entries()
    is_wrapper = len(entries) == 1 and _ARCHIVE.search(entries[0].name)
    return entries[0].name if is_wrapper and not entries[0].is_folder else ""
