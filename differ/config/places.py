"""The places that a command line or a configuration can name: a path, an address, or `src:`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from differ.config.web import Address, is_address
from differ.errors import SourceError

PLAIN = "src:"
COMPILER = "compiler:"
GIT = "git:"

Layer = Path | Address | str  # the last is `git:REV[:PATH]`


class PlainSources(Struct, frozen=True):
    """`src:A,B`: C and C++ files, in folders that lie over each other. The first is on top."""

    layers: tuple[Layer, ...]

    def __str__(self) -> str:
        return PLAIN + ",".join(map(str, self.layers))

    def __truediv__(self, name: str) -> "PlainSources":
        """Returns the sources of one release, which is a folder in each layer."""
        return PlainSources(tuple(f / name for f in self.folders)) if name else self

    @property
    def folders(self) -> list[Path]:
        """The layers that are on disk, be they folders or archives."""
        return [layer for layer in self.layers if isinstance(layer, Path)]


Place = Path | Address | PlainSources

if TYPE_CHECKING:
    ConfiguredPlace = Place
else:
    ConfiguredPlace = Path  # msgspec allows one such type in a union


def place_named(text: str, folder: Path = Path()) -> Place:
    """Returns the place that some text names, with its paths taken from that folder."""
    if text.startswith(PLAIN):
        return plain_sources(text, folder)
    return Address(text) if is_address(text) else folder / Path(text).expanduser()


def plain_sources(text: str, folder: Path = Path()) -> PlainSources:
    rest = text.removeprefix(PLAIN)
    is_one = is_address(rest) or (bool(rest) and os.path.lexists(folder / rest))
    parts = [rest] if is_one else [part.strip().removeprefix(PLAIN) for part in rest.split(",")]
    if not all(parts):
        raise SourceError(
            "The source lacks a folder after src: or beside a comma.",
            "Write src:. for this folder, or src:.,build/generated for two.",
        )

    def layer(part: str) -> Layer:
        if is_address(part):
            return Address(part)
        if "://" in part:  # the rest is not repeated, since it may hold a password
            scheme = part.partition(":")[0]
            raise SourceError(f"differ reads no {scheme}:// address.", "Give an http or https one.")
        return part if part.startswith(GIT) else folder / os.path.expanduser(part)

    return PlainSources(tuple(map(layer, parts)))
