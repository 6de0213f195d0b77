"""The portable snapshot: a graph as JSON, one include a line so that git diffs it well."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct

from differ.decoding import decode
from differ.encoding import encode_json
from differ.errors import SourceError
from differ.model.carriers import Carrier
from differ.model.graph import Coverage, File, Graph, Include, Inventory, Notice, Provenance
from differ.model.nodes import bare, external, is_external, project_node

SCHEMA = "differ.graph/1"


class IncludeRecord(Struct, omit_defaults=True, gc=False):
    """A proven include. An external's target is its spelling."""

    target: str
    external: bool
    spelling: str | None = None
    line: int | None = None
    inferred: bool = False
    maybe_hidden: bool = False


class FileRecord(Struct, omit_defaults=True, gc=False):
    """A file, and what the input says of its includes."""

    path: str
    coverage: Coverage
    carrier: Carrier | None = None  # the graph's, unless given
    ending: bool = False
    unbounded: bool = False
    collides: bool = False
    page: str | None = None
    nameless: int = 0
    nameless_direct: bool = False
    includes: list[IncludeRecord] = []
    possible: list[str] = []
    possible_spellings: dict[str, str] = {}
    reaches: list[str] = []


class GraphRecord(Struct):
    """The output of `differ show --format json`, and a SOURCE."""

    schema: str
    files: list[FileRecord]
    inventory: Inventory = Inventory.CLOSED
    provenance: Provenance = Provenance()
    warnings: list[Notice] = []


class _Header(Struct):
    schema: str = ""


def encode_graph(graph: Graph, *, lines: bool = False) -> str:
    """The same graph gives the same text. Lines and pages shift often, so they are optional."""
    carrier = graph.provenance.carrier
    files = (_encode_file(graph.files[path], carrier, lines) for path in sorted(graph.files))
    return (
        f'{{"schema": "{SCHEMA}",\n'
        f' "inventory": "{graph.inventory}",\n'
        f' "provenance": {_inline(graph.provenance, "deterministic")},\n'
        f' "files": {_block(files, 2)},\n'
        f' "warnings": {_block(map(_inline, sorted(graph.warnings)), 2)}}}\n'
    )


def _inline(value: object, order: Any = None) -> str:
    return msgspec.json.format(encode_json(value, order=order), indent=0).decode()


def _block(items: Iterable[str], indent: int) -> str:
    body = f",\n{' ' * indent}".join(items)
    return f"[\n{' ' * indent}{body}\n{' ' * (indent - 1)}]" if body else "[]"


def _encode_file(file: File, carrier: Carrier, lines: bool) -> str:
    head = FileRecord(
        file.path,
        file.coverage,
        None if file.carrier is carrier else file.carrier,
        file.ending,
        file.unbounded,
        file.collides,
        file.page if lines else None,
        file.nameless,
        file.nameless_direct,
    )
    includes = (_inline(_include_record(include, lines)) for include in file.includes)
    text = f'{_inline(head)[:-1]}, "includes": {_block(includes, 4)}'
    if file.coverage is Coverage.PARTIAL:
        text += f', "possible": {_block((_inline(i.target) for i in file.possible), 4)}'
    if spellings := {i.target: i.spelling for i in file.possible if i.spelling}:
        text += f', "possible_spellings": {_inline(spellings)}'
    if file.reaches:
        text += f', "reaches": {_block(map(_inline, file.reaches), 4)}'
    return text + "}"


def _include_record(include: Include, lines: bool) -> IncludeRecord:
    target, line = include.target, include.line if lines else None
    return IncludeRecord(
        bare(target),
        is_external(target),
        include.spelling,
        line,
        include.inferred,
        include.maybe_hidden,
    )


def decode_graph(data: bytes, label: str) -> Graph:
    """Reads graph JSON. `label` is what errors call it."""
    hint = "Write it again with `differ show SOURCE --format json`."
    try:
        text = decode(data)
        schema = msgspec.json.decode(text, type=_Header).schema
        if schema != SCHEMA:
            if schema.startswith("differ.graph/"):
                hint = "A newer differ wrote it: upgrade differ."
            raise SourceError(f'{label} has the schema "{schema}", not "{SCHEMA}".', hint)
        record = msgspec.json.decode(text, type=GraphRecord)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise SourceError(f"{label} is not a valid graph JSON file: {error}", hint) from None
    carrier = record.provenance.carrier
    files: dict[str, File] = {}
    nodes: dict[str, str] = {}
    for entry in record.files:
        file = _decode_file(entry, carrier, nodes)
        if problem := _contradiction(file, files):
            raise SourceError(f'{label}: the file "{file.path}" {problem}.', hint)
        files[file.path] = file
    for node in nodes:
        if node not in files and not is_external(node):
            files[node] = File(node, Coverage.UNKNOWN, carrier=carrier)
    return Graph(files, record.inventory, record.provenance, tuple(record.warnings))


def _contradiction(file: File, earlier: dict[str, File]) -> str | None:
    if not file.path:
        return "has no path"
    if file.path in earlier:
        return "is listed twice"
    if file.possible and file.coverage is not Coverage.PARTIAL:
        return 'has "possible" includes, but its coverage is not "partial"'
    return None


def _decode_file(record: FileRecord, carrier: Carrier, nodes: dict[str, str]) -> File:
    proven = {}
    for entry in record.includes:
        node = external(entry.target) if entry.external else project_node(entry.target)
        node = nodes.setdefault(node, node)
        proven[node] = Include(node, entry.spelling, entry.line, entry.inferred, entry.maybe_hidden)
    possible = sorted({nodes.setdefault(node, node) for node in record.possible} - proven.keys())
    return File(
        project_node(record.path),
        record.coverage,
        tuple(proven[node] for node in sorted(proven)),
        tuple(Include(node, record.possible_spellings.get(node)) for node in possible),
        record.carrier or carrier,
        record.ending,
        record.unbounded,
        record.collides,
        record.page,
        tuple(sorted({nodes.setdefault(node, node) for node in record.reaches})),
        record.nameless,
        record.nameless_direct,
    )
