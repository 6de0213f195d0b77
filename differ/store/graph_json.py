"""The portable snapshot: a graph as JSON, one include a line so that git diffs it well."""

from collections.abc import Iterable
from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from differ.cpp.directives import Directive, are_balanced
from differ.cpp.names import FileNames, are_valid
from differ.encoding import decode, encode_json
from differ.errors import SourceError
from differ.model.carriers import Carrier
from differ.model.graph import Coverage, File, Graph, Include, Inventory, PathForm, Provenance
from differ.model.prefix import usual_prefix
from differ.notices import Notice
from differ.paths import bare, external, is_external, project_node
from differ.store.records import PlainFields

SCHEMA = "differ.graph/1"
_Name = Annotated[str, Meta(min_length=1)]
_DirectiveName = Literal["if", "elif", "else", "endif", "define", "undef", "push", "pop", "include"]
# All other fields are written under their own names, wherever they differ from their defaults.
_OF_FILE = PlainFields(
    File, but="path coverage carrier prefix includes unrecorded directives possible reaches"
)
_OF_GRAPH = PlainFields(Graph, but="files name names inventory provenance path_form warnings site")


class IncludeRecord(Struct, omit_defaults=True, gc=False):
    """An include. An external's target is its spelling."""

    target: _Name
    external: bool
    spelling: str | None = None
    line: int | None = None
    inferred: bool = False
    maybe_hidden: bool = False
    when: _Name | UnsetType | None = UNSET  # its condition; left out where no listing was read


@_OF_FILE.added_to
class FileRecord(Struct, kw_only=True, gc=False):
    """A file, and what the input says of its includes.

    `unrecorded` has the other lines of its listing, if that was read.
    """

    path: _Name
    coverage: Coverage
    carrier: Carrier | None = None  # the graph's, unless given
    prefix: str | None = None  # likewise
    includes: list[IncludeRecord]
    unrecorded: list[IncludeRecord] | None = None
    directives: tuple[tuple[_DirectiveName, str], ...] = ()
    possible: list[_Name] = msgspec.field(default_factory=list)
    possible_spellings: dict[str, str] = msgspec.field(default_factory=dict)
    possible_inferred: list[str] = msgspec.field(default_factory=list)
    reaches: list[_Name] = msgspec.field(default_factory=list)


@_OF_GRAPH.added_to
class _GraphWithoutNames(Struct):
    schema: str
    files: Annotated[list[FileRecord], Meta(min_length=1)]
    inventory: Inventory = Inventory.CLOSED
    provenance: Provenance = Provenance()
    path_form: PathForm = PathForm.UNSTATED
    prefix: str = ""
    warnings: list[Notice] = []


class GraphRecord(_GraphWithoutNames):
    """The output of `differ show --format json`, and a SOURCE.

    `prefix` is the builder's folder, where it has been taken off the paths.
    """

    names: dict[str, FileNames] | None = None  # with --names: each file's steps, by its path


class _Header(Struct):
    schema: str


def encode_graph(graph: Graph, *, lines: bool = False) -> str:
    """Returns the same text for the same graph. Lines and pages shift often, so are optional."""
    prefix = usual_prefix(graph)
    carrier = graph.provenance.carrier
    files = (_encode_file(graph.files[p], carrier, prefix, lines) for p in sorted(graph.files))
    plain = (f' "{key}": {_inline(value)},\n' for key, value in _OF_GRAPH.of(graph).items())
    return (
        f'{{"schema": "{SCHEMA}",\n'
        f' "inventory": "{graph.inventory}",\n'
        f' "provenance": {_inline(graph.provenance, "deterministic")},\n'
        f' "path_form": "{graph.path_form}",\n'
        f' "prefix": {_inline(prefix)},\n'
        f"{''.join(plain)}"
        f' "files": {_block(files, 2)},\n'
        f"{_encode_names(graph.names) if graph.names else ''}"
        f' "warnings": {_block(map(_inline, sorted(graph.warnings)), 2)}}}\n'
    )


def _encode_names(names: dict[str, FileNames]) -> str:
    def entry(path: str) -> str:
        file = names[path]
        facts = f'"members": {_inline(file.members)}, "from_index": {_inline(file.from_index)}'
        if file.classes is not None:
            facts += f', "classes": {_inline(file.classes)}'
        return f'  {_inline(path)}: {{{facts}, "steps": {_block(map(_inline, file.steps), 4)}}}'

    return ' "names": {\n' + ",\n".join(map(entry, sorted(names))) + "},\n"


def _inline(value: object, order: Literal["deterministic"] | None = None) -> str:
    return msgspec.json.format(encode_json(value, order=order), indent=0).decode()


def _block(items: Iterable[str], indent: int) -> str:
    body = f",\n{' ' * indent}".join(items)
    return f"[\n{' ' * indent}{body}\n{' ' * (indent - 1)}]" if body else "[]"


def _encode_file(file: File, carrier: Carrier, prefix: str, lines: bool) -> str:
    head: dict[str, object] = {"path": file.path, "coverage": file.coverage}
    if file.carrier is not carrier:
        head["carrier"] = file.carrier
    if file.prefix != prefix:
        head["prefix"] = file.prefix
    head |= _OF_FILE.of(file)
    if not lines:
        head.pop("page", None)

    def block(includes: Iterable[Include]) -> str:
        return _block((_inline(_include_record(i, lines, file.has_listing)) for i in includes), 4)

    text = f'{_inline(head)[:-1]}, "includes": {block(file.includes)}'
    if file.unrecorded is not None:
        text += f', "unrecorded": {block(file.unrecorded)}'
    if file.directives:
        text += f', "directives": {_block(map(_inline, file.directives), 4)}'
    if file.possible or file.coverage is Coverage.PARTIAL:
        text += f', "possible": {_block((_inline(i.target) for i in file.possible), 4)}'
    if spellings := {i.target: i.spelling for i in file.possible if i.spelling}:
        text += f', "possible_spellings": {_inline(spellings)}'
    if inferred := [i.target for i in file.possible if i.inferred]:
        text += f', "possible_inferred": {_inline(inferred)}'
    if file.reaches:
        text += f', "reaches": {_block(map(_inline, file.reaches), 4)}'
    return text + "}"


def _include_record(include: Include, lines: bool, has_listing: bool) -> IncludeRecord:
    return IncludeRecord(
        bare(include.target),
        is_external(include.target),
        include.spelling,
        include.line if lines else None,
        include.inferred,
        include.maybe_hidden,
        include.when if has_listing else UNSET,
    )


def decode_graph(data: bytes, label: str, names: bool = False) -> Graph:
    """Reads graph JSON, and its names only if asked. `label` is what errors call it."""
    hint = "Write it again with `differ show SOURCE --format json`."
    try:
        text = decode(data)
        schema = msgspec.json.decode(text, type=_Header).schema
        if schema != SCHEMA:
            if schema.startswith("differ.graph/"):
                hint = "A newer differ wrote it: upgrade differ."
            raise SourceError(f'{label} has the schema "{schema}", not "{SCHEMA}".', hint)
        record = msgspec.json.decode(text, type=GraphRecord if names else _GraphWithoutNames)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise SourceError(f"{label} is not a valid graph JSON file: {error}", hint) from None
    files: dict[str, File] = {}
    nodes: dict[str, str] = {}  # each name once, so that its many uses share one string
    for file_record in record.files:
        file = _decode_file(file_record, record, nodes)
        if problem := _contradiction(file, files):
            raise SourceError(f'{label}: the file "{file.path}" {problem}.', hint)
        files[file.path] = file
    carrier = record.provenance.carrier
    for node in nodes:
        if node not in files and not is_external(node):
            files[node] = File(node, Coverage.UNKNOWN, carrier=carrier, prefix=record.prefix)
    own_names = record.names if isinstance(record, GraphRecord) else None
    for path, own in (own_names or {}).items():
        if path not in files or not are_valid(own.steps):
            raise SourceError(
                f'{label}: the names of "{path}" are not as differ writes them.', hint
            )
    return Graph(
        files,
        record.inventory,
        record.provenance,
        tuple(record.warnings),
        path_form=record.path_form,
        names=own_names,
        **_OF_GRAPH.of(record),
    )


def _contradiction(file: File, earlier: dict[str, File]) -> str | None:
    if file.path in earlier:
        return "is listed twice"
    if file.possible and file.coverage is not Coverage.PARTIAL and not file.carrier.traits.is_plain:
        return 'has "possible" includes, but its coverage is not "partial"'
    for key, steps in (("directives", file.directives), ("steps", file.size and file.size.steps)):
        if steps and not are_balanced(steps):
            return f'has "{key}" in which an "if" and its "endif" do not pair up'
    return None


def _decode_includes(records: Iterable[IncludeRecord], nodes: dict[str, str]) -> dict[str, Include]:
    includes = {}
    for line in records:
        node = external(line.target) if line.external else project_node(line.target)
        node = nodes.setdefault(node, node)
        when = line.when or None
        includes[node] = Include(
            node, line.spelling, line.line, line.inferred, line.maybe_hidden, when
        )
    return includes


def _decode_file(record: FileRecord, graph: _GraphWithoutNames, nodes: dict[str, str]) -> File:
    proven = _decode_includes(record.includes, nodes)
    others = _decode_includes(record.unrecorded, nodes) if record.unrecorded else {}
    unrecorded = tuple([others[node] for node in sorted(others) if node not in proven])
    has_listing = record.unrecorded is not None or any(i.when for i in proven.values())
    possible = sorted({nodes.setdefault(node, node) for node in record.possible} - proven.keys())
    inferred = set(record.possible_inferred)
    plain = _OF_FILE.of(record)
    if not has_listing:
        plain.pop("sketch", None)
    return File(
        project_node(record.path),
        record.coverage,
        includes=tuple(map(proven.__getitem__, sorted(proven))),
        possible=tuple(
            others.get(node)
            or Include(node, record.possible_spellings.get(node), inferred=node in inferred)
            for node in possible
        ),
        carrier=record.carrier or graph.provenance.carrier,
        reaches=tuple(sorted({nodes.setdefault(node, node) for node in record.reaches})),
        prefix=graph.prefix if record.prefix is None else record.prefix,
        unrecorded=unrecorded if has_listing else None,
        directives=tuple(map(Directive._make, record.directives)) if has_listing else (),
        **plain,
    )
