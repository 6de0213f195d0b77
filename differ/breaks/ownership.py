"""Tells the user's own files from those of other packages, which a patch must leave alone."""

import os
from collections.abc import Sequence
from functools import cache

from differ.breaks.finding import CodeLine
from differ.breaks.units import Unit
from differ.cpp.program import Program
from differ.cpp.walk import Walk

_INSTALLED = ("/usr/include", "/usr/local/include", "/usr/lib")
_OF_PACKAGE_MANAGERS = frozenset({"_deps", "vcpkg_installed", ".conan", ".conan2"})


class Ownership:
    """A file is the user's if it is in the current folder, or in the project of some unit."""

    def __init__(self, units: Sequence[Unit]) -> None:
        folders = {os.path.dirname(os.path.realpath(unit.path)) for unit in units}
        given = {os.path.realpath(each) for unit in units for each in unit.options.folders}
        self._of_units = folders | {top for top in given if any(_is_in(f, top) for f in folders)}
        self._projects = {os.getcwd(), *map(_project_of, folders)}
        self.is_own = cache(self._is_own)

    def _is_own(self, path: str) -> bool:
        real = os.path.realpath(path)
        tops = (top for top in self._projects | self._of_units if _is_in(real, top))
        top = max(tops, key=len, default=None)
        if top is None or any(_is_in(real, f) and not _is_in(top, f) for f in _INSTALLED):
            return False
        return _OF_PACKAGE_MANAGERS.isdisjoint(os.path.relpath(real, top).split(os.sep))

    def way_in(self, program: Program, walk: Walk, unit: str) -> CodeLine:
        """Returns the last `#include` of the user's own code on the way to a header."""
        while program in walk.entered_by:
            program, line = walk.entered_by[program]
            is_own = program.is_users and program not in walk.borrowed
            if is_own and line.piece and self.is_own(program.node):
                return CodeLine(program.node, line.piece.line)
        return CodeLine(unit, 1)  # an option forces it in


def _is_in(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def _project_of(folder: str) -> str:
    """Returns the top of a folder's work tree, or else the folder above, as that of a `src` is."""
    top = folder
    while not os.path.exists(os.path.join(top, ".git")):
        if os.path.dirname(top) == top:
            return os.path.dirname(folder)
        top = os.path.dirname(top)
    return top
