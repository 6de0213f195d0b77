"""The patch of `differ weight`."""

import os
from collections.abc import Iterator

from differ.breaks.edits import lines_of
from differ.config.places import PLAIN
from differ.errors import OutputError
from differ.report import release_notes
from differ.report.formats.patch import Patch, hunks_of
from differ.report.options import ReportOptions
from differ.tree.disk import relative_to
from differ.weight.result import Cleanup, Edit, Weights
from differ.wording import Verbatim, count

_MARK = "\ufeff"


def render(weights: Weights, options: ReportOptions) -> str:
    return Verbatim(patch_of(weights, options))


def patch_of(weights: Weights, options: ReportOptions) -> Patch:
    """Its paths start in the current folder, or in the source's if a file lies outside that."""
    cleanup = weights.cleanup
    if cleanup is None or not weights.graph.provenance.is_plain:
        raise OutputError(
            "A patch needs the sources themselves, and their names.",
            "Run `differ weight src:FOLDER --format patch`, without --no-names.",
        )
    here = os.path.realpath(os.curdir)
    places = {
        p: relative_to(o.real_path, here) if o.real_path else "../"
        for p, o in cleanup.originals.items()
    }
    is_here = not any(place.startswith("../") or os.path.isabs(place) for place in places.values())
    left = list(_remarks(cleanup, options))
    left += [] if is_here else [f"Apply it in the folder of {weights.graph.name}."]
    hunks = (
        line
        for path, original in cleanup.originals.items()
        for line in hunks_of(
            places[path] if is_here else path,
            original.text,
            _edited(original.text, cleanup.edits[path]),
        )
    )
    return Patch(
        _summary(cleanup),
        left,
        list(hunks),
        here if is_here else weights.graph.name.removeprefix(PLAIN),
    )


def _summary(cleanup: Cleanup) -> str:
    edits = cleanup.edits.values()
    removed = count(sum(len(edit.removed) for edit in edits), "unused include")
    added = sum(len(own) for edit in edits for own in edit.added.values())
    made_up = f", and adds {added:,} to files that relied on one" * bool(added)
    return f"Removes {removed}{made_up}." if edits else ""


def _remarks(cleanup: Cleanup, options: ReportOptions) -> Iterator[str]:
    if cleanup.held_back:
        yield held_back_words(cleanup).replace("`", "")
    if cleanup.stuck:
        yield stuck_words(cleanup)
    if cleanup.notes:
        for section in release_notes.outline(cleanup.notes, options).sections:
            yield from (f"For users: {''.join(item.parts)}" for item in section.items)


def held_back_words(cleanup: Cleanup) -> str:
    held = f"The patch skips {cleanup.held_back:,} in public headers and what those include."
    return f"{held} If nobody else includes them, add `--edit-public`."


def stuck_words(cleanup: Cleanup) -> str:
    lines = count(cleanup.stuck, "stays", "stay")
    return f"{lines} for the sake of a generated, vendored, linked or UTF-16 file."


def _edited(text: str, edit: Edit) -> str:
    """A new line goes right after the one that brought it, so the order of reading is kept."""
    ending = "\r\n" if "\r\n" in text else "\n"
    lines = []
    for number, line in enumerate(lines_of(text.removeprefix(_MARK)), 1):
        lines += [] if number in edit.removed else [line]
        lines += [f"#include {header}{ending}" for _, header in edit.added.get(number, ())]
    return _MARK * text.startswith(_MARK) + "".join(lines)
