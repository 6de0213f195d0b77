"""The notes on a release: what is gone, what may break, and what is newly exposed."""

from msgspec.structs import replace

from differ.analysis.components import Components
from differ.analysis.dangling import Dangling
from differ.analysis.impact import Impact
from differ.analysis.interface import Gone
from differ.analysis.notes import Notes
from differ.analysis.reach_gap import Cause, narrowed
from differ.analysis.shifts import Circumstances, Shifts
from differ.paths import folder
from differ.report import release_notes
from differ.report.findings import FIXES, fix_for
from differ.report.formats import markdown, text
from differ.report.notes_json import render as render_json
from differ.report.options import ReportOptions
from differ.report.outline import (
    Basename,
    Code,
    FormatTable,
    Item,
    Node,
    Outline,
    Quiet,
    Section,
    Tone,
    chain,
    first,
    first_few,
    via_outline,
)
from differ.report.phrases import (
    SOMETIMES,
    condition,
    configurations_line,
    departed,
    has_units,
    unless,
    unseen_lines,
    where,
)
from differ.report.titles import subject_of
from differ.rules.no_dangling_includes import DanglingInclude
from differ.rules.no_new_externals import GainedExternals
from differ.rules.violation import UnseenIncludes
from differ.wording import count

_USERS = "For users"
_KEEP_OR_TELL = "Keep the #include, or tell users to add it."


def outline(notes: Notes, options: ReportOptions) -> Outline:
    diff = notes.diff
    verdict, tone = public_verdict(notes) or (_all_clear(notes), "good")
    if notes.undecided and tone == "good":
        verdict, tone = "No loss is proven, but some are undecided", "caution"
    unknown = " A lost include may break users, or not: names were not compared."
    lead = [f"{_scope(notes)}.{'' if notes.names else unknown}"]
    lead += configurations_line(notes.platforms)
    if notes.names and notes.names.are_harmful and not public_verdict(notes):
        harm = "stop providing names" if notes.names.headers else "need more than they did"
        verdict, tone = f"MAY BREAK: public headers {harm}", "caution"
    others = narrowed(notes.newly_exposed, lambda node: not notes.externals.is_third_party(node))
    for_maintainer = [
        gone_section(notes, options, 40),
        dangling_section(notes, options, 20),
        release_notes.lost_names_section(notes, options),
        release_notes.harmless_section(notes, options),
        losses_section(notes, options, 40),
        conditional_losses_section(notes, options, 40),
        third_party_section(notes, options, 20),
        Section(
            "Newly exposed",
            first(others, 10, options, lambda cause: _exposure(cause, notes.gaining, options)),
        ),
        Section(
            "Undecided",
            first(
                notes.undecided,
                5,
                options,
                lambda p: Item([Node(p[0]), " may no longer provide ", Node(p[1])], "?"),
            ),
            "; ".join(notes.doubts),
            remedy=FIXES[UnseenIncludes],
        ),
    ]
    sections = [
        *(replace(each, audience=_USERS) for each in release_notes.sections(notes, options)),
        *(replace(each, audience="For the maintainer") for each in for_maintainer),
    ]
    return Outline(
        subject_of(diff.old, diff.new),
        verdict,
        tone,
        lead,
        notes.warnings,
        sections,
        unseen_lines(diff),
    )


def _all_clear(notes: Notes) -> str:
    if notes.shows_every_line:
        return "Public headers include all that they did"
    return (
        "No loss is proven"
        if notes.diff.new.provenance.is_plain
        else "No loss in what the docs show"
    )


def public_verdict(notes: Notes) -> tuple[str, Tone] | None:
    if notes.diff.collapsed:
        return "SCOPE COLLAPSED: the new docs cover far less", "danger"
    if notes.is_empty:
        return "NOT JUDGED: no header is public", "caution"
    if gone := len(notes.gone):
        kind = "public include path" if notes.public else "header path"
        fate = "gone" if all(each.moved_to for each in notes.gone) else departed(notes.diff)
        said = f"{count(gone, kind)} {'is' if gone == 1 else 'are'} {fate}"
        return (
            (f"BREAKING: {said}", "danger") if notes.public else (f"MAY BREAK: {said}", "caution")
        )
    if any(line.is_proven for line in notes.dangling):
        return "BREAKING: an #include names a file that is gone", "danger"
    if notes.dangling:
        return "MAY BREAK: an #include names a file that is gone from the docs", "caution"
    if notes.may_break:
        headers = {file for cause in notes.may_break for file in cause.files}
        provide = "provides" if len(headers) == 1 else "provide"
        return f"MAY BREAK: {count(len(headers), 'public header')} {provide} less", "caution"
    if notes.may_break_conditionally:
        return "MAY BREAK: public headers provide less in some configurations", "caution"
    return None


def _scope(notes: Notes) -> str:
    diff = notes.diff
    before, after = (set(notes.headers(graph)) for graph in (diff.old, diff.new))
    public = (
        ", ".join(notes.public.patterns) or "the library's headers, as source.public is not set"
    )
    if notes.is_standard:
        public = "the standard headers"
    came, went = after - before, before - after
    moved = sum(move.old in went and move.new in came for move in diff.comparison.moves)
    changes = {"new": len(came) - moved, "gone": len(went) - moved, "moved": moved}
    said = "".join(f", {number:,} {what}" for what, number in changes.items() if number)
    return f"public = {public}; {len(before):,} -> {count(len(after), 'header')}{said}"


def gone_section(notes: Notes, options: ReportOptions, limit: int) -> Section:
    remaining = {folder(path) for path in notes.diff.new.files} if notes.gone else set()
    groups: dict[str, list[Gone]] = {}
    for gone in sorted(notes.gone, key=lambda gone: gone.moved_to is None):
        is_whole = gone.moved_to is None and folder(gone.file) not in remaining
        groups.setdefault(folder(gone.file) if is_whole else gone.file, []).append(gone)

    def show(group: list[Gone]) -> Item:
        path, moved_to = group[0]
        if moved_to:
            line = notes.advised(moved_to)
            advice = (
                ["users must write ", Code(f"#include {line}")] if line else ["to ", Node(moved_to)]
            )
            return Item([Node(path), " moved, with NO forwarding header"], "!", [Item(advice)])
        if len(group) == 1:
            return Item([Node(path), Quiet(f" is {departed(notes.diff)}")], "-")
        if options.everything:
            return Item(
                [Code(folder(path)), " whole folder"],
                "-",
                [Item([Node(g.file)], "-") for g in group],
            )
        names = first_few([Basename(gone.file) for gone in group], 4)
        return Item([Code(folder(path)), " whole folder: ", *names], "-")

    items = first(list(groups.values()), limit, options, show)
    remedy = "Keep a header at each old path, which may only include the new one, or tell users."
    return Section(
        "Public paths gone", items, _scope(notes) if items else "", "danger", remedy=remedy
    )


def losses_section(
    notes: Notes, options: ReportOptions, limit: int, brief: bool = False
) -> Section:
    return _losses("May break users", notes.may_break, notes, options, limit, brief)


def conditional_losses_section(
    notes: Notes, options: ReportOptions, limit: int, brief: bool = False
) -> Section:
    title = "May break users of other configurations"
    return _losses(title, notes.may_break_conditionally, notes, options, limit, brief)


def _losses(
    title: str, causes: list[Cause], notes: Notes, options: ReportOptions, limit: int, brief: bool
) -> Section:
    def show(cause: Cause) -> Item:
        if brief and not options.everything:
            lose = " loses " if len(cause.files) == 1 else " lose "
            what = (
                ["it"]
                if cause.targets == [cause.edge.target]
                else ["up to ", count(len(cause.targets), "header")]
            )
            children = [Item([*first_few(list(cause.files), 2), lose, *what])]
        else:
            children = first(_groups(cause, notes), 3, options, lambda g: _loss(*g, options))
        if not brief:
            file, target = cause.example
            if len(old_chain := notes.old_chain(cause, file, target)) > 2:
                children.append(Item([Quiet("it came by: "), *chain(old_chain)]))
        source, target = cause.edge
        if line := notes.diff.new.line(source, target):
            said = [
                " includes ",
                Node(target),
                *condition(line.when, " only if ", f" only{SOMETIMES}"),
            ]
        else:
            was = notes.diff.condition_of(cause.edge, "old")
            said = [
                " no longer includes ",
                Node(target),
                *condition(was, ", as it did if ", f", as it did{SOMETIMES}"),
            ]
        return Item([Node(source), *said], "-", children)

    headers = {file for cause in causes for file in cause.files}
    detail = f"{count(len(causes), 'cause')}, {count(len(headers), 'public header')}"
    return Section(
        title, first(causes, limit, options, show), detail, "caution", remedy=_KEEP_OR_TELL
    )


def _groups(cause: Cause, notes: Notes) -> list[tuple[tuple[str, ...], Circumstances, list[str]]]:
    """Returns the files that lose the same targets in the same circumstances, the most first."""
    groups: dict[tuple[tuple[str, ...], Circumstances], list[str]] = {}
    for file, targets in cause.files.items():
        for circumstances, some in notes.losing.by_circumstances(file, targets).items():
            groups.setdefault((some, circumstances), []).append(file)
    ranked = sorted(groups.items(), key=lambda group: (-len(group[1]), group[1]))
    return [(*key, files) for key, files in ranked]


def _circumstances(found: Circumstances) -> list[str]:
    return [*unless(found.unless, found.is_whole), *where(found.when, found.configurations)]


def _loss(
    targets: tuple[str, ...], found: Circumstances, files: list[str], options: ReportOptions
) -> Item:
    verb = " no longer provides " if len(files) == 1 else " no longer provide "
    ranked = sorted(targets, key=lambda target: ("/" in target, target))
    return Item([*first_few(files, 6), verb, *first_few(ranked, 6), *_circumstances(found)])


def dangling_section(notes: Notes, options: ReportOptions, limit: int) -> Section:
    def show(line: Dangling) -> Item:
        fate = [", which moved to ", Node(line.moved_to)] if line.moved_to else []
        doubt = [] if line.is_proven else [Quiet("  (the sources may still have it)")]
        said = [Node(line.source), " includes ", Node(line.file), *fate, *doubt]
        return Item(said, "!" if line.is_proven else "?")

    items = first(notes.dangling, limit, options, show)
    fate = (
        "are gone" if all(line.is_proven for line in notes.dangling) else "are gone from the docs"
    )
    return Section(
        f"Includes of files that {fate}", items, tone="danger", remedy=FIXES[DanglingInclude]
    )


def third_party_section(notes: Notes, options: ReportOptions, limit: int) -> Section:
    items = first(
        notes.new_third_party,
        limit,
        options,
        lambda cause: _exposure(cause, notes.gaining_third_party, options),
    )
    return Section(
        "New third-party headers",
        items,
        "users need them to compile",
        "caution",
        remedy=fix_for(GainedExternals, has_units(notes.diff.new)),
    )


def _exposure(cause: Cause, gains: Shifts, options: ReportOptions) -> Item:
    source, target = cause.edge
    when, _, configurations, _ = gains.circumstances(*cause.example)
    said = [Node(source), " now includes ", Node(target)]
    if list(cause.files) == [source] and cause.targets == [target]:
        return Item([*said, *where(when, configurations)], "+")
    files = list(cause.files)
    verb = " gains " if len(files) == 1 else " gain "
    gained = [*first_few(files, 2), verb, *first_few(cause.targets, 3)]
    return Item(said, "+", [Item([*gained, *where(when, configurations)])])


def _for_markdown(notes: Notes, options: ReportOptions) -> Outline:
    """Returns the part for users, which is fit to publish. With everything, the rest follows."""
    published = release_notes.outline(notes, options)
    if not options.everything:
        return published
    whole = outline(notes, options)
    rest = [section for section in whole.sections if section.audience != _USERS]
    sections = [*published.sections, *rest]
    return replace(published, warnings=whole.warnings, sections=sections, footer=whole.footer)


def _render_html(notes: Notes, options: ReportOptions) -> str:
    from differ.report.formats.html.pages import page

    impact = Impact(notes.diff, notes, Components(options.components))
    whole = outline(notes, options.for_page())
    has_any = any(section.items and section.audience == _USERS for section in whole.sections)
    published = via_outline(release_notes.outline, markdown.render)(notes, options)
    return page(whole, impact, options, losses=40, markdown=published if has_any else None)


NOTES_FORMATS: FormatTable[Notes] = {
    "text": via_outline(outline, text.render),
    "json": render_json,
    "markdown": via_outline(_for_markdown, markdown.render),
    "html": _render_html,
}
