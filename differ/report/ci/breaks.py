"""What every service is told of a prediction."""

from differ.breaks.finding import Break, Breaks, Lack
from differ.report.ci.annotation import Annotation, Review, RuleText, fingerprint
from differ.report.outline.breaks import cure, explanation, not_judged
from differ.wording import printable, some

_NAME, _PATH = "lost-name", "gone-header"


def review(result: Breaks) -> Review:
    rules = {
        _NAME: RuleText("A name no longer arrives after the upgrade", not_judged(result)),
        _PATH: RuleText("An included header is gone after the upgrade", ""),
    }
    found = [_annotation(each, result) for each in result.findings]
    return Review(found, result.warnings, rules, list(rules), category="differ-breaks/")


def _annotation(finding: Break, result: Breaks) -> Annotation:
    rule = _PATH if finding.lack is Lack.PATH else _NAME
    lead = "" if finding.lack is Lack.PATH else f"{finding.symbol} no longer arrives. "
    details = [f"Fix: {''.join(cure(finding))}", f"Units: {some(finding.units, 5)}"]
    return Annotation(
        rule=rule,
        severity="error" if finding.certainty == "breaks" else "warning",
        message=printable(lead + "".join(explanation(finding, result))),
        details=list(map(printable, details)),
        path=finding.file,
        line=finding.line,
        subject=printable(f"{finding.file}: {finding.symbol}"),
        fingerprint=fingerprint(rule, finding.file, finding.symbol),
    )
