"""Predicting what an upgrade breaks in the code that uses a library."""

import os
from collections.abc import Sequence

from differ.analysis.interface import Interface
from differ.breaks.finding import Breaks
from differ.breaks.predict import predict
from differ.breaks.units import find_units, given_options
from differ.compare.comparison import compare
from differ.config.places import COMPILER
from differ.config.settings import Config
from differ.doxygen.loader import ProgressCallback
from differ.errors import GateError
from differ.model.graph import Graph
from differ.sources.load import Source, load_pair, read_source

_PathLike = str | os.PathLike[str]


def find_breaks(
    old: Graph | Source,
    new: Graph | Source,
    paths: Sequence[_PathLike] = (),
    config: Config | None = None,
    *,
    include_folders: Sequence[_PathLike] = (),
    defines: Sequence[str] = (),
    standard: str | None = None,
    compile_commands: _PathLike | None = None,
    configuration: str | None = None,
    compiler: str | None = None,
    accept_scope: bool = False,
    progress: ProgressCallback | None = None,
) -> Breaks:
    """Returns the names and headers that the code under `paths` loses in the upgrade.

    `compiler` is a GCC or a Clang, whose C++ library is then assumed.
    """
    config = config or Config()
    options = given_options([os.fspath(each) for each in include_folders], defines, standard)
    database = None if compile_commands is None else os.fspath(compile_commands)
    code = find_units([os.fspath(each) for each in paths], options, database)
    platforms = (
        [config.read_configuration(configuration)]
        if configuration
        else config.read_configurations()
    )
    before, after = (side.graph for side in load_pair(old, new, config, progress, names=True))
    system = None
    if compiler is not None:
        if after.provenance.compiler:
            raise GateError("NEW is a compiler already.", "Leave out --compiler.")
        system = read_source(
            COMPILER + compiler.removeprefix(COMPILER), progress=progress, names=True
        )
    source = config.source
    comparison = compare(before, after, strip=source.strip, accept_scope=accept_scope)
    if comparison.collapse:
        raise GateError(comparison.collapse.notice().message)
    interface = Interface(comparison, source.public, config.interface.conventions)
    return predict(interface, code, platforms, progress, system)
