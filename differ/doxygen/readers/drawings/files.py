"""Chooses among the files of one drawing, and loads it."""

from collections.abc import Callable, Collection, Sequence
from hashlib import md5

from differ.doxygen import charset
from differ.doxygen.deduce.drawing import CutOffError, Drawing, NotADrawingError
from differ.doxygen.loader import FileLoader
from differ.doxygen.readers.drawings.dot import parse_dot
from differ.doxygen.readers.drawings.maps import parse_map, parse_map_columns
from differ.doxygen.readers.drawings.svg import parse_svg
from differ.errors import SourceError
from differ.model.carriers import Carrier
from differ.tree.base import Tree

_SUFFIXES = {
    None: (".dot", ".svg", ".map", ".dot.cmapx"),
    Carrier.DOT: (".dot",),
    Carrier.SVG: (".svg",),
    Carrier.EDGE_MAPS: (".map",),
    Carrier.MAPS: (".map",),
}


def load_best(
    loader: FileLoader, stem: str, only: Carrier | None, skip: Collection[str] = ()
) -> Drawing | None:
    """Loads the richest form of a drawing that is not left over from another run."""
    present = [s for s in _SUFFIXES[only] if s not in skip and loader.exists(stem + s)]
    for suffix in present:
        if suffix == ".dot" and not _matches_checksum(loader, stem):
            continue
        drawing = load_drawing(loader, stem + suffix)
        has_map_too = suffix == ".svg" and ".map" in present
        if not has_map_too or drawing.pages == load_drawing(loader, stem + ".map").pages:
            return drawing
    return None


def forms_not_among(paths: Sequence[str]) -> list[str]:
    return [suffix for suffix in _SUFFIXES[None] if not any(p.endswith(suffix) for p in paths)]


def files_of_drawings(tree: Tree, stems: Sequence[str], only: Carrier | None) -> list[str]:
    """Returns the files that `load_best` may ask for, in the forms that the tree has."""
    forms = [s for s in _SUFFIXES[only] if tree.has_any([stem + s for stem in stems])]
    forms += [".md5"] if ".dot" in forms and tree.has_any([s + ".md5" for s in stems]) else []
    return [stem + suffix for stem in stems for suffix in forms]


def _matches_checksum(loader: FileLoader, stem: str) -> bool:
    """Tells whether a `.dot` was drawn. A run killed before that leaves an older `.md5`."""
    if not loader.exists(stem + ".md5") or not any(
        loader.exists(stem + s) for s in (".map", ".svg")
    ):
        return True
    recorded = loader.load(stem + ".md5", FileLoader.whole, bytes.strip)
    return recorded in loader.load(stem + ".dot", FileLoader.whole, _checksums, "md5")


def _checksums(data: bytes) -> tuple[bytes, ...]:
    written = charset.on_disk(charset.to_text(data)).encode(errors="surrogateescape")
    forms = (written, written.replace(b"\r\n", b"\n"))
    return tuple(md5(form, usedforsecurity=False).hexdigest().encode() for form in forms)


def load_drawing(loader: FileLoader, path: str, is_alone: bool = False) -> Drawing:
    """Loads one file, and raises an error that names it if it is no whole drawing."""
    parse = _parser_for(path, is_alone)
    try:
        # A map is parsed as fast as it is fetched from the cache, and keeping it adds a fifth.
        return loader.load(path, FileLoader.whole, parse, is_kept=parse is not parse_map_columns)
    except CutOffError:
        raise loader.unfinished(path, "is cut off") from None
    except NotADrawingError:
        raise SourceError(
            f"{loader.tree.describe(path)} is not one Graphviz map or graph "
            "as Doxygen writes them.",
            "A map starts with <map> and has an <area> for each box. Copy the file again, whole.",
        ) from None


def _parser_for(path: str, is_alone: bool) -> Callable[[bytes], Drawing]:
    by_suffix = {
        "dot": parse_dot,
        "svg": parse_svg,
        "map": parse_map if is_alone else parse_map_columns,
    }
    return by_suffix.get(path.rpartition(".")[2].lower(), _parse_any)


def _parse_any(data: bytes) -> Drawing:
    lowered = data.lower()
    if b"<svg" in lowered:
        return parse_svg(data)
    return parse_dot(data) if b"digraph " in lowered else parse_map(data)
