"""Scans each file of a project by itself, under the macros of the others.

That is most of the work on names, so it is shared out among the cores, and the cache keeps it. A
scan is used again if the text is the same, and so is every macro that it looked up.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from types import GenericAlias
from typing import Any, Generic, TypeVar, cast

from msgspec import Struct

from differ.analysis.macros import ReleaseMacros
from differ.cache import ContentCache, key_of
from differ.cpp.directives import Directive
from differ.cpp.lexer import CODE, Piece, split
from differ.cpp.macros import Lookup, Macro
from differ.cpp.scan.stream import Stream
from differ.model.graph import Graph
from differ.workers import shared_out

Progress = Callable[[str, int, int], None]
_Product = TypeVar("_Product")
_Scanner = Callable[[str, Sequence[Piece], Stream, bool], _Product]
_MOST_SCANS = 3  # that are kept of one text, each with other macros


class _Scan(Struct, Generic[_Product]):
    product: _Product | None  # None if the file is nested beyond all reason
    macros: dict[str, str]  # of other files, on which it rests
    no_macros: list[str]  # the other names that it looked up

    def holds_with(self, lookup: Lookup) -> bool:
        return not any(map(lookup, self.no_macros)) and all(
            (macro := lookup(name)) and macro.text == text for name, text in self.macros.items()
        )


def scan_files(
    graph: Graph,
    texts: Mapping[str, str],
    scanner: _Scanner[_Product],
    option: Callable[[str], bool],
    progress: Progress | None,
) -> dict[str, _Product]:
    """Returns `scanner(text, pieces, stream, option(path))` for each file that can be scanned.

    The scanner must depend on nothing else, and state its type.
    """
    kind = cast(Any, _Scan)[scanner.__annotations__["return"]]
    keys = {p: key_of(f"{scanner.__module__} {option(p)}", text) for p, text in texts.items()}
    with closing(ContentCache()) as kept:
        directives = kept.each(_directives, list(texts.values()))
        macros = ReleaseMacros(graph, dict(zip(texts, directives, strict=True)))

        def earlier(path: str) -> list[_Scan[_Product]]:
            return next(iter(kept.get(keys[path], GenericAlias(list, kind))), [])

        def scanned(path: str) -> _Scan[_Product]:
            return _scan(texts[path], macros.seen_from(path), scanner, option(path))

        scans = {}
        for path in texts:
            lookup = macros.seen_from(path)
            if found := next((each for each in earlier(path) if each.holds_with(lookup)), None):
                scans[path] = found.product
        missing = [path for path in texts if path not in scans]
        on_progress = progress and partial(progress, "Reading names")
        for path, new in zip(missing, shared_out(scanned, missing, kind, on_progress), strict=True):
            kept.put(keys[path], [new, *earlier(path)][:_MOST_SCANS])
            scans[path] = new.product
    return {path: product for path in texts if (product := scans[path]) is not None}


def _directives(text: str) -> tuple[Directive, ...]:
    return tuple(Directive(piece.name, piece.text) for piece in split(text) if piece.name != CODE)


def _scan(text: str, lookup: Lookup, scanner: _Scanner[_Product], option: bool) -> _Scan[_Product]:
    asked: dict[str, Macro | None] = {}

    def noting(name: str) -> Macro | None:
        if name not in asked:
            asked[str(name)] = lookup(name)
        return asked[name]

    pieces = split(text)
    try:
        product = scanner(text, pieces, Stream(pieces, noting), option)
    except RecursionError:
        product = None
    macros = {name: macro.text for name, macro in asked.items() if macro}
    return _Scan(product, macros, [name for name in asked if name not in macros])
