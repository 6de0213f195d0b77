"""The index that gives each declaration a bit."""

import pytest

from differ.cpp.index import NameIndex
from differ.cpp.names import Declaration, Kind

LIB = Declaration(Kind.NAMESPACE, "lib")
WIDGET = Declaration(Kind.TYPE, "lib::Widget")
FORWARD = Declaration(Kind.FORWARD, "lib::Widget")
NAMESAKE = Declaration(Kind.FORWARD, "other::Widget")
POINTER = Declaration(Kind.ALIAS, "lib::Pointer", "*lib::Widget")
CURRENT = Declaration(Kind.FUNCTION, "lib::current", "0-0 Pointer")
HELP = Declaration(Kind.FUNCTION, "lib::util::help", "1-1")
LIMIT = Declaration(Kind.MACRO, "LIMIT")
OPENED = Declaration(Kind.USING, "::", "lib")
ALL = [LIB, WIDGET, FORWARD, NAMESAKE, POINTER, CURRENT, HELP, LIMIT, OPENED]
STRANGER = Declaration(Kind.VARIABLE, "stranger")


@pytest.fixture
def index():
    return NameIndex(ALL)


def test_each_declaration_has_a_bit_of_its_own():
    many = [Declaration(Kind.VARIABLE, f"v{n}") for n in range(40)]
    index = NameIndex(many + many)
    for number, each in enumerate(many):
        assert index.bits([each]) == 1 << number
        assert list(index.declarations(1 << number)) == [each]
    assert list(index.declarations(index.bits(many[::3]))) == many[::3]


def test_an_unknown_declaration_has_no_bit(index):
    assert index.bits([STRANGER]) == index.bits([]) == 0
    assert not index.is_among(STRANGER, index.bits(ALL))
    assert list(index.declarations(0)) == []


def test_adding_keeps_the_earlier_bits(index):
    more = Declaration(Kind.MACRO, "MORE")
    before = index.bits(ALL)
    index.add([LIMIT, more])
    assert list(index.declarations(before)) == ALL
    assert list(index.declarations(index.macros)) == [LIMIT, more]
    assert list(index.declarations(index.usings)) == [OPENED]
    assert index.namespaces == {"std", "lib"}


def test_only_a_macro_has_a_macro_number(index):
    assert 1 << index.macro_number("LIMIT") == index.bits([LIMIT])
    assert index.macro_number("lib") is None


def test_a_name_is_looked_for_among_some_bits(index):
    bits = index.bits([FORWARD, NAMESAKE])
    assert index.named("lib::Widget", bits) == [FORWARD]
    assert index.ending_in("Widget", bits) == [FORWARD, NAMESAKE]
    assert index.named("Widget", bits) == index.ending_in("lib::Widget", bits) == []


def test_a_forward_declaration_is_no_definition(index):
    assert index.has_definition("lib::Widget")
    assert not index.has_definition("other::Widget")


def test_a_short_name_has_no_namespace(index):
    assert index.has_short_name("help")
    assert not index.has_short_name("lib::util::help")


def test_a_namespace_holds_only_its_direct_members(index):
    assert index.within("util") == index.bits([HELP])
    assert index.within("lib") == index.bits([WIDGET, FORWARD, POINTER, CURRENT])


def test_a_word_touches_the_types_behind_it(index):
    assert index.touched_by(["help", "unknown"]) == index.bits([HELP])
    behind = [POINTER, WIDGET, FORWARD, NAMESAKE]
    assert index.touched_by(["current"]) == index.bits([CURRENT, *behind])


def test_aliases_of_each_other_touch_each_other():
    index = NameIndex([Declaration(Kind.ALIAS, "A", "B"), Declaration(Kind.ALIAS, "B", "A")])
    assert index.touched_by(["A"]) == 0b11


def test_a_declaration_is_needed_by_the_words_that_touched_it(index):
    index.touched_by(["current", "Widget", "help"])
    assert index.words_needing(index.bits([WIDGET])) == {"current", "Widget"}


@pytest.mark.parametrize(
    ("declaration", "target"),
    [(POINTER, "*lib::Widget"), (CURRENT, "Pointer"), (HELP, ""), (OPENED, "")],
    ids=["alias", "returned", "plain function", "using-directive"],
)
def test_only_aliases_and_functions_lead_to_a_type(declaration, target):
    assert declaration.type.text == target
