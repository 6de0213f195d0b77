"""Waivers, and the violations that they name."""

from collections.abc import Iterator, Sequence
from datetime import date

from msgspec.structs import replace

from differ.encoding import toml
from differ.model.globs import Globs, exact_glob
from differ.rules.violation import Status, Violation
from differ.tables import ConfigTable, Glob, Mistake, Name, RawTable, text_at

_PLACEHOLDER = "Say why."


class Waiver(ConfigTable, frozen=True):
    """Lets a rule's violations between `source` and `target` pass, through the day it expires."""

    rule: Name
    reason: Name
    source: Glob | None = None
    target: Glob | None = None
    expires: date | None = None

    @classmethod
    def problems(cls, table: RawTable) -> Iterator[Mistake]:
        if text_at(table, "reason").strip(". ").lower() == _PLACEHOLDER.strip(".").lower():
            yield Mistake("reason", "is still the placeholder; say why the violation may stay")


class Waivers:
    """Matches waivers with violations, and remembers which of them were used."""

    def __init__(self, waivers: Sequence[Waiver], today: date) -> None:
        self._today = today
        self._globs = {
            w: (Globs(filter(None, [w.source])), Globs(filter(None, [w.target]))) for w in waivers
        }
        self._used: set[Waiver] = set()

    def has_any(self, rule: str) -> bool:
        return any(waiver.rule == rule for waiver in self._globs)

    def excuses(self, rule: str, source: str, target: str) -> bool:
        """Tells whether a waiver that still holds names the pair."""
        return any(map(self._holds, self._naming(rule, source, target)))

    def apply(self, rule: str, violation: Violation) -> tuple[Violation, Waiver | None]:
        """Returns the violation with the status that its longest waiver gives it, if it has one."""
        if not self.has_any(rule):
            return violation, None
        pairs = [(violation.source, violation.target), *violation.aliases]
        naming = [waiver for pair in pairs for waiver in self._naming(rule, *pair)]
        if not naming:
            return violation, None
        self._used.update(naming)
        waiver = max(naming, key=lambda waiver: waiver.expires or date.max)
        if self._holds(waiver):
            return replace(violation, status=Status.WAIVED, unwaived=violation.status), waiver
        if violation.status is Status.UNDECIDED:
            return violation, waiver
        return replace(violation, status=Status.EXPIRED), waiver

    def unused(self) -> list[Waiver]:
        return [waiver for waiver in self._globs if waiver not in self._used]

    def _naming(self, rule: str, source: str, target: str) -> Iterator[Waiver]:
        for waiver, (sources, targets) in self._globs.items():
            names_source = waiver.rule == rule and (not sources or source in sources)
            if names_source and (not targets or (target and target in targets)):
                yield waiver

    def _holds(self, waiver: Waiver) -> bool:
        return waiver.expires is None or self._today <= waiver.expires


def waiver_text(rule: str, source: str, target: str) -> str:
    """Returns a `[[waiver]]` that names one violation and no other."""
    values = {"rule": rule, "source": exact_glob(source), "target": target and exact_glob(target)}
    lines = [f"{key} = {toml(value)}" for key, value in values.items() if value]
    return "\n".join(["[[waiver]]", *lines, f"reason = {toml(_PLACEHOLDER)}"])
