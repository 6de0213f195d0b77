"""Which build in a place is the live one, and whether it is whole.

`judge` answers for commands and the daemon alike. It takes its evidence from `difference` (are two
outputs of one build?), `leftovers` (does one hold files of another?) and `write_order` (what do the
times show?). A file that is missing, cut off or of another version ends the reading itself.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from differ import notices
from differ.doxygen import write_order
from differ.doxygen.difference import Difference, first_difference, source_names, would_list
from differ.doxygen.draft import DEFAULT_PROJECT, GraphDraft
from differ.doxygen.leftovers import stale_names
from differ.doxygen.loader import FileLoader, join
from differ.doxygen.locate import InnerOutput, OutputParts, outputs_below
from differ.doxygen.merge import merge
from differ.doxygen.names import decode_key, key_of, without_listing
from differ.doxygen.readers import listings
from differ.doxygen.readers.base import OpenOutput, start_from_site
from differ.doxygen.readers.pages import read_pages
from differ.doxygen.readers.table import run_readers
from differ.doxygen.write_order import BuildMarks, WritingTimes
from differ.errors import ConflictingOutputsError, SourceError, UnfinishedBuildError
from differ.notices import Notice
from differ.tree.base import Tree

_MONTHS = b"Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_FOOTER_DATE = re.compile(
    rb"Generated on \w{3} (%b) +(\d\d?) (?:\d\d:\d\d:\d\d )?(\d{4})\b" % b"|".join(_MONTHS)
)
_KILLED = "The build is unfinished: Doxygen is running or was killed, since it has rewritten"


class Watch(NamedTuple):
    """What a daemon knows of a folder, besides what is in it."""

    last: BuildMarks | None = None  # of the last whole build there
    marker: str | None = None  # the file that the build script touches last


class Verdict(NamedTuple):
    """Whether the live build is whole, and the reason if it is not."""

    unfinished: UnfinishedBuildError | None = None
    # These two are only for a `Watch`.
    old_pages: Sequence[str] = ()  # those that a copy over the last build may have yet to reach
    marks: BuildMarks | None = None  # for the next `Watch`, if the build has a site


class OutputBuild(NamedTuple):
    """An output that has been read, and may be the live one."""

    output: OpenOutput
    draft: GraphDraft

    @classmethod
    def read(cls, output: OpenOutput) -> "OutputBuild":
        return cls(output, run_readers(output))

    @property
    def tree(self) -> Tree:
        return self.output.loader.tree

    @property
    def is_xml(self) -> bool:
        return self.draft.site is None

    @property
    def index_path(self) -> str:
        """The path of the index that lists its files."""
        parts = self.output.parts
        return join(parts.xml or "", "index.xml") if self.is_xml else parts.html or ""

    @property
    def folder(self) -> str:
        return self.index_path.rpartition("/")[0]

    def writing_times(self) -> WritingTimes | None:
        entries = self.draft.catalog.entries
        if site := self.draft.site:
            listed = (site.path(entry.listing) for entry in entries if entry.listing)
            pages = (site.path(entry.page) for entry in entries if entry.page)
            return write_order.times_of_site(self.tree, self.index_path, listed, pages)
        names = ((entry.page or "").removesuffix(".html") + ".xml" for entry in entries)
        compounds = (join(self.folder, name) for name in names)
        return write_order.times_of_xml(self.tree, self.index_path, compounds)


class _Later(NamedTuple):
    """The later of two builds, and the sign of it in words about the other."""

    build: OutputBuild
    sign: str


def judge(output: OpenOutput, is_chosen: bool, watch: Watch | None) -> tuple[OutputBuild, Verdict]:
    """Reads the live build at an output's place. Raises if none can be read, or told to be live.

    Unless the user has chosen that very output, the live one may be inside its folder, or be only
    its site or its XML. The draft's warnings say what was passed over, and why.
    """
    tree = output.loader.tree
    last, marker = watch or Watch()
    try:
        live = OutputBuild.read(output) if is_chosen else _choose(output)
    except ConflictingOutputsError as error:
        # In the middle of a build, the new pages contradict the last build's XML.
        raise (_overwritten(tree, last) or error) from None
    parts, read = live.output.parts, live.output.loader.stamps
    if marker:
        unfinished = _unmarked(tree, marker, read)
    else:
        unfinished = _overwritten(tree, last) or _cut_short(tree, parts.html, read)
    if watch is None or parts.html is None:
        return live, Verdict(unfinished)
    marks = BuildMarks.of(tree, parts.html, parts.xml, read)
    if last and not is_chosen and not unfinished and last.has_uncovered(tree, marks):
        unfinished = UnfinishedBuildError(
            f"The build is unfinished: {tree.describe(last.index_path)} is missing, "
            "and the site above it is older.",
            f"If that site is the live one now, watch {tree.describe(parts.html)}.",
        )
    return live, Verdict(unfinished, last.pages_left(tree, parts.html, read) if last else (), marks)


def _unmarked(tree: Tree, marker: str, read: write_order.Stamps) -> UnfinishedBuildError | None:
    marked = write_order.last_change_ns([tree.stamp(marker)])
    if marked and marked >= write_order.last_change_ns(read.values()):
        return None
    problem = "is older than the output" if marked else "is missing"
    return UnfinishedBuildError(
        f"The build is unfinished: the marker {tree.describe(marker)} {problem}.",
        "Let the build script touch it after all else is in place.",
    )


def _overwritten(tree: Tree, last: BuildMarks | None) -> UnfinishedBuildError | None:
    if last is None or not last.is_being_overwritten(tree):
        return None
    is_xml = last.index_path.endswith(".xml")
    return UnfinishedBuildError(
        f"{_KILLED} {tree.describe(last.first_path)} and not {last.index_path}.",
        "If it was stopped, run it again."
        + (" If GENERATE_XML was turned off, delete the xml folder." if is_xml else ""),
    )


def _cut_short(
    tree: Tree, index: str | None, read: write_order.Stamps
) -> UnfinishedBuildError | None:
    if index is None or not write_order.is_cut_short(tree, index, read):
        return None
    return UnfinishedBuildError(
        f"{_KILLED} some pages and not {tree.describe(index)}.",
        "If it was stopped, run it again. If the site is a whole copy, touch that file.",
    )


def _choose(output: OpenOutput) -> OutputBuild:
    """Reads an output, or the one in its folder that has superseded it, or one of its parts."""
    output, warnings = _choose_among_nested(output)
    live = OutputBuild.read(output)
    if live.is_xml and (site := _site_beside(output)):
        live = _choose_xml_or_site(live, site)
    return _warned(live, warnings)


def _choose_xml_or_site(xml: OutputBuild, site: OutputBuild) -> OutputBuild:
    difference = first_difference(xml.draft, site.draft, allow_padding=False)
    if difference and not _ran_after(site, xml):
        difference = first_difference(xml.draft, site.draft)
    if difference is None:
        return xml
    if write_order.is_begun_since_xml(site.tree, site.index_path, xml.index_path):
        raise site.output.loader.unfinished(
            site.index_path, "is older than the pages that it lists"
        )
    later = _later_of(xml, site)
    if later is None:
        raise _undecided_error(xml, site, difference)
    if later.build is site:
        output, ignored = site.output, xml
    else:
        output = OpenOutput(xml.output.loader, xml.output.parts._replace(html=None))
        ignored = site
    return _warned(OutputBuild.read(output), [_ignored_notice(ignored, later, difference)])


def _site_beside(output: OpenOutput) -> OutputBuild | None:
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
    return OutputBuild(beside, draft)


def _choose_among_nested(output: OpenOutput) -> tuple[OpenOutput, list[Notice]]:
    """Returns the output or one inside its folder, with warnings about those that were left."""
    loader = output.loader
    inner_outputs = outputs_below(loader.tree, output.parts)
    if not inner_outputs:
        return output, []
    live = _read_beside(loader, output.parts)
    upper = live
    warnings = []
    has_versions = any(inner.is_version for inner in inner_outputs)
    for inner in inner_outputs:
        if not _may_be_related(upper, inner):
            continue
        try:
            other = _read_beside(loader, inner.parts)
        except SourceError:
            if inner.is_in_usual_place:
                raise  # it may be the live one, in the middle of a build
            warnings.append(notices.other_output(live.index_path, inner.index_path, None))
            continue
        difference = first_difference(live.draft, other.draft)
        if difference is None:
            continue
        later = _later_of(live, other)
        # Beside versions, a folder with any name is likely to be a branch.
        if inner.is_in_usual_place or (not has_versions and _is_same_project(upper, other)):
            if later is None:
                raise _undecided_error(live, other, difference)
            ignored = live if later.build is other else other
            warnings.append(_ignored_notice(ignored, later, difference))
            live = later.build
        elif later is None or later.build is other:
            warnings.append(
                notices.other_output(live.index_path, inner.index_path, str(difference))
            )
    if live is upper:
        return output, warnings
    parts = next(inner.parts for inner in inner_outputs if inner.index_path == live.index_path)
    return OpenOutput(loader, parts), warnings


def _may_be_related(upper: OutputBuild, inner: InnerOutput) -> bool:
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


def _is_same_project(upper: OutputBuild, inner: OutputBuild) -> bool:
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


def _read_beside(loader: FileLoader, parts: OutputParts) -> OutputBuild:
    """Reads an output's site, or its XML if it has none, since two sites may share their XML."""
    output = _opened_beside(loader, parts if parts.html is None else parts._replace(xml=None))
    return OutputBuild.read(output)


def _opened_beside(loader: FileLoader, parts: OutputParts) -> OpenOutput:
    return OpenOutput(loader.beside(parts.html or parts.xml or ""), parts)


def _warned(build: OutputBuild, warnings: list[Notice]) -> OutputBuild:
    return build._replace(draft=replace(build.draft, warnings=[*build.draft.warnings, *warnings]))


def _ignored_notice(ignored: OutputBuild, later: _Later, difference: Difference) -> Notice:
    return notices.stale_output(
        read=later.build.index_path,
        ignored=ignored.index_path,
        is_xml=ignored.is_xml,
        sign=later.sign,
        difference=str(difference),
    )


def _undecided_error(one: OutputBuild, other: OutputBuild, difference: Difference) -> SourceError:
    first, second = (build.tree.describe(build.index_path) for build in (one, other))
    return ConflictingOutputsError(
        f"{first} and {second} are from different builds, and nothing shows which is the live "
        f"one: {difference}.",
        "Delete the old output, or name the live one of those two files as the source.",
    )


def _later_of(one: OutputBuild, other: OutputBuild) -> _Later | None:
    """Returns the output that the signs show to be later, or None if they are absent or split."""
    signs = [_sign_of_being_later(one, other), _sign_of_being_later(other, one)]
    if all(signs) or not any(signs):
        return None
    return _Later(one, signs[0]) if signs[0] else _Later(other, signs[1] or "")


def _ran_after(one: OutputBuild, other: OutputBuild) -> bool:
    own, others = one.writing_times(), other.writing_times()
    return own is not None and others is not None and own.ran_after(others)


def _sign_of_being_later(one: OutputBuild, other: OutputBuild) -> str | None:
    if path := _dropped_file(one, other):
        return f"still has {path}, which the docs no longer have"
    own_date = _footer_date(one)
    other_date = _footer_date(other)
    if own_date and other_date and own_date > other_date:
        return f"is dated {other_date}"
    own, others = one.writing_times(), other.writing_times()
    return "is older" if own and others and own.is_later_than(others) else None


def _dropped_file(one: OutputBuild, other: OutputBuild) -> str | None:
    """Returns a file of the other's of which this one's folder has only leftovers."""
    if one.folder == other.folder:
        return None  # each one's files are the other's leftovers
    leftovers = stale_names(one.output.loader, one.folder, one.draft.catalog)
    endings = (decode_key(without_listing(key_of(name))) for name in leftovers)
    gone = source_names(filter(None, endings)) - source_names(one.draft.files)
    paths = (path for path in other.draft.files if gone and source_names([path]) & gone)
    return next((path for path in paths if would_list(one.draft, path)), None)


def _footer_date(build: OutputBuild) -> date | None:
    if build.is_xml:
        return None
    match = _FOOTER_DATE.search(build.output.loader.ends(build.index_path, 1, 4096).tail)
    try:
        return date(int(match[3]), _MONTHS.index(match[1]) + 1, int(match[2])) if match else None
    except ValueError:
        return None
