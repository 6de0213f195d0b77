"""The edits of `differ breaks` and `differ weight`, as patches that `git apply` takes."""

import os
from collections.abc import Iterator
from difflib import unified_diff

from differ.breaks.edits import is_mendable, lines_of, mended
from differ.breaks.finding import Break, Breaks
from differ.model.original import Original, obstacle_in
from differ.report.options import ReportOptions
from differ.report.titles import subject_of
from differ.tree.disk import relative_to
from differ.wording import Verbatim, count, printable


def render(result: Breaks, options: ReportOptions) -> str:
    """Returns the patch, after what it is for and a comment for each finding that it leaves."""
    top = os.path.realpath(result.folder)
    by_file: dict[str, list[Break]] = {}
    for each in result.findings:
        # git patches neither a link nor a file beyond one.
        real = os.path.realpath(result.folder / each.site.file)
        by_file.setdefault(relative_to(real, top), []).append(each)
    left: list[str] = []
    hunks: list[str] = []
    for path, findings in sorted(by_file.items()):
        text = Original((result.folder / path).read_bytes()).text
        obstacle = _obstacle(path, text)
        left += [_left(each, obstacle) for each in findings if obstacle or not is_mendable(each)]
        if not obstacle:
            hunks += hunks_of(path, text, mended(text, findings))
    description = [_description(result, len(left))] if result.findings else []
    return Verbatim("".join([*description, *left, *hunks]))


def _description(result: Breaks, left: int) -> str:
    total = len(result.findings)
    said = f"Mends {total - left:,} of {count(total, 'finding')} in the upgrade"
    return printable(f"# {said} {subject_of(result.old, result.new)}.") + "\n"


def _obstacle(path: str, text: str) -> str | None:
    if path.startswith("../"):
        return "the file is outside the current folder"
    return obstacle_in(text)


def _left(finding: Break, obstacle: str | None) -> str:
    edit = f"add {finding.add}" if finding.add else "remove the line"
    why = f"{edit} yourself, since {obstacle}" if is_mendable(finding) else "no include cures it"
    if finding.held_by:
        why = f"the line stays while nothing cures {finding.held_by}"
    return printable(f"# {finding.file}:{finding.line}: {finding.symbol}: {why}.") + "\n"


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
