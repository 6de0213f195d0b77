"""Recognises XML from an earlier build, which stays behind when GENERATE_XML is turned off."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from differ.doxygen.draft import GraphDraft
from differ.doxygen.loader import join
from differ.doxygen.merge import merge
from differ.doxygen.readers import pages
from differ.doxygen.readers.base import OpenOutput, start_from_site
from differ.errors import SourceError
from differ.model.graph import Coverage, File, Include, Notice
from differ.model.paths import (
    basename,
    common_folder,
    is_absolute,
    is_c_family,
    share_ending,
)


def live_draft(draft: GraphDraft, output: OpenOutput) -> GraphDraft:
    """Returns the draft, or the site's in its place if it is of XML that the pages supersede."""
    is_chosen = output.only is not None
    if not is_chosen and _is_outdated(draft, output) and (site := start_from_site(output)):
        message = "Ignored the XML, which is older than the pages and contradicts them. Delete it."
        return replace(site, warnings=[*site.warnings, Notice("stale-files", message)])
    return draft


def _is_outdated(xml: GraphDraft, output: OpenOutput) -> bool:
    """Tells whether the pages have superseded the XML. Times raise the doubt; content decides."""
    if not _is_older_than_site(output):
        return False
    try:
        site = start_from_site(output)
        return site is not None and _contradict(xml, merge(site, pages.READER.add(output, site)))
    except SourceError:
        return False


def _is_older_than_site(output: OpenOutput) -> bool:
    """Tells whether a whole run of Doxygen, from tabs.css to the file index, followed the XML."""
    parts = output.parts
    if parts.xml is None or parts.html is None:
        return False
    modified = output.loader.tree.modified
    xml_ended = modified(join(parts.xml, "index.xml"))
    site_started = modified(join(parts.html_folder or "", "tabs.css"))
    site_ended = modified(parts.html)
    if xml_ended is None or site_started is None or site_ended is None:
        return False
    return xml_ended < site_started <= site_ended


class _ShortFile(NamedTuple):
    """A file, and the builder's folder that its path and its targets may start with."""

    file: File
    prefix: str

    def short(self, path: str) -> str:
        return path.removeprefix(self.prefix)

    def is_at(self, other: "_ShortFile") -> bool:
        return share_ending(self.short(self.file.path), other.short(other.file.path))

    def has(self, include: Include, owner: "_ShortFile") -> bool:
        """Tells whether this file has an include with the same spelling or the same target."""
        return any(
            own.spelling == include.spelling
            or share_ending(self.short(own.target), owner.short(include.target))
            for own in self.file.includes
        )

    def could_be(self, other: "_ShortFile") -> bool:
        """Tells whether the two could be one file in one build."""
        if not self.is_at(other):
            return False
        if Coverage.UNKNOWN in (self.file.coverage, other.file.coverage):
            return True
        return all(self.has(include, other) for include in other.file.includes) and all(
            other.has(include, self) for include in self.file.includes
        )


def _contradict(xml: GraphDraft, site: GraphDraft) -> bool:
    """Tells whether either has a file, or a list of includes, that the other rules out."""
    in_xml = _by_name(xml.files.values())
    in_site = _by_name(site.files.values())
    for name in in_xml.keys() | in_site.keys():
        from_xml = in_xml.get(name, [])
        from_site = in_site.get(name, [])
        if any(short.file.collides for short in from_xml + from_site):
            continue
        if not _all_found(from_site, from_xml):
            return True
        if site.provenance.listed.surely_has(name) and not _all_found(from_xml, from_site):
            return True
    return False


def _by_name(files: Collection[File]) -> dict[str, list[_ShortFile]]:
    sources = [file for file in files if is_c_family(file.path)]
    prefix = common_folder(file.path for file in sources if is_absolute(file.path))
    by_name: dict[str, list[_ShortFile]] = {}
    for file in sources:
        by_name.setdefault(basename(file.path), []).append(_ShortFile(file, prefix))
    return by_name


def _all_found(wanted: list[_ShortFile], among: list[_ShortFile]) -> bool:
    return all(any(one.could_be(other) for other in among) for one in wanted)
