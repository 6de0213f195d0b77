"""Scans each file of a release by itself. That is most of the work, so the cache keeps it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from msgspec import Struct

from differ.analysis.macros import ReleaseMacros
from differ.cache import ContentCache, key_of
from differ.cpp.directives import ERROR, Directive
from differ.cpp.lexer import CODE, Piece, split
from differ.cpp.macros import Lookup, Macro
from differ.cpp.names import Declaration, Members, qualified, short_name
from differ.cpp.needs import need_of_include
from differ.cpp.scan.declarators import text_of
from differ.cpp.scan.facts import Facts, Scope, Typed
from differ.cpp.scan.statements import scan
from differ.cpp.scan.stream import Stream
from differ.model.graph import Graph
from differ.sources.needs import OutsideUse, outside_uses
from differ.workers import shared_out

Progress = Callable[[str, int, int], None]

_RESERVED = re.compile(r"_[_A-Z]|~")
_MOST_SCANS = 3  # that are kept of one text, each with other macros


class Stretch(NamedTuple):
    """A directive, or the `CODE` between two."""

    directive: Directive
    declarations: Sequence[Declaration] = ()
    uses: Sequence[OutsideUse] = ()


class ScannedFile(Struct):
    """What a file says, before the others tell which names are members or inline namespaces."""

    stretches: list[Stretch]
    classes: list[tuple[str, Members]]  # those at namespace scope, by their names as written
    members: set[str]
    bases: set[str]  # by their short names
    inline_namespaces: set[str]


class _Scan(Struct):
    file: ScannedFile | None  # None if it is nested beyond all reason
    macros: dict[str, str]  # of other files, on which it rests
    no_macros: list[str]  # the other names that it looked up

    def holds_with(self, lookup: Lookup) -> bool:
        return not any(map(lookup, self.no_macros)) and all(
            (macro := lookup(name)) and macro.text == text for name, text in self.macros.items()
        )


def scanned_files(
    graph: Graph, texts: Mapping[str, str], wants_uses: bool, progress: Progress | None
) -> dict[str, ScannedFile]:
    on_progress = progress and partial(progress, "Reading names")

    def scanned(path: str) -> _Scan:
        return _scan(texts[path], macros.seen_from(path), wants_uses)

    with closing(ContentCache()) as kept:
        directives = kept.each(_directives, list(texts.values()))
        macros = ReleaseMacros(graph, dict(zip(texts, directives, strict=True)))
        keys = {path: key_of(f"scans {wants_uses}", text) for path, text in texts.items()}

        def earlier(path: str) -> list[_Scan]:
            return next(iter(kept.get(keys[path], list[_Scan])), [])

        scans = {}
        for path in texts:
            lookup = macros.seen_from(path)
            if found := next((each for each in earlier(path) if each.holds_with(lookup)), None):
                scans[path] = found.file
        missing = [path for path in texts if path not in scans]
        for path, new in zip(
            missing, shared_out(scanned, missing, _Scan, on_progress), strict=True
        ):
            kept.put(keys[path], [new, *earlier(path)][:_MOST_SCANS])
            scans[path] = new.file
    return {path: file for path in texts if (file := scans[path])}


def _directives(text: str) -> tuple[Directive, ...]:
    return tuple(Directive(piece.name, piece.text) for piece in split(text) if piece.name != CODE)


def _scan(text: str, lookup: Lookup, wants_uses: bool) -> _Scan:
    asked: dict[str, Macro | None] = {}

    def noting(name: str) -> Macro | None:
        if name not in asked:
            asked[str(name)] = lookup(name)
        return asked[name]

    pieces = split(text)
    try:
        stream = Stream(pieces, noting)
        facts = scan(stream, is_cpp=True, wants_uses=wants_uses)
    except RecursionError:
        file = None
    else:
        uses = outside_uses(pieces, stream, facts) if wants_uses else {}
        file = ScannedFile(
            list(_stretches(pieces, facts, uses)),
            list(_classes(facts)),
            {name for each in facts.classes for name in each.scope.names},
            {short_name(base) for each in facts.classes for base in each.bases},
            facts.inline_namespaces,
        )
    macros = {name: macro.text for name, macro in asked.items() if macro}
    return _Scan(file, macros, [name for name in asked if name not in macros])


def _stretches(
    pieces: list[Piece], facts: Facts, uses: Mapping[Piece, list[OutsideUse]]
) -> Iterator[Stretch]:
    declared: dict[Piece, list[Declaration]] = {}
    for declaration, place in facts.declarations:
        declared.setdefault(place.piece, []).append(declaration)
    for piece in pieces:
        if piece.name == CODE:
            yield Stretch(Directive(CODE, ""), declared.get(piece, []), uses.get(piece, []))
            continue
        if need := need_of_include(piece):
            yield Stretch(need.step)
        text = f"{piece.line} {piece.text}" if piece.name == ERROR else piece.text
        yield Stretch(Directive(piece.name, text))


def _classes(facts: Facts) -> Iterator[tuple[str, Members]]:
    for each in facts.classes:
        if each.namespace is not None and each.name:
            types = {
                member: "" if _is_nested(typed, each.scope) else text_of(typed)
                for member, typed in each.scope.names.items()
                if not _RESERVED.match(member)
            }
            members = Members(types, tuple(each.bases), each.scope.inline)
            yield qualified(each.namespace, each.name), members


def _is_nested(typed: Typed | None, scope: Scope) -> bool:
    """Tells whether a member's type is the class's own, so that its name means nothing outside."""
    return typed is not None and not scope.types.isdisjoint(typed.type.names())
