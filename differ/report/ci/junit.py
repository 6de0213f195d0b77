"""JUnit XML: a failed test for each error, and a passed one for each rule without any."""

from differ.report.ci.annotation import Review
from differ.wording import count, printable

_MOST_CASES = 10_000  # keeps the file well under GitLab's 30 MB


def render(review: Review) -> str:
    """Returns a report with one test suite."""
    from lxml import etree

    found = review.annotations
    suite = etree.Element("testsuite", name="differ", errors="0", skipped="0", time="0")
    for annotation in found[:_MOST_CASES]:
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
    if len(found) > _MOST_CASES:
        notices.append(f"{count(len(found) - _MOST_CASES, 'finding')} left out; JSON has all.")
    if notices:
        etree.SubElement(suite, "system-out").text = "\n".join(notices)
    root = etree.Element("testsuites")
    root.append(suite)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True).decode()
