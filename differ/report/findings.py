"""What each kind of finding says, and what to do about it.

Paths stay parts of their own, for formats to mark.
"""

from functools import singledispatch

from differ.model.answers import Doubt
from differ.paths import bare, is_fragment
from differ.report.outline import Code, Node, first_few
from differ.report.phrases import standard_named, where
from differ.rules.acyclic import ClosedCycle
from differ.rules.budget import OverBudget, OverGrowth
from differ.rules.finding import Finding
from differ.rules.forbidden import ForbiddenInclude
from differ.rules.keeps_includes import LostIncludes
from differ.rules.keeps_paths import PathGone, PathMoved, PathUnlisted
from differ.rules.layers import UpwardInclude
from differ.rules.no_dangling_includes import (
    BackslashInInclude,
    DanglingInclude,
    MisplacedInclude,
    UnbalancedIf,
    UnknownInclude,
)
from differ.rules.no_new_externals import GainedExternals
from differ.rules.no_private_includes import PrivateInclude
from differ.rules.self_contained import NotSelfContained
from differ.rules.violation import Breach, Status, UnseenIncludes
from differ.wording import count

_NAMED = 3  # headers in a message, before "and 5 more"
_MEND = "Mend the #include. If that header is generated, add it to interface.own."
FIXES: dict[type[Breach], str] = {
    ClosedCycle: "Use a forward declaration, or move what both need into a header of its own.",
    OverBudget: "Include less there, with forward declarations, or raise the cap.",
    LostIncludes: "Keep the #include, or tell users to add it. For the lines, run differ notes.",
    PathGone: "Put the header back, or announce its removal and waive this.",
    PathMoved: "Leave a header at the old path that includes the new one.",
    PathUnlisted: "Check that the header is still there, and give the whole output.",
    UpwardInclude: "Move what the lower layer needs down, or use a forward declaration.",
    DanglingInclude: _MEND,
    UnknownInclude: _MEND,
    MisplacedInclude: "Mend the #include, unless the build finds that file.",
    BackslashInInclude: "Write / in its place, which every compiler takes.",
    UnbalancedIf: "Look for a missing #endif, a second #else, or a comment that hides an #if.",
    GainedExternals: "Move it to a source file, or announce it. If it is yours, see interface.own.",
    PrivateInclude: "Include it from a source file, or install it and add it to source.public.",
    NotSelfContained: "Include what it uses. If users must not include it alone, make it private.",
    UnseenIncludes: "Give differ the XML output, or the sources, for both sides.",
    Breach: "Remove the #include, or move it to a file that may have it.",
}
_FIXES_FOR_HEADERS_ALONE: dict[type[Breach], str] = {
    GainedExternals: "Move it to a header of its own that users may leave out, or announce it. "
    "If it is yours, see interface.own.",
    PrivateInclude: "Install that header and add it to source.public, or do without it.",
}


def fix_for(kind: type[Breach], has_units: bool) -> str:
    """`has_units` says that the input has a source file, to which an include could move."""
    fixes = FIXES if has_units else FIXES | _FIXES_FOR_HEADERS_ALONE
    return next(text for each, text in fixes.items() if issubclass(kind, each))


def sentence(finding: Finding) -> list[str]:
    """Returns the parts of a finding's message."""
    parts = [*_words(finding.breach, finding), *where(finding.when, finding.configurations)]
    if finding.is_turned_on:
        parts.append("; a changed #if or #define turns that on where it was off")
    if finding.waiver and finding.status is Status.WAIVED:
        parts.append(f" (waived: {finding.waiver.reason})")
    elif finding.waiver:
        parts.append(f"; its waiver expired on {finding.waiver.expires}")
    if finding.status is Status.UNDECIDED:
        is_edge = _hangs_on_an_edge(finding.breach)
        parts.insert(0, f"Undecided{', since the input leaves an edge open' * is_edge}: ")
        parts += [f" ({finding.doubt})"] if finding.doubt else []
    return parts


def _hangs_on_an_edge(breach: Breach) -> bool:
    if isinstance(breach, OverBudget):
        return not breach.unweighed
    return not isinstance(
        breach, DanglingInclude | UnknownInclude | MisplacedInclude | NotSelfContained
    )


def _edge(finding: Finding, verb: str = "includes") -> list[str]:
    return [Node(finding.source), f" {verb} ", Node(finding.target)]


def _some(nodes: tuple[str, ...]) -> list[str]:
    return first_few(nodes, _NAMED)


@singledispatch
def _words(breach: Breach, finding: Finding) -> list[str]:
    return [*_edge(finding), ", which is not allowed"]


@_words.register
def _unseen(breach: UnseenIncludes, finding: Finding) -> list[str]:
    files = _some((finding.source, *breach.other_files))
    return [*files, " may have includes that break the rule"]


@_words.register
def _forbidden(breach: ForbiddenInclude, finding: Finding) -> list[str]:
    if len(finding.chain) <= 2:
        return _edge(finding)
    return [*_edge(finding), ", and ", Node(finding.chain[0]), " reaches it that way"]


@_words.register
def _upward(breach: UpwardInclude, finding: Finding) -> list[str]:
    return [*_edge(finding), f", from {breach.lower} up to {breach.higher}"]


@_words.register
def _cycle(breach: ClosedCycle, finding: Finding) -> list[str]:
    size = count(breach.length, "component" if breach.level == "components" else "file")
    tangle = (
        f", in a group of {breach.tangle:,} that all reach each other"
        if breach.tangle > breach.length
        else ""
    )
    return [*_edge(finding), f", closing a cycle of {size}{tangle}"]


@_words.register
def _gone(breach: PathGone, finding: Finding) -> list[str]:
    return [
        Node(finding.source),
        f" is gone{' from the docs' * breach.from_docs}, so users who include it may break",
    ]


@_words.register
def _moved(breach: PathMoved, finding: Finding) -> list[str]:
    advice = ["; users must write ", Code(breach.include_line)] if breach.include_line else []
    return [*_edge(finding, "moved to"), " with no forwarding header", *advice]


@_words.register
def _dangling(breach: DanglingInclude, finding: Finding) -> list[str]:
    gone = ", which seems to be gone" if finding.status is Status.UNDECIDED else ", which is gone"
    gone = ", which is gone from the docs" if finding.doubt is Doubt.LEFT_THE_DOCS else gone
    fate = [", which moved to ", Node(breach.moved_to)] if breach.moved_to else [gone]
    return [Node(finding.source), " includes ", Node(breach.file), *fate]


@_words.register
def _not_alone(breach: NotSelfContained, finding: Finding) -> list[str]:
    verb = " may lack " if finding.status is Status.UNDECIDED else " lacks "
    said = [verb, *first_few(breach.names, _NAMED)] if breach.names else []
    said += [" (from ", *_some(breach.add), ")"] if breach.add else []
    said += [", and" * bool(said), " stops with ", Code(f"#error {breach.error}")] * bool(
        breach.error
    )
    alone = ["it"] if breach.headers == (finding.source,) else _some(breach.headers)
    said += [
        " when ",
        *alone,
        " is" if len(breach.headers) == 1 else " are each",
        " included alone",
    ]
    said += [f", unless as {standard_named(breach.standard)}"] if breach.standard else []
    return [
        Node(finding.source),
        *filter(None, said),
        *where(None, [breach.configuration] * bool(breach.configuration)),
    ]


@_words.register
def _unknown(breach: UnknownInclude, finding: Finding) -> list[str]:
    if breach.in_other_case:
        said = " by a name in another letter case, which only some file systems find"
        return [Node(finding.source), " includes ", Node(breach.in_other_case), said]
    if breach.is_quoted:
        line = [Node(finding.source), " includes ", Code(f'"{bare(finding.target)}"')]
        return [*line, ", which is not in the input; it may be generated, or a third party's"]
    if breach.resembles:
        return [*_edge(finding), ", which looks like a misspelling of ", Node(breach.resembles)]
    if finding.status is Status.UNDECIDED:
        return [*_edge(finding), ", which looks like the project's own and is not in the input"]
    return [*_edge(finding), ", and there is no such file"]


@_words.register
def _misplaced(breach: MisplacedInclude, finding: Finding) -> list[str]:
    line = [Node(finding.source), " includes ", Code(breach.spelling)]
    if breach.search_folder is None:
        return [*line, ", which does not lead from there to ", Node(breach.file)]
    needs = [" only with ", Code(breach.search_folder), " on the include path"]
    return [
        *line,
        ", which finds ",
        Node(breach.file),
        *needs,
        "; no line of the baseline needs that",
    ]


@_words.register
def _backslash(breach: BackslashInInclude, finding: Finding) -> list[str]:
    line = [Node(finding.source), " includes ", Code(breach.spelling)]
    return [*line, ", with a backslash that only Windows takes"]


@_words.register
def _unbalanced(breach: UnbalancedIf, finding: Finding) -> list[str]:
    return ["The #if and #endif lines of ", Node(finding.source), " do not balance"]


@_words.register
def _private(breach: PrivateInclude, finding: Finding) -> list[str]:
    is_known = finding.doubt != Doubt.PARTIAL_PATH
    return [*_edge(finding), f", which {'is not' if is_known else 'may not be'} public"]


@_words.register
def _unlisted(breach: PathUnlisted, finding: Finding) -> list[str]:
    return [Node(finding.source), " is not in the new output"]


@_words.register
def _lost(breach: LostIncludes, finding: Finding) -> list[str]:
    headers = count(breach.headers, "public header")
    if finding.status is Status.UNDECIDED:
        lost = f": {headers} may have lost "
        return [*_edge(finding, "may no longer include"), lost, *_some(breach.lost)]
    lost = f", which may break users: {headers} lost "
    return [*_edge(finding, "no longer includes"), lost, *_some(breach.lost)]


@_words.register
def _gained(breach: GainedExternals, finding: Finding) -> list[str]:
    headers = count(breach.headers, "public header")
    if finding.status is Status.UNDECIDED:
        gained = f": {headers} may have gained "
        return [*_edge(finding, "may newly include"), gained, *_some(breach.gained)]
    kind = f"the platform's header{'s' * (len(breach.gained) > 1)} " * breach.are_platforms
    return [*_edge(finding, "now includes"), f": {headers} gained {kind}", *_some(breach.gained)]


@_words.register
def _over_budget(breach: OverBudget, finding: Finding) -> list[str]:
    before = "" if breach.reach_before is None else f" ({breach.reach_before:,} before)"
    if isinstance(breach, OverGrowth):
        cap = f"and may grow by {breach.cap:,}"
    elif breach.reach > breach.cap:
        cap = f"over its budget of {breach.cap:,}"
    else:
        cap = f"and perhaps more than its budget of {breach.cap:,}"
    said = [Node(finding.source), f" reaches {count(breach.reach, breach.unit)}{before}, {cap}"]
    if breach.unweighed:
        said += ["; that leaves out ", *_some(breach.unweighed), ", whose size is unknown"]
    return said


def fix(finding: Finding, has_units: bool) -> str:
    is_a_pair = isinstance(finding.breach, ClosedCycle) and len(finding.chain) == 3
    if is_a_pair and any(map(is_fragment, finding.chain)):
        return "If the fragment includes its header only for the sake of editors, waive this."
    return fix_for(type(finding.breach), has_units)
