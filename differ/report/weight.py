"""What a project's includes weigh, and which to cut."""

from differ.report import release_notes, weight_json
from differ.report.formats import markdown, text
from differ.report.options import ReportOptions
from differ.report.outline import (
    Code,
    FormatTable,
    Item,
    Node,
    Outline,
    Quiet,
    Section,
    first,
    first_few,
    via_outline,
    with_commands,
)
from differ.report.weight_patch import held_back_words, patch_of, stuck_words
from differ.report.weight_patch import render as render_patch
from differ.weight.result import Cut, Root, Weights
from differ.wording import count

_REASONS = {
    "conditional": "it stands under an #if",
    "configuration": "it brings a header that may configure others",
    "cycle": "it is part of a cycle",
    "definition": "it defines what is declared elsewhere",
    "fragment": "it is for a piece such as x.inl, or stands below code",
    "macro": "a macro above steers it",
    "operator": "it brings an operator or an overload",
    "own-header": "the unit's own header",
    "pragma": "a pragma keeps it",
    "registration": "it defines a static object",
    "relied-on": "another file relies on it",
    "repeated": "it is written twice",
    "specialisation": "it brings a specialisation",
    "umbrella": "the header is there to bring it",
    "unread": "it brings a header whose names are unknown",
    "using-directive": "it brings a using-directive",
}


def outline(weights: Weights, options: ReportOptions) -> Outline:
    more = 3 if options.is_page else 1
    width = len(f"{max([weights.roots[0].weight, *(c.saves for c in weights.cuts[:1])]):,}")

    def root(each: Root) -> Item:
        files = [] if each.lines is None else [Quiet(f"  {count(each.files, 'file')}")]
        return Item([f"{each.weight:>{width},}  ", Node(each.file), *files])

    def cut(each: Cut) -> Item:
        said = [Quiet(f"  {count(each.roots, 'root')}"), *usage(each, options)]
        return Item([f"{each.saves:>{width},}  ", *_line(each), *said])

    def unused(each: Cut) -> Item:
        return Item([f"{each.saves:>{width},}  ", *_line(each)])

    unit = weights.unit
    sections = [
        Section("Heaviest roots", first(weights.roots, 3 * more, options, root), f"in {unit}"),
        Section(
            "Best cuts",
            first(weights.cuts, 5 * more, options, cut),
            f"{unit} saved, over all roots",
        ),
        Section(
            "Unused", first(weights.unused or [], 2 * more, options, unused), _cleanup(weights)
        ),
    ]
    said = f"{count(len(weights.roots), 'root')} read {count(weights.total, unit[:-1])} in all."
    said += " A root is a file that is compiled, and a cut takes one #include out."
    footer = [*_patch_remarks(weights, options), *_limits(weights, options)]
    return Outline(
        weights.graph.name, _verdict(weights), "plain", [said], weights.warnings, sections, footer
    )


def _verdict(weights: Weights) -> str:
    if not weights.cuts:
        return "No single cut saves anything"
    best = weights.cuts[0]
    return f"Best cut: {''.join(_line(best))} saves {_share(best.saves, weights)}"


def _share(saves: int, weights: Weights) -> str:
    return f"{count(saves, weights.unit[:-1])} ({saves / max(weights.total, 1):.1%})"


def _line(cut: Cut) -> list[str]:
    return [Node(f"{cut.source}:{cut.line}" if cut.line else cut.source), " -> ", Node(cut.target)]


def usage(cut: Cut, options: ReportOptions) -> list[str]:
    if cut.unused:
        return ["; unused"]
    if cut.uses and cut.reason != "own-header":
        forward = "; a forward declaration would do" * cut.is_forward
        return ["; for ", *first_few(cut.uses, 1), forward]
    return [Quiet(f"; {_REASONS[cut.reason]}")] if cut.reason in _REASONS else []


def _cleanup(weights: Weights) -> str:
    said = count(len(weights.unused or ()), "include")
    if weights.cleanup and (edits := weights.cleanup.edits.values()):
        removed = sum(len(edit.removed) for edit in edits)
        said += (
            f"; the patch takes out {removed:,} and saves {_share(weights.cleanup.saves, weights)}"
        )
    return said


def _patch_remarks(weights: Weights, options: ReportOptions) -> list[Item]:
    cleanup, parts = weights.cleanup, []
    if cleanup and cleanup.originals and not options.is_page:
        parts += [Code("--format patch"), " takes them out. "]
    if cleanup and cleanup.held_back:
        parts += with_commands(held_back_words(cleanup))
    remarks = [Item(parts)] if parts else []
    if cleanup and cleanup.stuck:
        remarks.append(Item([stuck_words(cleanup)]))
    if cleanup and cleanup.notes:
        sections = release_notes.outline(cleanup.notes, options).sections
        remarks += [item for section in sections for item in section.items]
    return remarks


def _limits(weights: Weights, options: ReportOptions) -> list[Item]:
    parts: list[str] = []
    if weights.unit == "files":
        parts.append(Quiet("The input has no counts of lines, so all is in files. "))
    elif unweighed := weights.unweighed:
        parts += [Quiet("Of unknown size, and counted as empty: "), *first_few(unweighed, 2)]
        parts.append(Quiet(". That can inflate a saving; --compiler weighs what it finds. "))
    if open_edges := sum(len(file.possible) for file in weights.graph.files.values()):
        parts.append(Quiet(f"Left out: {count(open_edges, 'include')} that may be inactive; "))
        parts.append(Quiet("--configuration says which macros are set. "))
    if weights.unused is None:
        parts.append(Quiet("Unused includes were not looked for."))
    return [Item(parts)] if parts else []


def _render_html(weights: Weights, options: ReportOptions) -> str:
    from differ.report.formats.html.pages import weight_page
    from differ.report.weight_picture import flames

    has_patch = weights.cleanup and weights.cleanup.originals
    patch = patch_of(weights, options)._replace(left=[]) if has_patch else None
    said = {cut[:2]: "".join(usage(cut, options)).removeprefix("; ") for cut in weights.cuts}
    return weight_page(outline(weights, options.for_page()), options, flames(weights, said), patch)


WEIGHT_FORMATS: FormatTable[Weights] = {
    "text": via_outline(outline, text.render),
    "json": weight_json.render,
    "markdown": via_outline(outline, markdown.render),
    "html": _render_html,
    "patch": render_patch,
}
