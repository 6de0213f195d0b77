"""Files that are renamed together, by their names and by the content of their listings."""

import pytest

import differ
from tests.support.doxygen import build, sources

WORDS = "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike".split()


def code(subject, words=WORDS):
    return "".join(f"int measure_{subject}_{word}(int value);\n" for word in words)


def moves(tmp_path, old, new, **options):
    built = (
        build(tmp_path / n, f | sources("k.h: <x>"), **options) for n, f in (("a", old), ("b", new))
    )
    changes = differ.diff(*built)
    return {move.old: move.new for move in changes.files.moved}, changes


def cycle(main, first, second, has_code):
    files = sources(f"{main}: <x> {first} {second}; {first}: {main}; {second}:")
    return {p: t + code(s) * has_code for (p, t), s in zip(files.items(), "pqr", strict=True)}


@pytest.mark.parametrize(
    ("names", "has_code"),
    [
        (("My_Lib.h", "anim.h", "font.h"), False),
        (("mylib.hpp", "anim.hpp", "font.hpp"), False),
        (("ui_my_lib.h", "ui_anim.h", "ui_font.h"), False),
        (("screen.h", "motion.h", "glyphs.h"), True),
    ],
)
@pytest.mark.parametrize("has_xml", ["YES", "NO"])
def test_a_cycle_that_is_renamed_as_a_whole_stays_known(tmp_path, names, has_code, has_xml):
    old = ("MyLib.h", "_anim.h", "_font.h")
    projects = cycle(*old, has_code), cycle(*names, has_code)
    found, changes = moves(tmp_path, *projects, GENERATE_XML=has_xml)
    assert found == dict(zip(old, names, strict=True))
    assert differ.check(changes.new, changes.old, strict=True).passed


def test_a_file_that_is_renamed_and_edited_is_a_move(tmp_path):
    found, _ = moves(tmp_path, {"a.h": code("p")}, {"b.h": code("p", [*WORDS[1:], "november"])})
    assert found == {"a.h": "b.h"}


def test_boilerplate_that_other_files_share_is_no_move(tmp_path):
    staying = {"abs.h": code("p")}
    assert moves(tmp_path, staying | {"exp.h": code("p")}, staying | {"log.h": code("p")})[0] == {}


def test_one_of_two_copies_is_no_move(tmp_path):
    assert moves(tmp_path, {"a.h": code("p")}, {"b.h": code("p"), "c.h": code("p")})[0] == {}


def test_a_like_name_with_wholly_other_code_is_no_move(tmp_path):
    old = {"all.h": '#include "png_file_io.h"\n', "png_file_io.h": code("p")}
    new = {"all.h": '#include "png_file_io2.h"\n', "png_file_io2.h": code("q")}
    assert moves(tmp_path, old, new)[0] == {}


def test_a_header_that_keeps_its_code_is_no_forwarder(tmp_path):
    new = {"rng.h": '#include "rng_inline.h"\n' + code("p"), "rng_inline.h": code("q")}
    found, changes = moves(tmp_path, {"rng.h": code("p")}, new)
    assert (found, changes.edges.added) == ({}, [("rng.h", "rng_inline.h")])


@pytest.mark.parametrize("new", ["sir_maps2.h", "include/sir/maps.h"])
def test_shared_code_under_a_like_name_is_a_move(tmp_path, new):
    staying = {"array.h": code("p")}
    found, _ = moves(tmp_path, staying | {"sir_maps.h": code("p")}, staying | {new: code("p")})
    assert found == {"sir_maps.h": new}
