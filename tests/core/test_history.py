"""A series of snapshots, and what `history` says of one file."""

import pytest
from msgspec.structs import replace

import differ
from differ.config.daemon import StoreSettings
from differ.config.settings import SourceSettings
from differ.errors import QueryError
from differ.model.carriers import Carrier, Listed
from differ.model.graph import Graph, Provenance
from tests.support.graphs import graph, write_graph


@pytest.fixture
def history(tmp_path):
    def run(series, *question, strip=()):
        config = differ.Config(
            source=SourceSettings(strip=strip), store=StoreSettings(path=tmp_path)
        )
        for number, one in enumerate(series):
            differ.open_store(config).add(graph(one) if isinstance(one, str) else one, str(number))
        answer = differ.history(*question, config=config)
        return answer.file, [f"{e.snapshot.name} {e.change} {e.target}" for e in answer.events]

    return run


@pytest.mark.parametrize(
    ("series", "events"),
    [
        (["a.h: <x>"], ["0 present <x>"]),
        (
            ["a.h: <x>", "a.h: <y>", "a.h: <y>", "a.h: <x> <y>"],
            ["0 present <x>", "1 removed <x>", "1 added <y>", "3 added <x>"],
        ),
        (["a.h: <x>", "a.h unknown:", "a.h: <x>"], ["0 present <x>"]),
        (["a.h: <x>", "a.h: ?<x>", "a.h project:", "a.h:"], ["0 present <x>", "3 removed <x>"]),
        (["a.h:", "a.h unknown:", "a.h: <x>"], ["2 added <x>"]),
        (["a.h unknown:", "a.h: <x>"], ["1 present <x>"]),
        (["b.h:", "a.h: <x>", "b.h:", "a.h: <x>"], ["1 added <x>", "2 removed <x>", "3 added <x>"]),
    ],
)
def test_a_snapshot_that_cannot_say_is_passed_over(history, series, events):
    assert history(series, "a.h") == ("a.h", events)


def test_a_file_that_a_poorer_carrier_does_not_list_has_lost_nothing(history):
    pages = replace(graph("a.h: <x>"), provenance=Provenance(Carrier.PAGES, Listed.HEADERS))
    assert history(["a.h: <x>; m.cpp: a.h", pages], "m.cpp")[1] == ["0 present a.h"]


def test_a_line_that_a_listing_resolves_otherwise_is_the_same_line(history):
    listing = graph("a.h partial: <t.h>; t.h:")
    listing.files["a.h"] = replace(listing.files["a.h"], carrier=Carrier.LISTINGS)
    series = ["a.h: t.h=t.h", listing, "a.h:; t.h:"]
    assert history(series, "a.h")[1] == ["0 present t.h", "2 removed <t.h>"]


@pytest.mark.parametrize("strip", [(), ("/b/*/",)])
@pytest.mark.parametrize("typed", ["a.h", ".\\inc\\a.h", "/b/41/inc/a.h"])
def test_the_builders_folder_is_no_part_of_a_file(history, strip, typed):
    series = [
        f"/b/{n}/inc/a.h: /b/{n}/src/p.h {more}" for n, more in [(41, ""), (42, ""), (43, "<x>")]
    ]
    assert history(series, typed, strip=strip) == ("inc/a.h", ["0 present src/p.h", "2 added <x>"])


def test_a_lone_snapshot_is_named_as_show_names_it(history):
    assert history(["/b/inc/a.h: /b/src/p.h"], "a.h") == ("inc/a.h", ["0 present src/p.h"])


def test_a_collapsed_snapshot_neither_removes_nor_brings_back(tmp_path):
    config = differ.Config(store=StoreSettings(path=tmp_path))
    whole = "; ".join(f"f{n}.h: <x>" for n in range(20))
    for name, text in [("0", whole), ("1", "f0.h: <x>"), ("2", whole + " <y>")]:
        differ.snapshot(write_graph(tmp_path / "in" / "g.json", text), name, config)
    events = differ.history("f19.h", config=config).events
    assert [(e.snapshot.name, e.change) for e in events] == [("0", "present"), ("2", "added")]


def test_one_target(history):
    assert history(["a.h: <x> <y>", "a.h: <z>"], "a.h", "x")[1] == [
        "0 present <x>",
        "1 removed <x>",
    ]


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (["a.h"], "could be p/a.h, q/a.h"),
        (["a.hh"], "Did you mean"),
        (["p/a.h", "y"], "In no snapshot"),
    ],
)
def test_a_question_that_fits_no_one_file_is_refused(history, question, message):
    with pytest.raises(QueryError, match=message):
        history(["p/a.h: <x>; q/a.h: <y>"], *question)


def test_endings_are_paired_by_the_lines_of_other_files(history):
    endings = graph("m.c: a.h=a.h; a.h: <y>")
    endings.files["a.h"] = replace(endings.files["a.h"], ending=True)
    series = ["m.c: a.h=p/a.h; p/a.h: <x>; q/a.h:; ba.h: <z>", endings]
    assert history(series, "p/a.h")[1] == ["0 present <x>", "1 removed <x>", "1 added <y>"]


def test_the_first_snapshot_is_named_as_the_diff_with_the_next_names_it(history):
    series = [f"k-{n}/a.h: k-{n}/b.h" for n in (1, 2)]
    assert history(series, "a.h") == ("a.h", ["0 present b.h"])


def test_what_maps_can_link_is_seen_in_other_files_than_the_one_followed(history):
    def maps(text):
        files = {path: replace(f, carrier=Carrier.MAPS) for path, f in graph(text).files.items()}
        return Graph(files, provenance=Provenance(Carrier.MAPS))

    series = ["p/a.h: t.h; q/a.h:; k.h: t.h", maps("p/a.h project:; q/a.h:; k.h project: t.h")]
    assert history(series, "p/a.h")[1] == ["0 present t.h", "1 removed t.h"]


def test_a_collapsed_snapshot_still_says_what_it_knows(tmp_path):
    config = differ.Config(store=StoreSettings(path=tmp_path))
    others = "".join(f"; f{n}.h: <x>" for n in range(20))
    texts = [
        "a.h unknown:; p/m.h: <x> <m>" + others,
        "a.h: <x>; q/m.h: <x> <m>",
        "a.h: <x> <y>" + others,
    ]
    for number, text in enumerate(texts):
        differ.snapshot(write_graph(tmp_path / "in" / "g.json", text), str(number), config)

    def events(path):
        return [(e.snapshot.name, e.change) for e in differ.history(path, config=config).events]

    assert events("a.h") == [("1", "present"), ("2", "added")]
    assert events("p/m.h")[2:] == [("1", "removed")] * 2
