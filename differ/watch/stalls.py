"""Signs that a copy has stalled, where the files that did arrive read as a whole build."""

from collections.abc import Collection
from typing import NamedTuple

from differ.compare.comparison import Comparison
from differ.doxygen.draft import MapSet
from differ.wording import count, some

_FEW_GAPS = 0.1  # of the files; a folder with more missing graphs was never meant to be whole


class Stall(NamedTuple):
    """What a build lacks that the last one had."""

    sign: str
    is_gross: bool = False  # too much is missing for any setting to be the cause


class StalledCopyError(Exception):
    """Stops a build on its way into the store."""

    def __init__(self, stall: Stall) -> None:
        self.stall = stall


def find_stall(
    comparison: Comparison, maps: MapSet | None, missing_before: Collection[str] | None
) -> Stall | None:
    """Returns what the new side lacks, if a stalled copy is the likely cause."""
    if maps is None:
        return _lost_listings(comparison)
    old, new = comparison.read.old.files, comparison.read.new.files
    few = len(old) * _FEW_GAPS
    was_whole = missing_before is not None and len(missing_before) <= few
    if was_whole and (missing := sorted(maps.missing.difference(missing_before or ()))):
        sign = f"{count(len(missing), 'graph is', 'graphs are')} missing ({some(missing, 2)})"
        return Stall(sign, is_gross=len(missing) > max(few, 2))
    lost = {
        path
        for path, file in new.items()
        if file.may_include_anything and path in old and not old[path].may_include_anything
    }
    if comparison.collapse is None and (lost := lost or _vanished(comparison, maps)):
        return _lacking("graphs", lost)
    return None


def _lacking(what: str, paths: Collection[str]) -> Stall:
    return Stall(
        f"the {what} of {count(len(paths), 'file')} are missing ({some(sorted(paths), 2)})"
    )


def _lost_listings(comparison: Comparison) -> Stall | None:
    old, new = comparison.read.old.files, comparison.read.new.files
    lost = [
        path
        for path, file in new.items()
        if not file.has_listing and path in old and old[path].has_listing
        if file.carrier is old[path].carrier and not file.may_include_anything
    ]
    has_some = any(file.has_listing for file in new.values())
    return _lacking("listings", lost) if lost and has_some else None


def _vanished(comparison: Comparison, maps: MapSet) -> set[str]:
    """Returns the files that are gone, where no graph that is there confirms it."""
    old, new = comparison.before.graph.files, comparison.after.graph.files
    gone = old.keys() - new.keys() - {move.old for move in comparison.moves}
    if not maps.with_includers:
        # Without included-by graphs, a file that nothing included shows in its own graph alone.
        return gone.difference(i.target for file in old.values() for i in file.includes)
    edges = comparison.edges
    if comparison.before.lacked or edges.added or any(e.source in new for e in edges.removed):
        return set()
    targets = (new.get(include.target) for path in gone for include in old[path].includes)
    is_redrawn = any(target and target.page in maps.with_includers for target in targets)
    return set() if is_redrawn else gone
