"""Writes a first configuration from what a project's folder holds."""

import os
import re
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple

from differ.analysis.externals import fragment_notices
from differ.analysis.interface import Interface
from differ.analysis.spelling import Conventions, Spellings
from differ.api.guessing import (
    GuessedInterface,
    beside_the_library,
    guess_interface,
    installed_interface,
)
from differ.compare.comparison import compare
from differ.config.places import PLAIN, Place, PlainSources
from differ.config.settings import Config
from differ.config.web import Address
from differ.doxygen import charset
from differ.doxygen.locate import locate, outputs_in
from differ.encoding import toml
from differ.errors import ConfigError, SourceError
from differ.files import SETTINGS_MIB, read_limited, write_whole
from differ.model.globs import Globs
from differ.model.graph import Graph
from differ.model.prefix import strip
from differ.paths import common_folder, is_absolute, is_fragment, is_header
from differ.sources.load import read_source
from differ.sources.releases import has_output, subfolders_of
from differ.tree.disk import relative_to
from differ.tree.folder import FolderTree
from differ.wording import count, some

_OUTPUT_DIRECTORY = re.compile(r'^\s*OUTPUT_DIRECTORY\s*=[ \t]*"?([^"\r\n#\0]*)', re.M)


class WrittenConfig(NamedTuple):
    """A new configuration file, and what its user should know of the guesses in it."""

    file: Path
    remarks: list[str]
    is_plain: bool  # it reads sources, and no docs


def write_config(
    file: Path,
    folder: Place | None = None,
    store: Path | None = None,
    *,
    force: bool = False,
    installed: Path | None = None,
) -> WrittenConfig:
    """Writes a configuration for the output in `folder`, or else for the one that it finds."""
    if os.path.lexists(file) and not force:
        raise ConfigError(f"{file} exists already.", "Edit it, or pass --force to overwrite it.")
    folder = folder or _find_output()
    folder, releases = _releases(folder)
    prefixes: list[str] = []
    ignore: list[str] = []
    interface = GuessedInterface(["include/**"] if Path("include").is_dir() else [])
    try:
        graph = read_source(folder / releases[-1] if releases else folder)
    except SourceError as error:
        if installed:
            raise
        remarks = [f"The output cannot be read yet: {error.message} {error.hint or ''}"]
        if isinstance(folder, Path) and has_output(PlainSources((Path(),)), Config()):
            remarks.append("To read the sources here, with no Doxygen: differ init src:. --force")
    else:
        prefixes = _builder_prefix(graph)
        graph = strip(graph, prefixes)
        interface = installed_interface(graph, installed) if installed else guess_interface(graph)
        size = f"{count(len(graph.files), 'file')} and {count(graph.edge_count, 'edge')}"
        remarks = [f"{folder} has {size}, read from {graph.provenance.carrier.words}."]
        ignore = beside_the_library(graph, interface.public)
        remarks += [f"Left {some(ignore, 4)} out of reports and rules."] if ignore else []
        remarks += [*interface.remarks, *_described(interface, graph, is_guess=not installed)]
        conventions = Conventions(interface.spelling, interface.own)
        externals = Interface(compare(graph, graph), interface.public, conventions).externals
        remarks += [notice.message for notice in graph.warnings if graph.provenance.is_plain]
        remarks += [notice.message for notice in fragment_notices(graph, externals)]
    if releases:
        remarks.append(f"It holds {count(len(releases), 'release')}: {some(releases, 4)}.")
    public, spelling, own = interface.public, interface.spelling, interface.own

    def relative(path: Path) -> str:
        return _toml_path(Path(relative_to(path, file.parent)))

    def written(place: Place) -> str:
        if isinstance(place, PlainSources):
            layers = (
                relative_to(x, file.parent) if isinstance(x, Path) else str(x) for x in place.layers
            )
            return toml(PLAIN + ",".join(layers))
        return toml(str(place)) if isinstance(place, Address) else relative(place)

    template = files("differ.config").joinpath("template.toml").read_text("utf-8")
    text = Template(template).substitute(
        path=written(folder),
        layout=toml("releases" if releases else "single"),
        strip=f"strip = {toml(prefixes)}" if prefixes else '# strip = ["/builds/*/"]',
        public=f"public = {_toml_list(public)}" if public else '# public = ["include/**"]',
        ignore=f"ignore = {_toml_list(ignore)}" if ignore else '# ignore = ["**/test/**"]',
        own=f"own = {_toml_list(own)}" if own else '# own = ["<mylib/config.h>"]',
        spelling="\n".join(f"{toml(glob)} = {toml(text)}" for glob, text in spelling.items())
        or '# "include/**" = "{rest}"',
        store=relative(store) if store else toml("snapshots"),
    )
    write_whole(file, text)
    return WrittenConfig(file, remarks, isinstance(folder, PlainSources))


def _described(interface: GuessedInterface, graph: Graph, is_guess: bool) -> list[str]:
    globs = Globs(interface.public)
    headers = [path for path in sorted(graph.files) if is_header(path) and path in globs]
    headers = [path for path in headers if not is_fragment(path)]
    if not headers:
        return ["Found no header to take for a public one."]
    size = count(len(headers), "header")
    said = [
        f"{'Guessed' if is_guess else 'Found'} {size} to be public: {some(interface.public, 4)}."
    ]
    example = min(headers, key=lambda path: (path.count("/"), path))
    if spelling := Spellings(graph, globs.__contains__, interface.spelling).of(example):
        said.append(f"Users include {example} as <{spelling}>.")
    else:
        said.append("Nothing shows how users include them, so no #include line will be advised.")
    advice = ["Check that, or pass --installed with the installed include folder."]
    return said + advice * is_guess


def _toml_list(values: list[str]) -> str:
    short = toml(values)
    return short if len(short) <= 80 else "[\n" + "".join(f"    {toml(v)},\n" for v in values) + "]"


def _toml_path(path: Path) -> str:
    text = path.as_posix()
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ConfigError(
            f"The path {text} is not UTF-8, so a configuration cannot name it.",
            "Rename the folder, or make a link to it and name that.",
        ) from None
    return toml(text)


def _find_output() -> Place:
    """Returns the folder under the current one that holds the output, or that will.

    Without either, it is the sources here.
    """
    declared = _declared_output()
    if declared and declared.is_dir():
        return declared
    found = [Path(folder) for folder in outputs_in(FolderTree("."))]
    if len(found) == 1:
        return found[0]
    if found:
        parent = Path(os.path.commonpath(found))
        if _releases(parent):
            return parent
        listed = some([str(folder) for folder in found], 4)
        raise SourceError(
            f"There are several Doxygen outputs here: {listed}.", "Name one: differ init FOLDER"
        )
    if declared:
        return declared
    try:
        drawings = locate(FolderTree(".")).drawings
    except SourceError:
        drawings = ()
    if not drawings and has_output(sources := PlainSources((Path(),)), Config()):
        return sources
    if not drawings:
        raise SourceError(
            "There is no Doxygen output, no Doxyfile and no C or C++ in this folder.",
            "Run Doxygen first, or name the folder that it will write: differ init FOLDER",
        )
    return Path(common_folder(drawings))


def _declared_output() -> Path | None:
    """Returns where a Doxyfile here says that its output goes, unless a variable hides that."""
    doxyfile = Path("Doxyfile")
    if not doxyfile.is_file():
        return None
    try:
        text = charset.to_text(read_limited(doxyfile, SETTINGS_MIB)).replace("\r", "\n")
    except OSError as error:
        raise SourceError(
            f"Cannot read {doxyfile}: {error.strerror}.",
            "Give this user read access to it, or name the output folder.",
        ) from None
    folder = (_OUTPUT_DIRECTORY.findall(text) or [""])[-1].strip()
    if "$" in folder or "@" in folder:
        return None
    has_xml = re.search(r"^\s*GENERATE_XML\s*=\s*YES", text, re.M)
    return Path(charset.on_disk(folder) or ("xml" if has_xml else "html"))


def _releases(folder: Place) -> tuple[Place, list[str]]:
    """Returns the subfolders that hold an output and are named like versions, and their place."""
    try:
        parent, (names, _) = subfolders_of(folder, Config())
    except SourceError:
        return folder, []  # an address need not have a page of its own
    releases = [name for name in names if has_output(parent / name, Config())]
    return parent if releases else folder, releases


def _builder_prefix(graph: Graph) -> list[str]:
    """Returns a value for `source.strip`, which is empty if no path is absolute."""
    prefix = common_folder(filter(is_absolute, graph.files))
    here = Path.cwd().as_posix() + "/"
    if prefix.startswith(here):
        return [here]
    # Keep `include/`, which the rules will want to name.
    prefix = re.sub(r"(?<=/)(?:include|src)/(?!.*/include/).*", "", prefix)
    return [prefix] if len(prefix) > 1 else []
