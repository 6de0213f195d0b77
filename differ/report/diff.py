"""The report of a diff. What would hurt a user comes first."""

import shlex
from collections import Counter
from collections.abc import Sized

from differ.analysis.advice import Advice, NewHeader
from differ.analysis.components import Dependency, by_importance
from differ.analysis.cycles import rules_out_new_cycles
from differ.analysis.diff import Diff, ReachChange
from differ.analysis.impact import Impact, WeightChange
from differ.analysis.notes import Notes
from differ.analysis.reach import BLOCK, reach_of, reach_sizes
from differ.compare.changes import Retarget, Undecided
from differ.compare.comparison import NamelessChange
from differ.paths import Edge, is_external
from differ.report import notes as public
from differ.report.change_tree import ChangeTree, cost_words, lines_words
from differ.report.diff_json import render as render_json
from differ.report.findings import FIXES, fix_for
from differ.report.formats import csv, dot, markdown, mermaid, svg, text
from differ.report.marks import filter_note
from differ.report.options import ReportOptions
from differ.report.outline import (
    Code,
    Component,
    Fold,
    FormatTable,
    Item,
    Node,
    Outline,
    Quiet,
    Section,
    Sign,
    Tone,
    chain,
    first,
    first_few,
    via_outline,
)
from differ.report.phrases import (
    changed_conditions,
    condition,
    configurations_line,
    coverage_of,
    departed,
    has_units,
    nameless_words,
    origin_of,
    unseen_lines,
    where,
)
from differ.report.titles import subject_of
from differ.rules.acyclic import ClosedCycle
from differ.rules.no_private_includes import PrivateInclude
from differ.wording import count


def outline(impact: Impact, options: ReportOptions) -> Outline:
    diff = impact.diff
    notes = impact.notes
    changes = ChangeTree(impact, options)
    breakage = [public.gone_section(notes, options, 5), public.dangling_section(notes, options, 3)]
    cycles = _cycles(diff, options)
    is_brief = not options.is_page
    edits, dependencies = [changes.moves(), *changes.edits()], _dependencies(impact, options)
    sections = [
        *([*breakage, cycles] if is_breaking(impact) else [cycles, *breakage]),
        public.losses_section(notes, options, 2, is_brief),
        public.conditional_losses_section(notes, options, 2, is_brief),
        public.third_party_section(notes, options, 2),
        _needy_headers(notes, options),
        Section(
            "Public headers that newly include private ones",
            first(
                notes.new_leaks,
                3,
                options,
                lambda e: Item([*chain(e), *condition(diff.condition_of(e, "new"))], "+"),
            ),
            tone="caution",
            remedy=fix_for(PrivateInclude, has_units(diff.new)),
        ),
        changes.summary(),
        _heavier(impact, changes, options),
        _weight(impact, options),
        *([*edits, dependencies] if changes.is_small else [dependencies, *edits]),
        changed_conditions(diff, options),
        Section("Headers without a name", first(diff.nameless, 10, options, _nameless)),
        changes.files("New files", "+", diff.files.added),
        changes.files(f"Files that are {departed(diff)}", "-", diff.files.removed),
        Section(
            "Retargeted",
            first(diff.edges.retargeted, 5, options, _retarget),
            "the #include is unchanged, and resolves elsewhere",
        ),
        Section(
            "Reached",
            first(diff.reach, 10, options, lambda change: _reach(change, options)),
            "boxes that came or went in a map; not edges, and a large map omits far boxes",
        ),
        _undecided(diff.edges.undecided, options),
    ]
    footer = [_origins(diff), *unseen_lines(diff)]
    footer += [] if options.is_page else _next_steps(impact, changes)
    return Outline(
        subject_of(diff.old, diff.new),
        *verdict(impact),
        [
            *_filtered(diff),
            *counts(diff),
            *_all_clear(impact),
            *configurations_line(diff.platforms),
        ],
        notes.warnings,
        sections,
        footer,
    )


def is_breaking(impact: Impact) -> bool:
    """Tells whether the release is sure to break some of its users."""
    breakage = public.public_verdict(impact.notes)
    return breakage is not None and breakage[1] == "danger"


def verdict(impact: Impact) -> tuple[str, Tone]:
    diff = impact.diff
    breakage = public.public_verdict(impact.notes)
    if breakage and breakage[1] == "danger":
        return breakage
    if diff.cycles.new:
        return f"NEW CYCLE: {count(len(diff.cycles.new), 'new include cycle')}", "danger"
    if diff.cycles.grown:
        return f"CYCLE GROWN: {count(len(diff.cycles.grown), 'include cycle')} grew", "danger"
    if breakage and not impact.notes.is_empty:
        return breakage
    if diff.changed or diff.edges.retargeted:
        return "Changed", "plain"
    if diff.platforms.has_conditions and impact.notes.new_third_party:
        return "No line changed, but other lines are active", "caution"
    if diff.reach or diff.edges.undecided:
        return "No proven change to an edge", "caution"
    return "No changes" + " within the filter" * bool(diff.paths), "good"


def _filtered(diff: Diff) -> list[str]:
    if not diff.paths:
        return []
    whole, shown = (
        diff.unfiltered.only(lambda *ends: not any(n in diff.ignored for n in ends)),
        diff.edges,
    )
    hidden = len(whole.added) + len(whole.removed) - len(shown.added) - len(shown.removed)
    return [
        f"{filter_note(diff)}, which leaves out {count(hidden, 'changed edge')}. "
        "Public headers are judged without the filter."
    ]


def counts(diff: Diff) -> list[str]:
    edges = diff.edges
    files = diff.files
    if not (diff.changed or edges.retargeted or edges.undecided):
        return []
    said = f"{count(len(edges.added), 'edge')} added, {len(edges.removed):,} removed"
    said += f", {len(edges.retargeted):,} retargeted" if edges.retargeted else ""
    said += f", {len(edges.conditions):,} under another #if" if edges.conditions else ""
    said += f", {len(edges.undecided):,} undecided"
    following = diff.following_moves
    if more := len(following.added) + len(following.removed):
        said += f", besides {count(more, 'that follows', 'that follow')} a move"
    lines = [f"{said}."]
    kinds: dict[str, Sized] = {
        "new": files.added,
        departed(diff): files.removed,
        "moved": files.moved,
    }
    if listed := [f"{len(paths):,} {what}" for what, paths in kinds.items() if paths]:
        lines.append(f"Files: {', '.join(listed)}.")
    if diff.nameless:
        lines.append(f"Nameless includes changed in {count(len(diff.nameless), 'file')}.")
    return lines


def _all_clear(impact: Impact) -> list[str]:
    """Says what did not go wrong, where the input is enough to say so."""
    diff = impact.diff
    notes = impact.notes
    if not diff.changed or diff.edges.undecided:
        return []
    is_clear = not diff.cycles.conditions and rules_out_new_cycles(diff.comparison.all_lines)
    said = ["No new cycle."] if is_clear else []
    if notes.public and notes.rules_out_new_leaks:
        known = f" ({len(notes.leaks):,} known)" if notes.leaks else ""
        said.append(f"No public header newly includes a private one{known}.")
    return [" ".join(said)] if said else []


def _needy_headers(notes: Notes, options: ReportOptions) -> Section:
    def show(header: NewHeader) -> Item:
        return Item([Node(header.file), " needs ", *first_few(header.needs, 3)], "+")

    needy = [header for header in Advice(notes).new_headers if header.needs]
    return Section(
        "New headers that need other libraries",
        first(needy, 2, options, show),
        tone="caution",
        remedy="Tell users, who need those libraries to include them.",
    )


def _cycles(diff: Diff, options: ReportOptions) -> Section:
    rows = {tuple(row.files): row for row in diff.cycles.conditions}

    def closed(members: list[str], what: str) -> Item:
        row = rows[tuple(members)]
        way = row.chain
        parts = chain(way)
        if len(way) > 12 and not options.everything:
            middle = Fold(" -> ...", [" -> ", *chain(way[6:-2])])
            parts = [*chain(way[:6]), middle, " -> ", *chain(way[-2:])]
        parts += where(row.when, row.configurations)
        return Item([f"{what}, {count(len(members), 'file')}: ", *parts], "!")

    cycles = diff.cycles
    items = [
        *first(cycles.new, 5, options, lambda members: closed(members, "new")),
        *first(cycles.grown, 5, options, lambda members: closed(members, "grown")),
        *first(
            cycles.gone,
            3,
            options,
            lambda members: Item(["resolved: ", *first_few(members, 4)], "-"),
        ),
    ]
    if cycles.new or cycles.grown:
        return Section("Cycles", items, tone="danger", remedy=FIXES[ClosedCycle])
    return Section("Cycles", items, tone="good")


def _heavier(impact: Impact, changes: ChangeTree, options: ReportOptions) -> Section:
    """Lists the dearest edges of a large diff. A small one has each edge's cost in its tree."""
    diff = impact.diff
    notes = impact.notes
    costs = impact.edit_costs
    heavy = [] if changes.is_small else [edge for edge in costs if len(costs[edge].files) > 1]
    heavy.sort(key=lambda edge: (not notes.is_public(edge.source), -costs[edge].pairs, edge))

    def show(edge: Edge) -> Item:
        cost = costs[edge]
        others = sorted(set(cost.headers) - {edge.target}, key=lambda n: (not is_external(n), n))
        brings = [Quiet("; brings "), *first_few(others, 1)] if others else []
        reach = f"  {cost_words(cost)}"
        if notes.public and (public := sum(map(notes.is_public, cost.files))):
            reach += f", {public:,} public"
        reach += lines_words(impact, edge)
        when = condition(diff.condition_of(edge, "new"))
        return Item([*chain(edge), *when, Quiet(reach), *brings], "+")

    touched = {file for edge in heavy for file in costs[edge].files}
    headers = [path for path in sorted(touched) if path in diff.old.files and notes.is_public(path)]
    detail = ""
    if headers and notes.public and len(diff.new.files) <= BLOCK:  # else too dear for a remark
        before, after = (
            reach_sizes(reach_of(side.proven), headers) for side in (diff.before, diff.after)
        )
        worst = max(headers, key=lambda path: (after[path] - before[path], after[path]))
        if after[worst] > before[worst]:
            detail = f"{worst} reaches {before[worst]:,} -> {after[worst]:,} headers"
    return Section("Heavier", first(heavy, 3, options, show), detail)


def _weight(impact: Impact, options: ReportOptions) -> Section:
    def show(change: WeightChange) -> Item:
        file, old, new = change
        share = [Quiet(f" ({new / old - 1:+.0%})")] if old and abs(new - old) * 100 >= old else []
        return Item(
            [Node(file), f"  {old:,} -> {count(new, 'line')}", *share], "+" if new > old else "-"
        )

    heavier = [change for change in impact.weight_changes if change.new > change.old]
    lighter = [change for change in impact.weight_changes if change.new < change.old]
    items = [*first(heavier, 2, options, show), *first(lighter, 1, options, show)]
    return Section("Weight", items, f"{len(heavier):,} heavier, {len(lighter):,} lighter")


def _dependencies(impact: Impact, options: ReportOptions) -> Section:
    def show(dependency: Dependency) -> Item:
        source, target, added, removed, status = dependency
        signs: dict[str, Sign] = {"new": "+", "gone": "-", "changed": "~"}
        what = {"new": "new dependency", "gone": "no longer depends"}.get(status)
        remark = (
            f"  {what}: {count(added + removed, 'edge')}" if what else f"  +{added:,} -{removed:,}"
        )
        return Item([Component(source), " -> ", Component(target), Quiet(remark)], signs[status])

    ranked = by_importance(impact.dependencies)
    tally = Counter(dependency.status for dependency in ranked)
    if not (options.everything or options.is_page) and len(ranked) == tally["changed"] <= 3:
        ranked = []
    detail = ", ".join(f"{number:,} {status}" for status, number in tally.items())
    return Section("Dependencies between components", first(ranked, 4, options, show), detail)


def _retarget(line: Retarget) -> Item:
    return Item([Node(line.source), ": ", Node(line.old), " => ", Node(line.new)], "~")


def _nameless(change: NamelessChange) -> Item:
    return Item([Node(change.file), nameless_words(change)], "+" if change.change > 0 else "-")


def _reach(change: ReachChange, options: ReportOptions) -> Item:
    gained = first(
        change.gained, 20, options, lambda node: Item(["newly reaches ", Node(node)], "+")
    )
    lost = first(
        change.lost, 20, options, lambda node: Item(["no longer reaches ", Node(node)], "-")
    )
    return Item([Node(change.file)], "", gained + lost)


def _undecided(edges: list[Undecided], options: ReportOptions) -> Section:
    reasons: dict[str, list[Undecided]] = {}
    for edge in edges:
        reasons.setdefault(edge.reason, []).append(edge)

    def show(group: list[Undecided]) -> Item:
        examples = first(
            group,
            2,
            options,
            lambda e: Item([*chain(e[:2]), Quiet(f"  (proven in {e.proven_in})")], "?"),
        )
        return Item([f"{count(len(group), 'edge')}: {group[0].reason}"], "", examples)

    ranked = sorted(reasons.values(), key=lambda group: -len(group))
    return Section(
        "Undecided",
        first(ranked, 4, options, show),
        "one side proves these, and the other cannot say",
    )


def _origins(diff: Diff) -> Item:
    old, new = diff.old, diff.new
    origins = origin_of(old), origin_of(new)
    read = f"{origins[0]} on both sides" if origins[0] == origins[1] else " -> ".join(origins)
    coverages = " -> ".join(dict.fromkeys([coverage_of(old), coverage_of(new)]))
    return Item(
        [
            Quiet(
                f"Read: {read}; {len(old.files):,} -> {count(len(new.files), 'file')}, {coverages}."
            )
        ]
    )


def _next_steps(impact: Impact, changes: ChangeTree) -> list[Item]:
    diff = impact.diff
    notes = impact.notes
    sides = shlex.join([diff.old.name, diff.new.name])
    steps = [f"differ notes {sides}"] if notes.gone or notes.may_break else []
    steps += [] if changes.is_unfolded else [f"differ diff {sides} --all"]
    parts = [part for step in steps for part in (Quiet("  |  "), Code(step))][1:]
    return [Item([Quiet("Next: "), *parts])] if steps and diff.old.name and diff.new.name else []


def _render_html(impact: Impact, options: ReportOptions) -> str:
    from differ.report.formats.html.pages import page

    return page(outline(impact, options.for_page()), impact, options)


DIFF_FORMATS: FormatTable[Impact] = {
    "text": via_outline(outline, text.render),
    "json": render_json,
    "markdown": via_outline(outline, markdown.render),
    "html": _render_html,
    "dot": dot.render_diff,
    "mermaid": mermaid.render_diff,
    "csv": csv.render_diff,
    "svg": via_outline(outline, svg.render),
}
