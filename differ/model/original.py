"""A source file as it is stored, for a patch to edit."""

from typing import NamedTuple


class Original(NamedTuple):
    data: bytes
    real_path: str | None = None  # if it is on disk

    @property
    def text(self) -> str:
        """Each byte stays as it is, whatever the file's encoding."""
        return self.data.decode("utf-8", "surrogateescape")


def obstacle_in(text: str) -> str | None:
    """Says why no patch can edit a file's lines, if none can."""
    if "\0" in text:
        return "git patches no UTF-16 or UTF-32"
    return "a line ends in a lone CR" if "\r" in text.replace("\r\n", "") else None
