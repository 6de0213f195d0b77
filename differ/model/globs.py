"""The one glob dialect: gitignore's, over nodes and over the leading folders of paths."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache

from differ.cpp.headers import is_standard
from differ.errors import ConfigError
from differ.paths import bare, is_external

_WILDCARD = re.compile(r"[*?\[]")
_SPECIAL = r"[][*?\\{!# ]"  # what a backslash may escape
_HERE = re.compile(r"^(!?)(?:\./)+")
_MISTAKES = {  # in what is left of a glob without its escapes
    r"\\": "folders are separated by /, and not by a backslash",
    r"[^./!]/\.{0,2}/": "no path has /./, /../ or // in it",
    r"^!?\s": "it starts with a space",
    r"^#": "a # at its start makes it a comment; write \\#",
    r"\{.*,.*\}": "braces list no alternatives; write one glob for each",
    r"^!?<[^>]*$|^[^<]*>$": "an external needs both of its angle brackets",
}


class Globs:
    """A set of nodes given by patterns: ask with `node in globs`.

    Only a pattern in angle brackets matches externals.
    """

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self.patterns = tuple(patterns)
        for pattern in self.patterns:
            if problem := glob_problem(pattern):
                raise ConfigError(
                    f"{pattern!r} is not a valid glob: {problem}.", "Write it as in a .gitignore."
                )
        externals = tuple(p for p in self.patterns if is_external(p.removeprefix("!")))
        self.names_externals = bool(externals)
        self._matches_file = _matcher(tuple(p for p in self.patterns if p not in externals))
        self._matches_external = _matcher(externals)
        self._answers: dict[str, bool] = {}

    def __bool__(self) -> bool:
        return bool(self.patterns)

    def __contains__(self, node: str) -> bool:
        if not self.patterns:
            return False
        answer = self._answers.get(node)
        if answer is None:
            matches = self._matches_external if is_external(node) else self._matches_file
            answer = self._answers[node] = matches(bare(node))
        return answer

    def hinges_on_folder(self, ending: str) -> bool:
        """Tells whether the answer for the end of a path would differ in a folder that is named."""
        return any((folder + ending in self) != (ending in self) for folder in self._named_folders)

    @cached_property
    def _named_folders(self) -> set[str]:
        """A sample of each folder that a pattern for files names."""
        patterns = (pattern.removeprefix("!") for pattern in self.patterns)
        samples = (_WILDCARD.sub("x", p).lstrip("/") for p in patterns if not is_external(p))
        return {start for sample in samples for start in _leading_folders(sample)}


class FolderGlobs:
    """Patterns for the leading folders of a path. A bracket in them is part of a folder's name."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._matchers = [_leading_matcher(pattern) for pattern in patterns]

    def leading(self, folder: str) -> str:
        """Returns the shortest start of the folder that the first fitting pattern matches."""
        starts = _leading_folders(folder)
        return next((start for fits in self._matchers for start in starts if fits(start)), "")


@lru_cache(1024)
def glob_problem(pattern: str) -> str | None:
    """Returns why a glob cannot match what it was meant to, if it cannot."""
    node = pattern.removeprefix("!")
    # Without a slash, `src\*.h` is a Windows path and no escape.
    has_escapes = "/" in node or is_external(node) or node.startswith("\\")
    plain = re.sub(rf"\\{_SPECIAL}", "x", pattern) if has_escapes else pattern
    for mistake, problem in _MISTAKES.items():
        is_spelling = is_external(node) and "//" in problem  # a line may spell "a/../b.h"
        if not is_spelling and re.search(mistake, _HERE.sub(r"\1/", plain)):
            return problem
    try:
        # Only these characters can spoil its syntax, and compiling a glob takes a slow import.
        _matcher((pattern,) if set(pattern) & set("![]\\") else ())
    except (ValueError, re.error):
        return "it does not follow gitignore's rules"
    return None


def exact_glob(node: str) -> str:
    """Returns the glob that matches one node."""
    escaped = re.sub(r"[][*?\\{]|^[!# ]| $", r"\\\g<0>", bare(node))
    if is_external(node):
        return f"<{escaped}>"
    return escaped if "/" in node[1:] else f"/{escaped}"


def _leading_folders(path: str) -> list[str]:
    return [path[: slash.end()] for slash in re.finditer("/", path)]


def _leading_matcher(pattern: str) -> Callable[[str], bool]:
    # Doxygen's file index drops the slash that starts an absolute path, so it is optional.
    names = pattern.replace("\\", "/").replace("[", "\\[").strip("/").removesuffix("/**")
    return _matcher((f"/{names}/",)) if names else "/".__eq__


@lru_cache(256)  # the rules ask for the same globs again, and so does each build of a daemon
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    if not patterns:
        return lambda _: False
    from pathspec import PathSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    def compiled(pattern: str) -> GitIgnoreSpecPattern:
        negation = "!" if pattern.startswith("!") else ""
        node = pattern.removeprefix(negation)
        if not is_external(node):
            return GitIgnoreSpecPattern(_HERE.sub(r"\1/", pattern))
        if is_standard(node):  # <memory> is a header, and never a folder
            return GitIgnoreSpecPattern(re.compile(rf"^{re.escape(bare(node))}\Z"), not negation)
        anchor = "" if _WILDCARD.search(node) else "/"
        return GitIgnoreSpecPattern(negation + anchor + bare(node).removeprefix(anchor))

    # Unlike in git, the last match always wins, so that `!src/` takes a folder out of `**`.
    return PathSpec(list(map(compiled, patterns)), backend="simple").match_file
