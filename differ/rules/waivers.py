"""Matches waivers with violations."""

from collections.abc import Iterator, Sequence
from datetime import date

from msgspec.structs import replace

from differ.config.gate import Waiver
from differ.model.globs import Globs
from differ.model.graph import Notice
from differ.rules.finding import Status, Violation


class Waivers:
    def __init__(self, waivers: Sequence[Waiver], today: date) -> None:
        self._today = today
        self._globs = {
            w: (Globs(filter(None, [w.source])), Globs(filter(None, [w.target]))) for w in waivers
        }
        self._used: set[Waiver] = set()

    def _matching(self, rule: str, source: str, target: str) -> Iterator[Waiver]:
        for waiver, (sources, targets) in self._globs.items():
            is_source = waiver.rule == rule and (not sources or source in sources)
            if is_source and (not targets or (target and target in targets)):
                yield waiver

    def _holds(self, waiver: Waiver) -> bool:
        return waiver.expires is None or self._today <= waiver.expires

    def is_waived(self, rule: str, source: str, target: str) -> bool:
        return any(map(self._holds, self._matching(rule, source, target)))

    def apply(self, rule: str, violation: Violation) -> Violation:
        pairs = [(violation.source, violation.target), *violation.aliases]
        matching = [waiver for pair in pairs for waiver in self._matching(rule, *pair)]
        if not matching:
            return violation
        self._used.update(matching)
        waiver = max(matching, key=lambda waiver: waiver.expires or date.max)
        if self._holds(waiver):
            return replace(
                violation,
                status=Status.WAIVED,
                message=f"{violation.message} (waived: {waiver.reason})",
            )
        status = Status.UNDECIDED if violation.status is Status.UNDECIDED else Status.EXPIRED
        return replace(
            violation,
            status=status,
            message=f"{violation.message}; its waiver expired on {waiver.expires}",
        )

    def stale(self) -> Iterator[Notice]:
        for waiver in self._globs:
            if waiver not in self._used:
                pair = f"{waiver.source or '*'} -> {waiver.target or '*'}"
                message = f"The waiver of {waiver.rule} for {pair} matches no violation. Remove it."
                yield Notice("stale-waiver", message)
