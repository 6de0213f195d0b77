"""The notes for a library's users: in their spellings, and fit to publish as they are."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from differ.analysis.advice import Advice, Affected
from differ.analysis.notes import HeaderLoss, LostName, Notes
from differ.compare.settings import records_input
from differ.cpp.headers import is_platform, is_standard
from differ.model.graph import PROJECT_NUMBER
from differ.model.layout import outside_folder
from differ.paths import bare
from differ.report.options import ReportOptions
from differ.report.outline import (
    Code,
    Item,
    Node,
    Outline,
    Quiet,
    Section,
    first,
    first_few,
    joined,
)
from differ.report.phrases import SOMETIMES, standard_named, unless, where
from differ.report.titles import OUTPUT_FOLDERS, VERSION, release_of
from differ.wording import count

if TYPE_CHECKING:
    from differ.analysis.standalone import Failure

_NAMED = 2  # headers, before "and 79 more"
_MOST_CONDITIONS = 2  # under which one header is said to be lost


def outline(notes: Notes, options: ReportOptions) -> Outline:
    warnings = [warning for warning in notes.warnings if warning.is_grave]
    own = sections(notes, options)
    is_clear = not warnings and not any(section.items for section in own)
    return Outline("", _title(notes), "plain", _all_clear(notes) * is_clear, warnings, own)


def sections(notes: Notes, options: ReportOptions) -> list[Section]:
    advice = Advice(notes)
    requirements = [*_alone_items(notes, options), *_requirements(advice)]
    return [
        Section("Headers that are gone or renamed", _gone(notes), tone="danger"),
        _advice_section(advice),
        _names_beyond(advice, notes, options),
        Section("New requirements", requirements, tone="caution"),
        _new_headers_section(advice),
    ]


def _all_clear(notes: Notes) -> list[str]:
    said = "No public header is gone, or asks you to include another yourself"
    shown = "sources" if notes.diff.new.provenance.is_plain else "docs"
    said += "." if notes.shows_every_line else f", as far as the {shown} show."
    return [said if notes.names else f"{said} What each declares was not compared."]


def _advice_section(advice: Advice) -> Section:
    """Says each lost header once. Those that the same headers lost share a line."""
    rows = [*advice.lines, *advice.conditional_lines]
    items = [_advice(group, " no longer bring") for group in _grouped(rows)]
    items += [_advice(group, " may no longer bring") for group in _grouped(advice.possible_lines)]
    if quiet := advice.still_brought:
        said = Quiet("Today's libstdc++ and libc++ still bring these, but nothing promises it: ")
        items.append(Item([said, *joined(quiet, ", ")]))
    return Section("Headers to include yourself, if you use them", items, tone="caution")


def _new_headers_section(advice: Advice) -> Section:
    by_needs: dict[tuple[tuple[str, ...], ...], list[str]] = {}
    for file, include, needs, always in advice.new_headers:
        sometimes = tuple(need for need in needs if need not in always)
        by_needs.setdefault((tuple(always), sometimes), []).append(include or file)
    items = []
    for (surely, sometimes), names in sorted(by_needs.items(), reverse=True):
        said = _all(surely) if surely else []
        said += [", and " * bool(surely), *_all(sometimes), SOMETIMES] if sometimes else []
        verb = ", which needs " if len(names) == 1 else ", which need "
        items.append(Item([*_all(names), *([verb, *filter(None, said)] if said else [])]))
    return Section("New headers", items)


class _Group(NamedTuple):
    headers: tuple[str, ...]
    circumstances: tuple[str, ...]  # in words
    includes: list[str]


def _grouped(rows: list[Affected]) -> list[_Group]:
    """Joins the rows that read alike. A header with many conditions is said once, without them."""
    conditions = Counter(row.include for row in rows if row.when or row.unless)
    headers: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for row in rows:
        words = [*unless(row.unless, row.is_whole), *where(row.when, row.configurations)]
        is_vague = SOMETIMES in words or (words and conditions[row.include] > _MOST_CONDITIONS)
        if is_vague:
            words = where(None, row.configurations) or [SOMETIMES]
        bringer = "libstdc++" if is_standard(row.include) else "another system header"
        words += [f", though {bringer} may still bring it"] * row.is_usually_brought
        headers.setdefault((row.include, tuple(words)), []).extend(row.headers)
    groups: dict[object, _Group] = {}
    for (include, said), some in headers.items():
        group = groups.setdefault((frozenset(some), said), _Group(tuple(some), said, []))
        group.includes.append(include)
    return list(groups.values())


def _advice(group: _Group, verb: str) -> Item:
    headers, circumstances, includes = group
    verb += "s" * (len(headers) == 1 and "may" not in verb)
    cure = "; include it yourself." if len(includes) == 1 else "; include them yourself."
    return Item([*_some(headers), f"{verb} ", *_all(includes), *circumstances, cure])


def _alone_items(notes: Notes, options: ReportOptions) -> list[Item]:
    """Says what each header newly needs before it: a later standard, or another header."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for path, standard in notes.names.standards if notes.names else ():
        alike.setdefault((standard_named(standard), "."), []).append(notes.spelling(path) or path)
    for failure in notes.names.failures if notes.names else ():
        needs = tuple(_needs_of(failure, notes))
        alike.setdefault(needs, []).append(notes.spelling(failure.header) or failure.header)

    def show(group: tuple[tuple[str, ...], list[str]]) -> Item:
        needs, headers = group
        verb = " now needs " if len(headers) == 1 else " now need "
        return Item([*first_few(headers, _NAMED), verb, *needs])

    return first(list(alike.items()), 20, options, show)


def _needs_of(failure: "Failure", notes: Notes) -> list[str]:
    if failure.is_meant_as_a_part and failure.umbrella:
        return ["to come through ", Node(notes.spelling(failure.umbrella) or failure.umbrella), "."]
    if error := next((flaw.error for flaw in failure.flaws if flaw.error), None):
        return ["something else first, and stops with ", Code(f"#error {error}"), "."]
    names = first_few(list(dict.fromkeys(flaw.symbol for flaw in failure.flaws)), _NAMED)
    lines = sorted({notes.spelling(flaw.add) or flaw.add for flaw in failure.flaws if flaw.add})
    return [*_all(lines), " first, for ", *names, "."] if lines else [*names, " declared first."]


def _requirements(advice: Advice) -> Iterator[Item]:
    rows = [row._replace(unless=None, is_whole=True) for row in advice.requirements]
    for headers, circumstances, includes in _grouped(rows):
        verb = " now needs " if len(headers) == 1 else " now need "
        yield Item([*_some(headers), verb, *_all(includes), *circumstances, "."])


def _gone(notes: Notes) -> list[Item]:
    items = []
    removed = []
    for path, moved_to in notes.gone:
        name = notes.spelling(path) or path
        if not notes.is_advisable(path):
            continue
        if moved_to and notes.is_advisable(moved_to):
            items.append(
                Item([Node(name), " is now ", Node(notes.spelling(moved_to) or moved_to), "."])
            )
        else:
            removed.append(name)
    if removed:
        # Only Doxygen's settings show that a header was not just taken out of the docs.
        is_sure = records_input(notes.diff.old, notes.diff.new)
        fate = "gone." if is_sure else "gone, or no longer documented."
        items.append(Item([*_all(removed), f" {'is' if len(removed) == 1 else 'are'} {fate}"]))
    for path, _ in (gone for gone in notes.unlisted if gone not in notes.gone):
        said = " is no longer documented, though it is still included."
        items += [Item([Node(notes.spelling(path) or path), said])] * notes.is_advisable(path)
    for old, new, is_forwarder in notes.diff.files.moved:
        if is_forwarder and notes.is_advisable(old) and (line := notes.advised(new)):
            moved = [Node(notes.spelling(old) or old), " has moved to ", Node(line)]
            items.append(Item([*moved, "; the old path still works."]))
    return items


def _some(headers: Sequence[str]) -> list[str]:
    if len(headers) <= _NAMED:
        return _all(headers)
    return first_few(headers, 1)


def _all(names: Sequence[str]) -> list[str]:
    *others, last = names
    return [*joined(others, ", "), *([" and "] if others else []), Node(last)]


def _title(notes: Notes) -> str:
    graphs = notes.diff.old, notes.diff.new
    names = [release_of(graph.name) for graph in graphs]
    versions = [graph.provenance.settings.get(PROJECT_NUMBER, "") for graph in graphs]
    if not all(versions) or versions[0] == versions[1]:
        versions = [(VERSION.findall(name) or [name])[-1] for name in names]
    called = names[1].removesuffix(versions[1]).strip("-_ ") * names[1].endswith(versions[1])
    project = graphs[1].provenance.project or graphs[0].provenance.project
    project = project or _own_name(notes, called) or called
    subject = "Upgrading" if project in OUTPUT_FOLDERS else f"Upgrading {project}"
    has_versions = versions[0] != versions[1] and OUTPUT_FOLDERS.isdisjoint(versions)
    return f"{subject} {versions[0]} to {versions[1]}" if has_versions else subject


def _own_name(notes: Notes, called: str) -> str:
    """Returns the one folder that all spellings start with, or the source's name if it is below."""
    own = (path for path in notes.headers(notes.diff.new) if not outside_folder(path))
    spellings = filter(None, map(notes.spelling, own))
    paths = [bare(spelling).split("/") for spelling in spellings if "/" in spelling]
    if called.lower() in {name.lower() for path in paths for name in path[1:-1]}:
        return called  # the first folder is then the vendor's
    folders = {path[0] for path in paths}
    return min(folders) if len(folders) == 1 else ""


def lost_names_section(notes: Notes, options: ReportOptions) -> Section:
    """Says what each header stops providing. Those that lose the same names share an item."""
    losses = notes.names.headers if notes.names else []
    alike: dict[tuple[LostName, ...], list[HeaderLoss]] = {}
    for loss in losses:
        if curable := tuple(name for name in loss.names if name.add):
            alike.setdefault(curable, []).append(loss)
    groups = sorted(alike.items(), key=lambda group: -len(group[1]))
    items = first(groups, 20, options, lambda group: _loss(*group, notes, options))
    detail = f"with {notes.names.platform}" if notes.names else ""
    return Section("Names that each header stops providing", items, detail, "caution")


def _names_beyond(advice: Advice, notes: Notes, options: ReportOptions) -> Section:
    """Leaves out the names that come back with a header which users are told to include anyway."""
    rows = [*advice.lines, *advice.conditional_lines, *advice.possible_lines]
    advised = {row.include for row in rows}
    losing: dict[str, dict[str, None]] = {}
    names: dict[str, Counter[LostName]] = {}  # with the number of headers that lose each
    for loss in notes.names.headers if notes.names else ():
        for name in loss.names:
            is_told = name.add in advised or (advised and is_platform(name.add or ""))
            if name.add and not is_told:
                losing.setdefault(name.add, {})[notes.spelling(loss.file) or loss.file] = None
                names.setdefault(name.add, Counter())[name] += 1

    def show(add: str) -> Item:
        verb = " no longer provides " if len(losing[add]) == 1 else " no longer provide "
        verb += "some of " * (min(names[add].values()) < len(losing[add]))
        lost = _names(sorted(names[add], key=lambda name: (-names[add][name], name)), 4, options)
        return Item([*_some(list(losing[add])), verb, *lost, "; include ", Node(add), "."])

    cures = sorted(losing, key=lambda add: (-len(losing[add]), add))
    return _with_uncured(first(cures, 3, options, show), notes, options)


def _with_uncured(items: list[Item], notes: Notes, options: ReportOptions) -> Section:
    losses = notes.names.headers if notes.names else []
    uncured = sorted({name for loss in losses for name in loss.names if not name.add})
    declared = notes.names.declared if notes.names else ()
    if hidden := [each for each in uncured if each.name in declared and not each.is_declared]:
        said = " now only under an #if, or in a private header."
        items.insert(
            0, Item([*_names(hidden, 12, options), " is" if len(hidden) == 1 else " are", said])
        )
    if gone := [name for name in uncured if name not in hidden]:
        shown = "sources" if notes.diff.new.provenance.is_plain else "docs"
        said = f"The {shown} show no public header that has "
        said = "No public header has " if notes.shows_every_line else said
        items.insert(0, Item([said, *_names(gone, 12, options), " any more."]))
    detail = f"with {notes.names.platform}" if notes.names else ""
    return Section("Names no longer provided", items, detail, "caution")


def harmless_section(notes: Notes, options: ReportOptions) -> Section:
    items = first(
        notes.harmless,
        20,
        options,
        lambda edge: Item([Node(edge.source), " no longer includes ", Node(edge.target)]),
    )
    detail = f"with {notes.names.platform}" if notes.names else ""
    return Section("Removed includes that lose no name", items, detail, "good")


def _loss(
    names: tuple[LostName, ...], losses: list[HeaderLoss], notes: Notes, options: ReportOptions
) -> Item:
    by_cure: dict[str, list[LostName]] = {}
    for name in names:
        by_cure.setdefault(name.add or "", []).append(name)
    # What the removed lines named comes before all that it only happened to bring.
    named = {notes.spelling(cause.edge.target) for cause in notes.may_break}
    cures = sorted(by_cure, key=lambda a: (a not in named, is_platform(a), -len(by_cure[a]), a))
    children = first(
        cures,
        5,
        options,
        lambda add: Item(["include ", Node(add), " for ", *_names(by_cure[add], 4, options)]),
    )
    if unread := sorted({header for each in losses for header in each.unread}):
        children.append(Item([*first_few(unread, 2), Quiet(" might still give some.")]))
    headers = [notes.spelling(each.file) or each.file for each in losses]
    verb = " stops providing " if len(headers) == 1 else " stop providing "
    verb = " may stop providing " if unread else verb
    total = count(len(names), "name")
    return Item([*first_few(headers, 2), verb + total], children=children)


def _names(names: list[LostName], limit: int, options: ReportOptions) -> list[str]:
    written = [f"{each.name} (its definition)" if each.is_declared else each.name for each in names]
    return first_few(written, limit)
