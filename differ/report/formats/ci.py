"""The formats of the CI services, for any result that can be put as a review."""

from collections.abc import Callable

from differ.report.ci import github, gitlab, junit, sarif
from differ.report.ci.annotation import Review
from differ.report.formats import FormatTable, Renderer, Result

_SERVICES = {
    "sarif": sarif.render,
    "junit": junit.render,
    "gitlab": gitlab.render,
    "github": github.render,
}


def ci_formats(review: Callable[[Result], Review]) -> FormatTable[Result]:
    def renderer(render: Callable[[Review], str]) -> Renderer[Result]:
        return lambda result, _: render(review(result))

    return {name: renderer(render) for name, render in _SERVICES.items()}
