"""Shapes that defeat recursion and quadratic work."""

from benchmarks.generate import write_xml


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


def test_a_chain_20_000_deep(differ, tmp_path):
    old, new = (chain(20_000) | {"p/h19999.h": [last]} for last in ("<map>", "<set>"))
    diff, notes, _ = run_all(differ, tmp_path, old, new, code=0)
    assert diff["impact"]["added"][0]["pairs"] == len(notes["lost"]) == 20_000
    assert len(differ("why", "h0.h", "set", "-f", "json").json["chain"]) == 20_001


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
