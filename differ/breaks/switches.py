"""Finds each `#if` of the user's that goes another way because a macro no longer arrives."""

from collections.abc import Iterator

from differ.breaks.finding import Lack, Uncertainty
from differ.breaks.judge import Loss
from differ.cpp.expressions import names_in
from differ.cpp.macros import Place
from differ.cpp.names import Declaration, Kind
from differ.cpp.program import Choice, Line, Setting
from differ.cpp.scan.facts import Scope, Use
from differ.cpp.walk import Walks
from differ.model.release import Release


def turned_tests(walks: Walks, release: Release) -> Iterator[Loss]:
    old, new = walks
    index = release.index
    for piece, (truth, choice, after) in new.tests.items():
        earlier = old.tests.get(piece)
        if earlier is None or earlier.truth == truth or after.is_borrowed:
            continue
        guards = {program.guard for program in old.programs}
        for name in sorted(_macros_in(piece.text, walks) - guards):
            macro = Declaration(Kind.MACRO, name)
            if not index.is_among(macro, earlier.mark.maybe & ~after.maybe) or name.endswith("_H"):
                continue
            is_offered = release.offers(macro, new.dialect)
            is_asked_for = f"defined({name})" in piece.text.replace(
                f"defined {name}", f"defined({name})"
            )
            if _supplies(choice, name) or (is_asked_for and not is_offered):
                continue  # the code is ready to do without it
            definition = old.definitions.get(name) or old.dialect.macros.get(name)
            is_an_error = definition and definition.takes_arguments and not is_asked_for
            use = Use((name,), Place(piece, piece.line), Scope())
            loss = Loss(use, name, Lack.TEST, [macro], not after.is_sure, earlier.mark, after)
            yield loss if is_an_error else loss._replace(doubt=Uncertainty.BRANCH)


def _macros_in(condition: str, walks: Walks) -> set[str]:
    """Returns the names that a condition rests on, through the macros that are still there."""
    names = set(names_in(condition))
    pending = list(names)
    while pending:
        if macro := walks.new.definitions.get(pending.pop()):
            pending += macro.words - names
            names |= macro.words
    return names


def _supplies(choice: Choice, name: str) -> bool:
    """Tells whether a branch gives the macro a default, or a negative test leads to an include."""
    return any(
        (isinstance(action, Setting) and action.name == name)
        or (isinstance(action, Line) and (each.condition or "").startswith("!"))
        for each in choice.alternatives
        for action in each.actions
    )
