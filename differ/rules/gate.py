"""Runs the rules on a comparison. Only what the baseline does not have fails."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from differ.compare.comparison import Comparison
from differ.errors import GateError
from differ.model.globs import Globs
from differ.model.graph import Notice, PathForm
from differ.rules.context import Context
from differ.rules.rule import Rule
from differ.rules.violation import Severity, Status, UnseenIncludes, Violation
from differ.rules.waivers import Waiver, Waivers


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
    upkeep = [
        *map(_stale_waiver, waivers.unused()),
        *(notice for rule in policy.rules for notice in _empty_globs(rule, context)),
        *_unlisted_files(comparison),
    ]
    return GateOutcome(rulings, upkeep)


def _rule_on(rule: Rule, context: Context, strict: bool) -> Iterator[Ruling]:
    found = sorted(rule.violations(context), key=lambda v: (v.source, v.target))
    judged = [context.waivers.apply(rule.name, violation) for violation in found]
    blamed = {v.source for v, _ in judged if v.target and v.status.is_active}
    for violation, waiver in judged:
        if isinstance(violation.breach, UnseenIncludes) and violation.source in blamed:
            continue  # the file has a finding that says more
        is_lenient = violation.status is Status.UNDECIDED and not strict
        yield Ruling(rule, violation, "warning" if is_lenient else rule.severity, waiver)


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


def _stale_waiver(waiver: Waiver) -> Notice:
    pair = f"{waiver.source or '*'} -> {waiver.target or '*'}"
    message = f"The waiver of {waiver.rule} for {pair} matches no violation. Remove it."
    return Notice("stale-waiver", message)


def _empty_globs(rule: Rule, context: Context) -> Iterator[Notice]:
    paths = [*context.comparison.before.graph.files, *context.comparison.after.graph.files]
    for key, patterns in rule.globs(context).items():
        globs = Globs(patterns)
        # To forbid an external that nobody includes is the point of such a rule.
        if globs and not globs.names_externals and not any(path in globs for path in paths):
            message = (
                f"In the rule {rule.name}, {key} ({', '.join(patterns)}) matches no file. "
                f"Paths look like {min(paths, default='nothing')}."
            )
            yield Notice("empty-rule", message)


def _unlisted_files(comparison: Comparison) -> Iterator[Notice]:
    for side in (comparison.before, comparison.after):
        if side.may_hide_files and not comparison.other(side).may_hide_files:
            yield Notice(
                "unlisted-files",
                f"The {side.label} side may not list every file, so a file that only it has can "
                "break a rule unseen. Give its whole site, or its XML.",
            )
