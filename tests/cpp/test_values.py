"""The types and the steps that the scanner finds in expressions."""

# ruff: noqa: E501  (a case a line)

import pytest

from differ.cpp.scan.facts import Parameter, Use
from differ.cpp.types import TypeName, type_in
from tests.cpp.test_scan import facts_of


def shown(value):
    start = value.start
    if isinstance(start, Use):
        first = "::".join(start.parts)
    else:
        first = f"({shown(start.value)})" if start.value else f"[{start.type.text}]"
    steps = (step.member or step.act.name.lower() for step in value.steps)
    target = value.target
    if isinstance(target, Parameter):
        return " ".join([first, *steps, f"to {target.call.parts[-1]}#{target.position}"])
    return " ".join([first, *steps, *([f"to {shown(target)}"] if target else [])])


BODIES = {
    "a.b; c->d(); e[0]; g << h; k << l << 1;": "a b, c d call, e index, g shift, k whole, l whole",
    "T *a; a->x[1].y = 2;": "[*T] x index y write",
    "const T *a; int n; n << 1; a->x += 1;": "[!*T] x write",
    "((T *)a)->x; (*b).y; static_cast<U &>(c).z;": "[*T] x, b dereference y, [U] z, [U] convert to c",
    "T **a; sizeof *a; sizeof(a[0]); *a = b;": "[**T] dereference whole, [**T] index whole, "
    "[**T] index, [**T] dereference write",
    "auto a = g()->h; a->x;": "g call h, (g call h) x",
    "for (auto &a : v) a.x;": "v whole, (v index) x",
    "T *a = g(); h(1, &a);": "g call assign to [*T], g call, h call, [*T] address assign to h#1",
    "std::map<K, V *> m; make_shared<n::U>(1)->x;": "[std::map<K;*V>] destroy, [*n::U] x, [n::U] whole",
    "using P = T *; P a; a->x;": "[*T] destroy, [*T] x",
    "try { } catch (const E &) { }": "[E] whole",
    "{ T *a; a->x; } { U *a; a->y; }": "[*T] x, [*U] y",
}  # fmt: skip


@pytest.mark.parametrize("body", BODIES)
def test_a_body_has_its_values(body):
    values = facts_of(f"void f() {{ {body} }}", is_cpp=True).values
    assert ", ".join(map(shown, values)) == BODIES[body]


def test_a_member_has_its_type_wherever_it_is_declared():
    facts = facts_of("struct A { ~A() { this->m->x; } T *m; U u; };", is_cpp=True)
    assert list(map(shown, facts.values)) == ["[A] destroy_members", "[*T] x", "[U] declare"]


@pytest.mark.parametrize(
    ("code", "detail"),
    [
        ("const T *f(U **, int = 0);", "1-2<**U;int> !*T"),
        ("template <class T> V<W> f(T, const n::Box<T> &, ...);", "2-<_;Box<_>> =V<W>"),
        ("T &f(void);", "0-0 T"),
        ("extern V<A, B<C *>, 3> f[2];", "*V<A;B<*C>;>"),
    ],
)
def test_a_declaration_has_the_outline_of_its_types(code, detail):
    [(declaration, _)] = facts_of(code, is_cpp=True).declarations
    assert declaration.detail == detail
    assert all(type_in(text).text == text for text in detail.split())


@pytest.mark.parametrize("text", ["", "<", "a<b", "a<;", ">>", "a<" * 5000])
def test_a_damaged_text_is_some_type(text):
    assert isinstance(type_in(text), TypeName)
