"""What every reader returns, and the step from lists of includes to files."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from differ.doxygen.catalog import Catalog, RecordedInclude
from differ.doxygen.loader import FileLoader
from differ.model.boxes import PlacedBox
from differ.model.carriers import Carrier
from differ.model.graph import Coverage, File, Inventory, Notice, Provenance


class Found(NamedTuple):
    files: dict[str, File]
    inventory: Inventory
    provenance: Provenance
    warnings: list[Notice]
    boxes: Sequence[PlacedBox] = ()


def read_files(
    loader: FileLoader,
    catalog: Catalog,
    carrier: Carrier,
    lines: Mapping[str, tuple[RecordedInclude, ...]],
) -> dict[str, File]:
    """Complete files for the keys in `lines`, and unknown ones for the rest of the catalog."""
    resolved: dict[str, tuple[tuple[RecordedInclude, ...], File]]
    resolved = loader.derive(f"{carrier} files", catalog, dict)
    files = {}
    for entry in catalog.entries:
        own = lines.get(entry.key)
        if own is None:
            files[entry.path] = catalog.unknown(entry, carrier)
            continue
        known = resolved.get(entry.path)
        if known is None or known[0] is not own:
            known = resolved[entry.path] = own, catalog.file(entry, carrier, Coverage.COMPLETE, own)
        files[entry.path] = known[1]
    return files
