"""Shapes that defeat recursion and quadratic work."""

import json

import pytest

from benchmarks.generate import write_xml
from tests.support.tools import long_run


def run_all(differ, tmp_path, old, new, code):
    for name, includes in {"old": old, "new": new}.items():
        write_xml(includes, tmp_path / f"{name}.xml")
        differ("snapshot", f"{name}.xml", "--name", name)
    assert differ("diff").stdout and differ("notes", "old", "new").stdout
    check = differ("check", "new", "--against", "old", "-f", "json", code=code).json
    return (
        differ("diff", "-f", "json").json,
        differ("notes", "old", "new", "-f", "json").json,
        check,
    )


def chain(length):
    return {f"p/h{n}.h": [f"p/h{n + 1}.h"] if n + 1 < length else [] for n in range(length)}


@pytest.mark.parametrize("depth", [3_000, pytest.param(20_000, marks=long_run)])
def test_a_deep_chain(differ, tmp_path, depth):
    old, new = (chain(depth) | {f"p/h{depth - 1}.h": [last]} for last in ("<map>", "<set>"))
    diff, notes, _ = run_all(differ, tmp_path, old, new, code=0)
    assert diff["impact"]["added"][0]["pairs"] == len(notes["lost"]) == depth
    assert len(differ("why", "h0.h", "set", "-f", "json").json["chain"]) == depth + 1


def test_a_cycle_of_5_000(differ, tmp_path):
    old, new = (
        chain(5_000) | {"p/h4999.h": last, "p/h0.h": ["p/h1.h"]} for last in ([], ["p/h0.h"])
    )
    for name, includes in {"old": old, "new": new}.items():
        write_xml(includes, tmp_path / name)
    assert "NEW CYCLE" in differ("diff", "old", "new").stdout
    assert list(map(len, differ("diff", "old", "new", "-f", "json").json["cycles"]["new"])) == [
        5_000
    ]
    (finding,) = differ("check", "new", "--against", "old", "-f", "json", code=1).json["findings"]
    assert (finding["source"], len(finding["chain"])) == ("p/h4999.h", 5_001)


def test_the_notes_of_a_cycle_that_is_broken(differ, tmp_path):
    """Each header loses all those before it, so the answer itself is quadratic."""
    write_xml(chain(400) | {"p/h399.h": ["p/h0.h"]}, tmp_path / "old")
    write_xml(chain(400), tmp_path / "new")
    assert len(differ("notes", "old", "new", "-f", "json").json["lost"]) == 400 * 399 // 2
    assert differ("notes", "old", "new").stdout


def write_graph(path, includes, **traits):
    def record(target):
        return {"target": target.strip("<>"), "external": target[0] == "<"}

    files = [
        {"path": file, "coverage": "complete", "includes": list(map(record, targets)), **traits}
        for file, targets in includes.items()
    ]
    path.write_text(json.dumps({"schema": "differ.graph/1", "files": files}))


def test_a_folder_moves_under_one_umbrella_header(differ, tmp_path):
    for side in ("old", "new"):
        members = {f"{side}/f{n}.h": ["<x>"] for n in range(2_000)}
        write_graph(tmp_path / f"{side}.json", members | {"all.h": list(members)})
    report = differ("diff", "old.json", "new.json").stdout
    assert "2,000 moved" in report and "0 edges added, 0 removed, 0 undecided" in report


def test_a_file_with_thousands_of_possible_includes_gains_thousands(differ, tmp_path):
    possible, gained = ([f"{name}{n}.h" for n in range(4_000)] for name in "pg")
    others = {path: [] for path in possible + gained}
    write_graph(tmp_path / "new.json", others | {"all.h": gained})
    write_graph(tmp_path / "old.json", others | {"all.h": []})
    old = json.loads((tmp_path / "old.json").read_text())
    old["files"][-1] |= {"coverage": "partial", "possible": possible}
    (tmp_path / "old.json").write_text(json.dumps(old))
    assert "4,000 edges added" in differ("diff", "old.json", "new.json").stdout


def test_thousands_of_namesakes_pair_by_their_endings(differ, tmp_path):
    old, new = ({f"{top}d{n}/x.h": ["<x>"] for n in range(3_000)} for top in ("", "src/"))
    write_graph(tmp_path / "old.json", old, ending=True)
    write_graph(tmp_path / "new.json", new)
    files = differ("diff", "old.json", "new.json", "-f", "json").json["files"]
    assert not (files["added"] or files["removed"] or files["moved"])


def test_thousands_of_small_cycles_are_gone(differ, tmp_path):
    new = {f"a{n}.h": [f"a{n}.inl"] for n in range(2_000)}
    write_graph(tmp_path / "old.json", new | {inl: [path] for path, (inl,) in new.items()})
    write_graph(tmp_path / "new.json", new | {inl: [] for (inl,) in new.values()})
    assert len(differ("diff", "old.json", "new.json", "-f", "json").json["cycles"]["gone"]) == 2_000


def test_the_text_notes_of_a_long_cycle_that_is_broken(differ, tmp_path):
    write_graph(tmp_path / "old.json", chain(1_000) | {"p/h999.h": ["p/h0.h"]})
    write_graph(tmp_path / "new.json", chain(1_000))
    assert "1 cause, 999 public headers" in differ("notes", "old.json", "new.json").stdout
