"""What the user's own code declares, within one unit."""

from collections.abc import Iterator

from differ.breaks.sources import Parsed, SourceFile, Sources
from differ.cpp.macros import Place
from differ.cpp.names import Declaration, short_name
from differ.cpp.scan.facts import Class, Scope, Typed, Use
from differ.cpp.walk import Walk


class OwnCode:
    """The user's files in a unit. A question parses only those that mention its name."""

    def __init__(self, sources: Sources, old: Walk, new: Walk) -> None:
        self._marks = new.marks
        # What only the old release's macros expand to is not in the code any more.
        self.macros = new.definitions
        self._old_macros = old.definitions
        self._is_cpp = new.dialect.is_cpp
        self.files = [sources.files[each.node] for each in new.programs if each.is_users]
        self._parsed: dict[SourceFile, Parsed] = {}
        self._mentioning: dict[str, list[Parsed]] = {}
        self._declared: dict[str, list[tuple[Declaration, int]]] = {}
        self._usings: list[tuple[Declaration, int]] | None = None

    def parsed(self, file: SourceFile) -> Parsed:
        if file not in self._parsed:
            self._parsed[file] = file.parsed(self._is_cpp, self.macros.get)
        return self._parsed[file]

    def declarations(self, short: str, order: int) -> list[Declaration]:
        """Returns those of that short name, up to the piece with that place in the walk."""
        if short not in self._declared:
            found = (
                d for parsed in self._files_with(short) for d in parsed.declarations.get(short, ())
            )
            self._declared[short] = self._placed(found)
        return [each for each, own in self._declared[short] if own <= order]

    def usings(self, order: int) -> list[Declaration]:
        if self._usings is None:
            files = (self.parsed(file) for file in self.files if file.has_using_directive)
            self._usings = self._placed(each for parsed in files for each in parsed.usings)
        return [each for each, own in self._usings if own <= order]

    def is_member(self, use: Use, foreign: frozenset[str]) -> bool:
        """Tells whether a use starts with a member of its class. `foreign` are others' members."""
        name, is_qualifier = use.parts[0], len(use.parts) > 1
        if name not in foreign and not self.declares_inside(name):
            return False
        for each in self._with_bases(use.scope.classes):
            if each and name in (each.scope.types if is_qualifier else each.scope.names):
                return True
            if each is None and name in foreign and not is_qualifier:
                return True
        return False

    def is_nested_type(self, use: Use) -> bool:
        """Tells whether a name starts with a type of a block or a class around it."""
        first = use.parts[0]
        around = (each for each in self._with_bases(use.scope.classes) if each)
        return bool(use.scope.declaring(first, is_qualifier=True)) or (
            self.declares_inside(first) and any(first in each.scope.types for each in around)
        )

    def declares_inside(self, name: str) -> bool:
        """Tells whether a class of the user's has a member of that name."""
        return any(name in each.members for each in self._files_with(name))

    def has_member(self, name: str, word: str) -> bool:
        """Is `declares_inside` for a member whose name is not the word that is written."""
        return any(name in each.members for each in self._files_with(word))

    def declares(self, name: str) -> bool:
        """Tells whether it declares a name in any scope, before a new macro can hide that."""
        files = (file for file in self.files if name in file.words)
        return any(name in f.parsed(self._is_cpp, self._old_macros.get).declared for f in files)

    def classes(self, name: str) -> list[Class]:
        return [each for parsed in self._files_with(name) for each in parsed.classes.get(name, ())]

    def member_type(self, name: str, scope: Scope) -> Typed | None:
        owners = (each.scope.names for each in self._with_bases(scope.classes) if each)
        return next((names[name] for names in owners if name in names), None)

    def _with_bases(self, classes: tuple[str, ...]) -> Iterator[Class | None]:
        """Yields the classes and their bases, and None for a base that is not the user's."""
        pending = list(classes)
        seen = set(pending)
        while pending:
            name = pending.pop()
            found = self.classes(name)
            yield from found
            if not found and name not in classes:
                yield None
            bases = {short_name(base) for each in found for base in each.bases} - seen
            seen |= bases
            pending += sorted(bases)

    def _files_with(self, word: str) -> list[Parsed]:
        if word not in self._mentioning:
            files = [file for file in self.files if word in file.words]
            self._mentioning[word] = list(map(self.parsed, files))
        return self._mentioning[word]

    def _placed(self, found: Iterator[tuple[Declaration, Place]]) -> list[tuple[Declaration, int]]:
        marks = self._marks
        return [(each, marks[at.piece].order) for each, at in found if at.piece in marks]
