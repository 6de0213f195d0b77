"""Checking a release against a baseline."""

from datetime import date

from msgspec.structs import replace

from differ.analysis.diff import Diff
from differ.api.compare import diff
from differ.config.settings import Config
from differ.doxygen.progress import ProgressCallback
from differ.errors import GateError
from differ.model.graph import Graph
from differ.rules.finding import CheckResult, Finding
from differ.rules.gate import run_gate
from differ.sources import Source, open_pair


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
    with open_pair(baseline, source, config, progress) as (old, new):
        changes = diff(old.graph, new.graph, config, accept_scope=accept_scope)
        result = judge(changes, config, strict=strict, today=today)
        lines = new.include_lines({finding.source for finding in result.findings})

    def located(finding: Finding) -> Finding:
        include = changes.new.include(finding.source, finding.target)
        if include is None:
            return finding
        line = lines.get(finding.source, {}).get(include.spelling or "") or include.line
        return replace(finding, line=line or 1)

    return replace(result, findings=[located(finding) for finding in result.findings])


def judge(
    changes: Diff, config: Config, *, strict: bool = False, today: date | None = None
) -> CheckResult:
    """Runs the configured rules on a diff that is already made."""
    return run_gate(changes, config, strict=strict, today=today)
