"""Runs the rules on a diff. Only what the baseline does not have fails."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from typing import Any

from differ.analysis.diff import Diff
from differ.config import gate as kinds
from differ.config.gate import Rule, Severity, default_rules
from differ.config.settings import Config
from differ.errors import GateError
from differ.model.globs import Globs
from differ.model.graph import Notice
from differ.rules import (
    acyclic,
    allowed,
    budget,
    forbidden,
    keeps_includes,
    keeps_paths,
    layers,
    no_new_externals,
)
from differ.rules.context import Context
from differ.rules.finding import CheckResult, Finding, Status, Violation
from differ.rules.waivers import Waivers

_KINDS: dict[type[Rule], Callable[[Any, Context], Iterable[Violation]]] = {
    kinds.Forbidden: forbidden.violations,
    kinds.Allowed: allowed.violations,
    kinds.Layers: layers.violations,
    kinds.Acyclic: acyclic.violations,
    kinds.KeepsPaths: keeps_paths.violations,
    kinds.KeepsIncludes: keeps_includes.violations,
    kinds.NoNewExternals: no_new_externals.violations,
    kinds.Budget: budget.violations,
}


def run_gate(
    diff: Diff, config: Config, *, strict: bool = False, today: date | None = None
) -> CheckResult:
    strict = strict or config.check.strict
    rules: list[Rule] = list(config.rules or default_rules(bool(config.source.public)))
    context = Context(diff, config.source.public, config.components)
    _refuse_unsound(diff, config, rules, context)
    waivers = Waivers(config.waivers, today or date.today())
    context.is_waived = waivers.is_waived
    findings = [
        _finding(rule, waivers.apply(rule.name, violation), strict, config.check.repository)
        for rule in rules
        for violation in sorted(
            _KINDS[type(rule)](rule, context), key=lambda v: (v.source, v.target)
        )
    ]
    findings.sort(key=lambda finding: finding.severity != "error")
    upkeep = [*waivers.stale(), *(n for rule in rules for n in _empty_globs(rule, context))]
    return CheckResult(
        diff,
        rules,
        [finding for finding in findings if finding.status.is_active],
        [finding for finding in findings if not finding.status.is_active],
        [*diff.warnings, *upkeep],
        upkeep if strict else [],
    )


def _refuse_unsound(diff: Diff, config: Config, rules: list[Rule], context: Context) -> None:
    if diff.collapsed:
        raise GateError(f"Cannot check. {diff.warnings[0].message}")
    uses_paths = config.source.ignore or any(_globs(rule, context) for rule in rules)
    if diff.guess and (uses_paths or any(w.source or w.target for w in config.waivers)):
        raise GateError(
            "The rules match paths, and the paths start with the folder that the docs were built "
            "in. A gate does not guess where that ends.",
            f"Add this under [source] in the configuration: {diff.guess.setting}",
        )


def _globs(rule: Rule, context: Context) -> dict[str, Globs]:
    """Each list of globs that the rule depends on, by what the configuration calls it."""
    if isinstance(rule, kinds.Layers):
        return {f"layer {name}": globs for name, globs in layers.layer_globs(rule, context).items()}
    lists = {"from": getattr(rule, "sources", ()), "to": getattr(rule, "targets", ())}
    if isinstance(rule, kinds.Acyclic):
        if rule.level == "components":
            lists["components"] = [p for globs in context.named_components.values() for p in globs]
    elif not lists["from"]:
        lists["source.public"] = context.public
    return {key: Globs(patterns) for key, patterns in lists.items() if patterns}


def _empty_globs(rule: Rule, context: Context) -> Iterator[Notice]:
    paths = context.diff.old.files.keys() | context.diff.new.files.keys()
    for key, globs in _globs(rule, context).items():
        # To forbid an external that nobody includes is the point of such a rule.
        if not globs.names_externals and not any(path in globs for path in paths):
            message = (
                f"In the rule {rule.name}, {key} ({', '.join(globs.patterns)}) matches no file. "
                f"Paths look like {min(paths, default='nothing')}."
            )
            yield Notice("empty-rule", message)


def _finding(
    rule: Rule, violation: Violation, strict: bool, repository: Mapping[str, str]
) -> Finding:
    severity: Severity = rule.severity
    message = violation.message
    if violation.status is Status.UNDECIDED:
        severity = rule.severity if strict else "warning"
        message = f"Undecided, since the input leaves an edge open: {message}"
    source = violation.source
    prefix = max((p for p in repository if source.startswith(p)), key=len, default=None)
    path = (
        source
        if prefix is None
        else posixpath.join(repository[prefix], source[len(prefix) :].lstrip("/"))
    )
    return Finding(
        rule.name,
        severity,
        violation.status,
        source,
        violation.target,
        message,
        rule.why,
        violation.chain,
        posixpath.normpath(path),
    )
