"""The formats in which CI services take findings: SARIF, JUnit, GitLab's and GitHub's."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import quote

from differ.notices import Notice
from differ.report.formats.json import document
from differ.report.outline import FormatTable, Renderer, Result
from differ.rules.violation import Severity
from differ.version import VERSION
from differ.wording import count, printable

_MOST_SARIF_RESULTS = 25_000
_LONGEST_SARIF_DESCRIPTION = 1_024
_MOST_JUNIT_CASES = 10_000  # keeps the file well under GitLab's 30 MB
_MOST_OF_A_LEVEL = 10  # GitHub drops the rest without a word
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


class Annotation(NamedTuple):
    """A finding, or a warning that fails the check, at a line of the repository."""

    rule: str
    severity: Severity
    message: str
    details: list[str]  # the chain and the rule's reason, where there are any
    path: str
    line: int
    subject: str
    fingerprint: str  # stays the same when lines shift

    @property
    def text(self) -> str:
        """Returns the message and the details, a line each."""
        return "\n".join([self.message, *self.details])


class RuleText(NamedTuple):
    title: str
    why: str


class Review(NamedTuple):
    """A result, as the services take it."""

    found: list[Annotation]
    warnings: Sequence[Notice]
    rules: dict[str, RuleText]
    tests: list[str]  # the rules that count as passed unless they have an error
    annotated_warnings: Sequence[Notice] = ()  # those that are among `found`
    category: str = "differ/"  # by which GitHub keeps the results of two commands apart

    @property
    def annotations(self) -> list[Annotation]:
        """Errors come first, since a service shows only so many."""
        return sorted(self.found, key=lambda annotation: annotation.severity != "error")


def fingerprint(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:32]


def ci_formats(review: Callable[[Result], Review]) -> FormatTable[Result]:
    """Returns the services' formats, for a result that can be put as a review."""

    def renderer(render: Callable[[Review], str]) -> Renderer[Result]:
        return lambda result, _: render(review(result))

    services = {"sarif": _sarif, "junit": _junit, "gitlab": _gitlab, "github": _github}
    return {name: renderer(render) for name, render in services.items()}


def _sarif(review: Review) -> str:
    """Returns SARIF 2.1.0, with the fields and within the limits that GitHub's scanning adds."""
    found = review.annotations
    notices = [f"{warning.code}: {warning.message}" for warning in review.warnings]
    if len(found) > _MOST_SARIF_RESULTS:
        notices.append(
            f"{count(len(found) - _MOST_SARIF_RESULTS, 'finding')} left out; JSON has all."
        )
    driver = {
        "name": "differ",
        "version": VERSION,
        "rules": [_sarif_rule(name, *texts) for name, texts in review.rules.items()],
    }
    notifications = [{"level": "warning", "message": {"text": printable(text)}} for text in notices]
    run = {
        "tool": {"driver": driver},
        "automationDetails": {"id": review.category},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": list(map(_sarif_result, found[:_MOST_SARIF_RESULTS])),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return document({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _sarif_rule(name: str, title: str, why: str) -> dict[str, object]:
    short, full = (printable(text)[:_LONGEST_SARIF_DESCRIPTION] for text in (title, why or title))
    return {
        "id": name,
        "shortDescription": {"text": short},
        "fullDescription": {"text": full},
        "help": {"text": full},
    }


def _sarif_result(annotation: Annotation) -> dict[str, object]:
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


def _junit(review: Review) -> str:
    """Returns JUnit XML: a failed test for each error, and a passed one for each rule without."""
    from lxml import etree

    found = review.annotations
    suite = etree.Element("testsuite", name="differ", errors="0", skipped="0", time="0")
    for annotation in found[:_MOST_JUNIT_CASES]:
        case = etree.SubElement(
            suite,
            "testcase",
            classname=f"differ.{annotation.rule}",
            name=annotation.subject,
            time="0",
        )
        text = f"{printable(annotation.path)}:{annotation.line}: {annotation.text}"
        if annotation.severity == "error":
            failure = etree.SubElement(
                case, "failure", message=annotation.message, type=annotation.rule
            )
            failure.text = text
        else:
            etree.SubElement(case, "system-out").text = f"warning: {text}"
    failed = {annotation.rule for annotation in found if annotation.severity == "error"}
    for name in review.tests:
        if name not in failed:
            etree.SubElement(suite, "testcase", classname=f"differ.{name}", name=name, time="0")
    suite.set("tests", str(len(suite)))
    suite.set("failures", str(len(suite.findall("testcase/failure"))))
    notices = [printable(f"{warning.code}: {warning.message}") for warning in review.warnings]
    if len(found) > _MOST_JUNIT_CASES:
        notices.append(
            f"{count(len(found) - _MOST_JUNIT_CASES, 'finding')} left out; JSON has all."
        )
    if notices:
        etree.SubElement(suite, "system-out").text = "\n".join(notices)
    root = etree.Element("testsuites")
    root.append(suite)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True).decode()


def _gitlab(review: Review) -> str:
    """Returns GitLab's Code Quality report, with an issue for each annotation."""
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


def _github(review: Review) -> str:
    """Returns GitHub's workflow commands, one a line, and a last that counts those left out."""
    levels: dict[str, list[str]] = {"error": [], "warning": []}
    for annotation in review.annotations:
        place = {"file": printable(annotation.path), "line": str(annotation.line)}
        command = _github_command(
            annotation.severity, annotation.text, **place, title=annotation.rule
        )
        levels[annotation.severity].append(command)
    for warning in review.warnings:
        if warning not in review.annotated_warnings:
            levels["warning"].append(
                _github_command("warning", printable(warning.message), title=warning.code)
            )
    lines = [command for commands in levels.values() for command in commands[:_MOST_OF_A_LEVEL]]
    if left_out := sum(map(len, levels.values())) - len(lines):
        message = f"{count(left_out, 'more finding')} left out: GitHub shows ten of each level."
        lines.append(
            _github_command("notice", f"{message} The Markdown report has more.", title="differ")
        )
    return "".join(f"{line}\n" for line in lines)


def _github_command(level: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{key}={value.translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{level} {listed}::{message.translate(_IN_MESSAGE)}"
