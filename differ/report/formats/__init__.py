"""The formats of each kind of result, as a table in a module of its own.

A command imports only its own table. A format that needs a slow library imports it when it runs.
"""

from collections.abc import Callable, Mapping
from typing import TypeVar

from differ.report.options import ReportOptions
from differ.report.outline.model import Outline

Result = TypeVar("Result")
Renderer = Callable[[Result, ReportOptions], str]
FormatTable = Mapping[str, Renderer[Result]]  # by the name that `--format` takes


def via_outline(
    outline: Callable[[Result, ReportOptions], Outline], render: Renderer[Outline]
) -> Renderer[Result]:
    """Returns a renderer that makes the result's outline, and then renders that."""
    return lambda result, options: render(outline(result, options), options)
