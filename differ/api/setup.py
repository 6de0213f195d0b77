"""Writes a first configuration from what a project's folder holds."""

import json
import os
import re
from collections import Counter
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple

from differ.doxygen.locate import locate, outputs_in
from differ.errors import ConfigError, SourceError
from differ.model.graph import Graph
from differ.model.paths import common_folder, is_absolute, is_header
from differ.model.prefix import strip
from differ.sources import read_source
from differ.store.releases import release_folders
from differ.tree.folder import FolderTree
from differ.wording import count, some

_OUTPUT_DIRECTORY = re.compile(r'^\s*OUTPUT_DIRECTORY\s*=[ \t]*"?([^"\r\n#]*)', re.M)
_VERSION = re.compile(r"(?!d[0-9a-f]$)\D{0,12}\d")  # not a folder of CREATE_SUBDIRS


class WrittenConfig(NamedTuple):
    file: Path
    remarks: list[str]


def write_config(
    file: Path, folder: Path | None = None, store: Path | None = None, *, force: bool = False
) -> WrittenConfig:
    if os.path.lexists(file) and not force:
        raise ConfigError(f"{file} exists already.", "Edit it, or pass --force to overwrite it.")
    folder = folder or _find_output()
    releases = _releases(folder)
    prefixes: list[str] = []
    public = ["include/**"] if Path("include").is_dir() else []
    try:
        graph = read_source(folder / releases[-1] if releases else folder)
        prefixes = _builder_prefix(graph)
        public = _public(strip(graph, prefixes))
        size = f"{count(len(graph.files), 'file')} and {count(graph.edge_count, 'edge')}"
        remarks = [f"{folder} has {size}, read from {graph.provenance.carrier.words}."]
    except SourceError as error:
        remarks = [f"The output cannot be read yet: {error.message} {error.hint or ''}"]
    remarks += (
        [f"It holds {count(len(releases), 'release')}: {some(releases, 4)}."] if releases else []
    )
    remarks += [f"Took {', '.join(public)} for the public headers; check that."] if public else []

    def relative(path: Path) -> str:
        return _toml(Path(os.path.relpath(path, file.parent)).as_posix())

    text = Template(files("differ.config").joinpath("template.toml").read_text()).substitute(
        path=relative(folder),
        layout=_toml("releases" if releases else "single"),
        strip=f"strip = {_toml(prefixes)}" if prefixes else '# strip = ["/builds/*/"]',
        public=f"public = {_toml(public)}" if public else '# public = ["include/**"]',
        store=relative(store) if store else _toml("snapshots"),
    )
    file.write_text(text, encoding="utf-8")
    return WrittenConfig(file, remarks)


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _find_output() -> Path:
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
    if not drawings:
        raise SourceError(
            "There is no Doxygen output and no Doxyfile in this folder.",
            "Run Doxygen first, or name the folder that it will write: differ init FOLDER",
        )
    return Path(common_folder(drawings))


def _declared_output() -> Path | None:
    """Where a Doxyfile here says that its output goes."""
    doxyfile = Path("Doxyfile")
    if not doxyfile.is_file():
        return None
    text = doxyfile.read_text("utf-8-sig", errors="replace")
    folder = (_OUTPUT_DIRECTORY.findall(text) or [""])[-1].strip()
    if "$" in folder or "@" in folder:
        return None
    has_xml = re.search(r"^\s*GENERATE_XML\s*=\s*YES", text, re.M)
    return Path(folder or ("xml" if has_xml else "html"))


def _releases(folder: Path) -> list[str]:
    names = [name for name in release_folders(folder) if _VERSION.match(name)]
    return [name for name in names if _holds_output(folder / name)] if names[1:] else []


def _holds_output(folder: Path) -> bool:
    try:
        locate(FolderTree(folder))
    except SourceError:
        return False
    return True


def _builder_prefix(graph: Graph) -> list[str]:
    prefix = common_folder(filter(is_absolute, graph.files))
    here = Path.cwd().as_posix() + "/"
    if prefix.startswith(here):
        return [here]
    # Keep `include/`, which the rules will want to name.
    prefix = re.sub(r"(?<=/)(?:include|src)/(?!.*/include/).*", "", prefix)
    return [prefix] if len(prefix) > 1 else []


def _public(graph: Graph) -> list[str]:
    matches = (
        re.match(r"(.*/)?(?:include|inc|public)/", path) for path in graph.files if is_header(path)
    )
    roots = Counter(match[0] for match in matches if match)
    if "include/" in roots or len(roots) == 1:
        return ["include/**" if "include/" in roots else f"{next(iter(roots))}**"]
    return ["**/include/**"] if any(root.endswith("/include/") for root in roots) else []
