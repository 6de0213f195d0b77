"""The catalogue of warnings: the code of each, the facts that it takes, and its words.

A snapshot stores its readers' warnings as words, so they cannot wait for a report to word them.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Generic, ParamSpec

from msgspec import Struct

from differ.wording import count, some

_Facts = ParamSpec("_Facts")
_Change = tuple[str, str]  # the old side's value, and the new side's

NAMED = 5  # of the user's files and headers, in one message
IF_FOLDERS_ARE_OWN = 'If the folders are the project\'s own, and files moved, set strip = ["."].'
_PREFIXES_IN_A_SETTING = 8  # more are not spelled out
_EMPTY_THE_FOLDER = "Empty the output folder before a build to be rid of them."


class Notice(Struct, frozen=True, order=True):
    """A warning, with a code that scripts can rely on."""

    code: str
    message: str

    @property
    def is_grave(self) -> bool:
        """Whether a verdict would mislead without it."""
        return any(kind.is_grave and kind.matches(self) for kind in KINDS)

    def about(self, subject: str) -> "Notice":
        """Returns it with the side or the snapshot that it concerns in front."""
        return Notice(self.code, f"{subject}: {self.message}")


class NoticeKind(Generic[_Facts]):
    """A kind of warning. Calling it with the facts gives the `Notice`."""

    def __init__(self, code: str, wording: Callable[_Facts, str], is_grave: bool) -> None:
        self.code = code
        self.is_grave = is_grave
        self._wording = wording

    def __call__(self, *facts: _Facts.args, **named: _Facts.kwargs) -> Notice:
        return Notice(self.code, self._wording(*facts, **named))

    def matches(self, notice: Notice) -> bool:
        """Tells whether a warning has this kind's code, which other kinds may share."""
        return notice.code == self.code


KINDS: list[NoticeKind[...]] = []


def _kind(
    code: str, *, is_grave: bool = False
) -> Callable[[Callable[_Facts, str]], NoticeKind[_Facts]]:
    def define(wording: Callable[_Facts, str]) -> NoticeKind[_Facts]:
        kind = NoticeKind(code, wording, is_grave)
        KINDS.append(kind)
        return kind

    return define


# Reading a source


@_kind("stale-files")
def stale_files(names: Sequence[str]) -> str:
    return (
        f"Ignored {count(len(names), 'stale file')} that the index does not list "
        f"({some(names, 2)}). {_EMPTY_THE_FOLDER}"
    )


@_kind(stale_files.code)
def graphs_under_old_names(graphs: int) -> str:
    return f"Ignored {count(graphs, 'stale graph')} under a file's old name. {_EMPTY_THE_FOLDER}"


@_kind(stale_files.code)
def contradicting_graphs(owners: Sequence[str]) -> str:
    files = f"{count(len(owners), 'file')} ({some(owners, 2)})"
    which = f" Ignored those of {files}." if owners else ""
    return (
        f"Some graphs contradict the rest, so they are from another build.{which} "
        f"{_EMPTY_THE_FOLDER}"
    )


@_kind(stale_files.code)
def stale_output(*, read: str, ignored: str, is_xml: bool, sign: str, difference: str) -> str:
    return (
        f"Read {read}, and ignored the {'XML' if is_xml else 'site'} of {ignored}, which {sign}. "
        f"They are from different builds: {difference}. Delete the old one."
    )


@_kind("other-output")
def other_output(read: str, other: str, difference: str | None) -> str:
    """There is no difference to name if the other output is unreadable."""
    return (
        f"Read {read}, but {other} may be the live output ({difference or 'it cannot be read'}). "
        "Name the right one of those two files as the source."
    )


@_kind(other_output.code)
def release_without_output(name: str) -> str:
    return f"Passed over {name}, which has no Doxygen output. Publish its docs, or remove it."


@_kind(other_output.code)
def oddly_named_release(name: str, previous: str) -> str:
    return (
        f"Took {name} for the newest release, though it is not named like {previous}. "
        "Say which are releases with source.releases."
    )


@_kind("foreign-page")
def foreign_page(pages: Sequence[str]) -> str:
    return (
        f"Ignored {count(len(pages), 'page')} that Doxygen did not write for the file, such as "
        f"a saved error page ({some(pages, 3)}). Copy or build the site again."
    )


@_kind("name-collision")
def name_collision(paths: Sequence[str]) -> str:
    return (
        f"Doxygen let the names of {count(len(paths), 'file')} collide ({some(paths, 3)}), so "
        "their includes are unknown. Set CASE_SENSE_NAMES = YES and FULL_PATH_NAMES = YES."
    )


@_kind("ambiguous-include")
def ambiguous_include(spellings: Sequence[str], rivals: Sequence[str]) -> str:
    """`rivals` could answer the first of the spellings."""
    return (
        f"More than one file could answer {count(len(spellings), 'include')} "
        f"({some(spellings, 3)}), so those edges are undecided. The first could be "
        f"{some(rivals, 3)}, or a header from outside. Name the -I folders in source.include."
    )


@_kind("missing-folder")
def missing_folder(folders: Sequence[str]) -> str:
    return (
        f"source.include names what is no folder of the sources: {some(folders, NAMED)}. "
        "Write each from the top of the sources, or take it out."
    )


@_kind("unread-source")
def unread_source(paths_with_reasons: Sequence[str]) -> str:
    return (
        f"The includes of {count(len(paths_with_reasons), 'file')} are unknown: "
        f"{some(paths_with_reasons, 3)}. For a link, add the folder that it leads to after src:; "
        "put any other in source.ignore."
    )


@_kind("skipped-commit")
def skipped_commit(name: str, error: str) -> str:
    return f"Skipped {name}: {error} If that commit matters, store it with differ snapshot."


@_kind(skipped_commit.code)
def shallow_clone(oldest: str) -> str:
    return f"This clone ends at {oldest}. To have those before it too, run: git fetch --unshallow"


# Comparing two sides


@_kind("scope-shrank", is_grave=True)
def scope_shrank(gone: int, files: int, for_daemon: bool) -> str:
    return (
        f"The documented scope shrank: {gone:,} of {count(files, 'file')} are gone, and "
        "count as unknown. Check INPUT, FILE_PATTERNS, EXCLUDE and EXTRACT_ALL. "
        f"{_how_to_accept(for_daemon)}"
    )


@_kind(scope_shrank.code, is_grave=True)
def every_edge_gone(edges: int, for_daemon: bool) -> str:
    return (
        f"Every edge is gone ({edges:,} before), so they count as undecided. "
        f"Check ENABLE_PREPROCESSING and SHOW_INCLUDE_FILES. {_how_to_accept(for_daemon)}"
    )


@_kind(scope_shrank.code, is_grave=True)
def other_files(strangers: int, files: int, for_daemon: bool) -> str:
    return (
        f"The sources lack {strangers:,} of the docs' {count(files, 'file')}, which count as "
        f"unknown. Check the folder after src:. {_how_to_accept(for_daemon)}"
    )


def _how_to_accept(for_daemon: bool) -> str:
    if for_daemon:  # `watch` has no such flag
        return "If that is intended, run `differ snapshot --accept-scope` on this build."
    return "If that is intended, pass --accept-scope."


@_kind("provenance")
def provenance(
    doxygen: _Change | None,
    carrier: _Change | None,
    listed: _Change | None,
    settings: Mapping[str, _Change],
) -> str:
    aspects = {"Doxygen": doxygen, "read from": carrier, "lists": listed}
    differences = [f"{name} {' -> '.join(change)}" for name, change in aspects.items() if change]
    differences += [f"{option} {_setting_change(*change)}" for option, change in settings.items()]
    return (
        f"The two sides were not made alike ({'; '.join(differences)}), "
        "so a change may come from that and not from the sources. If in doubt, make both alike."
    )


def _setting_change(was: str, now: str) -> str:
    before, after = was.split(), now.split()
    if len(before) <= 1 and len(after) <= 1:
        return f"{was or '(empty)'} -> {now or '(empty)'}"
    changes = [f"-{value}" for value in before if value not in after]
    changes += [f"+{value}" for value in after if value not in before]
    return some(changes, 4) or "in another order"


@_kind("prefix")
def guessed_prefix(prefixes: Sequence[str], setting: str, may_be_own: bool) -> str:
    if len(prefixes) > _PREFIXES_IN_A_SETTING:
        setting = "strip = [each such folder]"
    lead = f"{IF_FOLDERS_ARE_OWN} Otherwise" if may_be_own else "To confirm it"
    return (
        f"Took {some(prefixes, 3)} for where the docs were built, and no part of the "
        f"paths. {lead}, add under [source]: {setting}"
    )


@_kind("computed-include")
def computed_include(paths_and_macros: Iterable[tuple[str, str]]) -> str:
    named = [f"{macro} in {path}" for path, macro in paths_and_macros]
    return (
        f"A new #include names its header by a macro ({some(named, 3)}), so its edge is "
        "unseen. For Doxygen's docs, MACRO_EXPANSION = YES shows it, where Doxygen takes the line."
    )


@_kind("unbalanced-if")
def unbalanced_if(paths: Sequence[str]) -> str:
    return (
        f"The #if and #endif lines do not balance in {count(len(paths), 'file')} of the new side "
        f"({some(paths, 3)}). Such a file cannot compile: look for a missing #endif."
    )


@_kind("nameless-box")
def nameless_box(edge_targets: Collection[str]) -> str:
    return (
        f"{count(len(edge_targets), 'changed edge')} to files that only one side has "
        f"({some(sorted(set(edge_targets)), 2)}). If only the docs gained or lost such a file, "
        "it is a nameless box in the other side's map, and the #include is unchanged. "
        "To be sure, give the whole site."
    )


# Judging the interface, and running the rules


@_kind("empty-public", is_grave=True)
def empty_public(globs: Sequence[str], example: str | None) -> str:
    return (
        f"No header matches public ({', '.join(globs)}), so none was judged. "
        f"Mend source.public or --public: paths look like {example or 'nothing'}."
    )


@_kind("empty-rule")
def empty_rule(rule: str, key: str, globs: Sequence[str], example: str | None) -> str:
    return (
        f"In the rule {rule}, {key} ({', '.join(globs)}) matches no file. "
        f"Mend or remove that glob: paths look like {example or 'nothing'}."
    )


@_kind("stale-waiver")
def stale_waiver(rule: str, source: str | None, target: str | None) -> str:
    pair = f"{source or '*'} -> {target or '*'}"
    return f"The waiver of {rule} for {pair} matches no violation. Remove it."


@_kind("unlisted-files")
def unlisted_files(side: str) -> str:
    return (
        f"The {side} side may not list every file, so a file that only it has can "
        "break a rule unseen. Give its whole site, or its XML."
    )


@_kind("lost-listings")
def lost_listings(paths: Sequence[str]) -> str:
    return (
        f"Only the baseline has a source listing for {count(len(paths), 'file')} "
        f"({some(paths, 3)}), so a new line under an #if can break a rule unseen. "
        "Give the new side with its listings."
    )


@_kind("partial-paths")
def partial_paths(paths: Sequence[str]) -> str:
    return (
        f"Only the end of the path is known for {count(len(paths), 'file')} "
        f"({some(paths, 3)}), so a rule that matches folders can miss a change. "
        "Give the whole site, or its XML."
    )


@_kind("tangled-conditions")
def tangled_conditions(redefined: Sequence[str] = ()) -> str:
    cause = "The #if lines have too many cases to try them all"
    if redefined:
        macros = some(redefined, 3)
        cause = f"The #if lines that define {macros} changed, and are too many to follow"
    return (
        f"{cause}, so a line that is newly active in some configuration can break a rule unseen. "
        "Declare the configurations that you ship for."
    )


@_kind("unread-fragments")
def unread_fragments(
    fragments: Sequence[str], extensions: Iterable[str], records_patterns: bool
) -> str:
    cure = f"FILE_PATTERNS += {' '.join(f'*.{extension}' for extension in extensions)}"
    if not records_patterns:
        cure += ", and SOURCE_BROWSER = YES or GENERATE_XML = YES"
    return (
        f"The docs lack {count(len(fragments), 'fragment')} that headers include "
        f"({some(fragments, 2)}), so what those include, and whether they exist, is unseen. "
        f"Add to the Doxyfile: {cure}"
    )


@_kind("unseen-files")
def unseen_files() -> str:
    return (
        "Neither side need list every file, and one that both leave out is not judged. A file "
        "with DOT_GRAPH_MAX_NODES includes has no map. Give the whole site, or its XML."
    )


@_kind("unseen-includes")
def unseen_includes(paths: Sequence[str]) -> str:
    return (
        f"{count(len(paths), 'file has', 'files have')} includes that both sides leave open, "
        f"and those are not judged ({some(paths, 2)}). XML would show them."
    )


@_kind("unchecked")
def unchecked(error: str, hint: str | None) -> str:
    return f"{error} {hint or ''}".strip()


# Predicting what an upgrade breaks


@_kind("library-unused")
def library_unused(spelling: str) -> str:
    return (
        f"No unit includes a header of the library, such as <{spelling}>, so nothing was "
        "judged. If yours are spelled otherwise, set [interface.spelling], or give the "
        "library's installed folder with -I."
    )


@_kind("skipped-file")
def skipped_file(paths_with_reasons: Sequence[str]) -> str:
    return (
        f"Skipped {count(len(paths_with_reasons), 'file')}: {some(paths_with_reasons, None)}. "
        "Check those with your compiler."
    )


@_kind("not-in-database")
def not_in_database(paths: Sequence[str]) -> str:
    return (
        f"Left out {count(len(paths), 'file')} that the database does not compile: "
        f"{some(paths, NAMED)}. To judge those, run it again without --compile-commands."
    )


@_kind("library-copy")
def library_copy(paths: Sequence[str]) -> str:
    return (
        f"Left out {count(len(paths), 'header')} of the library itself: {some(paths, 2)}. "
        "To be rid of this warning, name only your own code."
    )


@_kind("unknown-option")
def unknown_option(options: Sequence[str]) -> str:
    return (
        f"What {some(options, NAMED)} may define is unknown, so a line under "
        "such a macro only may break. Give the macros with -D."
    )


@_kind("library-part")
def library_part(headers: Sequence[str]) -> str:
    return (
        f"The docs lack {some(headers, NAMED)}. The copy in your folders "
        "stood for both releases, so a change in it is not seen. Give the releases as src:."
    )


@_kind("unread-header")
def unread_header(headers: Sequence[str]) -> str:
    return (
        f"Could not read {count(len(headers), 'header')}: {some(headers, NAMED)}. "
        "What is declared and included there is unknown. Name the folders with -I, "
        "such as -I /usr/include."
    )


@_kind("unread-loss")
def unread_loss(headers: Sequence[str]) -> str:
    return (
        f"The library no longer brings {some(headers, NAMED)}, whose names are unknown. "
        "Include them yourself if you use them, or name their folders with -I."
    )


@_kind("no-listing")
def no_listing(headers: Sequence[str]) -> str:
    return (
        f"The docs have no listing of {count(len(headers), 'header')} ({some(headers, 2)}), "
        "so only their documented names were judged. Give the releases as src:, or with listings."
    )
