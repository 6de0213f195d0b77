"""Checking a release against a baseline."""

import posixpath
from collections.abc import Mapping
from datetime import date

from msgspec.structs import replace

from differ.analysis.diff import Diff
from differ.api.compare import diff, platforms
from differ.config.places import COMPILER
from differ.config.settings import Config
from differ.cpp.names import have_needs
from differ.doxygen.loader import ProgressCallback
from differ.errors import GateError
from differ.model.graph import Graph
from differ.report.findings import fix, sentence
from differ.report.phrases import has_units
from differ.rules.finding import CheckResult, Finding
from differ.rules.gate import Policy, Ruling, run_gate
from differ.rules.kinds import rules_to_run
from differ.rules.rule import Subject
from differ.rules.self_contained import NotSelfContained
from differ.sources.load import Source


def check(
    source: Graph | Source | None = None,
    against: Graph | Source | None = None,
    config: Config | None = None,
    *,
    strict: bool = False,
    accept_scope: bool = False,
    today: date | None = None,
    progress: ProgressCallback | None = None,
) -> CheckResult:
    """Runs the configured rules. It stores nothing, and raises where it cannot judge."""
    config = config or Config()
    baseline = config.check.baseline if against is None else against
    if baseline is None:
        raise GateError(
            "There is no baseline to check against.",
            "Pass --against, or set check.baseline. To make one from the last release: "
            "differ show SOURCE --format json --output snapshots/baseline.json",
        )
    if against is None and str(baseline).startswith(COMPILER):
        raise GateError(
            "check.baseline names a compiler, and differ runs no program that a file names.",
            "Pass it to --against.",
        )
    rules, _ = rules_to_run(config.rules, config.check.defaults, bool(config.source.public))
    is_asked_for = any(rule.subject is Subject.NAMES for rule in config.rules)
    is_default = any(rule.subject is Subject.NAMES for rule in rules)
    names = is_asked_for or (None if is_default else False)
    changes = diff(
        baseline, source, config, accept_scope=accept_scope, progress=progress, names=names
    )
    if is_asked_for and not _has_needs(changes):
        raise GateError(
            "A self-contained rule needs to know what each header uses, and a side does not say.",
            "Use output with listings, or src:, or write the baseline again with --names.",
        )
    return judge(changes, config, strict=strict, today=today)


def judge(
    changes: Diff, config: Config, *, strict: bool = False, today: date | None = None
) -> CheckResult:
    """Runs the configured rules on a diff that is already made."""
    has_public, has_names = bool(config.source.public), _has_needs(changes)
    rules, idle = rules_to_run(config.rules, config.check.defaults, has_public, has_names)
    strict = strict or config.check.strict
    policy = Policy(
        rules,
        config.waivers,
        config.source.public,
        config.components,
        strict,
        config.interface.conventions,
    )
    rulings, upkeep, unseen = run_gate(platforms(changes, config), policy, today or date.today())
    facts = changes.new, config.check.repository, has_units(changes.new)
    findings = [_finding(each, *facts) for each in rulings]
    return CheckResult(
        changes,
        rules,
        findings=[finding for finding in findings if finding.status.is_active],
        accepted=[finding for finding in findings if not finding.status.is_active],
        warnings=list(dict.fromkeys([*changes.warnings, *upkeep, *unseen])),
        failing_warnings=upkeep if strict else [],
        idle_rules=idle,
    )


def _has_needs(changes: Diff) -> bool:
    return all(have_needs(graph.names or {}) for graph in (changes.old, changes.new))


def _finding(
    ruling: Ruling, graph: Graph, repository: Mapping[str, str], has_units: bool
) -> Finding:
    judged = ruling.judged
    violation = judged.violation
    breach = violation.breach
    place = (
        breach
        if isinstance(breach, NotSelfContained)
        else graph.line(violation.source, violation.target)
    )
    finding = Finding(
        rule=ruling.rule.name,
        severity=ruling.severity,
        status=violation.status,
        source=violation.source,
        target=violation.target,
        message="",
        why=ruling.rule.why,
        chain=violation.chain,
        path=_repository_path(violation.source, repository),
        line=(place and place.line) or 1,
        has_line=bool(place and place.line),
        is_excused=ruling.is_excused,
        breach=violation.breach,
        waiver=judged.waiver,
        doubt=violation.doubt,
        when=judged.when,
        is_turned_on=judged.is_turned_on,
        configurations=judged.configurations,
    )
    return replace(finding, message="".join(sentence(finding)), fix=fix(finding, has_units))


def _repository_path(path: str, repository: Mapping[str, str]) -> str:
    """Returns a path with the longest mapped run of its leading folders replaced."""
    leading = (p for p in repository if not p or f"{path}/".startswith(f"{p.removesuffix('/')}/"))
    prefix = max(leading, key=len, default=None)
    if prefix is not None:
        path = posixpath.join(repository[prefix], path[len(prefix) :].lstrip("/"))
    return posixpath.normpath(path)
