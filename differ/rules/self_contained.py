from collections.abc import Iterator
from typing import TYPE_CHECKING

from differ.rules.context import Context
from differ.rules.rule import InterfaceRule, Subject
from differ.rules.violation import Breach, Status, Violation

if TYPE_CHECKING:
    from differ.analysis.standalone import Failure, Flaw


class NotSelfContained(Breach, frozen=True):
    """A file lacks names or meets an `#error`, when some public headers are included alone."""

    line: int
    names: tuple[str, ...]
    error: str | None
    add: tuple[str, ...]  # the headers that have the names, as users spell them
    headers: tuple[str, ...]
    standard: str | None  # a later one, in which they compile
    configuration: str  # a declared one, or else empty


class SelfContained(InterfaceRule, frozen=True, tag="self-contained"):
    """A public header that compiled alone still does, and so does a new one."""

    subject = Subject.NAMES

    def violations(self, context: Context) -> Iterator[Violation]:
        from differ.analysis.faults import Faults
        from differ.analysis.releases import releases_of
        from differ.analysis.standalone import Standalone

        interface = context.interface(self.sources)
        releases = releases_of(interface)
        faults = Faults(releases.new.index)
        by_file: dict[str, list[tuple[bool, Flaw, Failure, str]]] = {}
        for platform in context.declared or (None,):
            for failure in Standalone(
                interface, releases, faults, platform, maintainer=True
            ).failures():
                for flaw in () if failure.is_meant_as_a_part else failure.flaws:
                    found = (
                        _is_proven(failure, flaw),
                        flaw,
                        failure,
                        platform.name if platform else "",
                    )
                    by_file.setdefault(flaw.file, []).append(found)
        for path, every in by_file.items():
            own = [each for each in every if each[0]] or every
            flaws = sorted({flaw for _, flaw, _, _ in own}, key=lambda flaw: flaw[:4])
            lines = (interface.spelling(flaw.add) for flaw in flaws if flaw.add)
            breach = NotSelfContained(
                flaws[0].line,
                tuple(dict.fromkeys(flaw.symbol for flaw in flaws if not flaw.error)),
                next((flaw.error for flaw in flaws if flaw.error), None),
                tuple(dict.fromkeys(filter(None, lines))),
                tuple(dict.fromkeys(failure.header for _, _, failure, _ in own)),
                own[0][2].standard,
                own[0][3],
            )
            yield Violation(path, "", Status.NEW if own[0][0] else Status.UNDECIDED, breach)


def _is_proven(failure: "Failure", flaw: "Flaw") -> bool:
    """A project may be built with a later standard, and a new header be a part of its includer."""
    may_be_meant = failure.standard or (failure.is_new and failure.umbrella)
    return flaw.is_sure and bool(flaw.error or not may_be_meant)
