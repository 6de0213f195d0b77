"""`budget`: a cap on how many headers a header reaches, or on how many it gains."""

from collections.abc import Iterator

from differ.analysis.reach import Reach, chain_to, reach_of, reach_sizes, search
from differ.config.gate import Budget
from differ.model.globs import Globs
from differ.model.side import ANY_EXTERNAL, ANYTHING
from differ.rules.context import Context
from differ.rules.finding import Status, Violation


def violations(rule: Budget, context: Context) -> Iterator[Violation]:
    diff = context.diff
    if rule.sources:
        headers = context.files(diff.after.proven, Globs(rule.sources))
    else:
        headers = context.notes(()).headers(diff.new)
    origins = {new: old for old, new in context.moved.items()}
    earlier = {h: origins.get(h, h) for h in headers if origins.get(h, h) in diff.old.files}
    now = reach_sizes(reach_of(diff.after), headers)
    least = most = reach_sizes(reach_of(diff.before), list(earlier.values()))
    unbounded: set[str] = set()
    if context.old_widest is not diff.before.proven:
        widest = Reach(context.old_widest)
        most = reach_sizes(widest, list(earlier.values()))
        # Where neither side names externals, neither count has them.
        names_externals = any(file.names_externals for file in diff.new.files.values())
        open_ended = widest.gather({ANYTHING: 1, ANY_EXTERNAL: int(names_externals)})
        unbounded = {path for path in earlier.values() if open_ended[path]}
    for header in headers:
        old = earlier.get(header)
        message = _excess(rule, header, now[header], None if old is None else least[old])
        if message is None:
            continue
        if old is None:
            status = Status.UNDECIDED if diff.before.cannot_place(header) else Status.NEW
        elif now[header] <= least[old]:
            status = Status.KNOWN
        else:
            is_sure = old not in unbounded and now[header] > most[old]
            is_sure = is_sure and _excess(rule, header, now[header], most[old]) is not None
            status = Status.NEW if is_sure else Status.UNDECIDED
        chain = _growth(context, header, old) if status.is_active else ()
        yield Violation(header, "", status, message, chain)


def _excess(rule: Budget, header: str, now: int, before: int | None) -> str | None:
    reaches = f"{header} reaches {now:,} headers" + (
        "" if before is None else f" ({before:,} before)"
    )
    if rule.max_reach is not None and now > rule.max_reach:
        return f"{reaches}, over its budget of {rule.max_reach:,}"
    if rule.max_growth is not None and before is not None and now - before > rule.max_growth:
        return f"{reaches}, and may grow by {rule.max_growth:,}"
    return None


def _growth(context: Context, header: str, old: str | None) -> tuple[str, ...]:
    """The chain to the nearest header that it did not reach before."""
    before = search(context.diff.before.proven, [old] if old else [])
    had = {header, *(context.moved.get(node, node) for node in before), *before}
    parents = search(context.diff.after.proven, [header], lambda node: node in had)
    for node in parents:
        for target in context.diff.after.proven.get(node, ()):
            if target not in had:
                return (*chain_to(node, parents), target)
    return ()
