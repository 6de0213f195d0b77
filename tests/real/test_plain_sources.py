"""Real libraries and compilers, read without Doxygen, against `g++ -M` and against their XML."""

import os
from functools import cache

import pytest

import differ
from benchmarks import inputs
from differ.cpp.headers import HEADERS
from scripts.accuracy_of_sources import accuracy
from tests.support.compiler import standard_reach

pytestmark = pytest.mark.usefixtures("real_packages")
IS_LONG = bool(os.environ.get("DIFFER_TEST_LONG"))
STANDARD = sorted(name for name in HEADERS if "." not in name)


@pytest.mark.parametrize("name", inputs.LIBRARIES)
def test_each_header_reaches_what_the_compiler_opens(name):
    result = accuracy(*inputs.library(name), step=1 if IS_LONG else 5)
    assert result.pairs > 50
    assert (result.wrong, result.missed) == (set(), set())
    assert len(result.open) < result.pairs / 20


@pytest.mark.parametrize("name", inputs.LIBRARIES if IS_LONG else ["FreeType", "GLib"])
def test_a_librarys_xml_and_its_sources_do_not_differ(name):
    folders = ",".join(map(str, inputs.library(name).folders))
    sides = [differ.read_source(source) for source in (inputs.library_xml(name), f"src:{folders}")]
    assert len(sides[0].files.keys() & sides[1].files.keys()) > 50
    for old, new in (sides, sides[::-1]):
        changes = differ.diff(old, new, raw=True)
        assert (changes.edges.added, changes.edges.removed) == ([], [])
        assert not changes.changed


@cache
def pairs_of(version):
    return standard_reach(inputs.gcc(version), STANDARD)


@pytest.mark.parametrize("old", [11, 12, 13, 14] if IS_LONG else [11])
def test_the_notes_have_the_pairs_that_the_next_gcc_loses(old):
    before, after = pairs_of(old), pairs_of(old + 1)
    both = before.keys() & after.keys()
    truth = {(h, lost) for h in both for lost in before[h] - after[h] if lost in STANDARD}
    notes = differ.notes(differ.diff(*(f"compiler:{inputs.gcc(v)}" for v in (old, old + 1))))
    found = {(h, lost) for cause in notes.lost for h, some in cause.files.items() for lost in some}
    assert truth and {pair for pair in found if set(pair) <= set(STANDARD)} == truth
    assert not notes.undecided and not notes.warnings
