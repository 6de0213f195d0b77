"""Gitignore-style globs over nodes. Only a glob in angle brackets matches externals."""

from collections.abc import Callable, Iterable

from differ.errors import ConfigError
from differ.model.nodes import bare, is_external


class Globs:
    """A set of nodes given by patterns: ask with `node in globs`."""

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self.patterns = tuple(patterns)
        files, externals = [], []
        for pattern in self.patterns:
            negation = "!" if pattern.startswith("!") else ""
            body = pattern.removeprefix(negation)
            if is_external(body):
                externals.append(negation + bare(body))
            else:
                files.append(pattern)
        self.names_externals = bool(externals)
        self._matches_file = _compile(files)
        self._matches_external = _compile(externals)
        self._answers: dict[str, bool] = {}

    def __bool__(self) -> bool:
        return bool(self.patterns)

    def __contains__(self, node: str) -> bool:
        answer = self._answers.get(node)
        if answer is None:
            matches = self._matches_external if is_external(node) else self._matches_file
            answer = self._answers[node] = matches(bare(node))
        return answer


def _compile(patterns: list[str]) -> Callable[[str], bool]:
    if not patterns:
        return lambda _: False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns, backend="simple").match_file
    except ValueError as error:
        raise ConfigError(f"Not a valid glob: {error}", "Globs follow gitignore's rules.") from None
