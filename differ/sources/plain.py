"""Opens the layers of `src:`, and reads them."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from msgspec.structs import replace

from differ.config.places import GIT, Layer, PlainSources
from differ.config.settings import Config
from differ.config.web import Address
from differ.doxygen.loader import ReadCounts
from differ.encoding import decode
from differ.errors import SourceError
from differ.model.graph import Graph
from differ.model.layout import GENERIC_FOLDERS
from differ.paths import has_source_extension
from differ.plain.inventory import ProjectFiles
from differ.plain.project import ProjectReader, Reading
from differ.sources.files import LoadedSource, ReadOptions, named_files
from differ.tree.base import Tree
from differ.tree.folder import FolderTree
from differ.tree.open import open_tree, unpacked

_RELEASE_FOLDER = re.compile(r"[-\d]")


class PlainReader:
    """Reads sources any number of times, and parses only the files that it has not seen."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._reader = ProjectReader(config.source.include, config.source.ignore)
        self.texts = self._reader.texts

    @contextmanager
    def opened(self, place: PlainSources) -> Iterator[ProjectFiles]:
        with ExitStack() as stack:
            yield ProjectFiles([self._open(layer, stack) for layer in place.layers], self.texts)

    def read(self, place: PlainSources, options: ReadOptions) -> Graph:
        with self.opened(place) as inventory:
            return self.graph_of(inventory, str(place), options)

    def read_with_texts(self, place: PlainSources, options: ReadOptions) -> LoadedSource:
        with self.opened(place) as inventory:
            graph = self.graph_of(inventory, str(place), options)
            listed = (path for path, file in graph.files.items() if file.has_listing)
            places = {path: found for path in listed if (found := inventory.locate(path))}
            originals = {path: found.original() for path, found in places.items()}
        texts = {path: decode(each.data, "replace") for path, each in originals.items()}
        return LoadedSource(graph, texts=texts, originals=originals)

    def graph_of(self, inventory: ProjectFiles, label: str, options: ReadOptions) -> Graph:
        opened, parses = self.texts.opened, self.texts.parses
        label = label.encode(errors="backslashreplace").decode()  # or it could not be stored
        reading = self._reader.read(inventory, label, options.progress)
        if options.on_counts:
            counts = self.texts.opened - opened, self.texts.parses - parses
            options.on_counts(ReadCounts(len(reading.graph.files), *counts))
        return finished(reading, label, options)

    def _open(self, layer: Layer, stack: ExitStack) -> tuple[Tree, str]:
        """Returns a tree, and the folder in it."""
        if isinstance(layer, Address):
            from differ.tree.web.open import open_file

            download, name = open_file(layer, self._config.web)
            tree, start = unpacked(stack.enter_context(closing(download)), name)
        else:
            if isinstance(layer, Path) and not os.path.lexists(layer):
                raise SourceError(f"{layer} does not exist.", "Check the path after src:.")
            tree, start = stack.enter_context(open_tree(layer))
        if start:
            raise SourceError(
                f"{layer} is neither a folder nor an archive.",
                "After src:, give a folder, a .zip or .tar.*, the address of one, or git:REV.",
            )
        from differ.tree.git import GitTree

        return tree, "" if isinstance(tree, FolderTree | GitTree) else _wrapper(tree)


def finished(reading: Reading, name: str, options: ReadOptions) -> Graph:
    """Returns the graph under that name, and with its files' names if they are asked for."""
    graph = replace(reading.graph, name=name)
    if not options.names:
        return graph
    from differ.sources.names import release_names

    paths = filter(reading.locations.__contains__, named_files(graph))
    texts = {path: reading.locations[path].text() for path in paths}
    return replace(graph, names=release_names(graph, texts, {}, options.progress))


def _wrapper(archive: Tree) -> str:
    """Returns the one folder, such as `kiln-1.0/`, in which an archive holds everything."""
    entries = [entry for entry in archive.entries() if entry.name != "pax_global_header"]
    if len(entries) != 1 or not entries[0].is_folder or entries[0].name in GENERIC_FOLDERS:
        return ""
    name = entries[0].name
    # Users spell a folder of headers, as in <kiln/image.h>.
    has_sources = any(has_source_extension(entry.name) for entry in archive.entries(name))
    return "" if has_sources and not _RELEASE_FOLDER.search(name) else f"{name}/"


def at_the_same_folders(commit: PlainSources, other: PlainSources) -> PlainSources:
    """Returns a commit that names no path, with those of the other side's folders that it has.

    So `src:lib` is compared with the `lib` of `src:git:main`.
    """
    from differ.tree.git import folders_in

    revision, *rest = commit.layers
    if rest or not isinstance(revision, str) or ":" in revision.removeprefix(GIT):
        return commit
    paths = folders_in(revision, other.folders)
    return commit if paths in ([], [""]) else PlainSources(tuple(f"{revision}:{p}" for p in paths))
