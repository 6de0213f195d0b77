"""A header's sum is what a walk from it ends with."""

import os
import random

import pytest

import differ
from differ.analysis.faults import Faults
from differ.cpp.options import Options
from differ.cpp.platform import platform_for
from differ.cpp.summaries import Summaries
from differ.cpp.walk import Walk
from differ.model.release import Release, index_of
from tests.support.conditions import random_headers
from tests.support.plain import write

SEEDS = int(os.environ.get("DIFFER_SEEDS", 120))


def project(seed):
    chance = random.Random(seed)
    files = random_headers(chance, f"p{seed}", ["A", "__linux__", "EOF"], is_rich=True)
    for number, (path, text) in enumerate(files.items()):
        rows = text.splitlines(keepends=True)[2:-1]
        for extra in (
            f"struct P{seed}S{number} {{}};\n",
            f"P{seed}S{chance.randrange(6)} v{number};\n" * (chance.random() < 0.2),
            chance.choice(["#include <stdio.h>\n", "#include <other.h>\n", "", "", ""]),
            chance.choice(["#undef EOF\n", "#define _GNU_SOURCE\n", *[""] * 20]),
        ):
            rows.insert(chance.choice([0, len(rows)]), extra)
        body, guard = "".join(rows), f"P{seed}_G{chance.choice([number] * 9 + [0])}"
        forms = [f"#ifndef {guard}\n#define {guard}\n{body}#endif\n", f"#pragma once\n{body}"]
        files[path] = chance.choice(forms * 2 + [body] * (f'"p{seed}' not in body))
    return files


def release_of(folder, files):
    graph = differ.read_source(f"src:{write(folder, files)}", names=True)
    return Release(graph, graph.names, index_of(graph.names), str)


@pytest.mark.parametrize("is_cpp", [True, False])
def test_a_sum_is_the_end_of_a_walk(tmp_path, is_cpp):
    files = {path: text for seed in range(SEEDS) for path, text in project(seed).items()}
    release = release_of(tmp_path, files)
    faults = Faults(release.index)
    platform = platform_for(Options(), is_cpp)
    summaries = Summaries(platform, release.index, release.find, is_sound=faults.is_sound)
    paths = sorted(files)
    random.Random(is_cpp).shuffle(paths)
    summed = 0
    for header in map(release.header, paths):
        walk = summaries.walk(header)
        assert summaries.of(header)[:4] == summaries.of_walk(walk)[:4], header.node
        if summaries.if_sound(header):
            assert not faults.of(walk), header.node
            summed += len(walk.programs) > 1
    assert summed > SEEDS / 2


def test_each_file_of_a_chain_is_read_twice_at_most(tmp_path, monkeypatch):
    files = {f"h{n}.h": f'#pragma once\n#include "h{n + 1}.h"\nint v{n};\n' for n in range(2000)}
    release = release_of(tmp_path, files)
    lines, include = [], Walk._include
    monkeypatch.setattr(Walk, "_include", lambda *a: lines.append(a[1]) or include(*a))
    summaries = Summaries(platform_for(Options(), True), release.index, release.find)
    sizes = [summaries.of(release.header(path)).sure.bit_count() for path in files]
    assert sizes == list(range(2000, 0, -1))
    assert len(lines) <= 2 * len(files)
