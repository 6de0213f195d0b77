"""Reads the live one of the outputs in a place, or refuses if nothing shows which that is."""

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from differ.doxygen.draft import DEFAULT_PROJECT, GraphDraft
from differ.doxygen.loader import FileLoader
from differ.doxygen.locate import OutputParts
from differ.doxygen.merge import merge
from differ.doxygen.readers import listings
from differ.doxygen.readers.base import OpenOutput, start_from_site
from differ.doxygen.readers.pages import read_pages
from differ.doxygen.rivals.below import InnerOutput, outputs_below
from differ.doxygen.rivals.difference import Difference, first_difference, source_names
from differ.doxygen.rivals.recency import Later, Rival, is_being_rebuilt, later_of, ran_after
from differ.errors import RivalOutputsError, SourceError
from differ.model.graph import Notice

RunReaders = Callable[[OpenOutput], GraphDraft]


def read_live(output: OpenOutput, read: RunReaders) -> Rival:
    """Reads an output, or the one in its folder that has superseded it, or one of its parts."""
    output, warnings = _choose_among_nested(output, read)
    live = Rival(output, read(output))
    if live.is_xml and (site := _site_beside(output)):
        live = _choose_xml_or_site(live, site, read)
    return _warned(live, warnings)


def _choose_xml_or_site(xml: Rival, site: Rival, read: RunReaders) -> Rival:
    difference = first_difference(xml.draft, site.draft, allow_padding=False)
    if difference and not ran_after(site, xml):
        difference = first_difference(xml.draft, site.draft)
    if difference is None:
        return xml
    if is_being_rebuilt(site, xml):
        raise site.output.loader.unfinished(
            site.index_path, "is older than the pages that it lists"
        )
    later = later_of(xml, site)
    if later is None:
        raise _undecided_error(xml, site, difference)
    if later.rival is site:
        output, ignored = site.output, xml
    else:
        output = OpenOutput(xml.output.loader, xml.output.parts._replace(html=None))
        ignored = site
    return _warned(Rival(output, read(output)), [_ignored_notice(ignored, later, difference)])


def _site_beside(output: OpenOutput) -> Rival | None:
    """Reads as much as can be read of the site beside the XML, which does not depend on it."""
    if output.parts.html is None:
        return None
    beside = _opened_beside(output.loader, output.parts._replace(xml=None))
    try:
        draft = start_from_site(beside)
    except SourceError:
        return None
    if draft is None or draft.site is None:
        return None
    draft = merge(draft, read_pages(draft.site, skip_damaged=True))
    with suppress(SourceError):
        draft = merge(draft, listings.READER.add(beside, draft))
    return Rival(beside, draft)


def _choose_among_nested(output: OpenOutput, read: RunReaders) -> tuple[OpenOutput, list[Notice]]:
    """Returns the output or one inside its folder, with warnings about those that were left."""
    loader = output.loader
    inner_outputs = outputs_below(loader.tree, output.parts)
    if not inner_outputs:
        return output, []
    live = _read_beside(loader, output.parts, read)
    upper = live
    warnings = []
    has_versions = any(inner.is_version for inner in inner_outputs)
    for inner in inner_outputs:
        if not _may_be_related(upper, inner):
            continue
        try:
            rival = _read_beside(loader, inner.parts, read)
        except SourceError:
            if inner.is_in_usual_place:
                raise  # it may be the live one, in the middle of a build
            warnings.append(_doubt_notice(live, inner, "it cannot be read"))
            continue
        difference = first_difference(live.draft, rival.draft)
        if difference is None:
            continue
        later = later_of(live, rival)
        # Beside versions, a folder with any name is likely to be a branch.
        if inner.is_in_usual_place or (not has_versions and _is_same_project(upper, rival)):
            if later is None:
                raise _undecided_error(live, rival, difference)
            ignored = live if later.rival is rival else rival
            warnings.append(_ignored_notice(ignored, later, difference))
            live = later.rival
        elif later is None or later.rival is rival:
            warnings.append(_doubt_notice(live, inner, str(difference)))
    if live is upper:
        return output, warnings
    parts = next(inner.parts for inner in inner_outputs if inner.index_path == live.index_path)
    return OpenOutput(loader, parts), warnings


def _may_be_related(upper: Rival, inner: InnerOutput) -> bool:
    """Tells, from no more than its index, whether an inner site could be of the same project."""
    if inner.is_in_usual_place or inner.parts.html is None:
        return True
    try:
        site = _opened_beside(upper.output.loader, inner.parts).site
    except SourceError:
        return True
    if site is None or _share_a_name(upper.draft.provenance.project, site.project):
        return True
    own = source_names(upper.draft.files)
    others = source_names(site.catalog.by_path)
    return len(own & others) * 2 >= min(len(own), len(others)) > 0


def _is_same_project(upper: Rival, inner: Rival) -> bool:
    """Tells whether two outputs are about the same files, and not one about a part of the other."""
    projects = upper.draft.provenance.project, inner.draft.provenance.project
    own = source_names(upper.draft.files)
    others = source_names(inner.draft.files)
    shared = len(own & others)
    if len({project for project in projects if project not in (None, DEFAULT_PROJECT)}) > 1:
        return shared * 4 >= max(len(own), len(others)) * 3
    return shared * 2 > max(len(own), len(others))


def _share_a_name(one: str | None, other: str | None) -> bool:
    return one == other and one not in (None, DEFAULT_PROJECT)


def _read_beside(loader: FileLoader, parts: OutputParts, read: RunReaders) -> Rival:
    """Reads an output's site, or its XML if it has none, since two sites may share their XML."""
    output = _opened_beside(loader, parts if parts.html is None else parts._replace(xml=None))
    return Rival(output, read(output))


def _opened_beside(loader: FileLoader, parts: OutputParts) -> OpenOutput:
    return OpenOutput(loader.beside(parts.html or parts.xml or ""), parts)


def _warned(rival: Rival, warnings: list[Notice]) -> Rival:
    return rival._replace(draft=replace(rival.draft, warnings=[*rival.draft.warnings, *warnings]))


def _ignored_notice(ignored: Rival, later: Later, difference: Difference) -> Notice:
    return Notice(
        "stale-files",
        f"Read {later.rival.index_path}, and ignored the {'XML' if ignored.is_xml else 'site'} of "
        f"{ignored.index_path}, which {later.sign}. They are from different builds: {difference}. "
        "Delete the old one.",
    )


def _doubt_notice(live: Rival, inner: InnerOutput, reason: str) -> Notice:
    return Notice(
        "other-output",
        f"Read {live.index_path}, but {inner.index_path} may be the live output ({reason}). "
        "Name the right one of those two files as the source.",
    )


def _undecided_error(one: Rival, other: Rival, difference: Difference) -> SourceError:
    first, second = (rival.output.loader.tree.describe(rival.index_path) for rival in (one, other))
    return RivalOutputsError(
        f"{first} and {second} are from different builds, and nothing shows which is the live "
        f"one: {difference}.",
        "Delete the old output, or name the live one of those two files as the source.",
    )
