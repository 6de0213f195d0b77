"""GitLab's Code Quality report."""

from differ.report.ci.annotation import Review
from differ.report.json.encoding import document


def render(review: Review) -> str:
    """Returns a list with an issue for each annotation."""
    return document(
        [
            {
                "description": annotation.text,
                "check_name": annotation.rule,
                "fingerprint": annotation.fingerprint,
                "severity": "major" if annotation.severity == "error" else "minor",
                "location": {"path": annotation.path, "lines": {"begin": annotation.line}},
            }
            for annotation in review.annotations
        ]
    )
