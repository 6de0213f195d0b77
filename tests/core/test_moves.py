"""Which evidence makes a move, and which leaves one possible."""

import pytest

from differ.compare.comparison import compare
from tests.support.graphs import graph

STAYING = "; k.h: <keep>; l.h:; m.h:; n.h:; o.h:"  # so that no folder looks like a prefix


def compared(old, new):
    return compare(graph(old + STAYING), graph(new + STAYING))


def users(names, target):
    return "".join(f"; {name}.c: {target}" for name in names)


def sides(old, new, old_users="", new_users=None):
    """Returns both texts, each with the includers of its first file."""
    paths = [text.split(":")[0].split()[0] for text in (old, new)]
    new_users = old_users if new_users is None else new_users
    idle = users(sorted({*old_users, *new_users}), "")
    return old + idle + users(old_users, paths[0]), new + idle + users(new_users, paths[1])


@pytest.mark.parametrize(
    ("texts", "is_move"),
    [
        # The same name needs includers or includes.
        (sides("a/x.h: <p>", "b/x.h: <q>", "uvw", "u"), True),
        (sides("a/x.h: <p>", "b/x.h: <q>", "uvwy", "u"), False),
        (sides("a/x.h: <p> <q>", "b/x.h: <p>"), True),
        (sides("a/x.h: <p> <q> <r>", "b/x.h: <p>"), False),
        (sides("a/x.h: <p> <q>; c/x.h:", "b/x.h: <p>; c/x.h:"), False),
        (sides("a/x.h: <p> <q> <r> <s>; c/x.h:", "b/x.h: <p> <q> <r>; c/x.h:"), True),
        (sides("a/x.h:", "b/x.h:"), False),
        (sides("a/x.h: <p>", "a/x.c: <p>", "uv"), False),
        # A like name needs both, unless nothing includes either file.
        (sides("RedFoxDen.h: <p> <q> <r>", "red_fox_den.hpp: <p>", "uv", "u"), True),
        (sides("RedFoxDen.h: <p> <q> <r>", "red_fox_den.hpp: <p>", "uvw", "u"), False),
        (sides("RedFoxDen.h: <p>", "red_fox_den.hpp: <q>", "u"), False),
        (sides("RedFoxDen.h: <p>", "red_fox_den.hpp: <q>", "uv"), True),
        (sides("RedFoxDen.h:", "red_fox_den.hpp:", "u"), True),
        (sides("RedFoxDen.h: <p> <q> <r> <s>", "RedFoxDen2.h: <p> <q> <r>"), True),
        (sides("RedFoxDen.h: <p> <q>", "RedFoxDen2.h: <p>"), False),
        (sides("RedFoxDen.h: <p>", "RedFoxDen2.h: <p>", "u", ""), False),
        (sides("RedFoxDen.h: <p>", "RedFoxDen2.h: <p>", "", "u"), False),
        (sides("RedFox.h: <p>", "RedHen.h: <p>"), False),
        # A new name needs much more.
        (sides("fox.h: <p>", "hen.h: <p>", "u"), False),
        (sides("fox.h: <p> <q>", "hen.h: <p> <q>", "u"), True),
        (sides("fox.h: <p> <q>; d.h: <p> <q>", "hen.h: <p> <q>; d.h: <p> <q>", "u"), False),
        (sides("fox.h: <p>", "hen.h: <p>", "uv"), True),
        (sides("fox.h:", "hen.h:", "uv"), False),
        (sides("fox.h:", "hen.h:", "uvw"), True),
        (sides("fox.h: <p> <q>", "hen.h: <p>", "uv"), False),
        (sides("fox.h: <p> <q>", "hen.h: <p>", "uvwy", "uvw"), True),
        (sides("fox.h: <p> <q> <r>", "hen.h: <p>", "uvw"), False),
        (sides("fox.h: <p>", "hen.h: <p>", "uvwyz", "uvw"), False),
        (sides("RedFoxDen: <p>", "red_fox_den.h: <p>"), True),
        (sides("fox.hpp: <p>", "fox.h: <p>"), True),
        # A forwarder hands over its includes.
        (("fox.h: <p> <q>", "fox.h: hen.h; hen.h: <p> <q>"), True),
        (("fox.h: <p> <q> <r> <s>", "fox.h: hen.h; hen.h: <p> <q> <r>"), True),
        (("fox.h: <p> <q>", "fox.h: hen.h; hen.h: <p>"), False),
        (("fox.h: <p>", "fox.h: hen.h; hen.h: <p>"), False),
        (("fox.h: <p> <q>; u.c: fox.h", "fox.h: hen.h; hen.h: <p>; u.c: hen.h"), True),
        (("fox.h: <p>; u.c: fox.h", "fox.h: hen.h; hen.h: <q>; u.c: hen.h"), False),
        (("RedFox.h:", "RedFox.h: red_fox.h; red_fox.h: <q>"), True),
        (("a/x.h: <p>", "a/x.h: b/x.h; b/x.h: <q>"), True),
        (("a/x.h: <p>", "a/x.h: b/x.h ?<p>; b/x.h: <p>"), False),
        (("a/x.h: <p>", "a/x.h: b/x.h c.h; b/x.h: <p>"), False),
        (("a/x.c: <p>", "a/x.c: b/x.c; b/x.c: <p>"), False),
    ],
)
def test_the_evidence_for_a_move(texts, is_move):
    assert len(compared(*texts).moves) == is_move


@pytest.mark.parametrize(
    ("old", "new", "moves"),
    [
        ("a/x.h: <p>; u.c: a/x.h", "b/x.h: <p>; c/x.h: <p>; u.c: c/x.h", {"a/x.h": "c/x.h"}),
        (
            "a/x.h: <p> <q> <r> <s>",
            "b/x.h: <p> <q> <r> <s>; c/x.h: <p> <q> <r>",
            {"a/x.h": "b/x.h"},
        ),
        (
            "a/x.h: <p> <q> <r> <s> <t> <u>",
            "b/x.h: <p> <q> <r> <s> <t> <u>; c/x.h: <p> <q> <r> <s> <t>",
            {},
        ),
        ("a/x.h: <p>; b/x.h: <p>", "c/x.h: <p>", {}),
        (
            "p/a/x.h: <p>; p/b/x.h: <p>",
            "q/a/x.h: <p>; q/b/x.h: <p>",
            {"p/a/x.h": "q/a/x.h", "p/b/x.h": "q/b/x.h"},
        ),
        ("p/a.h: <p>; p/b.h:", "q/a.h: <p>; q/b.h:", {"p/a.h": "q/a.h"}),
        ("p/a.h: p/b.h; p/b.h:", "q/a.h: r/b.h; r/b.h:", {"p/a.h": "q/a.h", "p/b.h": "r/b.h"}),
        (
            "u.c: a/x.h; gone.c: a/x.h; a/x.h:",
            "u.c: b/x.h; c1.c: b/x.h; c2.c: b/x.h; b/x.h:",
            {"a/x.h": "b/x.h"},
        ),
    ],
)
def test_the_clearly_best_candidate_wins(old, new, moves):
    assert {move.old: move.new for move in compared(old, new).moves} == moves


OPEN = "; z.c project:"  # leaves something open, and nothing about project files
UNKNOWN = "; z.c unknown:"


@pytest.mark.parametrize(
    ("texts", "more", "is_possible"),
    [
        (sides("a/x.h: <p>", "b/x.h: <q>"), "", False),
        (sides("a/x.h: <p>", "b/x.h: <q>"), OPEN, True),
        (sides("x.h: <p>", "x.c: <p>"), OPEN, False),
        (sides("RedFox.h: <p>", "red_fox.h: <q>"), OPEN, False),
        (sides("RedFox.h: <p>", "red_fox.h: <q>"), UNKNOWN, True),
        (sides("RedFox.h: <p>", "red_fox.h: <q>", "uv", "u"), OPEN, True),
        (sides("RedFox.h: <p>", "red_fox.h: <q>", "uvw", "u"), OPEN, False),
        (sides("RedFox.c: <p>", "red_fox.c: <q>"), UNKNOWN, False),
        (sides("RedFox.h unknown:", "red_fox.h: <q>"), "", True),
        (sides("RedFox.h: <p> ?<q> ?<r>", "red_fox.h: <p> <q> <r> <s>"), "", True),
        (sides("RedFox.h: <p> ?<q>", "red_fox.h: <p> <q> <r>"), "", False),
        (sides("RedFox.h project: l.h", "red_fox.h project: m.h"), "", True),
        (sides("RedFox.h project: l.h", "red_fox.h: m.h"), "", False),
        (sides("fox.h: <p>", "hen.h: <p>", "u"), OPEN, False),
        (sides("fox.h: <p>", "hen.h: <p>", "u"), UNKNOWN, True),
        (("fox.h: <p>; u.c: fox.h; v.c: ?fox.h", "hen.h: <p>; u.c: hen.h; v.c: ?hen.h"), "", True),
        (("fox.h: <p>; u.c: fox.h; v.c: ?fox.h", "hen.h: <p>; u.c: hen.h; v.c:"), "", False),
        (("fox.h: <p>; u.c: fox.h; v.c unknown:", "hen.h: <p>; u.c: hen.h; v.c:"), "", False),
        (sides("fox.h: <p> ?<q>", "hen.h: <p> ?<q>", "u"), "", True),
        (sides("fox.h: <p> <q>", "hen.h: <p>", "uv"), OPEN, True),
        (sides("fox.h: <p> <q> <r>", "hen.h: <p>", "uv"), OPEN, False),
        (sides("fox.h:", "hen.h:", "uv"), OPEN, True),
        (sides("fox.h: <p>", "hen.h: <p>", "uvw", "uv"), OPEN, False),
        (("fox.h: <p> <q>", "hen.h: <p> <q>; fox.h unknown:"), "", True),
        (("fox.h: <p> <q>", "hen.h: <p> <q>; fox.h: hen.h ?<p>"), "", True),
        (("fox.h: <p> <q> <r>", "hen.h: <p> <q> <r> <s>; fox.h unknown:"), "", True),
        (
            (
                "fox.h: <p>; u.c: fox.h; v.c: ?fox.h ?<z>",
                "hen.h: <p>; u.c: hen.h; v.c: ?hen.h ?<z>",
            ),
            "",
            True,
        ),
        (("fox.h: <p> l.h; u.c: fox.h", "hen.h: <p> l.h new.h; u.c: hen.h"), OPEN, True),
        (("fox.h: <p> <q>", "hen.h: <p> <q>; fox.h: ?hen.h"), "", True),
        (("fox.h: <p> <q>", "hen.h: <p> <q>; fox.h: l.h ?hen.h"), "", False),
        (("fox.h: <p> <q>", "hen.h: <r>; fox.h: ?hen.h"), "", False),
        (("fox.h: <p>; u.c: fox.h", "hen.h: <r>; fox.h: ?hen.h; u.c: hen.h"), "", True),
        (("RedFox.h: <p>", "red_fox.h: <r>; RedFox.h: ?red_fox.h"), "", True),
    ],
)
def test_a_move_is_possible_if_the_open_edges_could_make_it_one(texts, more, is_possible):
    comparison = compared(*(text + more for text in texts))
    old, new = (text.split(":")[0].split()[0] for text in texts)
    assert comparison.moves == []
    assert (old in comparison.possible_names_on(comparison.before, new)) is is_possible
    assert (new in comparison.possible_names_on(comparison.after, old)) is is_possible
