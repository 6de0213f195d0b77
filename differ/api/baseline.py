"""The graph that a new build is compared with."""

from msgspec.structs import replace

from differ.model.graph import File, Graph, Inventory, by_target
from differ.store.snapshot import Snapshot
from differ.store.store import Store

_MOST_LOADS = 5


def with_last_known(previous: Graph, graph: Graph, earlier: list[Snapshot], store: Store) -> Graph:
    """Where `previous` knows nothing of a file and the new build does, the last that was known.

    Otherwise a change could hide behind one build in which its file was unknown.
    """

    def was_unknown(path: str) -> bool:
        file = previous.files.get(path)
        if file is None:
            return (
                previous.inventory is Inventory.OPEN
                or previous.provenance.listed != graph.provenance.listed
            )
        return file.may_include_anything

    wanted = [
        p for p, file in graph.files.items() if not file.may_include_anything and was_unknown(p)
    ]
    if not wanted or not earlier:
        return previous
    holders: dict[Snapshot, list[str]] = {}
    for path, holder in store.last_knowing(wanted, earlier).items():
        holders.setdefault(holder, []).append(path)
    files = dict(previous.files)
    for holder in sorted(holders, reverse=True)[:_MOST_LOADS]:
        then = store.load(holder)
        for path in holders[holder]:
            files[path] = _merged(then.files[path], previous.files.get(path))
    return replace(previous, files=files)


def _merged(known: File, since: File | None) -> File:
    """What was proven in between has been reported already."""
    includes = by_target(known.includes + (since.includes if since else ()))
    proven = {include.target for include in includes}
    return replace(
        known,
        includes=includes,
        possible=tuple(i for i in known.possible if i.target not in proven),
    )
