"""Workflow commands, which GitHub Actions shows as annotations."""

from differ.report.ci.annotation import Review
from differ.wording import count, printable

_MOST_OF_A_LEVEL = 10  # GitHub drops the rest without a word
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(review: Review) -> str:
    """Returns a command a line, and a last one that counts those left out."""
    levels: dict[str, list[str]] = {"error": [], "warning": []}
    for annotation in review.annotations:
        place = {"file": printable(annotation.path), "line": str(annotation.line)}
        command = _command(annotation.severity, annotation.text, **place, title=annotation.rule)
        levels[annotation.severity].append(command)
    for warning in review.warnings:
        if warning not in review.annotated_warnings:
            levels["warning"].append(
                _command("warning", printable(warning.message), title=warning.code)
            )
    lines = [command for commands in levels.values() for command in commands[:_MOST_OF_A_LEVEL]]
    if left_out := sum(map(len, levels.values())) - len(lines):
        message = f"{count(left_out, 'more finding')} left out: GitHub shows ten of each level."
        lines.append(_command("notice", f"{message} The Markdown report has more.", title="differ"))
    return "".join(f"{line}\n" for line in lines)


def _command(level: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{key}={value.translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{level} {listed}::{message.translate(_IN_MESSAGE)}"
