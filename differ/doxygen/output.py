"""Reads the include graph of a Doxygen output, through the best carrier that it has."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from differ.doxygen.loader import FileLoader, ReadCache, join
from differ.doxygen.locate import OutputParts, locate
from differ.doxygen.progress import ProgressCallback, ReadCounts
from differ.doxygen.reading import Found
from differ.errors import NoIncludeDataError, SourceError
from differ.model.boxes import PlacedBox
from differ.model.carriers import DRAWN, Carrier
from differ.model.graph import File, Graph, Inventory, Notice
from differ.model.paths import is_c_family
from differ.tree.base import Tree


class OutputReading(NamedTuple):
    graph: Graph
    output: OutputParts
    counts: ReadCounts
    stamps: dict[str, Hashable | None]  # of every file that the graph depends on
    boxes: Sequence[PlacedBox]  # of an output that is one map, the root first


def read_output(
    tree: Tree,
    start: str = "",
    *,
    cache: ReadCache | None = None,
    progress: ProgressCallback | None = None,
    allow_empty: bool = False,
    carrier: Carrier | None = None,
) -> OutputReading:
    """`allow_empty` lets a graph without edges through, for a caller that will call it collapsed.

    `carrier` reads that one alone, to check one carrier against another.
    """
    output = locate(tree, start)
    loader = FileLoader(tree, cache, progress)
    found = _read(loader, output, carrier)
    loader.finish()
    files = _source_files(found.files)
    if found.inventory is Inventory.CLOSED:
        # What a map reaches follows from the edges here, and would only bloat the snapshot.
        files = {
            p: replace(f, reaches=(), nameless=0) if f.reaches or f.nameless else f
            for p, f in files.items()
        }
    has_data = any(f.includes or f.possible or f.nameless_direct for f in files.values())
    if not has_data and not (files and (allow_empty or output.drawings)):
        raise NoIncludeDataError(
            f"The Doxygen output in {tree.describe(start)} records no #include.",
            "Set GENERATE_XML = YES in the Doxyfile, or else EXTRACT_ALL = YES and "
            "SHOW_INCLUDE_FILES = YES. ENABLE_PREPROCESSING must be YES.",
        )
    provenance = found.provenance
    if provenance.project == "My Project":  # Doxygen's default
        provenance = replace(provenance, project=None)
    graph = Graph(files, found.inventory, provenance, tuple(sorted(found.warnings)))
    return OutputReading(graph, output, loader.counts, loader.stamps, found.boxes)


def _read(loader: FileLoader, output: OutputParts, only: Carrier | None) -> Found:
    if output.xml is not None and only in (None, Carrier.XML):
        from differ.doxygen.xml import read_xml

        found = read_xml(loader, output.xml)
        return found if only else _unless_outdated(found, loader, output)
    if output.html is not None and only is not Carrier.XML:
        from differ.doxygen.site import read_site

        return read_site(loader, output.html, list(output.tagfiles), only)
    if output.drawings and (only is None or only in DRAWN):
        from differ.doxygen.drawn.loose import read_loose_drawings

        return read_loose_drawings(loader, output.drawings, only)
    if output.tagfiles and only in (None, Carrier.TAGFILE):
        from differ.doxygen.tagfile import read_tagfile

        return read_tagfile(loader, output.tagfiles[0])
    raise NoIncludeDataError(
        f"{loader.tree.label} has no {only.words if only else 'include data'}."
    )


def _unless_outdated(xml: Found, loader: FileLoader, output: OutputParts) -> Found:
    """XML stays behind when GENERATE_XML is turned off. Times raise the doubt; content decides."""
    if output.xml is None or output.html is None:
        return xml
    started = loader.tree.modified(join(output.html_folder or "", "tabs.css"))
    written, listed = map(loader.tree.modified, (join(output.xml, "index.xml"), output.html))
    if started is None or written is None or listed is None or not written < started <= listed:
        return xml
    from differ.analysis.diff import diff_graphs
    from differ.doxygen.site import read_site

    try:
        site = read_site(loader, output.html, [], Carrier.PAGES)
    except SourceError:
        return xml
    graphs = (Graph(_source_files(f.files), f.inventory, f.provenance) for f in (xml, site))
    if not diff_graphs(next(graphs), next(graphs)).changed:
        return xml
    site = read_site(loader, output.html, list(output.tagfiles))
    message = "Ignored the XML, which is older than the pages and contradicts them. Delete it."
    return site._replace(warnings=[*site.warnings, Notice("stale-files", message)])


def _source_files(files: dict[str, File]) -> dict[str, File]:
    """Without documentation and other languages' files, unless C or C++ includes them."""
    others = {path for path in files if not is_c_family(path)}
    if not others:
        return files
    pending = [file for path, file in files.items() if path not in others]
    while pending:
        file = pending.pop()
        for target in others & {*(i.target for i in file.includes + file.possible), *file.reaches}:
            others.remove(target)
            pending.append(files[target])
    return {path: file for path, file in files.items() if path not in others}
