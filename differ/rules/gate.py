"""Runs the rules on a comparison. Only what the baseline does not have fails."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from differ.compare.comparison import Comparison
from differ.errors import GateError
from differ.model.answers import Doubt
from differ.model.graph import Notice, PathForm
from differ.rules.context import Context
from differ.rules.rule import Rule
from differ.rules.upkeep import upkeep_notices
from differ.rules.vagueness import vague_names
from differ.rules.violation import Severity, Status, UnseenIncludes, Violation
from differ.rules.waivers import Waiver, Waivers

_Judged = tuple[Violation, Waiver | None]


class Policy(NamedTuple):
    """All of the configuration that the gate needs."""

    rules: Sequence[Rule]
    waivers: Sequence[Waiver]
    public: Sequence[str]
    components: Mapping[str, Sequence[str]]
    strict: bool


class Ruling(NamedTuple):
    rule: Rule
    violation: Violation
    severity: Severity
    waiver: Waiver | None


class GateOutcome(NamedTuple):
    rulings: list[Ruling]  # errors first
    upkeep: list[Notice]  # the warnings that fail a strict check


def run_gate(comparison: Comparison, policy: Policy, today: date) -> GateOutcome:
    """Judges the new side by each rule, or raises if no verdict would be sound."""
    waivers = Waivers(policy.waivers, today)
    context = Context(comparison, policy.public, policy.components, waivers)
    _refuse_unsound(context, policy)
    rulings = [ruling for rule in policy.rules for ruling in _rule_on(rule, context, policy.strict)]
    rulings.sort(key=lambda ruling: ruling.severity != "error")
    return GateOutcome(rulings, upkeep_notices(policy.rules, context))


def _rule_on(rule: Rule, context: Context, strict: bool) -> Iterator[Ruling]:
    vague = dict(vague_names(rule, context))
    found = sorted(rule.violations(context), key=lambda v: (v.source, v.target))
    doubted = (_with_doubt(violation, vague, context.comparison) for violation in found)
    for violation, waiver in _condensed([context.waivers.apply(rule.name, v) for v in doubted]):
        is_lenient = violation.status is Status.UNDECIDED and not strict
        yield Ruling(rule, violation, "warning" if is_lenient else rule.severity, waiver)


def _with_doubt(violation: Violation, vague: dict[str, Doubt], comparison: Comparison) -> Violation:
    """Makes a new violation undecided if it rests on a vague name, and finds each one's reason."""
    if violation.status is Status.NEW:
        names = violation.source, violation.target, *violation.chain[:1]
        if doubt := next(filter(None, map(vague.get, names)), None):
            return replace(violation, status=Status.UNDECIDED, doubt=doubt)
    if violation.status is Status.UNDECIDED and violation.target:
        edges = [(violation.source, violation.target), *pairwise(violation.chain)]
        doubts = (comparison.doubt(*edge) or vague.get(edge[1]) for edge in edges)
        return replace(violation, doubt=next(filter(None, doubts), None))
    return violation


def _condensed(judged: list[_Judged]) -> Iterator[_Judged]:
    """Says once for each reason which files are open, but for those with a finding of their own."""
    blamed = {v.source for v, _ in judged if v.target and v.status.is_active}
    unseen: dict[Doubt | None, list[Violation]] = {}
    for violation, waiver in judged:
        if not isinstance(violation.breach, UnseenIncludes) or waiver:
            yield violation, waiver
        elif violation.source not in blamed:
            unseen.setdefault(violation.doubt, []).append(violation)
    for first, *others in unseen.values():
        yield replace(first, breach=UnseenIncludes(tuple(v.source for v in others))), None


def _refuse_unsound(context: Context, policy: Policy) -> None:
    comparison = context.comparison
    if comparison.collapse:
        raise GateError(f"Cannot check. {comparison.collapse.message}")
    matches_paths = (
        bool(comparison.ignored)
        or any(any(rule.globs(context).values()) for rule in policy.rules)
        or any(waiver.source or waiver.target for waiver in policy.waivers)
    )
    if comparison.guess and matches_paths:
        hint = f"Add this under [source] in the configuration: {comparison.guess.setting}"
        if comparison.before.graph.path_form is PathForm.UNSTATED:
            hint = f"The baseline may lack some of its folders, so write it again first. {hint}"
        raise GateError(
            "The rules match paths, and the paths start with the folder that the docs were built "
            "in. A gate does not guess where that ends.",
            hint,
        )
