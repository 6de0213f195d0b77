"""Each field of a file or a graph is stored, checksummed and exported, and so is a new one."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from msgspec import inspect
from msgspec.structs import fields, replace

from differ.cpp.sizes import Size
from differ.model.carriers import Listed
from differ.model.graph import Coverage, Directive, File, Graph, Include, Provenance
from differ.notices import Notice
from differ.store.graph_json import decode_graph, encode_graph
from differ.store.records import GraphFacts, graph_digest, sum_of_files
from differ.store.store import Store
from tests.support.doxygen import ROOT

INCLUDE = Include("<x>")
FILE = File("a.h", Coverage.PARTIAL, (INCLUDE,), unrecorded=())
GRAPH = Graph({FILE.path: FILE})
# For the fields where not every value of the type makes sense.
VALUES = {
    "target": "<y>",
    "includes": (),
    "possible": (Include("<y>"),),
    "unrecorded": (Include("<u>", "u", None, True, True, "B"),),
    "reaches": ("<z>",),
    "directives": (Directive("define", "A 1"),),
    "size": Size(3, (Directive("if", "A"), Directive("lines", "2"), Directive("endif", ""))),
    "provenance": Provenance(listed=Listed.DRAWN),
    "warnings": (Notice("code", "Message."),),
}


def sample(kind, unlike=None):
    match kind:
        case inspect.BoolType():
            return not unlike
        case inspect.IntType() | inspect.FloatType():
            return 7
        case inspect.StrType():
            return "b.h"
        case inspect.EnumType(cls):
            return next(member for member in cls if member != unlike)
        case inspect.VarTupleType(item_type=item):
            return (sample(item),)
        case inspect.TupleType(items):
            return tuple(map(sample, items))
        case inspect.UnionType(kinds):
            return sample(kinds[0])
    pytest.fail(f"Give the field of type {kind} a value in VALUES.")


def variants(value, *, but=()):
    """Yields the value with another value in one field, for each field."""
    for field in fields(value):
        if field.name in VALUES:
            yield replace(value, **{field.name: VALUES[field.name]})
        elif field.name not in but:
            other = sample(inspect.type_info(field.type), getattr(value, field.name))
            yield replace(value, **{field.name: other})


def graphs(*, but):
    files = [replace(FILE, unrecorded=None), *variants(FILE)]
    files += [replace(FILE, includes=(one,)) for one in variants(INCLUDE, but=but)]
    return [
        GRAPH,
        *(Graph({file.path: file}) for file in files),
        *variants(GRAPH, but=("files", "name", "names", *but)),  # names have their own tests
    ]


def test_each_field_comes_back_from_the_store_and_counts_in_the_digest(tmp_path):
    store = Store(tmp_path)
    possible = INCLUDE, *variants(INCLUDE, but=("line", "when"))
    stored = graphs(but=("line",))
    stored += [Graph({"a.h": replace(FILE, includes=(), possible=(one,))}) for one in possible]
    stored = [graph for number, graph in enumerate(stored) if graph not in stored[:number]]
    assert len(stored) > len(fields(File))
    for graph in stored:
        assert replace(store.load(store.add(graph)), name="") == graph
    digests = {graph_digest(GraphFacts.of(g), sum_of_files(g.files.values())) for g in stored}
    assert len(digests) == len(stored)


def test_each_field_comes_back_from_graph_json():
    for graph in graphs(but=("site",)):
        assert decode_graph(encode_graph(graph, lines=True).encode(), "it") == graph


USES_THE_NEW_FIELDS = """
import json
from msgspec.structs import replace
from differ import Store
from differ.model.rename import rename
from differ.cli.schema import schema
from differ.store.graph_json import decode_graph, encode_graph

store = Store("snapshots")
released = [store.load(snapshot) for snapshot in store.snapshots()]
graph = store.load("1.1")
path = min(graph.files)
file = replace(graph.files[path], language="c", friends=(path,))
graph = replace(graph, files=graph.files | {path: file}, name="new", vendor="me")
text = encode_graph(graph, lines=True)
read = decode_graph(text.encode(), "it")
definitions = json.loads(schema("graph"))["$defs"]
answers = {
    "released": {one.files[min(one.files)].language for one in released} == {"c++"},
    "stored": Store("snapshots").load(store.add(graph, "new")) == graph,
    "exported": text.count('"language": "c"') == text.count('"language"') == 1,
    "read back": (read.files[path], read.vendor) == (file, "me"),
    "in the schema": "language" in definitions["FileRecord"]["properties"]
    and "vendor" in definitions["GraphRecord"]["properties"],
    "renamed": rename(graph, {path: "new.h"}).files["new.h"].friends == ("new.h",),
}
print(json.dumps(answers))
"""


def test_a_new_field_takes_one_line(tmp_path):
    shutil.copytree(ROOT / "differ", tmp_path / "differ", ignore=shutil.ignore_patterns("demo"))
    model = tmp_path / "differ" / "model" / "graph.py"
    text = model.read_text("utf-8")
    for before, line in [
        ("    unbalanced: bool", '    language: str = "c++"'),
        ("    unbalanced: bool", "    friends: Nodes = ()"),
        ("    site: str", '    vendor: str = ""'),
    ]:
        assert text.count(before) == 1
        text = text.replace(before, f"{line}\n{before}")
    model.write_text(text, "utf-8")
    released = ROOT / "tests" / "data" / "releases" / "441088e" / "releases" / "differ.sqlite"
    (tmp_path / "snapshots").mkdir()
    shutil.copyfile(released, tmp_path / "snapshots" / "differ.db")
    output = subprocess.check_output(
        [sys.executable, "-c", USES_THE_NEW_FIELDS],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
    )
    assert [name for name, holds in json.loads(output).items() if not holds] == []
