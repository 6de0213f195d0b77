"""What every service is told of a check."""

from differ.model.graph import Notice
from differ.report.ci.annotation import Annotation, Review, RuleText, fingerprint
from differ.rules.finding import CheckResult, Finding
from differ.wording import printable

_CONFIGURATION = "differ.toml"  # where a warning about the rules is pinned, as it needs some file


def review(result: CheckResult) -> Review:
    """Returns all that a service should show, so that every failure is explained."""
    found = [*map(_of_finding, result.findings), *map(_of_warning, result.failing_warnings)]
    rules = {
        printable(rule.name): RuleText(f"The {rule.kind} rule {rule.name}", rule.why)
        for rule in result.rules
    }
    upkeep = RuleText("The rules or waivers need upkeep", "")
    texts = rules | {warning.code: upkeep for warning in result.failing_warnings}
    return Review(found, result.warnings, texts, list(rules), result.failing_warnings)


def _of_finding(finding: Finding) -> Annotation:
    details = []
    if len(finding.chain) > 2:
        details.append(f"Chain: {' -> '.join(finding.chain)}")
    if finding.why:
        details.append(f"Why: {finding.why}")
    details += [f"Fix: {finding.fix} Or waive it:", *finding.waiver_text.splitlines()]
    return Annotation(
        rule=printable(finding.rule),
        severity=finding.severity,
        message=printable(finding.message),
        details=list(map(printable, details)),
        path=finding.path,
        line=finding.line,
        subject=printable(" -> ".join(filter(None, (finding.source, finding.target)))),
        fingerprint=fingerprint(finding.rule, finding.source, finding.target),
    )


def _of_warning(warning: Notice) -> Annotation:
    message = printable(warning.message)
    return Annotation(
        rule=warning.code,
        severity="error",
        message=message,
        details=[],
        path=_CONFIGURATION,
        line=1,
        subject=message,
        fingerprint=fingerprint(message),
    )
