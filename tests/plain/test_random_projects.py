"""On random projects, the default lines are the compiler's, and a second reading is a first."""

import os
import random

import pytest

import differ
from differ.config.places import PlainSources
from differ.cpp import defaults
from differ.model.side import Side
from differ.plain.graph import Linked
from differ.sources.files import ReadOptions
from differ.sources.plain import PlainReader
from differ.tree.folder import FolderTree
from tests.support.compiler import compiled_reach, proven_and_possible
from tests.support.conditions import random_headers
from tests.support.plain import write

SEEDS = int(os.environ.get("DIFFER_SEEDS", 150))


def project(seed):
    """Some headers lose their guard, or get `#pragma once`."""
    chance = random.Random(seed)
    files = random_headers(chance, f"p{seed}", ["A", "__linux__"], is_rich=True)
    for path, text in files.items():
        body = "".join(text.splitlines(keepends=True)[2:-1])
        forms = [text, text, f"#pragma once\n// {path}\n{body}"]
        files[path] = chance.choice(forms + [body] * ("include" not in body))
    return files


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    files = {path: text for seed in range(SEEDS) for path, text in project(seed).items()}
    return write(tmp_path_factory.mktemp("random"), files)


def test_nothing_proven_is_wrong_and_little_is_open(projects):
    side = Side(differ.read_source(f"src:{projects}"))
    truth = compiled_reach(projects, sorted(side.graph.files), [])
    assert len(truth) == len(side.graph.files)
    found = 0
    for header, real in truth.items():
        proven, possible = proven_and_possible(side, header)
        assert proven <= real <= possible, header
        found += len(proven)
    assert found > 0.8 * sum(map(len, truth.values()))


def test_to_reuse_a_reading_changes_no_result(projects, monkeypatch):
    quick = differ.read_source(f"src:{projects}")
    monkeypatch.setattr(defaults._FollowedDefaults, "_fits", lambda *_: False)
    walked = differ.read_source(f"src:{projects}")
    for path, file in walked.files.items():
        # Behind an open test, a walk forgets what a file is sure of by itself.
        assert set(file.includes) <= set(quick.files[path].includes), path
        assert set(quick.files[path].possible) <= set(file.possible), path


@pytest.mark.parametrize("seed", range(12))
def test_a_reader_that_follows_changes_gives_what_a_new_one_does(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(FolderTree, "can_trust", lambda *_: True)
    chance = random.Random(seed)
    files = project(seed) | {"other/b.h": "", "more/b.h": "", "other/c.h": "", "odd.x": ""}
    place, reader = PlainSources((write(tmp_path, files),)), PlainReader(differ.Config())
    names = [f'"{os.path.basename(path)}"' for path in files] + [
        "<limits.h>",
        '"config.h"',
        "<new.h>",
    ]
    updates, update = [], Linked.update
    monkeypatch.setattr(Linked, "update", lambda *a: updates.append(update(*a)) or updates[-1])
    for step in range(25):
        assert reader.read(place, ReadOptions()) == differ.read_source(place)
        if chance.random() < 0.2:
            files[chance.choice(["more/c.h", "new.h", "config.h.in", f"p{seed}/config.h"])] = ""
            write(tmp_path, {path: text for path, text in files.items() if not text})
        path = chance.choice(sorted(files))
        rows = files[path].splitlines(keepends=True)
        added = [f"#include {chance.choice(names)}\n"] * 4 + ["int n;\n", f"#undef P{seed}_M1\n"]
        includes = [n for n, row in enumerate(rows) if row.startswith('#include "')]
        if includes and chance.random() < 0.3:
            del rows[chance.choice(includes)]
        else:
            rows.insert(chance.choice([0, 2, len(rows)]), chance.choice(added))
        files[path] = "".join(rows)
        write(tmp_path, {path: files[path]})
        os.utime(tmp_path / path, (step, step))
    assert any(updates)
