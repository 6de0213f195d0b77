"""Runs the rules on a comparison. Only what the baseline does not have fails."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from differ.analysis.platforms import Platforms
from differ.analysis.spelling import Conventions
from differ.compare.comparison import Comparison
from differ.errors import GateError
from differ.model.graph import PathForm
from differ.notices import IF_FOLDERS_ARE_OWN, Notice
from differ.rules.context import Context
from differ.rules.judging import Judged, RuleRun
from differ.rules.rule import Rule
from differ.rules.upkeep import blind_spots, upkeep_notices
from differ.rules.violation import Severity, Status
from differ.rules.waivers import Waiver, Waivers


class Policy(NamedTuple):
    """All of the configuration that the gate needs."""

    rules: Sequence[Rule]
    waivers: Sequence[Waiver]
    public: Sequence[str]
    components: Mapping[str, Sequence[str]]
    strict: bool
    conventions: Conventions


class Ruling(NamedTuple):
    rule: Rule
    judged: Judged
    severity: Severity
    is_excused: bool  # it would be an error but for its waiver


class GateOutcome(NamedTuple):
    rulings: list[Ruling]  # errors first
    upkeep: list[Notice]  # the warnings that fail a strict check
    blind_spots: list[Notice]


def run_gate(platforms: Platforms, policy: Policy, today: date) -> GateOutcome:
    """Judges the new side by each rule, or raises if no verdict would be sound."""
    waivers = Waivers(policy.waivers, today)

    @cache
    def context_of(comparison: Comparison) -> Context:
        settings = policy.public, policy.components, waivers, policy.conventions
        return Context(comparison, *settings, platforms.declared)

    context = context_of(platforms.comparison)
    _refuse_unsound(context, policy)
    platforms.witnesses.forget_doubts()  # of the diff's own questions, which no rule may ask
    rulings = [
        Ruling(
            rule,
            judged,
            _severity(rule, judged, policy.strict),
            _is_excused(rule, judged, policy.strict),
        )
        for rule in policy.rules
        for judged in RuleRun(rule, platforms, context_of).violations()
    ]
    rulings.sort(key=lambda ruling: ruling.severity != "error")
    upkeep = upkeep_notices(policy.rules, context, platforms)
    return GateOutcome(rulings, upkeep, list(blind_spots(context)))


def _severity(rule: Rule, judged: Judged, is_strict: bool) -> Severity:
    is_open = judged.violation.status is Status.UNDECIDED
    return "warning" if is_open and not is_strict else rule.severity


def _is_excused(rule: Rule, judged: Judged, is_strict: bool) -> bool:
    failing = (Status.NEW, Status.UNDECIDED) if is_strict else (Status.NEW,)
    return rule.severity == "error" and judged.violation.unwaived in failing


def _refuse_unsound(context: Context, policy: Policy) -> None:
    comparison = context.comparison
    if comparison.collapse:
        raise GateError(f"Cannot check. {comparison.collapse.notice().message}")
    matches_paths = (
        bool(comparison.ignored)
        or any(any(rule.globs(context).values()) for rule in policy.rules)
        or any(waiver.source or waiver.target for waiver in policy.waivers)
    )
    if comparison.guess and matches_paths:
        guess = comparison.guess
        lead = f"{IF_FOLDERS_ARE_OWN} Otherwise add" if guess.may_be_own else "Add"
        hint = f"{lead} this under [source] in the configuration: {guess.setting}"
        if comparison.before.graph.path_form is PathForm.UNSTATED:
            hint = f"The baseline may lack some of its folders, so write it again first. {hint}"
        raise GateError(
            "The rules match paths, and the paths start with the folder that the docs were built "
            "in. A check does not guess where that ends.",
            hint,
        )
