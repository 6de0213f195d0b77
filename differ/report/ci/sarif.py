"""SARIF 2.1.0, with the fields and within the limits that GitHub code scanning adds."""

from urllib.parse import quote

from differ.report.ci.annotation import Annotation, Review
from differ.report.json.encoding import document
from differ.wording import count, printable

_MOST_RESULTS = 25_000
_LONGEST_DESCRIPTION = 1_024


def render(review: Review) -> str:
    """Returns a log with one run, whose results are the annotations."""
    from importlib.metadata import version

    found = review.annotations
    notices = [f"{warning.code}: {warning.message}" for warning in review.warnings]
    if len(found) > _MOST_RESULTS:
        notices.append(f"{count(len(found) - _MOST_RESULTS, 'finding')} left out; JSON has all.")
    driver = {
        "name": "differ",
        "version": version("doxygen-differ"),
        "rules": [_rule(name, *texts) for name, texts in review.rules.items()],
    }
    notifications = [{"level": "warning", "message": {"text": printable(text)}} for text in notices]
    run = {
        "tool": {"driver": driver},
        "automationDetails": {"id": review.category},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": list(map(_result, found[:_MOST_RESULTS])),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return document({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _rule(name: str, title: str, why: str) -> dict[str, object]:
    short, full = (printable(text)[:_LONGEST_DESCRIPTION] for text in (title, why or title))
    return {
        "id": name,
        "shortDescription": {"text": short},
        "fullDescription": {"text": full},
        "help": {"text": full},
    }


def _result(annotation: Annotation) -> dict[str, object]:
    line = annotation.line
    location = {
        "artifactLocation": {"uri": quote(annotation.path, errors="backslashreplace")},
        "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2},
    }
    # In a SARIF message, square brackets make a link.
    text = annotation.text.replace("[", "\\[").replace("]", "\\]")
    return {
        "ruleId": annotation.rule,
        "level": annotation.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": location}],
        # GitHub's upload computes primaryLocationLineHash, and warns of any other value there.
        "partialFingerprints": {"differFinding/v1": annotation.fingerprint},
    }
