"""A tree made from a flat list of paths, as archives and git give them."""

import posixpath
import re
from abc import abstractmethod
from collections.abc import Callable, Hashable
from functools import cache
from typing import NamedTuple

from differ.errors import LimitError
from differ.tree import limits
from differ.tree.base import FolderEntry, Tree, absent, is_litter

_MAY_BE_ODD = re.compile(r"(?:^|/)(?:[./_]|$)")
_LOOP = "\0"  # where a link ends that loops; no file has that path


class Member(NamedTuple):
    """A file of an archive or a commit."""

    handle: Hashable  # what the subclass needs to load it; also its stamp
    size: int


class MemberTree(Tree):
    """A tree to which a subclass adds its files and links, in any order."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.files: dict[str, Member] = {}
        self.broken_links = {}
        self._links: dict[str, Callable[[], str]] = {}
        self._folders: dict[str, set[str]] = {"": set()}

    @abstractmethod
    def load(self, handle: Hashable) -> bytes:
        """Returns the content of the member with that handle."""

    def add_file(self, name: str, member: Member) -> None:
        if path := self._register(name):
            self.files[path] = member
            self._links.pop(path, None)

    def add_link(self, name: str, target: str | Callable[[], str]) -> None:
        if path := self._register(name):
            self._links[path] = cache(target) if callable(target) else lambda: target

    def _register(self, name: str) -> str | None:
        """Enters a name in its folders, and returns its path, or None if it is to be left out."""
        path = name
        if _MAY_BE_ODD.search(name):
            path = posixpath.normpath(name.lstrip("/"))
            if (
                path in (".", "..")
                or path.startswith("../")
                or any(map(is_litter, path.split("/")))
            ):
                return None
        if path.count("/") > limits.FOLDER_DEPTH:
            raise LimitError(
                f"{self.label} nests folders more than {limits.FOLDER_DEPTH} deep.",
                "Unpack it, and give the folder that you need.",
            )
        if len(self.files) + len(self._links) + len(self._folders) > limits.MEMBERS:
            raise LimitError(
                f"{self.label} holds more than {limits.MEMBERS:,} files.",
                "Unpack it, and give the folder that you need.",
            )
        child = path
        while child:
            parent, _, own = child.rpartition("/")
            is_known = parent in self._folders
            self._folders.setdefault(parent, set()).add(own)
            child = "" if is_known else parent
        return path

    def _resolve(self, path: str) -> str | None:
        """Returns the path without links, or None if it leaves the tree."""
        if path in self.files or path in self._folders:
            return path
        done: list[str] = []
        ahead = path.split("/")[::-1]
        hops = 0
        while ahead:
            name = ahead.pop()
            if link := self._links.get("/".join([*done, name])):
                target = link()
                hops += 1
                if hops > limits.LINK_HOPS:
                    return _LOOP
                if target.startswith("/"):
                    return None
                ahead += target.split("/")[::-1]
            elif name == "..":
                if not done:
                    return None
                done.pop()
            elif name not in ("", "."):
                done.append(name)
        return "/".join(done)

    def entries(self, folder: str = "") -> list[FolderEntry]:
        place = self._resolve(folder)
        if place is None:
            return []
        found = []
        for name in sorted(self._folders.get(place, ())):
            path = f"{place}/{name}" if place else name
            real = path if path in self.files else self._resolve(path)
            if real in self.files:
                found.append(FolderEntry(name, False, real != path))
            elif real and real in self._folders and not f"{place}/".startswith(f"{real}/"):
                found.append(FolderEntry(name, True, real != path))
            else:
                self.broken_links[f"{folder}/{name}" if folder else name] = real == _LOOP
        return found

    def stamp(self, path: str) -> Hashable | None:
        return self.files.get(self._resolve(path) or "")

    def read(self, path: str) -> bytes:
        member = self.files.get(self._resolve(path) or "")
        if member is None:
            raise absent(self, path)
        if member.size > limits.FILE_SIZE:
            raise limits.file_too_large(self.describe(path))
        return self.load(member.handle)
