"""The data that an HTML report draws from, held to the JSON report on random releases."""

import json
from collections import Counter

import pytest
from lxml import html

import differ as api
from differ.config.settings import SourceSettings
from differ.report.diff import DIFF_FORMATS
from differ.report.options import ReportOptions
from tests.support.graphs import graph
from tests.support.worlds import releases, weakened

DEPENDENCY_STATUS = {"added": "new", "removed": "gone", "changed": "changed"}


def node_of(record):
    return f"<{record['target']}>" if record["external"] else record["target"]


def pairs(records):
    return sorted((record["source"], node_of(record)) for record in records)


@pytest.mark.parametrize("seed", range(100))
def test_the_pictures_have_the_changes_of_the_json(seed):
    rng, old, new = releases(seed)
    old, new = (weakened(rng, side) if rng.random() < 0.3 else side for side in (old, new))
    impact = api.impact(
        api.diff(old, new, raw=rng.random() < 0.2, paths=["inc/**"] * (rng.random() < 0.3))
    )
    report = json.loads(DIFF_FORMATS["json"](impact, ReportOptions()))
    page = html.fromstring(DIFF_FORMATS["html"](impact, ReportOptions()))
    data = json.loads(page.get_element_by_id("data").text)
    names = [node["name"] for node in data["nodes"]]

    def marked(mark):
        return sorted((names[row[0]], names[row[1]]) for row in data["edges"] if row[2] == mark)

    for mark in ("added", "removed", "undecided"):
        assert marked(mark) == pairs(report["edges"][mark])
    assert marked("moved") == sorted((m["old"], m["new"]) for m in report["files"]["moved"])
    assert set(marked("same")) <= set(old.edges()) & set(new.edges())
    moved = {path for move in impact.diff.moves for path in move[:2]}
    assert all(moved.intersection(pair) for pair in marked("follows"))
    for mark in ("added", "removed"):
        assert report["files"][mark] == sorted(
            node["name"] for node in data["nodes"] if node.get("mark") == mark
        )
    drawn = {}
    for each in (each for each in data["dependencies"] if each["edges"] or not each["hidden"]):
        marks = Counter(row[2] for row in each["edges"])
        status = DEPENDENCY_STATUS[each["mark"]]
        drawn[names[each["from"]], names[each["to"]]] = marks["added"], marks["removed"], status
        for row in each["edges"]:
            assert [data["nodes"][end]["group"] for end in row[:2]] == [each["from"], each["to"]]
    assert drawn == {
        (each["source"], each["target"]): (each["added"], each["removed"], each["status"])
        for each in report["impact"]["components"]
    }
    if not impact.diff.paths:
        assert {(names[row[0]], names[row[1]]) for row in data["edges"]} >= set(new.edges())


def test_a_page_does_not_grow_with_the_square_of_a_broken_cycle():
    def size(files):
        chain = "; ".join(f"h{n}.h: h{n + 1}.h" for n in range(files))
        changes = api.diff(graph(f"{chain}; h{files}.h: h0.h"), graph(chain))
        return len(DIFF_FORMATS["html"](api.impact(changes), ReportOptions()))

    assert size(600) < 3 * size(300)


def test_ignored_files_are_not_drawn():
    old = graph("lib/a.h: lib/b.h; lib/b.h; test/t.c: lib/a.h")
    new = graph("lib/a.h: lib/b.h; lib/b.h; test/t.c: lib/a.h lib/b.h")
    config = api.Config(source=SourceSettings(ignore=("test/**",)))
    impact = api.impact(api.diff(old, new, config=config))
    page = html.fromstring(DIFF_FORMATS["html"](impact, ReportOptions()))
    data = json.loads(page.get_element_by_id("data").text)
    assert [data["nodes"][row[0]]["name"] for row in data["edges"]] == ["lib/a.h"]
    assert data["dependencies"] == [] and data["hidden"] == 1
