"""What every reader returns, and the step from lists of includes to files."""

from collections.abc import Mapping
from typing import NamedTuple

from differ.doxygen.catalog import Catalog, Line
from differ.doxygen.visit import Visit
from differ.model.carriers import Carrier
from differ.model.graph import Coverage, File, Inventory, Notice, Provenance


class Found(NamedTuple):
    files: dict[str, File]
    inventory: Inventory
    provenance: Provenance
    warnings: list[Notice]


def read_files(
    visit: Visit, catalog: Catalog, carrier: Carrier, lines: Mapping[str, tuple[Line, ...]]
) -> dict[str, File]:
    """Complete files for the keys in `lines`, and unknown ones for the rest of the catalog."""
    resolved: dict[str, tuple[tuple[Line, ...], File]]
    resolved = visit.derive(f"{carrier} files", catalog, dict)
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
