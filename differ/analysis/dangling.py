"""Lines that a compiler may no longer resolve.

A dangling line names a file of the project that is gone. A misplaced one is linked by Doxygen, by
the file's name, but needs another folder on the include path. The input has no include path. But
the baseline compiled, so its lines show folders that are on it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from differ.analysis.externals import is_relative
from differ.compare.comparison import Comparison
from differ.compare.settings import records_input
from differ.cpp.conditions import implies
from differ.cpp.headers import is_platform
from differ.cpp.search import Resolver, plain
from differ.model.answers import Doubt
from differ.model.graph import GIVEN_FOLDERS, Graph, Include
from differ.model.layout import GENERIC_FOLDERS, folders_of, is_vendored, sounds_generated
from differ.model.resolve import Aliases, LinkResolver, spelled_ending
from differ.paths import bare, basename, ends_with, external, folder, is_absolute, is_external


class Dangling(NamedTuple):
    source: str
    target: str  # the external that the line has become
    file: str  # that it named on the old side
    moved_to: str | None
    doubt: Doubt | None  # why the file may be there still

    @property
    def is_proven(self) -> bool:
        return self.doubt is None


def dangling_includes(comparison: Comparison) -> Iterator[Dangling]:
    old, new = comparison.before.graph, comparison.after.graph
    left = comparison.after.lacked
    names = set(map(basename, left))
    if not names:
        return
    resolver = LinkResolver(old.files)
    remaining = Aliases(path for path in new.files if basename(path) in names)
    named_before = cache(partial(_targets_by_spelling, old))
    moved = comparison.moved_to
    is_same_input = records_input(old, new)  # or the file would not be among those that left
    is_searched = not new.provenance.is_plain or GIVEN_FOLDERS in new.provenance.settings
    for path, file in sorted(new.files.items()):
        for line in file.includes:
            target = line.target
            written = bare(target) if is_external(target) else line.spelling or ""
            spelling = written.replace("\\", "/")
            is_found = not is_external(target) and (
                is_searched or folder(path) + spelling == target
            )
            if is_found or basename(spelling) not in names:
                continue
            earlier = comparison.names_on(comparison.before, path)[-1]
            was = named_before(earlier).get(spelling)
            named = was or resolver.resolve(earlier, spelling, None)[0]
            namesakes = (
                p for p in remaining.of(external(spelling)) if basename(p) == basename(spelling)
            )
            if named not in left or is_optional(line):
                continue
            if is_external(target) and not (is_platform(target) or any(namesakes)):
                doubt = None if named in moved else _doubt_of(named, is_same_input)
                yield Dangling(path, target, named, moved.get(named), doubt)
            # Doxygen links a line to any namesake, so only sources prove which file it was.
            elif old.provenance.is_plain and named not in moved and was:
                yield Dangling(path, target, named, None, Doubt.ANOTHER_FILE)


def _doubt_of(file: str, is_same_input: bool) -> Doubt | None:
    if not is_same_input:
        return Doubt.LEFT_THE_DOCS
    return Doubt.MAYBE_GENERATED if is_vendored(file) or sounds_generated(file) else None


def is_optional(line: Include) -> bool:
    """Tells whether a line is active only where its header is there."""
    asked = rf"""\w*has_include\w*\s*\(\s*[<"]{re.escape(line.spelling or "")}[>"]\s*\)"""
    return any(implies(line.when, test) for test in re.findall(asked, line.when or "", re.I))


def _targets_by_spelling(old: Graph, path: str) -> dict[str | None, str]:
    lines = old.files[path].lines if path in old.files else ()
    return {line.spelling: line.target for line in reversed(lines)}


class Misplaced(NamedTuple):
    source: str
    line: Include
    file: str  # that it seems to mean
    search_folder: str  # from which it would be found


class Searched(NamedTuple):
    """A line that does not name a file beside its own, with the files that it may mean."""

    source: str
    line: Include
    spelling: str
    files: Sequence[str]

    def search_folder(self, path: str) -> str:
        """Returns the folder that finds a file. It has `*` where any folder would do."""
        climbs = plain(self.spelling).split("/").count("..")
        return path.removesuffix(spelled_ending(self.spelling)) + "*/" * climbs


class IncludePath:
    """The folders that the baseline shows to be searched, under their new names."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._old, self._new = comparison.read.old, comparison.after.graph

    def misplaced(self) -> Iterator[Misplaced]:
        """Yields the new side's lines that need another folder, to find a file that did not."""
        if GIVEN_FOLDERS in self._new.provenance.settings:
            yield from self._no_longer_found()
            return
        for found in _searched_lines(self._new):
            if is_relative(found.spelling):
                meant = found.files
            elif any(map(self._is_customary, map(found.search_folder, found.files))):
                continue
            else:  # a new file may well come with a new folder to search
                meant = [p for p in found.files if p in self._included and not is_vendored(p)]
            if meant and not self._is_found(found) and not is_optional(found.line):
                yield Misplaced(*found[:2], meant[0], found.search_folder(meant[0]))

    def _no_longer_found(self) -> Iterator[Misplaced]:
        """Where the folders are given, a line that names no file is known not to find one."""
        old = self._old.files.values()
        unfound = {line.target for file in old for line in file.lines if is_external(line.target)}
        for found in _searched_lines(self._new):
            meant = [path for path in found.files if not is_vendored(path)]
            is_new = is_external(found.line.target) and found.line.target not in unfound
            is_meant = is_relative(found.spelling) or not self._included.isdisjoint(meant)
            if meant and is_new and is_meant and not is_optional(found.line):
                yield Misplaced(*found[:2], meant[0], found.search_folder(meant[0]))

    def _is_found(self, line: Searched) -> bool:
        is_like_before = not self._folders.isdisjoint(map(line.search_folder, line.files))
        return is_like_before or bool(self._resolver.find(line.spelling, self._usual_folders))

    @staticmethod
    def _is_customary(search_folder: str) -> bool:
        return not search_folder or basename(search_folder[:-1]) in GENERIC_FOLDERS

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self._new.files, self._new.files.__contains__)

    @cached_property
    def _usual_folders(self) -> set[str]:
        """Those from which a line such as `"../src/a.h"` may be meant."""
        return self._folders | {f for f in self._standing if f and self._is_customary(f)}

    @cached_property
    def _standing(self) -> set[str]:
        lists = set(map(tuple, map(folders_of, self._new.files)))
        return {
            "".join(f"{n}/" for n in names[:i]) for names in lists for i in range(len(names) + 1)
        }

    @cached_property
    def _folders(self) -> set[str]:
        folders = set()
        for found in _searched_lines(self._old):
            for path in found.files:
                before = found.search_folder(path)
                is_renamed = before.rstrip("*/") + "/" * bool(before) not in self._standing
                now = self._comparison.moved_to.get(path, path) if is_renamed else path
                folders.add(found.search_folder(now))
        return folders

    @cached_property
    def _included(self) -> set[str]:
        targets = {line.target for file in self._old.files.values() for line in file.lines}
        return {self._comparison.moved_to.get(target, target) for target in targets}


def _searched_lines(graph: Graph) -> Iterator[Searched]:
    whole = {path for path, file in graph.files.items() if not file.ending}
    resolver = Resolver(sorted(whole), whole.__contains__)
    for source in sorted(whole):
        for line in graph.files[source].lines:
            spelling = (line.spelling or "").replace("\\", "/")
            beside = [] if spelling in graph.files[source].bracketed else [folder(source)]
            if not spelling or is_absolute(spelling) or resolver.find(spelling, beside):
                continue
            # Doxygen leaves a line unresolved where several files fit it.
            is_open = is_external(line.target) and not is_platform(external(spelling))
            named = resolver.namesakes(spelling) if is_open else whole.intersection([line.target])
            ending = spelled_ending(spelling)
            if files := [path for path in named if path != source and ends_with(path, ending)]:
                yield Searched(source, line, spelling, files)
