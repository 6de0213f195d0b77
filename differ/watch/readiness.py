"""Signs that a build which reads as whole is still under way."""

from collections.abc import Hashable, Iterable

from msgspec import Struct

from differ.doxygen.loader import join
from differ.doxygen.output import OutputReading
from differ.errors import UnfinishedBuildError
from differ.tree.folder import FileStamp, FolderTree

# What Doxygen writes between tabs.css and its first page. Each version has some of them.
_ASSETS = """doxygen.css jquery.js dynsections.js menu.js clipboard.js cookie.js codefolding.js
doxygen.svg tab_a.png tab_b.png nav_f.png bc_s.png open.png closed.png""".split()
_FEWEST_ASSETS = 3
_SHORTEST_START = 10_000_000  # nanoseconds from one run's index to the next one's first file


class BuildMarks(Struct, frozen=True):
    """The first and the last file that Doxygen writes, as they were in a good build."""

    first_path: str
    first: FileStamp | None
    index_path: str
    index: FileStamp | None
    ended_ns: int = 0  # when the last of its pages and assets was written


def marks_of(tree: FolderTree, reading: OutputReading) -> BuildMarks | None:
    """Returns the marks of a build that was read whole. One without HTML has none."""
    output = reading.output
    if output.html is None:
        return None
    first = join(output.html_folder or "", "tabs.css")
    index = output.html if output.xml is None else join(output.xml, "index.xml")
    ended = last_change_ns([*reading.stamps.values(), *_asset_stamps(tree, reading)])
    return BuildMarks(first, tree.stamp(first), index, tree.stamp(index), ended)


def _asset_stamps(tree: FolderTree, reading: OutputReading) -> list[FileStamp | None]:
    return [tree.stamp(join(reading.output.html_folder or "", name)) for name in _ASSETS]


def pages_left_behind(tree: FolderTree, good: BuildMarks, reading: OutputReading) -> list[str]:
    """Returns the pages that are still the last good build's, although its assets are not.

    Whatever writes those again, though they never change, writes every page too.
    """
    if reading.output.html is None or last_change_ns(_asset_stamps(tree, reading)) <= good.ended_ns:
        return []
    suffix = reading.output.html.rpartition(".")[2]
    return [
        path
        for path, stamp in reading.stamps.items()
        if isinstance(stamp, FileStamp)
        and stamp.ctime_ns <= good.ended_ns
        and path.endswith(suffix)
    ]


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


def check_not_cut_short(tree: FolderTree, reading: OutputReading) -> None:
    """Raises if the files' times are those of a Doxygen that has not come to its index.

    This needs no earlier look. A copy may bring tabs.css after the index too, but not in Doxygen's
    order: a pause, then tabs.css and the other assets in one go, and only then pages.
    """
    index_path, folder = reading.output.html, reading.output.html_folder or ""

    def written(name: str) -> int:
        stamp = tree.stamp(join(folder, name))
        return stamp.mtime_ns if stamp else 0

    index = written(index_path.rpartition("/")[2]) if index_path else 0
    first = written("tabs.css")
    if not index or first < index + _SHORTEST_START or 0 < written("doxygen.css") < first:
        return
    present = list(filter(None, map(written, _ASSETS)))
    assets = [time for time in present if time > index]  # the others may be an older version's
    if len(assets) < max(len(present) / 2, _FEWEST_ASSETS):
        return
    later = [
        stamp.mtime_ns
        for stamp in reading.stamps.values()
        if isinstance(stamp, FileStamp) and stamp.mtime_ns >= first
    ]
    if later and first <= min(assets) <= max(assets) <= min(later):
        raise UnfinishedBuildError(
            "The build is unfinished: Doxygen is running or was killed, since it has rewritten "
            f"some pages and not {tree.describe(index_path or '')}.",
            "If it was stopped, run it again.",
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


def last_change_ns(stamps: Iterable[Hashable | None]) -> int:
    return max((stamp.ctime_ns for stamp in stamps if isinstance(stamp, FileStamp)), default=0)


def check_marker(tree: FolderTree, marker: str, stamps: Iterable[Hashable | None]) -> None:
    """Raises unless the marker is the newest by change time, which copying cannot set back."""
    own = tree.stamp(marker)
    if own is None or own.ctime_ns < last_change_ns(stamps):
        problem = "is missing" if own is None else "is older than the output"
        raise UnfinishedBuildError(
            f"The build is unfinished: the marker {tree.describe(marker)} {problem}.",
            "Let the build script touch it after all else is in place.",
        )
