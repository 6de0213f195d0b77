"""Keeping a release's names, and what `notes --names` makes of them."""

import json
import sqlite3
import subprocess
from contextlib import closing

import jsonschema
import pytest

import differ as api
from tests.support.doxygen import build, copy_files, run_doxygen, write_project
from tests.support.upgrades import first_error

USE = {"a.cpp": "#include <lib/core.h>\nlib::Gadget g;\n"}


def test_docs_json_and_snapshots_give_the_same_findings(library, differ, tmp_path):
    write_project(tmp_path, USE)
    for name in ("old", "new"):
        differ("snapshot", library / f"{name}-docs", "--names", "--name", name)
    forms = [f"{library}/{{}}-docs", f"{library}/{{}}-docs/html", f"{library}/{{}}.json", "{}"]
    first, *others = (
        differ("breaks", form.format("old"), form.format("new"), ".", "-f", "json", code=1).json
        for form in forms
    )
    assert len(first["findings"]) == 1
    assert [each["findings"] for each in others] == [first["findings"]] * 3
    published = differ("show", "old", "--names", "-f", "json").json
    assert published["names"] == json.loads((library / "old.json").read_text())["names"]
    jsonschema.validate(published, differ("schema", "graph").json)
    assert "names" not in differ("show", "old", "-f", "json").json


def test_the_api_predicts(library, tmp_path, monkeypatch):
    monkeypatch.chdir(write_project(tmp_path, USE))
    result = api.find_breaks(library / "old.json", library / "new.json", ["a.cpp"])
    assert result.breaks
    assert [(f.file, f.line, f.add) for f in result.findings] == [("a.cpp", 2, "<lib/widget.h>")]
    with pytest.raises(api.DifferError, match="names=True"):
        api.find_breaks(api.read_source(library / "old.json"), library / "new.json", ["a.cpp"])


def test_a_source_without_names_is_refused_with_the_cure(library, differ, tmp_path):
    write_project(tmp_path, USE)
    differ("snapshot", library / "old-docs", "--name", "plain")
    differ("show", library / "old-docs", "-f", "json", "-o", "plain.json")
    docs = run_doxygen(library / "old", tmp_path / "docs", HAVE_DOT="YES", CLASS_GRAPH="NO")
    cures = {
        "plain": "differ snapshot SOURCE --names --name plain --replace",
        "plain.json": "differ show SOURCE --names --format json",
        copy_files(docs, tmp_path / "maps", "incl.map"): "VERBATIM_HEADERS = YES",
    }
    for source, cure in cures.items():
        assert cure in differ("breaks", source, library / "new.json", "a.cpp", code=2).stderr
        assert cure in differ("notes", source, library / "new.json", "--names", code=2).stderr


def test_names_that_were_edited_are_refused(library, differ, tmp_path):
    files, key, names = (library / "old.json").read_text().partition('"names": {')
    edited = files + key + names.replace('["endif", ""]', '["else", ""]')
    write_project(tmp_path, USE | {"old.json": edited})
    done = differ("breaks", "old.json", library / "new.json", "a.cpp", code=2)
    assert "are not as differ writes them" in done.stderr


def test_stored_names_are_verified_and_go_with_their_snapshot(library, differ, tmp_path):
    for name in ("old", "new"):
        differ("snapshot", library / f"{name}.json", "--names", "--name", name)
    differ("snapshot", library / "new.json", "--names", "--name", "new", "--replace")
    differ("verify")
    with closing(sqlite3.connect(tmp_path / "snapshots" / "differ.db")) as database:
        with database:
            database.execute("UPDATE names SET data = substr(data, 1, 99) WHERE snapshot = 1")
        assert "names of a snapshot" in differ("verify", code=2).stderr
        differ("remove", "old")
        assert database.execute("SELECT snapshot FROM names").fetchall() == [(3,)]
    differ("verify")


def test_the_compiler_agrees_with_the_names_that_a_header_stops_providing(
    library, differ, tmp_path
):
    notes = differ(
        "notes", library / "old.json", library / "new.json", "--names", "-f", "json"
    ).json
    jsonschema.validate(notes, differ("schema", "notes").json)
    lost = {each["include"]: each["lost"] for each in notes["names"]["headers"]}
    assert sorted(lost) == ["<lib/c.h>", "<lib/core.h>", "<lib/sized.h>"]
    rows = {row["name"]: row for row in lost["<lib/core.h>"]}
    assert rows["lib::retired"]["add"] is None
    assert rows["lib::Widget"] == {"name": "lib::Widget", "add": "<lib/widget.h>", "declared": True}
    assert not rows.keys() & {"lib::scale", "lib::Base", "LIB_WIDGET_H", "lib::modern"}
    for name in ("lib::count", "lib::Gadget", "lib::red", "lib::wander", "std::exchange", "atoi"):
        use = f"#include <lib/core.h>\nnamespace mine {{ using ::{name}; }}\n"
        write_project(tmp_path, {"a.cpp": use, "b.cpp": f"#include {rows[name]['add']}\n{use}"})
        old, new = (f"-I{library}/{release}/include" for release in ("old", "new"))
        assert first_error("a.cpp", old, cwd=tmp_path) is None
        assert first_error("a.cpp", new, cwd=tmp_path) == "a.cpp:2"
        assert first_error("b.cpp", new, cwd=tmp_path) is None


def test_the_notes_say_which_removed_includes_lose_no_name(library, differ):
    releases = library / "old.json", library / "new.json"
    text = differ("notes", *releases, "--names", "--all").stdout
    harmless = text.partition("REMOVED INCLUDES THAT LOSE NO NAME (")[2].partition("\n\n")[0]
    assert harmless.split("\n  ")[1:] == [
        "include/lib/quiet.h no longer includes include/lib/config.h"
    ]
    assert "include <lib/wander.h> for lib::wander" in text
    assert (
        "No public header has `lib::retired`"
        in differ("notes", *releases, "--names", "-f", "markdown").stdout
    )


def test_a_commit_that_changes_only_a_name_is_stored_with_names(differ, tmp_path):
    def git(*arguments):
        identity = "-c", "user.name=Test", "-c", "user.email=test@example.org"
        subprocess.run(
            ["git", *identity, *arguments], cwd=tmp_path, check=True, capture_output=True
        )

    git("init")
    git("commit", "--allow-empty", "-m", "Start")
    for name in ("first", "second"):
        build(tmp_path, {"a.h": f"#include <vector>\nint {name}();\n"})
        git("add", "out")
        git("commit", "-m", name)
    differ("snapshot", "git:HEAD~2..HEAD:out/html", "--names")
    write_project(tmp_path, {"a.cpp": "#include <a.h>\nint i = first();"})
    assert "does not have it" in differ("breaks", "@latest~1", "@latest", "a.cpp", code=1).stdout
