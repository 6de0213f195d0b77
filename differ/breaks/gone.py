"""Finds the lines that include a header which the new release lacks."""

from collections.abc import Iterator, Sequence

from differ.breaks.finding import Break, Fate, Lack, Uncertainty
from differ.breaks.project import OwnCode
from differ.breaks.upgrade import Toolchain, Upgrade
from differ.cpp.lexer import CODE
from differ.cpp.names import Kind, declarations_in, short_name
from differ.cpp.program import Program
from differ.cpp.walk import Target, Walks


def gone_headers(
    upgrade: Upgrade, toolchain: Toolchain, walks: Walks, own: OwnCode, others: Sequence[Break]
) -> Iterator[Break]:
    """`others` are the unit's other findings."""
    old = upgrade.old.graph.files
    for line, inclusion in walks.new.lines.items():
        before = walks.old.lines.get(line)
        if (
            line not in toolchain.new.gone
            or not (before and line.piece)
            or before.target.node not in old
        ):
            continue
        path = before.target.node
        heir = upgrade.heir(path)
        add = heir and upgrade.line_for(heir, walks.old)
        doubt = None
        if not (heir or path in upgrade.interface.comparison.after.lacked):
            doubt = Uncertainty.UNLISTED
        elif not inclusion.is_sure:
            doubt = Uncertainty.CONDITION
        yield Break(
            inclusion.file,
            line.piece.line,
            f"<{toolchain.new.gone[line]}>",
            "may" if doubt else "breaks",
            add,
            [],
            [],
            Lack.PATH,
            Fate.MOVED if add else Fate.INTERNAL if heir else Fate.REMOVED,
            uncertainty=doubt,
            lines=[line.piece.line],
            held_by=_uncured(before.target, toolchain, others) or _still_named(path, upgrade, own),
        )


def _uncured(header: Target, toolchain: Toolchain, findings: Sequence[Break]) -> str | None:
    """Returns a name that came by a header and has no cure, which only its line shows."""
    uncured = [each for each in findings if not each.add]
    brought = {header.node}
    if uncured and isinstance(header, Program):
        brought.update(toolchain.walk(toolchain.old, header).targets)
    return next((e.symbol for e in uncured if not e.was_in or brought.intersection(e.was_in)), None)


def _still_named(path: str, upgrade: Upgrade, own: OwnCode) -> str | None:
    """Returns a name that went with a header, and that the code still has, if only as a word."""
    names = upgrade.old.names.get(path)
    code = [piece for file in own.files for piece in file.pieces if piece.name == CODE]
    for each in declarations_in(names) if names else ():
        short = short_name(each.name)
        if each.kind is not Kind.MACRO and any(short in piece.words for piece in code):
            kept = upgrade.index.ending_in(short, upgrade.index.everything)
            if not any(upgrade.new.files_with(d) for d in kept) and not own.declares(short):
                return each.name
    return None
