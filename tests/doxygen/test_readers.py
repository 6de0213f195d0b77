"""The table of readers, and the step that merges what they find."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

import differ
from differ.api.queries import show
from differ.doxygen.readers.table import READERS
from differ.model.carriers import Carrier
from tests.support.doxygen import ROOT, build

TOY_READER = """
from differ.doxygen.catalog import RecordedInclude
from differ.doxygen.draft import Evidence
from differ.doxygen.readers.base import Reader
from differ.model.carriers import Carrier
from differ.model.graph import Coverage


def add(output, draft):
    files = {}
    for entry in draft.catalog.entries:
        spellings = output.loader.whole(f"{entry.path}.toy").decode().split()
        includes = [RecordedInclude(spelling) for spelling in spellings]
        files[entry.path] = draft.catalog.file(entry, Carrier.TOY, Coverage.PROJECT, includes)
    return Evidence(files)


READER = Reader([Carrier.TOY], add=add)
"""


def run_python(folder, *arguments):
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.check_output([sys.executable, *arguments], cwd=folder, env=environment)


def test_a_new_reader_is_a_carrier_a_module_and_a_line_in_the_table(tmp_path):
    package = shutil.copytree(ROOT / "differ", tmp_path / "differ")

    def insert(path, before, line):
        (package / path).write_text(re.sub(f"(?={before})", line, (package / path).read_text()))

    member = '    TOY = "toy", "toy lists", CarrierTraits(labels_externals=True)\n'
    insert("model/carriers.py", "    UNSTATED = ", member)
    (package / "doxygen" / "readers" / "toy.py").write_text(TOY_READER)
    insert("doxygen/readers/table.py", "READERS = ", "from differ.doxygen.readers import toy\n")
    insert("doxygen/readers/table.py", "    listings.READER", "    toy.READER,\n")

    files = {"a.h": "/** @file */\n#include <x>\n", "b.h": '#include "a.h"\n'}
    out = build(tmp_path, files, EXTRACT_ALL="NO")
    (out / "a.h.toy").write_text("b.h")  # its page is the better carrier
    (out / "b.h.toy").write_text("a.h")  # it has only a listing, which is worse
    shown = json.loads(run_python(tmp_path, "-m", "differ", "show", out, "-f", "json"))
    assert {
        file["path"]: (file["coverage"], [include["target"] for include in file["includes"]])
        for file in shown["files"]
    } == {"a.h": ("complete", ["x"]), "b.h": ("project", ["a.h"])}


def test_the_table_has_each_carrier_once_and_the_best_first():
    carriers = [carrier for reader in READERS for carrier in reader.carriers]
    assert [Carrier.SOURCES, *carriers, Carrier.UNSTATED] == list(Carrier)


def test_reading_xml_loads_no_deduction_and_no_diff(tmp_path):
    out = build(tmp_path, "a.h: <x>", GENERATE_XML="YES")
    os.utime(out / "xml" / "index.xml", (1e9, 1e9))  # so that it is compared with the pages
    program = f"import sys, differ; differ.read_source({str(out)!r}); print(*sys.modules)"
    modules = run_python(ROOT, "-c", program).decode().split()
    assert "differ.doxygen.readers.xml" in modules
    assert [m for m in modules if m.startswith(("differ.doxygen.deduce", "differ.compare"))] == []


BEFORE = "p/a.h: b.h <x>; p/b.h:; q/a.h: <y>; m.c: p/a.h"


@pytest.mark.parametrize(
    ("after", "options", "is_outdated"),
    [
        (BEFORE, {}, False),
        (BEFORE, {"SHORT_NAMES": "YES"}, False),
        (BEFORE, {"FULL_PATH_NAMES": "NO"}, False),
        (BEFORE, {"STRIP_FROM_PATH": "/nowhere"}, False),
        (BEFORE, {"EXTRACT_ALL": "NO"}, False),
        (BEFORE.replace(": b.h", ": ../p/b.h"), {}, False),
        (BEFORE + " <z>", {}, True),
        (BEFORE.replace(" <x>", ""), {}, True),
        (BEFORE.replace("<y>", "<x>"), {}, True),
        (BEFORE + "; c.h:", {}, True),
        (BEFORE.replace("q/a.h", "r/a.h"), {}, True),
        (BEFORE.replace("; m.c: p/a.h", ""), {}, True),
        (BEFORE.replace("; q/a.h: <y>", ""), {"EXTRACT_ALL": "NO"}, True),
    ],
)
def test_older_xml_gives_way_only_to_pages_that_differ(tmp_path, after, options, is_outdated):
    out = build(tmp_path, BEFORE, GENERATE_XML="YES", GENERATE_HTML="NO")
    os.utime(out / "xml" / "index.xml", (1e9, 1e9))
    graph = differ.read_source(build(tmp_path, after, **options))
    assert (graph.provenance.carrier is not Carrier.XML) == is_outdated
    assert [warning.code for warning in graph.warnings] == ["stale-files"] * is_outdated


def test_outdated_xml_gives_no_line_numbers(tmp_path):
    out = build(tmp_path, "a.h: <x>", GENERATE_XML="YES")
    os.utime(out / "xml" / "index.xml", (1e9, 1e9))
    graph = show(build(tmp_path, "a.h: <w> <x>"))
    assert [include.line for include in graph.files["a.h"].includes] == [1, 2]
