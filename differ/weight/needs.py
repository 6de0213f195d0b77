"""What each file needs of others: the names that it mentions, and the types behind them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property, reduce
from operator import or_
from typing import NamedTuple

from msgspec import Struct

from differ.cpp.library import library
from differ.cpp.names import Kind, short_name
from differ.cpp.scan.keywords import CPP_KEYWORDS, looks_like_a_macro
from differ.paths import external, is_external
from differ.weight.closures import Closures
from differ.weight.contents import Content
from differ.weight.providers import TYPES, Provider, Providers, requirements
from differ.weight.references import Reference
from differ.weight.statements import ALWAYS

_CLASSES = (Kind.TYPE, Kind.FORWARD)
_NO_NAMES = CPP_KEYWORDS | {"defined", "final", "override", "requires", "concept"}


class Wanted(NamedTuple):
    """A name, and the nodes of which any one gives it."""

    name: str
    nodes: int
    home: int = 0  # those that are there to give it; none if the file does not mention it
    standard_home: str | None = None  # the header to add for it, if that is sure to be there
    spare: int = 0  # more that give it with libstdc++, until that header is added
    is_class: bool = False  # of the project, so that a forward declaration is possible


class FileNeeds(Struct):
    wanted: set[Wanted] = set()  # of what it reaches
    of_includers: set[int] = set()  # each a set of nodes, for a name that it does not reach
    early: int = 0  # the nodes whose macros it tests between its includes
    doubts: int = 0  # the nodes that may have a name which differ cannot find


class ProjectNeeds:
    """`of_c` are the files that are compiled as C, if only by some units."""

    def __init__(self, closures: Closures, contents: Mapping[str, Content], of_c: int) -> None:
        self.closures = closures
        self.contents = contents
        self._of_c = of_c
        self._providers = cache(lambda is_cpp: Providers(closures, contents, is_cpp))
        known = {*contents, *map(external, library().headers.split())}
        self.unread = closures.mask(node for node in closures.nodes if node not in known)
        self.platform = closures.mask(filter(is_external, known))
        self.members = set(library().members.split())
        self.leads: dict[str, list[tuple[int, dict[str, set[str]]]]] = {}
        self.usings: list[tuple[int, str]] = []
        self.values: dict[str, list[tuple[int, set[Reference]]]] = {}  # of each macro
        self.late_members: dict[str, int] = {}  # with the files whose templates may use each
        for path, content in contents.items():
            bit = closures.bit[path]
            for name in content.late_members:
                self.late_members[name] = self.late_members.get(name, 0) | bit
            for name, members in content.leads.items():
                self.leads.setdefault(name, []).append((bit, members))
                self.members.update(members)
            for name, references in content.macros.items():
                self.values.setdefault(name, []).append((bit, references))
            usings = (each for each in content.declarations if each.kind is Kind.USING)
            self.usings += [(bit, short_name(each.detail)) for each in usings]

    def of(self, path: str) -> FileNeeds:
        providers = self._providers(not self.closures.bit[path] & self._of_c)
        return _NeedSearch(self, providers, path).needs()

    def members_of(self, classes: Iterable[str]) -> set[str]:
        """Returns those of some classes, and of all that their heads name, as a base."""
        found: set[str] = set()
        pending = list(classes)
        seen = set(pending)
        while pending:
            for _, members in self.leads.get(pending.pop(), ()):
                found.update(members)
                pending += (more := members.get(ALWAYS, set()) - seen)
                seen |= more
        return found

    @cached_property
    def mentioning(self) -> dict[str, list[str]]:
        """The files that have each word, among those that some file includes."""
        included = {link.target for links in self.closures.links.values() for link in links}
        found: dict[str, list[str]] = {}
        for path in included & self.contents.keys():
            for word in self.contents[path].words | self.contents[path].tested:
                found.setdefault(word, []).append(path)
        return found


class _NeedSearch:
    def __init__(self, shared: ProjectNeeds, providers: Providers, path: str) -> None:
        self._shared = shared
        self._providers = providers
        self._closures = closures = shared.closures
        self._content = content = shared.contents[path]
        self._own = closures.bit[path]
        self._within = closures.maybe[path]
        self._outside = closures.company[path] & ~self._within
        company = closures.company[path]
        self._namespaces = content.namespaces | {n for bit, n in shared.usings if bit & company}
        parts = (shared.contents.get(k.target) for k in closures.links[path] if k.tie == "fragment")
        self._words = content.words.union(*(part.words for part in parts if part))
        self._found = FileNeeds()
        self._named: set[str] = set()  # what it refers to, by short name

    def needs(self) -> FileNeeds:
        content, macros = self._content, self._providers.macros
        for reference in content.references:
            if reference.name not in _NO_NAMES:
                self._follow(reference)
        mentioned = (content.words | content.tested) & macros
        for name in mentioned:
            self._follow_macro(name)
        for reference in set().union(*content.macros.values()):
            self._want(self._meant_by(reference), is_mentioned=True)
        for reference in self._in_values_of(mentioned):
            self._want(self._meant_by(reference))
        for word in content.tested - macros - _NO_NAMES:
            unread = 0 if word[0] == "_" else self._shared.unread
            self._found.doubts |= (unread | self._providers.likely_homes(word)) & self._within
        self._follow_types()
        return self._found

    def _meant_by(self, reference: Reference) -> list[Provider]:
        is_member = reference.name in self._shared.members
        found = self._providers.meant_by(reference, self._namespaces, is_member)
        return found + self._macros(reference.name)

    def _macros(self, name: str) -> list[Provider]:
        named = self._providers.named(name) if name in self._providers.macros else ()
        return [each for each in named if each.declaration.kind is Kind.MACRO]

    def _follow(self, reference: Reference) -> None:
        content, name = self._content, reference.name
        found = self._meant_by(reference)
        is_own = reference.qualifier is None and name in content.inner and name not in content.used
        if is_own:  # unless the scanner took a type for a variable
            found = [p for p in found if p.declaration.kind in TYPES and not p.standard_home]
        if all(each.declaration.kind is Kind.NAMESPACE for each in found) and self._is_qualifier(
            name
        ):
            return
        is_inner = name in content.inner or name in content.tags or name in self._shared.members
        if self._want(found, is_mentioned=True):
            self._want(self._behind_aliases(found), is_mentioned=True)
            if name in content.whole:
                self._ask_for_definition(found)
        elif not is_inner or (name in content.whole and name not in content.inner):
            self._look_further(reference, found)

    def _behind_aliases(self, found: list[Provider]) -> list[Provider]:
        """Returns the standard's classes, as `std::basic_ostream`, for which these are aliases."""
        aliases = (p for p in found if p.standard_home and p.declaration.kind is Kind.ALIAS)
        behind = (self._providers.named(short_name(p.declaration.type.name)) for p in aliases)
        return [p for own in behind for p in own if p.declaration.kind is Kind.TYPE]

    def _is_qualifier(self, name: str) -> bool:
        """A namespace before a `::` comes with the name after it."""
        return name in self._qualifiers and name not in self._content.opened

    @cached_property
    def _qualifiers(self) -> set[str | None]:
        return {each.qualifier for each in self._content.references}

    def _look_further(self, reference: Reference, found: list[Provider]) -> None:
        """Where no declaration is known, any file with the word may have one that was misread."""
        shared, closures, name = self._shared, self._closures, reference.name
        if self._ask_includers(found) or name.startswith("__builtin"):
            return
        is_built_in = name.startswith("__") and name.endswith("__")
        mentioning = (
            0 if is_built_in else closures.mask(shared.mentioning.get(name, ())) & ~self._own
        )
        for node in closures.named(mentioning & self._within):
            self._found.wanted.add(Wanted(name, closures.bit[node]))
        if is_built_in or not (name in self._content.used or looks_like_a_macro(name)):
            return
        unread = shared.unread & self._within
        self._found.doubts |= unread
        if not unread and shared.unread & self._outside and not name.startswith("_"):
            self._found.of_includers.add(shared.unread & self._outside)
        if reference.qualifier in ("std", "__gnu_cxx"):
            self._found.doubts |= shared.platform & self._within
        else:
            is_homeless = bool(self._content.used.get(name)) or not (unread or mentioning)
            self._found.doubts |= self._providers.likely_homes(name, is_homeless) & self._within

    def _follow_macro(self, name: str) -> None:
        found = self._macros(name)
        if not self._want(found, is_mentioned=True):
            if name in self._content.tested or looks_like_a_macro(name):
                self._ask_includers(found)
        elif name in self._content.tested_early:
            self._found.early |= reduce(or_, (each.home for each in found)) & self._within
        if name in self._content.macros and name in self._content.tested and name[0] != "_":
            self._ask_includers(found)  # it only sets a default

    def _in_values_of(self, macros: Iterable[str]) -> set[Reference]:
        """Returns what those macros may expand to, under any of their definitions."""
        found: set[Reference] = set()
        pending = list(macros)
        seen = set(pending)
        while pending:
            for bit, references in self._shared.values.get(pending.pop(), ()):
                if bit & self._within:
                    found |= references
                    pending += (more := {each.name for each in references} - seen)
                    seen |= more
        return found

    def _want(self, found: list[Provider], is_mentioned: bool = False) -> bool:
        """Tells whether the file reaches any of them."""
        required = list(requirements(found, self._within))
        for each, nodes in required:
            self._named.add(short_name(each.declaration.name))
            if not nodes & self._own:
                wanted = Wanted(each.declaration.name, nodes, each.home * is_mentioned)
                if each.standard_home is None:
                    wanted = wanted._replace(is_class=each.declaration.kind in _CLASSES)
                elif nodes == each.tiers[0]:
                    wanted = wanted._replace(standard_home=each.standard_home, spare=each.tiers[1])
                self._found.wanted.add(wanted)
        return bool(required)

    def _ask_includers(self, found: list[Provider]) -> bool:
        nodes = reduce(or_, (each.anywhere for each in found), 0) & self._outside
        if nodes:
            self._found.of_includers.add(nodes)
        return bool(nodes)

    def _ask_for_definition(self, found: list[Provider]) -> None:
        aliased = (
            name
            for p in found
            if p.declaration.kind is Kind.ALIAS
            for name in p.declaration.type.names()
        )
        for types in (found, *map(self._providers.named, list(aliased)[:1])):
            definitions = [each for each in types if each.declaration.kind is Kind.TYPE]
            if not any(each.anywhere & self._within for each in definitions):
                self._ask_includers(definitions)

    def _follow_types(self) -> None:
        """A type that is only declared where it is used may be needed whole, and go unnamed."""
        providers, shared = self._providers, self._shared
        reached = set(self._types_behind(self._named | self._content.leads.keys()))
        complete = {
            member
            for name in reached
            for bit, members in shared.leads.get(name, ())
            if bit & self._within
            for member in self._content.accessed & members.keys()
        }
        for name in reached & providers.forwarded:
            found = [each for each in providers.named(name) if each.declaration.kind is Kind.TYPE]
            if not found:
                self._found.doubts |= shared.unread & self._within
            elif not self._want(found):
                own = (
                    members for bit, members in shared.leads.get(name, ()) if bit & self._outside
                )
                if any(self._content.accessed & members.keys() - complete for members in own):
                    self._ask_includers(found)

    def _types_behind(self, names: set[str]) -> Iterator[str]:
        types, words = self._providers.types, self._words | {ALWAYS}
        late = self._shared.late_members
        pending = list(names)
        seen = set(names)
        while pending:
            yield (name := pending.pop())
            more: set[str] = set()
            for bit, members in self._shared.leads.get(name, ()):
                if bit & self._within:
                    used = (m for m in members if m in words or late.get(m, 0) & self._within)
                    more.update(*map(members.__getitem__, used))
            for each in self._providers.named(name):
                if each.standard_home and each.anywhere & self._within:
                    more.update(each.declaration.type.names())
            pending += (more := (more & types) - seen)
            seen |= more
