"""Puts together what several carriers show of one output. Readers never do that themselves."""

from msgspec.structs import replace

from differ.doxygen.draft import Evidence, GraphDraft, SourceText
from differ.model.carriers import Carrier
from differ.model.graph import Coverage, File, Include, by_target

_WORST_FIRST = (Coverage.UNKNOWN, Coverage.PARTIAL, Coverage.PROJECT, Coverage.COMPLETE)


def merge(draft: GraphDraft, evidence: Evidence) -> GraphDraft:
    """Returns the draft with a further reader's evidence. Evidence never adds a file."""
    draft = replace(draft, warnings=[*draft.warnings, *evidence.warnings])
    if not evidence.files and not evidence.texts:
        return draft
    files = dict(draft.files)
    for path, offered in evidence.files.items():
        if path in files:
            files[path] = _better_record(files[path], offered)
    for path, text in evidence.texts.items():
        if path in files:
            files[path] = _with_text(files[path], text)
    used = {file.carrier for file in files.values() if file.coverage is not Coverage.UNKNOWN}
    best = next((carrier for carrier in Carrier if carrier in used), draft.provenance.carrier)
    return replace(draft, files=files, provenance=replace(draft.provenance, carrier=best))


def _better_record(known: File, offered: File) -> File:
    """Returns the record that covers more. Of two that cover as much, the earlier reader's wins."""
    if known.coverage is Coverage.UNKNOWN:
        return offered
    return max(known, offered, key=lambda file: _WORST_FIRST.index(file.coverage))


def _with_text(known: File, text: SourceText) -> File:
    """Bounds a file's includes by its text, and settles those that the record decides."""
    proven = {include.target: include for include in known.includes}
    left_open = {known.path, *(include.target for include in known.possible)}
    possible: list[Include] = []
    for include, is_conditional, links_to_page in text.includes:
        if include.target in proven:
            if not proven[include.target].spelling:
                proven[include.target] = replace(include, inferred=False, maybe_hidden=False)
        elif links_to_page and not known.may_include_anything and include.target not in left_open:
            continue  # the record rules it out
        elif is_conditional:
            possible.append(include)
        else:
            proven[include.target] = include
    return replace(
        known,
        coverage=Coverage.PARTIAL,
        includes=by_target(proven.values()),
        possible=by_target(include for include in possible if include.target not in proven),
        carrier=Carrier.LISTINGS,
        unbounded=text.has_computed,
        nameless_direct=False,
    )
