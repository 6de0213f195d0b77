"""What a header takes from other files, as its names store it."""

from typing import NamedTuple

from differ.cpp.directives import INCLUDES, Directive
from differ.cpp.expressions import macro_name
from differ.cpp.lexer import Piece
from differ.cpp.macros import NOWHERE
from differ.cpp.names import NEED
from differ.cpp.scan.facts import Need, Scope, Use

MACRO = "macro"
_DEFERRED = "?"  # before the kind of a need in a template


class HeaderNeed(NamedTuple):
    """The first use of a name that the header does not declare."""

    line: int
    kind: str  # `MACRO`, or that of a `Need`; after "call" may come the number of arguments
    namespace: str  # from which it is looked up
    name: str  # as written

    @classmethod
    def of(cls, use: Use) -> "HeaderNeed":
        is_counted = use.need is Need.CALL and use.arguments is not None
        kind = use.need.name.lower() + str(use.arguments) * is_counted
        kind = _DEFERRED * bool(use.scope.parameters) + kind
        return cls(use.place.line, kind, use.scope.namespace, "::".join(use.parts))

    @classmethod
    def read(cls, text: str) -> "HeaderNeed":
        line, kind, namespace, name = [*text.split(" "), "", "", ""][:4]
        return cls(int(line) if line.isdecimal() else 1, kind, namespace.strip(":"), name)

    @property
    def step(self) -> Directive:
        return Directive(NEED, f"{self.line} {self.kind} {self.namespace or '::'} {self.name}")

    @property
    def is_deferred(self) -> bool:
        """Whether it is in a template, where only an instance needs a type's definition."""
        return self.kind.startswith(_DEFERRED)

    @property
    def use(self) -> Use:
        kind = self.kind.rstrip("0123456789")
        arguments = int(self.kind[len(kind) :]) if kind != self.kind else None
        need = Need.__members__.get(kind.lstrip(_DEFERRED).upper(), Need.NAME)
        place, scope = NOWHERE._replace(line=self.line), Scope(namespace=self.namespace)
        return Use(tuple(self.name.split("::")), place, scope, need, arguments)


def need_of_include(piece: Piece) -> HeaderNeed | None:
    """Returns the macro that names the header of an `#include`, if one does."""
    is_computed = piece.name in INCLUDES and piece.text[:1].isalpha()
    return HeaderNeed(piece.line, MACRO, "", macro_name(piece.text)) if is_computed else None
