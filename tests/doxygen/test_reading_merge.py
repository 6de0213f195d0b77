"""How a file's record and its listing are put together."""

import pytest
from msgspec.structs import replace

from differ.cpp.directives import Directive
from differ.doxygen.catalog import Catalog, IndexedFile
from differ.doxygen.draft import Evidence, GraphDraft, SourceText, TextInclude
from differ.doxygen.merge import merge
from differ.model.carriers import Carrier
from differ.model.graph import Coverage, File, Include, Inventory, Provenance
from differ.notices import Notice
from differ.paths import bare

COMPLETE, PROJECT, PARTIAL, UNKNOWN = Coverage


def include(target, line=None, **fields):
    return Include(target, fields.pop("spelling", bare(target)), line, **fields)


def listed(target, line=1, *, linked=False, recordable=True, quoted=False, **fields):
    return TextInclude(include(target, line, **fields), linked, recordable, quoted)


def text(*lines, computed=()):
    return SourceText(lines, computed, (), "", None)


def record(coverage, *targets, path="a.h", **fields):
    return File(path, coverage, tuple(map(include, targets)), **fields)


def draft(*files, doxygen="1.9.4"):
    catalog = Catalog(IndexedFile(f.path, f.path, collides=f.collides) for f in files)
    provenance = Provenance(Carrier.PAGES, doxygen=doxygen)
    return GraphDraft(catalog, {f.path: f for f in files}, Inventory.CLOSED, provenance)


def merged(file, source, doxygen="1.9.4"):
    known = draft(file, record(COMPLETE, "<map>", path="other.h"), doxygen=doxygen)
    return merge(known, Evidence(texts={file.path: source})).files[file.path]


def test_warnings_add_up():
    first, second = Notice("a", "A"), Notice("b", "B")
    known = replace(draft(), warnings=[first])
    assert merge(known, Evidence(warnings=[second])).warnings == [first, second]


def test_evidence_never_adds_a_file():
    evidence = Evidence({"b.h": record(COMPLETE, path="b.h")}, {"c.h": text()})
    assert list(merge(draft(record(UNKNOWN)), evidence).files) == ["a.h"]


@pytest.mark.parametrize(
    ("known", "offered", "winner"),
    [
        (UNKNOWN, UNKNOWN, "offered"),
        (UNKNOWN, PARTIAL, "offered"),
        (PARTIAL, PROJECT, "offered"),
        (PROJECT, COMPLETE, "offered"),
        (PROJECT, PROJECT, "known"),
        (COMPLETE, PARTIAL, "known"),
    ],
)
def test_the_record_that_covers_more_wins(known, offered, winner):
    evidence = Evidence({"a.h": record(offered, page="offered")})
    assert merge(draft(record(known, page="known")), evidence).files["a.h"].page == winner


@pytest.mark.parametrize(("coverage", "best"), [(PROJECT, Carrier.DOT), (UNKNOWN, Carrier.PAGES)])
def test_the_provenance_names_the_best_carrier_that_told_something(coverage, best):
    known = draft(
        record(UNKNOWN, carrier=Carrier.XML),
        record(coverage, path="b.h", carrier=Carrier.TAGFILE),
        record(UNKNOWN, path="c.h"),
    )
    evidence = Evidence({"c.h": record(coverage, path="c.h", carrier=Carrier.DOT)})
    assert merge(known, evidence).provenance.carrier is best


def test_an_unbalanced_file_is_marked():
    assert merge(draft(record(COMPLETE)), Evidence(unbalanced=["a.h"])).files["a.h"].unbalanced


@pytest.mark.parametrize(
    ("other", "when", "coverage"),
    [
        pytest.param(COMPLETE, None, PARTIAL, id="nothing was preprocessed"),
        pytest.param(COMPLETE, "X", COMPLETE, id="the line may be inactive"),
        pytest.param(UNKNOWN, None, COMPLETE, id="another file is unread"),
    ],
)
def test_records_without_any_include_yield_to_the_listings(other, when, coverage):
    known = draft(record(COMPLETE), record(other, path="b.h"))
    evidence = Evidence(texts={"a.h": text(listed("b.h", when=when), listed("c.h", when="Y"))})
    assert merge(known, evidence).files["a.h"].coverage is coverage


def test_a_listing_gives_lines_and_conditions_and_the_unrecorded_includes():
    lines = listed("b.h", 2, when="X"), listed("z.h", 4), listed("c.h", 5, when="Y")
    directives = (Directive("define", "X"),)
    assert merged(
        record(COMPLETE, "b.h"), SourceText(lines, ("M",), directives, "s", None)
    ) == File(
        "a.h",
        COMPLETE,
        (include("b.h", 2, when="X"),),
        unrecorded=(include("c.h", 5, when="Y"), include("z.h", 4)),
        directives=directives,
        computed=("M",),
        sketch="s",
    )


def test_a_record_keeps_its_own_spelling():
    file = merged(record(COMPLETE, "b.h"), text(listed("b.h", 3, spelling="./b.h", when="X")))
    assert (file.includes, file.unrecorded) == ((include("b.h", 3, when="X"),), ())


def test_a_drawn_edge_is_not_doubted_because_its_line_is():
    known = record(PROJECT, "b.h", carrier=Carrier.DOT)
    file = merged(known, text(listed("b.h", 3, maybe_hidden=True, inferred=True)))
    assert (file.coverage, file.includes) == (PROJECT, (include("b.h", 3),))


def test_the_listing_decides_which_target_a_spelling_has():
    line = listed("<time.h>", 2)
    assert merged(record(COMPLETE, "time.h"), text(line)).includes == (line.include,)


@pytest.mark.parametrize(
    ("conditions", "line", "when"),
    [(["A", None, "B"], 2, None), (["A", "B"], 1, "A || B"), (["A", "B", "C"], 1, "A || B || C")],
)
def test_a_repeated_include_is_active_where_any_of_its_lines_is(conditions, line, when):
    lines = (listed("b.h", n, when=one) for n, one in enumerate(conditions, 1))
    file = merged(record(COMPLETE, "b.h"), text(*lines))
    assert file.includes == (include("b.h", line, when=when),)


@pytest.mark.parametrize(
    ("coverage", "source", "is_used"),
    [
        pytest.param(COMPLETE, text(listed("c.h")), False, id="each lacks a line"),
        pytest.param(COMPLETE, text(listed("c.h", when="X")), True, id="conditional"),
        pytest.param(COMPLETE, text(listed("c.h"), computed=("M",)), True, id="computed"),
        pytest.param(COMPLETE, text(), True, id="only the listing lacks one"),
        pytest.param(PROJECT, text(listed("c.h")), True, id="drawn"),
    ],
)
def test_the_listing_of_another_text_is_ignored(coverage, source, is_used):
    file = merged(record(coverage, "b.h", carrier=Carrier.DOT), source)
    assert (file.has_listing, file.includes, file.computed) == (is_used, (include("b.h"),), ())


@pytest.mark.parametrize(
    ("doxygen", "coverage", "first", "computed", "disproved"),
    [
        ("1.8.17", COMPLETE, "<ext.h>", (), ("y.h", "z.h")),
        ("1.9.1", COMPLETE, "<ext.h>", (), ()),
        ("1.10.0", COMPLETE, "<ext.h>", (), ()),
        (None, COMPLETE, "<ext.h>", (), ()),
        ("1.8.17", COMPLETE, "b.h", (), ()),
        ("1.8.17", COMPLETE, "<ext.h>", ("M",), ()),
        ("1.8.17", PROJECT, "<ext.h>", (), ()),
    ],
)
def test_includes_that_an_old_doxygen_took_from_an_outside_header_are_disproved(
    doxygen, coverage, first, computed, disproved
):
    known = record(coverage, first, "<z.h>", "c.h", "y.h", carrier=Carrier.DOT)
    file = merged(known, text(listed(first), listed("c.h"), computed=computed), doxygen)
    assert (file.disproved, len(file.includes)) == (disproved, 4 - len(disproved))


def test_a_macro_is_not_unknown_where_the_record_has_a_line_for_it():
    file = merged(record(COMPLETE, "b.h", "c.h"), text(listed("b.h"), computed=("M",)))
    assert (file.has_listing, file.computed) == (True, ())


def test_unusual_delimiters_are_noted():
    source = text(
        listed("<zlib.h>", quoted=True),
        listed("<config.h>", quoted=True),
        listed("<vector>"),
        listed("src/b.h", spelling="b.h", quoted=True),
        listed("src/c.h", spelling="c.h"),
        listed("src/d.h", spelling="d.h", recordable=False),
        listed("lib/e.h", spelling="e.h"),
    )
    file = merged(record(UNKNOWN, path="src/a.h"), source)
    assert (file.quoted, file.bracketed) == (("config.h", "zlib.h"), ("c.h",))
    assert merged(record(UNKNOWN), text(listed("b.h"))).bracketed == ()


def test_a_listing_alone_proves_its_unconditional_lines():
    lines = listed("b.h", linked=True), listed("c.h", when="X"), listed("d.h", recordable=False)
    sure, conditional, unrecordable = (line.include for line in lines)
    assert merged(record(UNKNOWN, nameless_direct=True), text(*lines)) == File(
        "a.h",
        PARTIAL,
        (sure,),
        (conditional,),
        Carrier.LISTINGS,
        unrecorded=(conditional, unrecordable),
    )
    assert merged(record(UNKNOWN), text(computed=("M",))).unbounded


def test_a_record_rules_out_a_linked_line_that_it_does_not_leave_open():
    known = record(PARTIAL, possible=(include("open.h"),), carrier=Carrier.MAPS)
    lines = [listed(target, linked=True) for target in ("a.h", "gone.h", "open.h")]
    file = merged(known, text(*lines, listed("unlinked.h")))
    assert [line.target for line in file.includes] == ["a.h", "open.h", "unlinked.h"]
    assert file.unrecorded == (include("gone.h", 1),)


@pytest.mark.parametrize(("recorded", "spelling"), [(None, "./b.h"), ("b.h", "b.h")])
def test_a_proven_edge_takes_its_place_from_the_listing(recorded, spelling):
    known = File("a.h", PROJECT, (Include("b.h", recorded),), carrier=Carrier.MAPS)
    line = listed("b.h", 7, spelling="./b.h", inferred=True, maybe_hidden=True, when="X")
    assert merged(known, text(line)).includes == (Include("b.h", spelling, 7, when="X"),)


def test_a_draft_knows_which_files_need_another_reader():
    known = draft(
        record(COMPLETE),
        record(PROJECT, path="b.h"),
        record(UNKNOWN, path="c.h", collides=True),
        record(UNKNOWN, path="README.md"),
    )
    assert list(known.complete_files()) == ["a.h"]
    assert [entry.path for entry in known.incomplete_entries()] == ["b.h"]
