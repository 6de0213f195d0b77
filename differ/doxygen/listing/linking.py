"""Finds the node that each line of the listings names."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

from differ.cpp.directives import Directive
from differ.cpp.listing import Form, Listing, modules_of, with_macros_expanded
from differ.cpp.sizes import deciding_macros, pruned
from differ.cpp.steering import Steering
from differ.doxygen.draft import GraphDraft, SourceText, TextInclude, is_settled
from differ.doxygen.listing.page import link_in
from differ.doxygen.listing.parse import ListedInclude
from differ.doxygen.search_path import SearchPath, may_be_a_namesake
from differ.model.graph import Coverage, File, Include
from differ.model.resolve import names_a_module, spelled_ending
from differ.paths import basename, ends_with, extension, external, folder, is_c_family, is_external

# Doxygen lists a file with another extension too, and may record none of its includes.
_PREPROCESSED = frozenset("c cc cpp cxx c++ h hh hpp hxx h++ inl ipp ixx m mm".split())
_Listings = Mapping[str, Listing[ListedInclude]]


def source_texts(draft: GraphDraft, listings: _Listings) -> dict[str, SourceText]:
    listings, computed = with_macros_expanded(listings)
    linker = _Linker(draft, listings)
    includes = {path: linker.includes_of(draft.files[path]) for path in listings}

    def directives_of(path: str) -> list[Directive]:
        return listings[path].directives(line.include.target for line in includes[path])

    conditions = {
        path: found
        for path, lines in includes.items()
        if (found := {line.include.when for line in lines if line.include.when})
    }
    steps = {path: listing.steps for path, listing in listings.items()}
    steering = Steering(steps, conditions, directives_of)
    deciding = deciding_macros(listing.size for listing in listings.values())
    return {
        path: SourceText(
            includes[path],
            computed.get(path, ()),
            steering.of(path),
            one.sketch,
            pruned(one.size, deciding),
        )
        for path, one in listings.items()
    }


class _Linker:
    def __init__(self, draft: GraphDraft, listings: _Listings) -> None:
        self._files = draft.files
        self._catalog = draft.catalog
        self._listings = listings
        self._modules = modules_of(listings)
        self._targets_by_name = lru_cache(1)(self._find_targets_by_name)

    def includes_of(self, file: File) -> list[TextInclude]:
        is_complete = file.coverage is Coverage.COMPLETE
        recorded = {include.spelling: include for include in file.includes} if is_complete else {}
        is_skipped = not is_complete and extension(file.path) not in _PREPROCESSED
        lines = []
        for line in self._listings[file.path].lines:
            if line.form is Form.MODULE and (unit := self._modules.get(line.spelling)):
                target, inferred = unit, False
            elif (known := recorded.get(line.spelling)) and not self._is_outside(
                file, line, known.target
            ):
                target, inferred = known.target, known.inferred
            else:
                target, inferred = self._resolve(file, line)
            when = line.when and self._without_guard_of(target, line.when)
            is_hidden = is_skipped or (line.maybe_hidden and not is_complete)
            spelling = line.macro or line.spelling
            include = Include(target, spelling, line.number, inferred, is_hidden, when)
            is_linked = not is_complete and link_in(line.markup)
            entry = self._catalog.by_path.get(target) if is_linked else None
            is_recordable = line.form in (Form.QUOTED, Form.BRACKETED) and not line.macro
            has_page, is_quoted = bool(entry and entry.page), line.form is Form.QUOTED
            lines.append(TextInclude(include, has_page, is_recordable, is_quoted))
        return lines

    def _resolve(self, file: File, line: ListedInclude) -> tuple[str, bool]:
        """Returns the target, and whether it is a project file that no link gave.

        A listing's link can lead to a namesake elsewhere, so the spelling decides.
        """
        if line.form in (Form.NEXT, Form.MODULE):
            return external(line.spelling), False
        resolver = self._catalog.resolver
        linked = self._catalog.path_of(link_in(line.markup))
        target, is_found = resolver.resolve(file.path, line.spelling, None)
        is_fitting = linked and not names_a_module(line.spelling, linked)
        if not is_found and linked and is_fitting and resolver.namesakes(linked) == [linked]:
            target, _ = resolver.resolve(file.path, line.spelling, linked)
        if is_external(target):
            target = self._as_recorded_elsewhere(file, line.spelling) or target
        elif self._is_outside(file, line, target) or self._is_left_out(file, target):
            target = external(line.spelling)
        return target, not is_external(target) and target != linked

    def _as_recorded_elsewhere(self, file: File, spelling: str) -> str | None:
        """Chooses among namesakes as Doxygen did for this file, or else for all the others."""
        ending = spelled_ending(spelling)
        namesakes = self._targets_by_name(file.path).get(basename(ending), ())
        own = {target for target in namesakes if ends_with(target, ending)}
        targets = own or self._searched.get(spelling, set())
        return min(targets) if len(targets) == 1 else None

    def _find_targets_by_name(self, path: str) -> dict[str, list[str]]:
        targets: dict[str, list[str]] = {}
        for include in self._files[path].includes:
            targets.setdefault(basename(include.target), []).append(include.target)
        return targets

    def _is_outside(self, file: File, line: ListedInclude, target: str) -> bool:
        """Tells whether a line such as `<time.h>` only happens to fit a file of the project."""
        is_suspect = line.form is Form.BRACKETED and may_be_a_namesake(
            file.path, line.spelling, target
        )
        return is_suspect and self._search_path.misses(file.path, line.spelling, target)

    def _is_left_out(self, file: File, target: str) -> bool:
        """Tells whether a target is a document or the like, which no recorded line makes a file."""
        if is_c_family(target) or not is_settled(file):
            return False
        return target not in self._recorded_targets

    @cached_property
    def _recorded_targets(self) -> set[str]:
        sources = (file for file in self._files.values() if is_c_family(file.path))
        return {include.target for file in sources for include in file.includes}

    def _without_guard_of(self, target: str, when: str) -> str | None:
        return self._listings[target].without_own_guard(when) if target in self._listings else when

    @cached_property
    def _searched(self) -> dict[str, set[str]]:
        """The files that Doxygen found for each spelling, other than beside the includer."""
        found: dict[str, set[str]] = {}
        for path, file in self._files.items():
            for include in file.includes:
                spelling = include.spelling or ""
                is_searched = include.target.endswith("/" + spelling) or include.target == spelling
                if is_searched and include.target not in (path, folder(path) + spelling):
                    found.setdefault(spelling, set()).add(include.target)
        return found

    @cached_property
    def _search_path(self) -> SearchPath:
        def lines_of(path: str, file: File) -> Iterable[Include]:
            if file.coverage is Coverage.COMPLETE or path not in self._listings:
                return file.includes
            spellings = (line.spelling for line in self._listings[path].lines)
            resolve = self._catalog.resolver.resolve
            return (Include(resolve(path, spelling, None)[0], spelling) for spelling in spellings)

        return SearchPath(
            (p, line) for p, file in self._files.items() for line in lines_of(p, file)
        )
