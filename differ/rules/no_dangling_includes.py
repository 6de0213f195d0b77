import posixpath
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache

from differ.analysis.dangling import IncludePath, dangling_includes, is_optional
from differ.analysis.externals import is_relative
from differ.analysis.interface import Interface
from differ.compare.comparison import Comparison
from differ.compare.settings import is_excluded, lists_files, records_input
from differ.cpp.headers import is_platform
from differ.model.answers import Doubt
from differ.model.graph import GIVEN_FOLDERS, Graph, Include
from differ.model.layout import folders_of
from differ.paths import bare, basename, external, folder, is_external
from differ.rules.context import Context
from differ.rules.rule import Rule, Subject
from differ.rules.violation import Breach, Status, Violation

_LOOKS_ALIKE = 0.92


class DanglingInclude(Breach, frozen=True):
    """A line names a file of the project that the new side lacks."""

    file: str
    moved_to: str | None


class UnknownInclude(Breach, frozen=True):
    """A new line names a header that can only be the project's own, and that neither side has."""

    in_other_case: str | None = None  # the file that it would name, but for its letter case
    resembles: str | None = None  # a file beside the includer, of which it may be a misspelling
    is_quoted: bool = False  # its quotes are all that makes it seem the project's own


class MisplacedInclude(Breach, frozen=True):
    """A line has the name of a file, and does not lead to where that is."""

    spelling: str
    file: str
    search_folder: str | None  # from which it would be found, unless it is relative


class BackslashInInclude(Breach, frozen=True):
    spelling: str


class UnbalancedIf(Breach, frozen=True):
    """The `#if` and `#endif` lines of a file no longer pair up."""


class NoDanglingIncludes(Rule, frozen=True, tag="no-dangling-includes"):
    """No file includes one of the project's that is gone or never was, or leaves an `#if` open."""

    subject = Subject.LINES

    def violations(self, context: Context) -> Iterator[Violation]:
        comparison = context.comparison
        interface = context.interface(())
        for line in filter(interface.is_dangling, dangling_includes(comparison)):
            breach = DanglingInclude(line.file, line.moved_to)
            status, doubt = Status.UNDECIDED if line.doubt else Status.NEW, line.doubt
            aliases = ((line.source, line.file),)
            yield Violation(line.source, line.target, status, breach, aliases=aliases, doubt=doubt)
        yield from _unknown_includes(interface)
        yield from _misplaced_includes(interface)
        yield from _backslashes(comparison)
        for path in comparison.read.newly_unbalanced:
            if path not in comparison.ignored:
                yield Violation(path, "", Status.NEW, UnbalancedIf())


def _unknown_includes(interface: Interface) -> Iterator[Violation]:
    comparison, externals = interface.comparison, interface.externals
    old, new = comparison.read.old, comparison.after.graph
    # What the baseline includes too, it could do without.
    known = cache(lambda: {_named(path, i) for path, f in old.files.items() for i in f.lines})
    for source, target in comparison.folded.unfolded().added:
        line = new.include(source, target)
        if line is None or source in comparison.ignored or target in comparison.ignored:
            continue
        name = _named(source, line)
        if is_optional(line):
            continue
        if not is_external(target):
            is_miscased = basename(name) != basename(target) and name.lower().endswith(
                basename(target).lower()
            )
            if is_miscased and line.spelling and name not in known():
                yield Violation(source, target, Status.NEW, UnknownInclude(target))
        elif new.would_list(name) and externals.is_missing(target) and name not in known():
            breach = UnknownInclude(externals.in_other_case(target))
            is_sure = _cannot_be_elsewhere(source, bare(target), breach.in_other_case, new)
            status, doubt = (
                (Status.NEW, None) if is_sure else (Status.UNDECIDED, Doubt.MAYBE_GENERATED)
            )
            yield Violation(source, target, status, breach, doubt=doubt)
        elif new.provenance.is_plain and (alike := _misspelt(target, new)) and name not in known():
            yield Violation(source, target, Status.UNDECIDED, UnknownInclude(resembles=alike))
        elif new.provenance.is_plain and externals.is_absent(target) and name not in known():
            yield Violation(source, target, Status.UNDECIDED, UnknownInclude())
        elif externals.is_third_party(target):
            alike = _lookalike(source, name, new)
            if alike and name not in known():
                yield Violation(source, target, Status.UNDECIDED, UnknownInclude(resembles=alike))
            elif line.spelling in new.files[source].quoted and _is_strange(name, known(), new):
                yield Violation(source, target, Status.UNDECIDED, UnknownInclude(is_quoted=True))


def _is_strange(name: str, known: set[str], graph: Graph) -> bool:
    """Tells whether the docs lack a header that is in no other library's folder."""
    if name in known or not graph.would_list(name):
        return False
    top, *below = name.split("/")
    if any(other.startswith(f"{top}/") for other in known):
        return False
    return not below or any(top in folders_of(p) or basename(p) == below[-1] for p in graph.files)


def _backslashes(comparison: Comparison) -> Iterator[Violation]:
    """Yields the lines that only Windows takes, in a project that had none."""

    def lines_of(graph: Graph) -> Iterator[tuple[str, Include]]:
        lines = ((path, line) for path, file in graph.files.items() for line in file.lines)
        return ((path, line) for path, line in lines if "\\" in (line.spelling or ""))

    if not any(lines_of(comparison.read.old)):
        for source, line in lines_of(comparison.after.graph):
            if source not in comparison.ignored and not line.when:
                breach = BackslashInInclude(line.spelling or "")
                yield Violation(source, line.target, Status.NEW, breach)


def _lookalike(source: str, name: str, graph: Graph) -> str | None:
    """Returns a file beside the includer whose name differs by about one letter."""
    # A wrapper is often named after what it wraps.
    stem = source.rpartition(".")[0]
    beside = (p for p in graph.files if folder(p) == folder(source) and not p.startswith(stem))
    close = get_close_matches(name, list(map(basename, beside)), 1, _LOOKS_ALIKE)
    return folder(source) + close[0] if close else None


def _misspelt(node: str, graph: Graph) -> str | None:
    """Returns a file whose path ends in nearly what an external spells, and not just that."""
    name = bare(node)
    endings = {"/".join(path.split("/")[-1 - name.count("/") :]): path for path in graph.files}
    close = get_close_matches(name, sorted(endings), 1, _LOOKS_ALIKE)
    return endings[close[0]] if close and close[0] != name and not is_platform(node) else None


def _misplaced_includes(interface: Interface) -> Iterator[Violation]:
    comparison = interface.comparison
    unsure_folders = set()
    for source, line, file, search_folder in IncludePath(comparison).misplaced():
        spelling = line.spelling or ""
        is_own = external(spelling) in interface.own
        if is_own or source in comparison.ignored or interface.is_ignored_part(file):
            continue
        if is_relative(spelling):
            breach = MisplacedInclude(spelling, file, None)
            if _has_left(source, line, comparison) or _cannot_be_elsewhere(
                source, spelling, None, comparison.after.graph
            ):
                yield Violation(source, line.target, Status.NEW, breach)
            else:
                doubt = Doubt.MAYBE_GENERATED
                yield Violation(source, line.target, Status.UNDECIDED, breach, doubt=doubt)
        elif GIVEN_FOLDERS in comparison.read.new.provenance.settings:
            breach = MisplacedInclude(spelling, file, search_folder)
            yield Violation(source, line.target, Status.NEW, breach)
        elif search_folder not in unsure_folders:  # one line asks the question for all
            unsure_folders.add(search_folder)
            breach = MisplacedInclude(spelling, file, search_folder)
            yield Violation(source, line.target, Status.UNDECIDED, breach)


def _has_left(source: str, line: Include, comparison: Comparison) -> bool:
    """Tells whether a relative line led to its file, until one of the two moved."""
    earlier = comparison.names_on(comparison.before, source)[-1]
    file = comparison.read.old.files.get(earlier)
    had_line = file is not None and any(old.spelling == line.spelling for old in file.lines)
    return had_line and (earlier != source or _named(source, line) in comparison.moved_to)


def _named(source: str, line: Include) -> str:
    """Returns what a line spells, from the top if it is relative."""
    spelling = (line.spelling or bare(line.target)).replace("\\", "/")
    return posixpath.normpath(folder(source) + spelling) if is_relative(spelling) else spelling


def _cannot_be_elsewhere(source: str, spelling: str, twin: str | None, graph: Graph) -> bool:
    """Tells whether the file would be beside the includer, where Doxygen would have read it."""
    spelling = spelling.replace("\\", "/")
    if twin and ("/" in spelling or folder(twin) == folder(source)):
        return True
    path = posixpath.normpath(folder(source) + spelling)
    is_its_fragment = path.rpartition(".")[0] == source.rpartition(".")[0]
    is_read = records_input(graph) and folder(path) in map(folder, graph.files)
    is_read = is_read and not is_excluded(graph, graph.files[source].prefix + path)
    return is_read and (is_relative(spelling) or is_its_fragment) and not lists_files(graph)
