"""How alike two files are in name and code, and which moves their code shows."""

import pytest
from msgspec.structs import replace

from differ.compare.likeness import CodeLikeness, NameLikeness, name_words, squeezed
from differ.compare.moves import find_moves
from tests.support.graphs import graph


def sketch(letters):
    """Each letter stands for one line of code."""
    return "".join(f"{ord(letter):05x}" for letter in sorted(letters))


def coded(text, *code, **fields):
    """Gives the first files their code, and the very first the other fields."""
    built = graph(text)
    files = dict(built.files)
    for path, letters in zip(built.files, code, strict=False):
        files[path] = replace(files[path], sketch=sketch(letters), **fields)
        fields = {}
    return replace(built, files=files)


def moves(old, new):
    left, came = old.files.keys() - new.files.keys(), new.files.keys() - old.files.keys()
    return [move[:2] for move in find_moves(old, new, left, came)]


@pytest.mark.parametrize(
    ("path", "words", "names"),
    [
        ("sir/MapView.h", {"map", "view"}, ("mapview", "sirmapview")),
        ("Eigen/Core", {"core"}, ("core", "eigencore")),
    ],
)
def test_a_name_is_read_without_its_extension(path, words, names):
    assert (name_words(path), squeezed(path)) == (words, names)


@pytest.mark.parametrize("other", ["x/sir_maps.h", "SirMaps.hpp", "sir/maps.h"])
def test_names_that_differ_only_in_style_are_wholly_alike(other):
    names = NameLikeness(graph("sir_maps.h"), graph(other))
    assert names.likeness("sir_maps.h", other) == names.likeness(other, "sir_maps.h") == 1


@pytest.mark.parametrize(
    ("old", "new", "is_named_alike", "share"),
    [
        pytest.param(["abcd"], ["abce"], False, 0.6, id="three-rare-lines"),
        pytest.param(["abc"], ["abd"], False, 0, id="two-rare-lines"),
        pytest.param(["abc"], ["abd"], True, 0.5, id="like-names-need-none"),
        pytest.param(["abc", "a"], ["abc"], False, 0, id="boilerplate-before"),
        pytest.param(["abc"], ["abc", "a"], False, 0, id="boilerplate-after"),
        pytest.param(["ab"], ["ab"], True, 0, id="too-short"),
        pytest.param(["abc"], [""], True, 0, id="no-listing"),
    ],
)
def test_code_resembles_by_the_lines_that_tell(old, new, is_named_alike, share):
    code = CodeLikeness(coded("a.h; k.h", *old), coded("b.h; k.h", *new))
    assert code.resemblance("a.h", "b.h", is_named_alike) == share


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [("abcde", "abc", True), ("abcde", "abx", False), ("a", "ax", True), ("", "", False)],
)
def test_a_file_keeps_its_code_with_three_lines_or_all_that_it_had(old, new, is_kept):
    assert CodeLikeness(coded("a.h", old), coded("a.h", new)).keeps_its_code("a.h") is is_kept


PLENTY, OTHER = "abcdefghijkl", "mnopqrstuvwx"


@pytest.mark.parametrize(
    ("old", "new", "is_unrelated"),
    [(PLENTY, OTHER, True), (PLENTY, "a" + OTHER[1:], False), (PLENTY, "mno", False)],
)
def test_only_files_with_plenty_of_code_can_be_unrelated(old, new, is_unrelated):
    code = CodeLikeness(coded("a.h", old), coded("b.h", new))
    assert code.are_unrelated("a.h", "b.h") is is_unrelated


@pytest.mark.parametrize(
    ("old", "new", "code", "is_move"),
    [
        ("x/a.h", "y/a.h", "abcd", True),
        ("x/a.h", "y/a.h", "abc", False),
        ("ant.h", "bee.h", "abcdefg", True),
        ("ant.h", "bee.h", "abcdef", False),
        ("ant.h; u.c: ant.h; v.c: ant.h", "bee.h: <p>; u.c: bee.h; v.c", "abcd", True),
        ("ant.h; u.c: ant.h; v.c: ant.h", "bee.h: <p>; u.c: bee.h; v.c", "abc", False),
    ],
)
def test_less_code_shows_a_move_where_a_name_or_an_includer_agrees(old, new, code, is_move):
    assert bool(moves(coded(old, "abcdefghij"), coded(new, code))) is is_move


def test_half_of_the_code_in_a_new_file_does_not_move_a_header_that_stays():
    old = coded("ant.h: <p>; u.c: ant.h", "abcdefghij")
    new = coded("ant.h: bee.h; bee.h: <q>; u.c: bee.h", "", "abcde")
    assert moves(old, new) == []


@pytest.mark.parametrize(
    ("old", "new"), [("x/a.h", "y/a.h; z/a.h"), ("red_fox.h", "RedFox.h; red-fox.h")]
)
def test_of_two_candidates_the_one_with_more_of_the_code_wins(old, new):
    found = moves(coded(old, "abcdefghij"), coded(new, "abcdefg", "abcdefghij"))
    assert found == [(old, new.split()[1])]


@pytest.mark.parametrize(("users", "is_move"), [("u", False), ("uv", True)])
def test_unrelated_code_takes_two_includers_to_outweigh(users, is_move):
    def side(path, code):
        return coded(f"{path}: <p>" + "".join(f"; {user}.c: {path}" for user in users), code)

    assert bool(moves(side("red_fox.h", PLENTY), side("RedFox.h", OTHER))) is is_move


@pytest.mark.parametrize(
    ("new", "code", "is_move"),
    [("y/a.h", "a", True), ("y/a.h", "b", False), ("y/a.h: <p>", "a", False)],
)
def test_a_short_file_has_moved_if_its_listing_shows_no_difference(new, code, is_move):
    old = coded("x/a.h", "a", unrecorded=())
    assert bool(moves(old, coded(new, code, unrecorded=()))) is is_move


def test_a_short_file_with_a_common_name_has_not():
    old, new = (coded(f"{folder}/a.h; z/a.h", "a", unrecorded=()) for folder in "xy")
    assert moves(old, new) == []


@pytest.mark.parametrize(
    ("fields", "code", "is_move"),
    [
        ({}, "", True),
        ({"nameless_includes": (0, 1)}, "", True),
        ({"nameless_includes": (1, 1)}, "", False),
        ({"unbounded": True}, "", False),
        ({"unrecorded": graph("a: <w>").files["a"].includes}, "", False),
        ({}, "abc", False),
    ],
)
def test_a_forwarder_has_no_other_include_and_none_of_its_code(fields, code, is_move):
    assert bool(moves(coded("x/a.h", "abc"), coded("x/a.h: y/a.h", code, **fields))) is is_move


def test_a_header_that_is_split_as_it_moves_goes_to_the_part_with_its_name():
    old = coded("details/x.h: <p>; u.h: details/x.h", "abcdefgh")
    new = coded("x-inl.h: <p>; x.h: x-inl.h; u.h: x.h", "abcdefgh", "stuv")
    assert moves(old, new) == [("details/x.h", "x.h")]
    assert moves(old, coded("x-inl.h: <p>; u.h:", "abcdefgh")) == [("details/x.h", "x-inl.h")]
