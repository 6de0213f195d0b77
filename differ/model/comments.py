"""Takes the comments out of C or C++, and keeps every line where it is."""

import re

_COMMENT_OR_LITERAL = re.compile(
    r"""(//(?:\\\n|[^\n])*+|/\*.*?(?:\*/|\Z)"""
    r"""|R(?:(?<=\bR)|(?<=\b[uUL]R)|(?<=\bu8R))"([^\s()\\]{0,16})\(.*?(?:\)\2"|\Z))"""
    r"""|"(?:\\.|[^\\"\n])*+"?|'(?:\\.|[^\\'\n])'|include\s*<[^>\n]*+""",
    re.S,
)


def without_comments(text: str) -> str:
    """Leaves only the line breaks of comments and raw strings, and lets them end no directive."""
    return _COMMENT_OR_LITERAL.sub(_blanked, text)


def _blanked(match: re.Match[str]) -> str:
    if not match[1]:
        return match[0]
    return (" " if match[2] is None else '""') + "\\\n" * match[1].count("\n")
