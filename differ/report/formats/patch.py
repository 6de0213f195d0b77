"""The edits of `differ breaks` and `differ weight`, as patches that `git apply` takes."""

import os
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from differ.breaks.edits import is_mendable, lines_of, mended
from differ.breaks.finding import Break, Breaks
from differ.model.original import Original, obstacle_in
from differ.report.options import ReportOptions
from differ.report.titles import subject_of
from differ.tree.disk import relative_to
from differ.wording import Verbatim, count, printable


class Patch(NamedTuple):
    """As text, it starts with a comment for its summary, and one for each thing that it leaves."""

    summary: str
    left: list[str]
    hunks: list[str]
    folder: str  # to apply it in

    def __str__(self) -> str:
        comments = (printable(f"# {line}") + "\n" for line in (self.summary, *self.left) if line)
        return "".join([*comments, *self.hunks])


def render(result: Breaks, options: ReportOptions) -> str:
    return Verbatim(_patch_in(os.path.realpath(result.folder), result))


def for_any_folder(result: Breaks) -> Patch:
    """Returns the patch for the current folder, or else for the one that holds the user's files."""
    here = os.path.realpath(result.folder)
    files = [os.path.realpath(result.folder / each.site.file) for each in result.findings]
    if not any(relative_to(file, here).startswith("../") for file in files):
        return _patch_in(here, result)
    folder = Path(os.path.commonpath(map(os.path.dirname, files)))
    return _patch_in(str(next(filter(_is_work_tree, (folder, *folder.parents)), folder)), result)


def _is_work_tree(folder: Path) -> bool:
    return (folder / ".git").exists()


def _patch_in(top: str, result: Breaks) -> Patch:
    by_file: dict[str, list[Break]] = {}
    for each in result.findings:
        # git patches neither a link nor a file beyond one.
        real = os.path.realpath(result.folder / each.site.file)
        by_file.setdefault(relative_to(real, top), []).append(each)
    left: list[str] = []
    hunks: list[str] = []
    for path, findings in sorted(by_file.items()):
        text = Original(Path(top, path).read_bytes()).text
        obstacle = _obstacle(path, text)
        left += [_left(each, obstacle) for each in findings if obstacle or not is_mendable(each)]
        if not obstacle:
            hunks += hunks_of(path, text, mended(text, findings))
    total = len(result.findings)
    mends = f"Mends {total - len(left):,} of {count(total, 'finding')}"
    summary = f"{mends} in the upgrade {subject_of(result.old, result.new)}." if total else ""
    return Patch(summary, left, hunks, top)


def _obstacle(path: str, text: str) -> str | None:
    if path.startswith("../"):
        return "the file is outside the current folder"
    return obstacle_in(text)


def _left(finding: Break, obstacle: str | None) -> str:
    edit = f"add {finding.add}" if finding.add else "remove the line"
    why = f"{edit} yourself, since {obstacle}" if is_mendable(finding) else "no include mends it"
    if finding.held_by:
        why = f"the line stays until you do without {finding.held_by}"
    return f"{finding.file}:{finding.line}: {finding.symbol}: {why}."


def hunks_of(path: str, old: str, new: str) -> Iterator[str]:
    before, after = lines_of(old), lines_of(new)
    # Matching lines takes quadratic time, so the end that has not changed is left out.
    same = 0
    while same < min(len(before), len(after)) and before[-1 - same] == after[-1 - same]:
        same += 1
    cut = max(same - 3, 0)
    ends = before[: len(before) - cut], after[: len(after) - cut]
    for line in unified_diff(*ends, _quoted(f"a/{path}"), _quoted(f"b/{path}")):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _quoted(path: str) -> str:
    data = path.encode("utf-8", "surrogateescape")
    if path.isprintable() and not {*path} & {'"', "\\"}:
        return f"{path}\t" if " " in path else path
    return '"' + "".join(f"\\{byte:03o}" for byte in data) + '"'
