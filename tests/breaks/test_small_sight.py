"""The lookup of a name among the declarations in sight."""

# ruff: noqa: E501  (a case a line)

import pytest

from differ.cpp.index import NameIndex
from differ.cpp.names import Declaration, Kind, short_name
from differ.cpp.scan.facts import Need, Scope, Use
from differ.cpp.sight import Sight


def declared(text):
    """Reads `type a::B, function f 1-2`: each a kind, a name, and perhaps a detail."""
    rows = (each.split(" ", 2) for each in text.split(", ") if each)
    return [Declaration(Kind(kind), *rest) for kind, *rest in rows]


def sight_of(seen, hidden="", own=""):
    index = NameIndex(declared("namespace a, namespace a::b, namespace c") + declared(seen))
    index.add(declared(hidden))

    def of_the_user(short):
        return [each for each in declared(own) if short_name(each.name) == short]

    return Sight(index, index.bits(declared(seen)), of_the_user)


def use(name, namespace="", usings=(), **fields):
    scope = Scope(namespace=namespace, usings=list(usings)).inner()
    return Use(tuple(name.split("::")), None, scope, **fields)


LOOKUPS = {
    "global": ("type T, type a::T", use("T"), "type T"),
    "enclosing": ("type T, type a::T, type c::T", use("T", "a::b"), "type a::T, type T"),
    "from the top": ("type T, type a::T", use("::T", "a"), "type T"),
    "qualified": ("type T, type a::b::T", use("b::T", "a"), "type a::b::T"),
    "no macro": ("macro T", use("T"), ""),
    "directive": ("type a::T, using :: a", use("T"), "type a::T"),
    "directive elsewhere": ("type a::T, using c a", use("T"), ""),
    "directive, qualified": ("type a::T, using c a", use("c::T"), "type a::T"),
    "directive from the top": ("type c::T, type a::c::T, namespace a::c, using a ::c", use("a::T"), "type c::T"),
    "directives in a ring": ("type a::T, using c a, using a c, using :: c", use("T"), "type a::T"),
    "block's directives": ("type a::b::T", use("T", usings=["b", "a"]), "type a::b::T"),
    "namespace alias": ("type a::b::T, alias n a::b", use("n::T"), "type a::b::T"),
    "directive by an alias": ("type a::T, alias c::n a, using :: c::n", use("T"), "type a::T"),
    "tag": ("type stat, function stat 2-2", use("stat", is_tag=True), "type stat"),
}  # fmt: skip


@pytest.mark.parametrize(("seen", "name", "expected"), LOOKUPS.values(), ids=LOOKUPS)
def test_a_name_is_found_in_the_namespaces_that_are_open(seen, name, expected):
    assert sight_of(seen).resolve(name) == (declared(expected), "")


INSIDE = {
    "class": ("type T, function T 0-0", "T::x", "type T"),
    "alias": ("alias T U", "T::x::y", "alias T U"),
    "class of a namespace's name": ("forward a, variable a", "a::x", "forward a"),
    "unknown": ("variable v", "v::x", ""),
}


@pytest.mark.parametrize(("seen", "name", "expected"), INSIDE.values(), ids=INSIDE)
def test_a_lookup_stops_at_a_type(seen, name, expected):
    assert sight_of(seen).resolve(use(name)) == (declared(expected), "x")


def test_the_users_namespaces_and_names_are_in_sight():
    sight = sight_of("", own="namespace mine, type mine::T, type other::T")
    assert sight.resolve(use("mine::T")).declarations == declared("type mine::T")


def test_a_specialisation_alone_declares_nothing():
    assert not sight_of("specialisation T A").resolve(use("T")).is_declared
    assert sight_of("specialisation T A, forward T").resolve(use("T")).is_declared


def call(arguments, **fields):
    return use("f", need=Need.CALL, arguments=arguments, **fields)


VALUE, INTO = use("T", need=Need.DEFINITION), use("T", need=Need.INSIDE)
SERVING = {
    "any for a name": ("forward T, specialisation T A", use("T"), "forward T"),
    "definition": ("forward T, type T", VALUE, "type T"),
    "member of a forward": ("forward T", use("T::x"), ""),
    "opaque enum": ("forward T enum", VALUE, "forward T enum"),
    "into an opaque enum": ("forward T enum", INTO, ""),
    "only specialised": ("forward T, specialisation T A", VALUE, "specialisation T A"),
    "general template": ("type T, specialisation T A", VALUE, "type T"),
    "the specialisation": ("type T, specialisation T A, specialisation T B", use("T", need=Need.DEFINITION, specialised="B"), "type T, specialisation T B"),
    "aliases": ("alias T a::U, alias a::U V, type a::V", VALUE, "type a::V"),
    "alias of a forward": ("alias T U, forward U", VALUE, ""),
    "alias of the unknown": ("alias T U", VALUE, "alias T U"),
    "alias of a member": ("alias T U::V, forward U", VALUE, "alias T U::V"),
    "alias of its own name": ("alias T T, forward T", VALUE, ""),
    "pointer": ("alias T *U, forward U", VALUE, "alias T *U"),
    "into a pointer": ("alias T *U, type U", INTO, "type U"),
    "too few": ("function f 2-3", call(1), ""),
    "the least": ("function f 2-3", call(2), "function f 2-3"),
    "the most": ("function f 2-3 U", call(3), "function f 2-3 U"),
    "too many": ("function f 2-3 U", call(4), ""),
    "variadic": ("function f 1-", call(9), "function f 1-"),
    "uncounted": ("function f 1-1", call(None), "function f 1-1"),
    "unknown parameters": ("function f", call(1), "function f"),
    "result": ("function f 0-0 U, forward U", call(0), "function f 0-0 U"),
    "constructor": ("type f", call(1), "type f"),
    "function, not called": ("function T 1-1 U, forward U", VALUE, "function T 1-1 U"),
}  # fmt: skip


@pytest.mark.parametrize(("seen", "name", "expected"), SERVING.values(), ids=SERVING)
def test_a_use_is_served_by_what_gives_all_that_it_needs(seen, name, expected):
    sight = sight_of(seen)
    assert sight.serving(name, sight.resolve(name)) == declared(expected)


def test_another_need_can_be_asked_for():
    sight = sight_of("forward T", hidden="type T")
    assert sight.serving(use("T"), sight.resolve(use("T")), Need.INSIDE) == []


def test_aliases_of_each_other_still_serve():
    sight = sight_of("alias T U, alias U T")
    assert len(sight.serving(VALUE, sight.resolve(VALUE))) == 1
