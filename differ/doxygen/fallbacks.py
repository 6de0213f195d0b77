"""For files without a list of includes: combines graphs, the tag file and source listings."""

from collections.abc import Iterator

from msgspec.structs import replace

from differ.doxygen.catalog import IndexedFile
from differ.doxygen.drawn.shown import read_shown_drawings
from differ.doxygen.listings import ListedInclude, Listing, parse_listing
from differ.doxygen.site import Site
from differ.doxygen.tagfile import load_tags, tagged_files
from differ.model.carriers import DRAWN, Carrier
from differ.model.graph import Coverage, File, Include, Notice, by_target
from differ.model.paths import ends_with, extension, is_c_family
from differ.model.resolve import spelled_ending

# Doxygen lists a file with another extension too, and may record none of its includes.
_PREPROCESSED = frozenset("c cc cpp cxx c++ h hh hpp hxx h++ inl ipp ixx m mm".split())


def fill_in(
    site: Site, files: dict[str, File], tagfiles: list[str], only: Carrier | None, is_needed: bool
) -> tuple[dict[str, File], list[Notice]]:
    """`is_needed` says that no page has a list, so that the graph rests on these carriers."""
    files = dict(files)
    warnings: list[Notice] = []
    wanting = [e for e in site.catalog.entries if files[e.path].coverage is Coverage.UNKNOWN]
    wanting = [entry for entry in wanting if not entry.collides and is_c_family(entry.path)]
    if only is None or only in DRAWN:
        known = {path: file for path, file in files.items() if file.coverage is Coverage.COMPLETE}
        drawn, warnings = read_shown_drawings(site, known, only, is_needed)
        files |= {entry.path: drawn[entry.path] for entry in wanting if entry.path in drawn}
    if only in (None, Carrier.TAGFILE) and is_needed:
        for path, tagged in _tagged(site, tagfiles).items():
            if files[path].coverage is not Coverage.PROJECT:
                files[path] = tagged
    if only in (None, Carrier.LISTINGS):
        for entry, listing in _listings(
            site, [e for e in wanting if not _is_settled(files[e.path])]
        ):
            files[entry.path] = _with_listing(site, entry, listing, files[entry.path])
    return files, warnings


def _is_settled(file: File) -> bool:
    return file.coverage is Coverage.PROJECT and file.names_externals


def _tagged(site: Site, tagfiles: list[str]) -> dict[str, File]:
    """From the tag file that is this build's own: the one that has just its pages."""
    pages = {entry.key for entry in site.catalog.entries if entry.page}
    for path in tagfiles:
        tags = load_tags(site.loader, path)
        if tags.lines.keys() == pages and any(tags.lines.values()):
            return tagged_files(tags, site.catalog)
    return {}


def _listings(site: Site, entries: list[IndexedFile]) -> Iterator[tuple[IndexedFile, Listing]]:
    linked = [(entry, site.path(entry.listing)) for entry in entries if entry.listing]
    # Some sites are published without their listings. A site that has some should have all.
    if any(site.loader.exists(path) for _, path in linked):
        for entry, path in site.loader.each("Reading listings", linked):
            yield entry, site.loader.load(path, site.pages.whole, parse_listing)


def _with_listing(site: Site, entry: IndexedFile, listing: Listing, better: File) -> File:
    """The listing bounds what a file can include, and the better carrier settles some of it."""
    proven = {include.target: include for include in better.includes}
    is_bounded = not better.may_include_anything
    open_targets = {include.target for include in better.possible}
    possible = []
    for line in listing.includes:
        include = _resolve(site, entry, line, better)
        target = site.catalog.by_path.get(include.target)
        if include.target in proven:
            if not proven[include.target].spelling:
                proven[include.target] = replace(include, inferred=False, maybe_hidden=False)
        elif (
            is_bounded
            and target
            and target.page
            and line.link
            and _is_ruled_out(include, entry, open_targets)
        ):
            continue
        elif line.is_conditional:
            possible.append(include)
        else:
            proven[include.target] = include
    return replace(
        better,
        coverage=Coverage.PARTIAL,
        includes=by_target(proven.values()),
        possible=by_target(include for include in possible if include.target not in proven),
        carrier=Carrier.LISTINGS,
        unbounded=listing.has_computed,
        nameless_direct=False,
    )


def _is_ruled_out(include: Include, entry: IndexedFile, open_targets: set[str]) -> bool:
    return include.target not in open_targets and include.target != entry.path


def _resolve(site: Site, entry: IndexedFile, line: ListedInclude, better: File) -> Include:
    """A listing's link can lead to a namesake in another folder, so the spelling decides."""
    catalog, ending = site.catalog, spelled_ending(line.spelling)
    linked = catalog.path_of(line.link)
    target, is_found = catalog.resolver.resolve(entry.path, line.spelling, None)
    if not is_found and linked and catalog.resolver.is_only_namesake(linked):
        target, _ = catalog.resolver.resolve(entry.path, line.spelling, linked)
        is_found = target == linked
    agreeing = [i.target for i in better.includes if ends_with(i.target, ending)]
    if len(agreeing) == 1 and not is_found:
        target, is_found = agreeing[0], True
    inferred = is_found and target != linked
    maybe_hidden = line.maybe_hidden or extension(entry.path) not in _PREPROCESSED
    return Include(target, line.spelling, line.number, inferred, maybe_hidden)
