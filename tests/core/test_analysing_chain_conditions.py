"""The conditions of chains, and the macros that are too intricate to follow."""

import pytest

from differ.analysis.chain_conditions import ChainConditions
from differ.analysis.intricate import IntricateMacros
from differ.cpp.conditions import NEVER, are_equivalent
from tests.support.listed import listed, resting_on

REACHES = {
    "always": ("b.h; b.h: <x>", None),
    "no chain": ("b.h; c.h: <x>", NEVER),
    "in the order of reading": ("b.h if A; b.h: c.h; c.h: <x> if B", "A && B"),
    "said once": ("b.h if A; b.h: <x> if A", "A"),
    "implied": ("b.h if V > 2; b.h: <x> if V > 1", "V > 2"),
    "contradiction": ("b.h if A; b.h: <x> if !A", NEVER),
    "distant contradiction": ("b.h if A; b.h: c.h if B; c.h: <x> if !A", NEVER),
    "two ways": ("b.h if A, c.h if B; b.h: <x>; c.h: <x>", "A || B"),
    "one way implies the other": ("b.h if V > 2, c.h if V > 1; b.h: <x>; c.h: <x>", "V > 1"),
    "ways that cover every case": ("b.h if A, c.h if !A; b.h: <x>; c.h: <x>", None),
    "a longer way asks for less": ("<x> if A, b.h; b.h: c.h; c.h: <x>", None),
    "a longer way asks for more": ("<x> if A, b.h if B; b.h: <x> if A", "A"),
    "ways that share a test": (
        "b.h if A; b.h: c.h if B, d.h if C; c.h: <x>; d.h: <x>",
        "A && (B || C)",
    ),
    "a cycle": ("b.h if A; b.h: a.h if B, <x> if C", "A && C"),
}


@pytest.mark.parametrize(("text", "condition"), REACHES.values(), ids=REACHES)
def test_a_file_reaches_a_target_under_the_condition_of_any_chain(text, condition):
    conditions = ChainConditions(listed(f"a.h: {text}"))
    assert conditions.condition("a.h", "<x>") == condition
    assert conditions.is_whole("a.h", "<x>")


SETTER = "; set.h: #define M 1; other.h: #define N 1"
CHANGES = {
    "set by no file": ("b.h if !M", False),
    "set by an unrelated file": ("b.h if !M" + SETTER, False),
    "set above the test": ("#undef M, b.h if !M", False),
    "set after the test": ("#if !M, #define M 1, b.h, #endif", True),
    "set after an elif": ("#if A, #elif !M, #define M 1, b.h, #endif", True),
    "set after another test": ("<y> if A, #undef M, b.h if !M", False),
    "another macro set": ("#undef M, #if !M, #define N 1, b.h, #endif", False),
    "header above the test": ("set.h, other.h, b.h if !M" + SETTER, False),
    "header after the test": ("#if !M, set.h, b.h, #endif" + SETTER, True),
    "header below the test": ("b.h if !M, set.h" + SETTER, True),
    "one of two headers": ("set.h, b.h if !M, late.h; late.h: #undef M" + SETTER, True),
    "conditional header": ("set.h if A, b.h if !M" + SETTER, True),
    "deep conditional header": ("c.h, b.h if !M; c.h: set.h if A" + SETTER, True),
    "one of two macros": ("other.h, b.h if !M && N, set.h" + SETTER, True),
    "header of an unread setter": ("b.h if !M, z.h; z.h: #define N 1" + SETTER, False),
    "header of another macro": ("b.h if !M, other.h" + SETTER, False),
}


@pytest.mark.parametrize(("text", "can_hold"), CHANGES.values(), ids=CHANGES)
def test_opposite_tests_make_a_chain_only_if_their_macro_may_change(text, can_hold):
    conditions = ChainConditions(listed(f"b.h: <x> if M; a.h: {text}"))
    way = conditions.along([("a.h", "b.h"), ("b.h", "<x>")])
    assert way.can_hold is can_hold
    assert not way.is_firm
    assert (conditions.condition("a.h", "<x>") != NEVER) is can_hold


def test_a_test_of_a_changing_macro_is_not_simplified_away():
    graph = listed("a.h: #if V > 2, #define V 0, b.h, #endif; b.h: <x> if V > 1")
    assert ChainConditions(graph).condition("a.h", "<x>") == "V > 2 && V > 1"


def test_a_way_over_a_changing_macro_is_kept_beside_a_firm_one():
    graph = listed(
        "a.h: c.h if A, #if V > 2, #define V 0, b.h, #endif; b.h: <x> if V < 1; c.h: <x>"
    )
    assert ChainConditions(graph).condition("a.h", "<x>") == "A || (V > 2 && V < 1)"


def test_a_line_whose_macro_a_foreign_header_changes_is_still_a_chain():
    graph = listed("a.h: b.h if M; b.h: #if !M, <y>, <x> if M, #endif")
    assert ChainConditions(graph).along([("a.h", "b.h"), ("b.h", "<x>")]).can_hold


def test_a_contradiction_holds_for_the_whole_chain():
    conditions = ChainConditions(listed("a.h: b.h if B; b.h: c.h if A; c.h: <x> if !A"))
    assert not conditions.along([("a.h", "b.h"), ("b.h", "c.h"), ("c.h", "<x>")]).can_hold


def test_a_way_holds_each_condition_once():
    conditions = ChainConditions(listed("a.h: b.h if A; b.h: <x> if A"))
    assert conditions.along([("a.h", "b.h"), ("b.h", "<x>")]).conditions == ("A",)


def test_an_edge_without_a_line_adds_no_condition():
    way = ChainConditions(listed("a.h: b.h if A")).along([("a.h", "b.h"), ("b.h", "<x>")])
    assert (way.condition, way.is_firm) == ("A", True)


@pytest.mark.parametrize(("ways", "is_whole"), [(3, True), (5, False)])
def test_a_condition_with_many_ways_is_only_sufficient(ways, is_whole):
    lines = ", ".join(f"{n}.h if M{n}" for n in range(ways))
    ends = "".join(f"; {n}.h: <x>" for n in range(ways))
    conditions = ChainConditions(listed(f"top.h: a.h if T; a.h: {lines}{ends}"))
    every_way = " || ".join(f"M{n}" for n in range(ways))
    assert are_equivalent(conditions.condition("a.h", "<x>"), every_way) is is_whole
    assert conditions.is_whole("top.h", "<x>") is is_whole
    assert conditions.is_whole("0.h", "<x>")


def test_a_pair_is_conditional_if_it_has_chains_and_each_has_a_condition():
    graph = listed("a.h: <x> if A, <y> if A, b.h, <w> if A; b.h: <y>; c.h: <z>")
    pairs = {"a.h": ("<x>", "<y>", "<z>"), "b.h": ("<x>", "<y>")}
    assert ChainConditions(graph).conditional(pairs) == {("a.h", "<x>")}


def intricate(old, new):
    return IntricateMacros(listed(f"a.h: {old}"), listed(f"a.h: {new}"))


@pytest.mark.parametrize(
    ("old", "new", "names", "changed"),
    [
        pytest.param(
            resting_on(25), resting_on(25, value=2), "", "", id="the most that are followed"
        ),
        pytest.param(resting_on(26), resting_on(26), "M", "", id="one more"),
        pytest.param(resting_on(30), resting_on(30, value=2), "M", "M", id="another value"),
        pytest.param(resting_on(30), resting_on(3), "M", "M", id="many before"),
        pytest.param("<x>", resting_on(30), "M", "M", id="many now"),
        pytest.param(resting_on(30), f"<x>; b.h: <y>, {resting_on(30)}", "M", "", id="moved"),
        pytest.param(
            resting_on(30), f"#if A, {resting_on(30)}, #endif", "M", "M", id="another test above"
        ),
    ],
)
def test_a_macro_that_rests_on_many_directives_is_intricate(old, new, names, changed):
    macros = intricate(old, new)
    assert (macros.names, macros.changed) == (set(names), set(changed))


@pytest.mark.parametrize("use", ["#define N M", "#if M, #define N 1, #endif"])
def test_a_macro_can_rest_on_an_intricate_one_only_while_that_is_unchanged(use):
    old, new = (f"{resting_on(30, value=value)}, {use}" for value in (1, 2))
    assert intricate(old, old).names == {"M"}
    assert intricate(old, new).changed == {"M", "N"}


def test_the_directives_of_the_macros_that_it_uses_count_too():
    text = f"{resting_on(20, 'N')}, #if N, {resting_on(20)}, #endif"
    assert intricate(text, text).names == {"M"}


def test_a_macro_may_be_tested_above_its_own_definition():
    text = "#if !N, #define M 1, #endif, #if !M, #define N 1, #endif"
    assert intricate(text, text).names == set()


def test_macros_that_test_each_other_share_their_directives():
    text = f"#if !N, {resting_on(15)}, #endif, #if !M, {resting_on(15, 'N')}, #endif"
    assert intricate(text, text).names
