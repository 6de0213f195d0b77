"""Works out the names of a release from the text of its files."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from differ.cpp.directives import ONCE, Branch, Directive, branches_of
from differ.cpp.lexer import CODE
from differ.cpp.library import library, without_inline
from differ.cpp.names import Declaration, FileNames, Kind, Members, declarations_in, short_name
from differ.model.graph import Graph
from differ.paths import bare
from differ.scans import Progress, scan_files
from differ.sources.scanning import ScannedFile, scanned_file


def release_names(
    graph: Graph,
    texts: Mapping[str, str],
    recorded: Mapping[str, Sequence[Declaration]],
    progress: Progress | None = None,
) -> dict[str, FileNames]:
    """Returns the names of each file that has a text, or else names that Doxygen recorded."""
    # A compiler's library is tested with that compiler, and rests on its built-in names.
    is_judged = not graph.provenance.compiler
    files = scan_files(graph, texts, scanned_file, lambda _: is_judged, progress)
    inline = {name for each in files.values() for name in each.inline_namespaces}
    members = {name for each in files.values() for name in each.members}
    members.update(library().members.split())
    steps = {path: tuple(_steps(each, inline, members)) for path, each in files.items()}
    hidden = {short_name(d.name) for own in steps.values() for d in declarations_in(FileNames(own))}
    hidden.update(short_name(d.name) for group in library().groups for d in group.declarations)
    names = {
        path: FileNames(
            steps[path],
            tuple(sorted(each.members & hidden)),
            classes=_classes(each, inline) if is_judged else {},
        )
        for path, each in files.items()
    }
    for path in recorded.keys() - texts.keys():
        names[path] = _from_index(graph, path, recorded[path])
    return dict(sorted(names.items()))


def _steps(file: ScannedFile, inline: set[str], members: set[str]) -> Iterator[Directive]:
    """Leaves out each need that an earlier stretch has whenever this one is read."""
    seen: dict[object, set[Branch | None]] = {}
    branches = branches_of([stretch.directive for stretch in file.stretches])
    for (directive, declarations, uses), branch in zip(file.stretches, branches, strict=True):
        if directive.name != CODE:
            yield directive
            continue
        yield from dict.fromkeys(without_inline(each, inline).step for each in declarations)
        around = {None, *(branch.outwards() if branch and uses else ())}
        for need, may_be_member in uses:
            first = need.name.partition("::")[0]
            is_member = may_be_member and (first in members or first in file.bases)
            if not is_member and around.isdisjoint(had := seen.setdefault(need[1:], set())):
                had.add(branch)
                yield need.step


def _classes(file: ScannedFile, inline: set[str]) -> dict[str, Members]:
    found: dict[str, Members] = {}
    for written, members in file.classes:
        name = without_inline(Declaration(Kind.TYPE, written), inline).name
        reopened = [part for part in written.split("::") if part not in name.split("::")]
        members = replace(members, inline=members.inline or "".join(reopened[-1:]))
        found[name] = found[name].joined(members) if name in found else members
    return found


def _from_index(graph: Graph, path: str, declarations: Sequence[Declaration]) -> FileNames:
    includes = graph.files[path].includes
    steps = [Directive(ONCE, "")]
    steps += [Directive("include", f'"{line.spelling or bare(line.target)}"') for line in includes]
    for each in dict.fromkeys(declarations):
        # A macro's body is not known, and it stands for itself.
        macro = Directive("define", f"{each.name} {each.name}")
        steps.append(macro if each.kind is Kind.MACRO else each.step)
    return FileNames(tuple(steps), from_index=True)
