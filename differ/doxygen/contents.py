"""What an output shows of its files' code: a listing, or else the names that Doxygen recorded.

Only a command that needs names reads this.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from differ.cpp.names import Declaration, Kind, namespace_of, qualified
from differ.doxygen import charset, markup
from differ.doxygen.draft import GraphDraft
from differ.doxygen.listing.html_page import HtmlListing, lines_in
from differ.doxygen.listing.xml_page import XmlListing, last_listing
from differ.doxygen.loader import FileLoader, join
from differ.doxygen.markup import Element, text_of
from differ.doxygen.readers.base import OpenOutput
from differ.doxygen.readers.listings import listing_pages
from differ.doxygen.site import Site
from differ.model.graph import Coverage

# By the anchor of a table's heading, which is the same in every language.
_KINDS_OF_TABLES = {
    "nested-classes": Kind.TYPE,
    "namespaces": Kind.NAMESPACE,
    "define-members": Kind.MACRO,
    "typedef-members": Kind.ALIAS,
    "enum-members": Kind.TYPE,
    "func-members": Kind.FUNCTION,
}
_BY_FIRST_WORD = {
    "#define": Kind.MACRO,
    "typedef": Kind.ALIAS,
    "using": Kind.ALIAS,
    "enum": Kind.TYPE,
}
_NAME_CELLS = "td[starts-with(@class, 'mem') and contains(@class, 'ItemRight')]"
_COMPOUND = re.compile(rb'<compound refid="([^"]*)" kind="(?:file|namespace|group)"')
_KINDS_IN_XML = {
    "define": Kind.MACRO,
    "enum": Kind.TYPE,
    "function": Kind.FUNCTION,
    "typedef": Kind.ALIAS,
    "variable": Kind.VARIABLE,
}
_OF_A_FILE = {
    "innerclass": Kind.TYPE,
    "innernamespace": Kind.NAMESPACE,
    "innerconcept": Kind.VARIABLE,
}
_ANONYMOUS = re.compile(r"anonymous_namespace\{[^}]{0,255}+\}::|@\d+::")
_NAME = re.compile(r"\w+(?:::\w+)*")
_ANY_ARGUMENTS = "0-"


class Contents(NamedTuple):
    texts: dict[str, str]
    recorded: dict[str, list[Declaration]]


def read_contents(output: OpenOutput, draft: GraphDraft, paths: Collection[str]) -> Contents:
    """Reads the files among `paths`. One of which the output shows nothing is left out."""
    loader = output.loader
    listed = {path for path in paths if draft.files[path].has_listing}
    texts = {}
    for path, compound in loader.each("Reading code", draft.listings):
        if path in listed and (listing := XmlListing.within(last_listing(loader.whole(compound)))):
            texts[path] = listing.all_text()
    for path, page in loader.each("Reading code", listing_pages(output, draft)):
        if path in listed and (lines := lines_in(loader.whole(page))) is not None:
            texts[path] = HtmlListing(lines).all_text().replace("\N{NO-BREAK SPACE}", " ")
    others = {p for p in paths if p not in texts and draft.files[p].coverage is Coverage.COMPLETE}
    if others and draft.site:
        return Contents(texts, _read_pages(draft.site, others))
    if others and output.parts.xml is not None:
        return Contents(texts, _read_xml(loader, output.parts.xml, others))
    return Contents(texts, {})


def _read_pages(site: Site, paths: Collection[str]) -> dict[str, list[Declaration]]:
    """Returns the names in the tables at the top of each file's page."""
    entries = [entry for entry in site.documented() if entry.path in paths]
    found = {}
    for entry in site.loader.each("Reading members", entries):
        page = markup.parse(site.whole_page(site.loader, site.path(entry.page or "")))
        tables = page.iterfind(".//table[@class='memberdecls']")
        found[entry.path] = [each for table in tables for each in _of_table(table)]
    return found


def _of_table(table: Element) -> Iterator[Declaration]:
    anchors = (anchor.get("name") or anchor.get("id", "") for anchor in table.iterfind(".//h2/a"))
    usual = _KINDS_OF_TABLES.get(next(anchors, ""), Kind.VARIABLE)
    for row in table.iter("tr"):
        for cell in row.xpath(_NAME_CELLS):
            # Each table of a group that the author has made may hold members of any kind.
            lead = text_of(row[0]).split()
            kind = _BY_FIRST_WORD.get(lead[0] if lead else "", usual)
            names = [text_of(link) for link in cell if link.tag in ("a", "b")]
            for name in names[:1]:
                yield from _declared(kind, name)
            for name in names[1:] if lead == ["enum"] else ():
                yield from _declared(Kind.ENUMERATOR, name)


def _read_xml(
    loader: FileLoader, folder: str, paths: Collection[str]
) -> dict[str, list[Declaration]]:
    """Returns the names that the XML records. Most stand with their namespace or group."""
    found: dict[str, list[Declaration]] = {path: [] for path in paths}
    refids = _COMPOUND.findall(loader.whole(join(folder, "index.xml")))
    files = [join(folder, charset.on_disk(charset.to_text(refid)) + ".xml") for refid in refids]
    loader.tree.expect(files)
    for file in loader.each("Reading members", files):
        if not loader.exists(file):
            raise loader.unfinished(file, "is missing")
        for compound in markup.parse(loader.whole(file)).iter("compounddef"):
            for path, declaration in _declarations(compound):
                found.get(path, []).append(declaration)
    return found


def _declarations(compound: Element) -> Iterator[tuple[str, Declaration]]:
    if compound.get("kind") == "file":
        path = _places(compound.findall("location")[-1:])
        for inner in compound.iter(*_OF_A_FILE):
            for each in _declared(_OF_A_FILE[str(inner.tag)], text_of(inner)):
                yield from ((own, each) for own in path)
    is_namespace = compound.get("kind") == "namespace"
    namespace = compound.findtext("compoundname", "") if is_namespace else ""
    for member in compound.iter("memberdef"):
        for each in _of_member(member, namespace):
            yield from ((path, each) for path in _places(member.findall("location")))


def _of_member(member: Element, namespace: str) -> Iterator[Declaration]:
    kind = _KINDS_IN_XML.get(member.get("kind", ""))
    name = member.findtext("qualifiedname") or qualified(namespace, member.findtext("name", ""))
    if kind:
        yield from _declared(kind, name)
    for value in member.iter("enumvalue") if member.get("strong") != "yes" else ():
        enumerator = qualified(namespace or namespace_of(name), value.findtext("name", ""))
        yield from _declared(Kind.ENUMERATOR, enumerator)


def _places(locations: list[Element]) -> set[str]:
    """Returns the files that declare or define something."""
    paths = (each.get(key, "") for each in locations for key in ("file", "declfile", "bodyfile"))
    return {charset.readable(path).replace("\\", "/") for path in paths if path}


def _declared(kind: Kind, name: str) -> Iterator[Declaration]:
    """Yields a name's declaration. An operator, a specialisation or an unnamed type has none."""
    name = _ANONYMOUS.sub("", name.strip())
    if _NAME.fullmatch(name):
        yield Declaration(kind, name, _ANY_ARGUMENTS if kind is Kind.FUNCTION else "")
        # A class may stand in a class, but nothing else that a file lists does.
        while kind is not Kind.TYPE and (name := namespace_of(name)):
            yield Declaration(Kind.NAMESPACE, name)
