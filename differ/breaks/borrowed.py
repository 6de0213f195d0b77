"""Headers that the library includes and its docs lack, where the user's folders have them.

One copy stands for both releases, so nothing in it is a finding. If the new release no longer
includes it, its names join the index, and their loss is found as any other is.
"""

from differ.analysis.externals import Externals, Origin
from differ.breaks.sources import SourceFile, Sources
from differ.cpp.directives import Directive
from differ.cpp.expressions import macro_name
from differ.cpp.index import NameIndex
from differ.cpp.lexer import Piece
from differ.cpp.library import without_inline
from differ.cpp.macros import Lookup
from differ.cpp.names import Declaration, Kind
from differ.cpp.program import program_of
from differ.cpp.walk import BorrowedHeader, Walks


class Borrowed:
    def __init__(self, index: NameIndex, sources: Sources, externals: Externals) -> None:
        self._index = index
        self._sources = sources
        self._externals = externals
        self._indexed: set[str] = set()
        # The header by which the library brought each name.
        self.entries: dict[Declaration, BorrowedHeader] = {}

    def is_own(self, entry: BorrowedHeader) -> bool:
        """Tells a part of the library, which may differ between releases, from a dependency."""
        return self._externals.origin(entry.line) is Origin.OWN

    def index_dropped(self, walks: Walks) -> bool:
        """Indexes the dependencies that only the old release brings. Returns whether any is new."""
        old, new = walks
        dropped = [
            (self._sources.files[program.node], entry)
            for program, entry in old.borrowed.items()
            if program not in new.borrowed
            and program.node not in self._indexed
            and not self.is_own(entry)
        ]
        for file, entry in dropped:
            self._add(file, entry, old.dialect.is_cpp, old.definitions.get)
        return bool(dropped)

    def _add(
        self,
        file: SourceFile,
        entry: BorrowedHeader,
        is_cpp: bool,
        lookup: Lookup,
    ) -> None:
        parsed = file.parsed(is_cpp, lookup)
        declared: dict[Piece, list[Declaration]] = {}
        for own in parsed.declarations.values():
            for declaration, place in own:
                plain = without_inline(declaration, parsed.inline_namespaces)
                declared.setdefault(place.piece, []).append(plain)
        macros = (macro_name(piece.text) for piece in file.pieces if piece.name == "define")
        names = [Declaration(Kind.MACRO, name) for name in macros]
        names += [each for own in declared.values() for each in own]
        self._indexed.add(file.path)
        self._index.add(names)
        for each in names:
            self.entries.setdefault(each, entry)
        steps: list[Directive] = []
        for piece in file.pieces:
            steps += [piece, *(each.step for each in declared.get(piece, ()))]
        # The searches hold this very program.
        file.program.actions = program_of(file.path, steps, self._index, is_users=True).actions
