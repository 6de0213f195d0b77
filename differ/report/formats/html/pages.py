"""Fills the pages' templates. Everything from the input is escaped, and a page loads nothing."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.resources import files
from itertools import islice

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from differ.analysis.impact import Impact
from differ.encoding import encode_json
from differ.model.carriers import PlacedBox
from differ.paths import basename, is_external, share_ending
from differ.report.formats.html.data import Chain, report_data
from differ.report.options import ReportOptions
from differ.report.outline import Basename, Code, Component, Fold, Node, Outline, Quiet
from differ.rules.finding import CheckResult
from differ.wording import printable

_MOST_CHAINS = 100
_EXPLORER = [
    "dom.js",
    "views.js",
    "layout.js",
    "picture.js",
    "lists.js",
    "search.js",
    "explorer.js",
]


def page_with_patch(outline: Outline, patch: str) -> str:
    """Returns a page without pictures, from which the patch can be saved if it changes a line."""
    return fill("report.html", outline=outline, maps=[], history=None, patch=_saved(patch))


def weight_page(outline: Outline, flames: object, patch: str) -> str:
    return fill(
        "weight.html",
        scripts=["flames.js"],
        outline=outline,
        history=None,
        patch=_saved(patch),
        flames=_embedded(flames),
    )


def _saved(patch: str) -> str | None:
    data = patch.encode("utf-8", "surrogateescape")
    return b64encode(data).decode() if "\n@@ " in patch else None


def _embedded(data: object) -> Markup:
    return Markup(encode_json(data).decode().replace("<", "\\u003c"))


def page(
    outline: Outline,
    impact: Impact,
    options: ReportOptions,
    result: CheckResult | None = None,
    losses: int = 5,
) -> str:
    """Returns a page with pictures: of a check's findings, and of that many lost includes."""
    chains = list(islice(_chains(impact, result, losses), _MOST_CHAINS))
    return fill(
        "report.html",
        data=report_data(impact, chains, options.site_url),
        outline=outline,
        maps=_maps(options.maps, impact),
        history=options.history,
        patch=None,
    )


def _chains(impact: Impact, result: CheckResult | None, losses: int) -> Iterator[Chain]:
    findings = [finding for finding in result.findings if finding.chain[1:]] if result else []
    for finding in findings:
        yield Chain(f"{finding.rule}: {basename(finding.source)}", finding.chain)
    drawn = {frozenset(finding.chain) for finding in findings}
    for cycle in impact.diff.cycles.conditions:
        if frozenset(cycle.chain) not in drawn:
            yield Chain(f"Cycle through {basename(cycle.chain[0])}", cycle.chain)
    for cause in impact.notes.may_break[:losses] if losses else ():
        file, target = cause.example
        lost = target if is_external(target) else basename(target)
        yield Chain(f"{basename(file)} lost {lost}", impact.notes.old_chain(cause, file, target))


def _maps(maps: Sequence[Sequence[PlacedBox]], impact: Impact) -> list[dict[str, object]]:
    """Returns two versions of one map, with the boxes that only one has marked."""
    if not maps:
        return []
    old, new = maps

    def marked(
        boxes: Sequence[PlacedBox], others: Sequence[PlacedBox], mark: str
    ) -> list[tuple[PlacedBox, str]]:
        names = [box.name for box in others if box.name]
        return [
            (b, mark if b.name and not any(share_ending(b.name, n) for n in names) else "same")
            for b in boxes
        ]

    sides = (
        (f"Old: {impact.diff.old.name}", marked(old, new, "removed")),
        (f"New: {impact.diff.new.name}", marked(new, old, "added")),
    )
    return [
        {
            "title": title,
            "boxes": boxes,
            "width": max(box.right for box, _ in boxes) + 10,
            "height": max(box.bottom for box, _ in boxes) + 10,
        }
        for title, boxes in sides
    ]


def fill(
    template: str, *, data: object = None, scripts: Sequence[str] = (), **values: object
) -> str:
    environment = Environment(
        loader=PackageLoader("differ.report.formats.html", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: (
            printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
        ),
    )
    for kind in (Basename, Node, Component, Code, Quiet, Fold):
        environment.tests[kind.__name__.lower()] = lambda part, kind=kind: isinstance(part, kind)
    script = "\n".join(map(_asset, ["page.js", *scripts, *(_EXPLORER if data else [])]))
    return environment.get_template(template).render(
        style=Markup(_asset("report.css")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        data=data and _embedded(data),
        **values,
    )


def _asset(name: str) -> str:
    return files("differ.report.formats.html").joinpath("assets", name).read_text("utf-8")
