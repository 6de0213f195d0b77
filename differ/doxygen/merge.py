"""Puts together what several carriers show of one output. Readers never do that themselves.

Each file gets the best record that Doxygen made of it, joined with the lines of its listing.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from differ.doxygen.draft import Evidence, GraphDraft, SourceText, is_settled
from differ.model.carriers import Carrier
from differ.model.graph import Coverage, File, Include, by_target
from differ.model.lines import one_for_each_target, unusual_delimiters
from differ.paths import is_external

_WORST_FIRST = (Coverage.UNKNOWN, Coverage.PARTIAL, Coverage.PROJECT, Coverage.COMPLETE)


def merge(draft: GraphDraft, evidence: Evidence) -> GraphDraft:
    """Returns the draft with a further reader's evidence. Evidence never adds a file."""
    draft = replace(draft, warnings=[*draft.warnings, *evidence.warnings])
    if not (evidence.files or evidence.texts or evidence.unbalanced):
        return draft
    files = dict(draft.files)
    for path, offered in evidence.files.items():
        if path in files:
            files[path] = _better_record(files[path], offered)
    if _is_void(files, evidence.texts):
        files = {path: replace(file, coverage=Coverage.UNKNOWN) for path, file in files.items()}
    for path, text in evidence.texts.items():
        if path in files:
            files[path] = _with_text(files[path], text, draft.credits_outsiders)
    for path in evidence.unbalanced:
        files[path] = replace(files[path], unbalanced=True)
    used = {file.carrier for file in files.values() if file.coverage is not Coverage.UNKNOWN}
    best = next((carrier for carrier in Carrier if carrier in used), draft.provenance.carrier)
    return replace(draft, files=files, provenance=replace(draft.provenance, carrier=best))


def _better_record(known: File, offered: File) -> File:
    """Returns the record that covers more. Of two that cover as much, the earlier reader's wins."""
    if known.coverage is Coverage.UNKNOWN:
        return offered
    return max(known, offered, key=lambda file: _WORST_FIRST.index(file.coverage))


def _is_void(files: Mapping[str, File], texts: Mapping[str, SourceText]) -> bool:
    """Tells whether Doxygen recorded no include at all, as with ENABLE_PREPROCESSING = NO."""
    if any(file.includes or file.coverage is not Coverage.COMPLETE for file in files.values()):
        return False
    return any(line.include.when is None for text in texts.values() for line in text.includes)


def _with_text(known: File, text: SourceText, credits_outsiders: bool) -> File:
    """Returns a file with what its listing adds, or as it is if that is of another text."""
    lines = one_for_each_target(line.include for line in text.includes)
    if is_settled(known):
        is_strict = credits_outsiders and not text.computed
        file = _annotated(
            known, lines, {line.include.spelling for line in text.includes}, is_strict
        )
    else:
        file = _bounded(known, lines, text)
    for include in file.includes:
        lines.pop(include.target, None)
    has_unlisted = any(include.line is None for include in file.includes)
    if (
        known.coverage is Coverage.COMPLETE
        and has_unlisted
        and not text.computed
        and any(line.when is None for line in lines.values())
    ):
        return known  # each has a line that the other lacks, so the listing is of another text
    unrecorded = by_target(lines.values()) if lines else ()
    quoted, bracketed = unusual_delimiters(
        file.path,
        quoted=(line.include for line in text.includes if line.is_quoted),
        bracketed=(i.include for i in text.includes if i.is_recordable and not i.is_quoted),
    )
    return replace(
        file,
        quoted=quoted,
        bracketed=bracketed,
        unrecorded=unrecorded,
        directives=text.directives,
        computed=() if has_unlisted else text.computed,
        sketch=text.sketch,
        size=text.size,
    )


def _annotated(
    known: File, lines: dict[str, Include], spellings: set[str | None], is_strict: bool
) -> File:
    """Gives each recorded include its line and its condition."""
    includes = []
    disproved = []
    has_outsider = is_strict and any(map(is_external, lines))
    by_spelling: dict[str | None, list[Include]] = {}
    for listed in lines.values():
        by_spelling.setdefault(listed.spelling, []).append(listed)
    for include in known.includes:
        line = lines.get(include.target)
        if line is not None:
            is_same = known.coverage is Coverage.COMPLETE and line.spelling == include.spelling
            includes.append(line if is_same else replace(include, line=line.line, when=line.when))
        elif include.spelling in spellings:  # the listings give it another target
            includes += by_spelling.get(include.spelling, ())
        elif has_outsider and include.spelling and known.coverage is Coverage.COMPLETE:
            disproved.append(include.spelling)
        else:
            includes.append(include)
    return replace(known, includes=by_target(includes), disproved=tuple(sorted(disproved)))


def _bounded(known: File, lines: dict[str, Include], text: SourceText) -> File:
    """Bounds a file's includes by its text, and settles those that the record decides."""
    proven = {include.target: include for include in known.includes}
    left_open = {known.path, *(include.target for include in known.possible)}
    linkable = {line.include.target for line in text.includes if line.links_to_page}
    recordable = {line.include.target for line in text.includes if line.is_recordable}
    possible = []
    for target, line in lines.items():
        if target in proven:
            base = proven[target] if proven[target].spelling else replace(line, inferred=False)
            proven[target] = replace(base, line=line.line, maybe_hidden=False, when=line.when)
        elif target not in recordable:
            continue
        elif target in linkable and not known.may_include_anything and target not in left_open:
            continue  # the record rules it out
        elif line.when:
            possible.append(line)
        else:
            proven[target] = line
    return replace(
        known,
        coverage=Coverage.PARTIAL,
        includes=by_target(proven.values()),
        possible=by_target(possible),
        carrier=Carrier.LISTINGS,
        unbounded=bool(text.computed),
        nameless_direct=False,
    )
