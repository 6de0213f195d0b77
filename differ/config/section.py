"""What all tables of the configuration share."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct

# The loader checks a Glob's syntax, and makes a `Path` relative to the file.
Glob = Annotated[str, Meta(min_length=1, extra={"glob": True})]
Name = Annotated[str, Meta(min_length=1)]


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    def problems(self) -> Iterator[tuple[str, str]]:
        """Mistakes that the types cannot express, each as a key and what is wrong with it."""
        return iter(())
