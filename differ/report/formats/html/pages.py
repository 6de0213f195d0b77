"""Fills the pages' templates. Everything from the input is escaped, and a page loads nothing."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from itertools import islice
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from differ.analysis.impact import Impact
from differ.encoding import encode_json
from differ.model.carriers import PlacedBox
from differ.paths import basename, is_external, share_ending
from differ.report.formats.html.data import Chain, report_data
from differ.report.formats.patch import Patch
from differ.report.options import ReportOptions
from differ.report.outline import (
    Basename,
    Code,
    Component,
    Fold,
    Node,
    Outline,
    Quiet,
    Section,
    as_asked,
    with_commands,
)
from differ.rules.finding import CheckResult
from differ.wording import printable

_MOST_CHAINS = 100
_EXPLORER = [
    "dom.js",
    "zoom.js",
    "views.js",
    "layout.js",
    "picture.js",
    "lists.js",
    "search.js",
    "explorer.js",
]


def page_with_patch(outline: Outline, options: ReportOptions, patch: Patch | None) -> str:
    """Returns a page without pictures, from which the patch can be saved."""
    return _report("report.html", outline, options, patch=_offer(patch))


def weight_page(
    outline: Outline, options: ReportOptions, flames: object, patch: Patch | None
) -> str:
    values = {"patch": _offer(patch), "flames": _embedded(flames)}
    return _report("weight.html", outline, options, scripts=["flames.js"], **values)


def _offer(patch: Patch | None) -> dict[str, object] | None:
    if patch is None:
        return None
    data = str(patch).encode("utf-8", "surrogateescape")
    saved = b64encode(data).decode() if patch.hunks else None
    return {"saved": saved, "summary": patch.summary, "folder": patch.folder, "left": patch.left}


def _report(template: str, outline: Outline, options: ReportOptions, **values: Any) -> str:
    outline = as_asked(outline, options.for_page())
    usual: dict[str, Any] = {
        "maps": [],
        "patch": None,
        "markdown": None,
        "history": options.history,
    }
    opening, others = _page_order(outline, has_maps=bool(values.get("maps")))
    usual |= {"opening": opening, "others": others, "everything": options.everything}
    return fill(template, outline=outline, **usual | values)


def _page_order(outline: Outline, has_maps: bool) -> tuple[list[Section], list[Section]]:
    """Returns the sections that give the answer, above any picture, and those below it."""
    sections = [section for section in outline.sections if section.items]
    if sections and sections[0].audience:
        opening = [each for each in sections if each.audience == sections[0].audience]
    else:
        findings = [each for each in sections if each.tone in ("danger", "caution")]
        opening = sections if has_maps else findings or sections[:1]
    return opening, [each for each in sections if not any(each is one for one in opening)]


def _embedded(data: object) -> Markup:
    return Markup(encode_json(data).decode().replace("<", "\\u003c"))


def page(
    outline: Outline,
    impact: Impact,
    options: ReportOptions,
    result: CheckResult | None = None,
    losses: int = 5,
    markdown: str | None = None,
) -> str:
    """Returns a page with pictures: of a check's findings, and of that many lost includes.

    `markdown` has its opening sections, to be copied.
    """
    most = None if options.everything else _MOST_CHAINS
    chains = list(islice(_chains(impact, result, losses), most))
    data, maps = report_data(impact, chains, options), _maps(options.maps, impact)
    return _report("report.html", outline, options, data=data, maps=maps, markdown=markdown)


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
        (
            f"Old: {impact.diff.old.name}",
            "The new map lacks the red ones.",
            marked(old, new, "removed"),
        ),
        (
            f"New: {impact.diff.new.name}",
            "The old map lacks the green ones.",
            marked(new, old, "added"),
        ),
    )
    return [
        {
            "title": title,
            "legend": legend,
            "boxes": boxes,
            "width": max(box.right for box, _ in boxes) + 10,
            "height": max(box.bottom for box, _ in boxes) + 10,
        }
        for title, legend, boxes in sides
    ]


@cache  # or a daemon would compile the templates again for each build
def _environment() -> Environment:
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
    return environment


def fill(
    template: str, *, data: object = None, scripts: Sequence[str] = (), **values: object
) -> str:
    script = "\n".join(map(_asset, ["page.js", *scripts, *(_EXPLORER if data else [])]))
    pieces = (
        _environment()
        .get_template(template)
        .stream(
            style=Markup(_asset("report.css")),
            script=Markup(script),
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
            data=data and _embedded(data),
            with_commands=with_commands,
            **values,
        )
    )
    pieces.enable_buffering(1000)  # or all its small strings would be held at once
    return "".join(pieces)


def _asset(name: str) -> str:
    return files("differ.report.formats.html").joinpath("assets", name).read_text("utf-8")
