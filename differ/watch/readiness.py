"""Signs that a build which reads as whole is still under way."""

from collections.abc import Hashable, Iterable

from msgspec import Struct

from differ.doxygen.loader import join
from differ.doxygen.output import OutputReading
from differ.errors import UnfinishedBuildError
from differ.tree.folder import FileStamp, FolderTree


class BuildMarks(Struct, frozen=True):
    """The first and the last file that Doxygen writes, as they were in a good build."""

    first_path: str
    first: FileStamp | None
    index_path: str
    index: FileStamp | None


def marks_of(tree: FolderTree, reading: OutputReading) -> BuildMarks | None:
    """Returns the marks of a build that was read whole. One without HTML has none."""
    output = reading.output
    if output.html is None:
        return None
    first = join(output.html_folder or "", "tabs.css")
    index = output.html if output.xml is None else join(output.xml, "index.xml")
    return BuildMarks(first, tree.stamp(first), index, tree.stamp(index))


def check_not_running(tree: FolderTree, good: BuildMarks) -> None:
    """Raises if Doxygen has rewritten tabs.css, its first file, and not the index, its last."""
    first = tree.stamp(good.first_path)
    index = tree.stamp(good.index_path)
    if first is None or index is None or first == good.first or index != good.index:
        return
    # A copy that keeps times, such as rsync's, may bring tabs.css last.
    if first.mtime_ns > index.mtime_ns:
        is_xml = good.index_path.endswith(".xml")
        raise UnfinishedBuildError(
            f"The build is unfinished: Doxygen is running or was killed, since it has rewritten "
            f"{tree.describe(good.first_path)} and not {good.index_path}.",
            "If it was stopped, run it again."
            + (" If GENERATE_XML was turned off, delete the xml folder." if is_xml else ""),
        )


def check_not_uncovered(tree: FolderTree, good: BuildMarks, reading: OutputReading) -> None:
    """Raises if the last good site has gone, as before a clean build, and left an older one."""
    now = marks_of(tree, reading)
    if now is None or now.first is None or good.first is None or now.first_path == good.first_path:
        return
    is_above = good.first_path.startswith(now.first_path.removesuffix("tabs.css"))
    was_there = now.first.ctime_ns < good.first.ctime_ns
    if is_above and was_there and tree.stamp(good.index_path) is None:
        raise UnfinishedBuildError(
            f"The build is unfinished: {tree.describe(good.index_path)} is missing, "
            "and the site above it is older.",
            f"If that site is the live one now, watch {tree.describe(reading.output.html or '')}.",
        )


def check_marker(tree: FolderTree, marker: str, stamps: Iterable[Hashable | None]) -> None:
    """Raises unless the marker is the newest by change time, which copying cannot set back."""
    own = tree.stamp(marker)
    newest = max((s.ctime_ns for s in stamps if isinstance(s, FileStamp)), default=0)
    if own is None or own.ctime_ns < newest:
        problem = "is missing" if own is None else "is older than the output"
        raise UnfinishedBuildError(
            f"The build is unfinished: the marker {tree.describe(marker)} {problem}.",
            "Let the build script touch it after all else is in place.",
        )
