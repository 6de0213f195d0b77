"""What the scanner makes of each construct of C and C++."""

import pytest

from differ.cpp.lexer import split
from differ.cpp.names import Kind
from differ.cpp.scan.facts import Need
from differ.cpp.scan.statements import scan
from differ.cpp.scan.stream import Stream

NEEDS = {Need.NAME: "", Need.DEFINITION: "!", Need.INSIDE: "->"}


def facts_of(code, is_cpp, wants_uses=True):
    stream = Stream(split(code.replace(" | ", "\n")), lambda _: None)
    return scan(stream, is_cpp=is_cpp, wants_uses=wants_uses)


def declared(facts):
    """A function is shown with its numbers of arguments, and the type that it points to."""

    def detail(each):
        if each.kind in (Kind.FUNCTION, Kind.FRIEND):
            pointed = "" if each.type.is_made else each.type.name
            return f"{each.detail.split()[0].partition('<')[0]} {pointed}"
        if each.kind is Kind.ALIAS:
            return "*" * each.type.levels + each.type.name
        return "" if each.kind is Kind.VARIABLE else each.detail

    found = [f"{d.kind} {d.name} {detail(d)}".strip() for d, _ in facts.declarations]
    found += (f"inline {name}" for name in sorted(facts.inline_namespaces))
    found += (f"{c.name}:{'+'.join(c.bases)}{{{' '.join(c.scope.names)}}}" for c in facts.classes)
    return ", ".join(found)


def used(facts):
    """`T!` needs T's definition, `T->` its members, and `f(2)` a call. `?` waits for a template."""

    def shown(use):
        need = NEEDS.get(use.need, f"({'?' if use.arguments is None else use.arguments})")
        name = "struct " * use.is_tag + "::".join(use.parts)
        name += f"<{use.specialised}>" * bool(use.specialised)
        marks = need + "?" * use.is_dependent
        return name + marks + f"@{use.scope.namespace}" * bool(use.scope.namespace)

    return " ".join(map(shown, facts.uses))


# The code, what it declares, and what it uses. ` | ` is a line break. None is not checked.
CPP = [
    ("T (min)(U a);", "function min 1-1", "U T"),
    ("typedef struct _IO_FILE FILE;", "alias FILE _IO_FILE, forward _IO_FILE", "struct _IO_FILE"),
    ("T a, *b, c[2];", "variable a, variable b, variable c", "T! T T!"),
    ("extern T a; static U b;", "variable a, variable b", "T U!"),
    ("const T &a = b, d{e};", "variable a, variable d", "T b T! e"),
    ("unsigned long a; auto b = f(x, y);", "variable a, variable b", "f(2) x y"),
    ("T (*a)(U), (&b)[3];", "variable a, variable b", "T U T"),
    ("T C::*a;", "variable a", "T"),
    ("T n::a = 1;", "", "T! n!"),
    ("template <> T a<int> = 1;", "variable a", "T!"),
    ("decltype(x) a; typename T::U b;", "variable a, variable b", "x T::U!"),
    ("API T a; T API b; T *API c;", "variable a, variable b, variable c", "T! T! T"),
    ('DEPRECATED("x") T f(); T ALIGNED(8) a;', "function f 0-0, variable a", "T T!"),
    (
        "[[nodiscard]] T f(); __attribute__((unused)) U a __attribute__((x(y)));",
        "function f 0-0, variable a",
        "T U!",
    ),
    ("alignas(T) char a[sizeof(U)];", "variable a", "U!"),
    ("typedef T A, *B, C[2], (*D)(U);", "alias A T, alias B *T, alias C *T, alias D", "T T T T U"),
    (
        "typedef struct S S; typedef struct { T a; } U;",
        "alias S S, forward S, alias U, U:{a}",
        "struct S T!",
    ),
    ("typedef T F(U); typedef const n::T &R;", "alias F, alias R *n::T", "U T n::T"),
    (
        "using A = T; using B = const n::T *; using C = T (*)(U); using D = T[2];",
        "alias A T, alias B *n::T, alias C, alias D",
        "T n::T T U T",
    ),
    ("using A [[deprecated]] = V<T>;", "alias A V", "T V<T>"),
    (
        "template <class T> using A = T; template <class T> using B = V<T>;",
        "alias A, alias B V",
        "struct T struct T V<T>?",
    ),
    (
        "using n::f; using ::g; using typename n::T;",
        "alias f n::f, alias g ::g, alias T n::T",
        "n::f ::g n::T",
    ),
    (
        "using namespace n; namespace a { using namespace ::m::k; }",
        "using :: n, namespace a, using a ::m::k",
        "n ::m::k@a",
    ),
    ("using enum n::E;", "alias E n::E", "n::E"),
    ("namespace s = n::m;", "alias s n::m", "n::m"),
    (
        "void f() { namespace s = n::m; s::g(); using namespace k; using n::h; h(); }",
        "function f 0-0",
        "n::m n::m::g(0) k n::h",
    ),
    (
        "namespace a::b { T x; } namespace { U y; }",
        "namespace a, namespace a::b, variable a::b::x, variable y",
        "T!@a::b U!",
    ),
    (
        "namespace a { inline namespace v1 { T x; } }",
        "namespace a, namespace a::v1, variable a::x, inline a::v1",
        "T!@a",
    ),
    (
        "namespace a::inline v2::b { T x; }",
        "namespace a, namespace a::v2, namespace a::b, variable a::b::x, inline a::v2",
        "T!@a::b",
    ),
    (
        "namespace a VISIBLE(default) { T x; } namespace [[deprecated]] b { U y; }",
        "namespace a, variable a::x, namespace b, variable b::y",
        "T!@a U!@b",
    ),
    ("BEGIN_NAMESPACE namespace a { T x; END_NAMESPACE }", "namespace a, variable a::x", "T!@a"),
    ('extern "C" { T f(); } extern "C" U g(V);', "function f 0-0, function g 1-1", "T V U"),
    ("export T f();", "function f 0-0", "T"),
    (
        "T f(); T g(void); T h(U, V v = W()); T k(U, ...);",
        "function f 0-0, function g 0-0, function h 1-2, function k 1-",
        "T T U V W(0) T U T",
    ),
    ("T f(U u, V *v, W w[], X &x) { }", "function f 4-4", "U! V W X T!"),
    (
        "T *f(); n::T &g(); T **h();",
        "function f 0-0 T, function g 0-0 n::T, function h 0-0 T",
        "T n::T T",
    ),
    ("T f(U (*g)(V), W (&a)[2]);", "function f 2-2", "U V W T"),
    (
        "auto f() -> T; auto g() noexcept(h<U>()) -> V<W> * { }",
        "function f 0-0, function g 0-0 V",
        None,
    ),
    (
        "template <class... T> void f(T... t); template <class T> T *g(T);",
        "function f 0-, function g 1-1",
        "struct T",
    ),
    (
        "struct S *f(); enum E g();",
        "function f 0-0 S, forward S, function g 0-0, forward E",
        "struct S struct E",
    ),
    (
        'T operator+(U, V); T operator()(U); T operator""_x(U);',
        'function operator""_x 1-1',
        "U V T U T U T",
    ),
    (
        "T C::f(U) const { V v; } C::C() : a(g(1)), b{h} { } C::~C() { }",
        "",
        "C! U!@C T! V!@C C! g(1)@C h@C C!",
    ),
    ("C::operator T() const { } T n::C::operator<(U) { }", "", None),
    (
        "C::C() try : a(x)... { g(); } catch (const E &e) { e.what(); } catch (F f) { }",
        "",
        "C! x@C g(0)@C E@C F!@C",
    ),
    (
        "T f() = delete; T g() try { h(); } catch (...) { }",
        "function f 0-0, function g 0-0",
        "T T! h(0)",
    ),
    ("TEST(A, b) { T t; } REGISTER(x); T after;", "variable after", "T! T!"),
    ("declare_things(x) T after;", "variable after", "T!"),
    (
        "class A; struct B; union C; enum class D; enum E : T;",
        "forward A, forward B, forward C, forward D enum, forward E enum",
        "",
    ),
    ("struct n::A; template <> struct V<T>;", "", "struct n::A T struct V<T>"),
    (
        "struct A { T a; static U b; V f(W); struct I { X x; }; using Y = Z; Y y; I i; };",
        "type A, A:{a b f I Y y i}, I:{x}",
        "T! U W V X! Z A",
    ),
    (
        "class A final : public B, private virtual n::C<T> { };",
        "type A, A:B+n::C{}",
        "B! T n::C<T>! A",
    ),
    (
        "class API A : B { }; class API_X(1) C { }; class D FINAL { };",
        "type A, type C, type D, A:B{}, C:{}, D:{}",
        "B! A C D",
    ),
    ("struct [[x]] alignas(8) A { } a, *b;", "type A, variable a, variable b, A:{}", "A! A"),
    (
        "struct A { union { T a; U b; }; struct { V c; } d; };",
        "type A, A:{a b d}, d:{c}",
        "T! U! V! A",
    ),
    (
        "struct A { friend class F; friend T g(U); friend H; public: V v; };",
        "type A, friend g 1-1, A:{v}",
        None,
    ),
    (
        "struct A { A(); explicit A(T t) : m(t) { } ~A(); virtual U f() override = 0; T m; };",
        "type A, A:{~ f m}",
        "T! U T! A",
    ),
    (
        "struct A { OBJECT public: T a; PROPERTY(x) U b; int c : W; };",
        "type A, A:{a b c}",
        "T! U! W A",
    ),
    (
        "struct A { void f() { later(); g(); m.x(); } void later(); T m; };",
        "type A, A:{f later m}",
        "g(0) T! A",
    ),
    (
        "struct A::B { T a; }; struct n::C::D : E { U u; };",
        "B:{a}, D:E{u}",
        "T!@A A::B E! U!@n::C n::C::D",
    ),
    (
        "struct S a; struct S *b; struct UPPER c, d; struct UPPER e = x;",
        "variable a, variable b, variable c, variable d, variable e",
        "struct S! struct S struct UPPER! struct UPPER! struct UPPER! x",
    ),
    (
        "enum { A, B = A + X }; enum E : T { C }; enum class F { D = Y };",
        "enumerator A, enumerator B, type E, enumerator C, type F, F:{D}",
        "A X T! E Y F",
    ),
    ("enum struct API G : n::T { H } g;", "type G, variable g, G:{H}", "n::T! G!"),
    (
        "template <class T, int N = K, U V, typename = W, n::C> struct A : B<T> { T t; X<N> x; };",
        "type A, A:B{t x}",
        "struct T K U W n::C B<T>!? X<N>!? A",
    ),
    (
        "template <> struct V<T> { }; template <class T> struct n::W<m::X<T>, int> { };",
        "specialisation V T, specialisation n::W X, V:{}, W:{}",
        "T V V<T> struct T m::X<T>? n::W? n::W<X>?",
    ),
    (
        "template class V<T>; extern template struct W<U>; template T f<U>(V);",
        "",
        "T struct V<T> U struct W<U> U f<U>(1) V",
    ),
    (
        "template <template <class> class C> void f(C<T> c) { typename C<T>::type t; }",
        "function f 1-1",
        "struct C T T",
    ),
    ("template <class T> concept C = D<T> && f(x);", "variable C", None),
    ("template <class T> requires C<T> && (N > 1) || !n::D<T> U f(T);", "function f 1-1", None),
    ("template <class T> requires requires (T t) { t.x; } U f(T);", "function f 1-1", None),
    (
        "template <class T> void f() { V<T>::template g<U>(); x.template h<W>(); }",
        "function f 0-0",
        "struct T U V::g<U>(0)? x W",
    ),
    ('static_assert(is_x<T>::value, "x"); T after;', "variable after", "T is_x::value<T> T!"),
    (
        "void f() { T a; U *b = c; V d(e), g{h}; static W i[2]; a.x; b->x; d << 1; i[0]; }",
        "function f 0-0",
        "T! U c V! e V! h W!",
    ),
    (
        "void f() { a * b; c = d; e(g); h.i(j); ::k(); n::l++; }",
        "function f 0-0",
        "a c d e(1) g h j ::k(0) n::l",
    ),
    (
        "void f() { a < b; c < d && e > g; h<i>(j); k < l ? m > n : o; }",
        "function f 0-0",
        "a b c d e g i h<i>(1) j k l m n o",
    ),
    (
        "void f() { V<T &&> a; W<is<T>::value && U> b; }",
        "function f 0-0",
        "T V! T is::value<T> U W<is>!",
    ),
    (
        "void f() { struct L { T a; } l; struct M { }; M m; enum { E }; g(E); }",
        "function f 0-0, L:{a}, M:{}",
        "T! g(1)",
    ),
    ("void f() { typedef T A; A a; using B = U; B::x(); }", "function f 0-0", "T U"),
    ("void f() { auto [a, b] = g(); a.x; h(b); auto &[c] = d; }", "function f 0-0", "g(0) h(1) d"),
    (
        "void f() { if (T a = g()) a.x; else if (b & c) h(); if constexpr (k) { } }",
        "function f 0-0",
        "T! g(0) b c h(0) k",
    ),
    (
        "void f() { for (T a = b; a < c; ++a) { } for (const U &u : v) u.x; while (w) x(); "
        "do y(); while (z); }",
        "function f 0-0",
        "T! b c U v w x(0) y(0) z",
    ),
    (
        "void f() { switch (T t; a) { case B: g(); break; case n::C: default: h(); } }",
        "function f 0-0",
        "T! a B g(0) n::C h(0)",
    ),
    ("void f() { goto out; out: g(); return h(a); }", "function f 0-0", "g(0) h(1) a"),
    (
        "void f() { try { throw E(a); } catch (const F &f) { f.x; } delete p; }",
        "function f 0-0",
        "E(1) a F p",
    ),
    ("void f() { FOR_EACH(a, b) { T t; } g(); }", "function f 0-0", "FOR_EACH(2) a T! g(0)"),
    (
        "void f() { new T; new U(a); new V *[2]; new const W; g(X{a}); }",
        "function f 0-0",
        "T! U! a V W! g(1) X! a",
    ),
    (
        "void f() { g(sizeof(T), sizeof(U *), sizeof(struct S), sizeof(const V), sizeof a); }",
        "function f 0-0",
        "g(5) T! U struct S! V! a",
    ),
    (
        "void f() { ((T *)a)->x; g((U *)b); h((V *)c)->y; ((const struct S *)d)->z; }",
        "function f 0-0",
        "T a g(1) U b h(1) V c struct S d",
    ),
    (
        "void f() { static_cast<T *>(a); g(typeid(U)); }",
        "function f 0-0",
        "T a g(1) ::std::type_info! U!",
    ),
    (
        "void f() { g(); g(a); g(a, h(b, c)); g(V<a, b>()); g(a...); g(a < b); g({a, b}); }",
        "function f 0-0",
        "g(0) g(1) a g(2) a h(2) b c g(?) a b V<a>(0) g(?) a g(1) a b g(1) a b",
    ),
    ("void f() { g().x; h()->y; k() << 1; l() + 1; }", "function f 0-0", "g(0) h(0) k(0) l(0)"),
    (
        "void f() { a.b; c->d(); e[0]; g << h; n::i.j; k()::l; }",
        "function f 0-0",
        "a c e g h n::i k(0)",
    ),
    (
        "void f() { unique_ptr<T> a; a->x; a.get(); make_shared<n::U>(b); shared_ptr<int> "
        "c; c->y; }",
        "function f 0-0",
        "T unique_ptr<T>! n::U make_shared<U>(1) b shared_ptr!",
    ),
    ("void f(T **a, U *b, V c[]) { a->x; b[0]; c->y; }", "function f 3-3", "T U V"),
    (
        "void f() { offsetof(T, m); CHECK(a, b, c + 1); }",
        "function f 0-0",
        "offsetof(2) T CHECK(3) a c",
    ),
    (
        "void f() { g([&, a = b, &c = d](T t) mutable { a; c; t.x; e(); }); }",
        "function f 0-0",
        "g(1) b d T! e(0)",
    ),
    (
        "void f() { auto l = [] { T t; }; a[b]; g()[c]; delete[] p; [[maybe_unused]] U u; }",
        "function f 0-0",
        "T! a b g(0) c p U!",
    ),
    (
        "void f() { int a = ({ T t; g(); }); h(({b, c})); __attribute__((x(y))) V v; }",
        "function f 0-0",
        "T! g(0) h(1) b c V!",
    ),
    ("void f() { { T a; } a.x; }", "function f 0-0", "T! a"),
    ("#define M(x) T x | M(a); | #undef M | M(b);", "variable a", "T! b"),
    (
        '#define N T | #pragma push_macro("N") | #define N U | N a; | #pragma '
        'pop_macro("N") | N b;',
        "variable a, variable b",
        "U! T!",
    ),
    (
        "#if A | T a; | #elif B | U b; | #else | V c; | #endif",
        "variable a, variable b, variable c",
        "T! U! V!",
    ),
    ("#if 0 | T a; | #else | U b; | #endif", "variable b", "U!"),
    (
        "#ifdef A | struct S : B { | #else | struct S : C { | #endif | T a; };",
        "type S, S:C{a}",
        "C! T! S",
    ),
    ("#ifdef A | #define N T | #else | #define N U | #endif | N a;", "variable a", "U!"),
    ("#ifndef G | #define G | #define N T | #endif | N a;", "variable a", "T!"),
    (
        "void f() { g(; } T a; ) ] U b; struct S { V c;",
        "function f 0-0, variable a, variable b, type S, S:{c}",
        "g(0) T! U! V!",
    ),
    (
        "V<a, b> f(V<c, d> v) requires W<e, g> { } X x;",
        "function f 1-1, variable x",
        "a b c d V<c>! V<a>! X!",
    ),
    ("auto f() -> V<a, b> { T t; } U u;", "function f 0-0, variable u", "a b V<a> T! U!"),
    (
        "T f(), g(), a; U b = h<c, d>(), e;",
        "function f 0-0, function g 0-0, variable a, variable b, variable e",
        "T T T! U! c d h<c>(0) U!",
    ),
    (
        "typedef struct n::S S; struct n::U *f();",
        "alias S n::S, function f 0-0 n::U",
        "struct n::S struct n::U",
    ),
    (
        "void f() { T (*a)(U); V b(c); W (d); g(*p); h(*q)(r); }",
        "function f 0-0",
        "T U V! c W(1) d g(1) p h r",
    ),
    ("T *FAR *d; T API *e;", "variable d, variable e", "T T"),
    (
        "unsigned API int a; int API operator+(T); int CALL f(); T MAX_SIZE;",
        "variable a, function f 0-0, variable MAX_SIZE",
        "T T!",
    ),
    (
        "T a GUARDED_BY(m); T b UNUSED; U c;",
        "variable a, variable b, variable c",
        "T! GUARDED_BY(1) m T! UNUSED U!",
    ),
    ("struct A { void f() NOTHROW(1) const; LAST(x) };", "type A, A:{f}", "A"),
    (
        "struct A : B<(1 > 2), C{}>, D { }; struct E : V<x && y> { };",
        "type A, type E, A:B+D{}, E:V{}",
        "C! B! D! A x y V! E",
    ),
    (
        "struct ABC final { }; struct S final; struct T DEF;",
        "type ABC, variable final, variable DEF, ABC:{}",
        "ABC struct S! struct T!",
    ),
    (
        "struct S { } API a; struct U { } b;",
        "type S, variable a, type U, variable b, S:{}, U:{}",
        "S! U!",
    ),
    (
        "T a, b; static union { U c; }; void f() { union { V d; }; d.x; }",
        "variable a, variable b, function f 0-0, :{c}",
        "T! T! U! V!",
    ),
    ("void f(T *a[], U b[][2], V *...c) { a->x; }", "function f 2-", "T U V"),
    (
        "template <class T> void f() { V<U> a; W<T> b; }",
        "function f 0-0",
        "struct T U V<U>! W<T>!?",
    ),
    (
        "template <T, n::U, V *, class = W, int N> void f() { T::a; U::b; N::c; }",
        "function f 0-0",
        "T n::U V W T::a U::b",
    ),
    ("template <class T, bool B = a && b> struct S { T t; };", "type S, S:{t}", "struct T a b S"),
    ("template <class T> concept C = x; T after;", "variable C, variable after", None),
    (
        "template <class T> requires (a) && requires { b; } && C<x && y> void f(); T after;",
        "function f 0-0, variable after",
        None,
    ),
    (
        "void f() { V<T> *a; a->x; unique_ptr<U, D> b; b->y; unique_ptr<::n::W> c; c->z; }",
        "function f 0-0",
        "T V<T> U D unique_ptr<U>! ::n::W unique_ptr!",
    ),
    (
        "void f() { g(a > b, c); g(V<a>(b), c); g(a, b > c); g(a < b, c); g(V<a>()); }",
        "function f 0-0",
        "g(2) a b c g(2) a V<a>(1) b c g(2) a b c g(2) a b c g(1) a V<a>(0)",
    ),
    (
        "void f() { a[0]{b}; g()[c](d){e}; x = [[y]] z; h([k = l, m] { k; m; }); }",
        "function f 0-0",
        "a b g(0) c d e x z h(1) l m",
    ),
    (
        "void f() { g(({a})); h(__attribute__((b)) c); x ? ({ goto d; e; }) : y; }",
        "function f 0-0",
        "g(1) a h(1) c x e y",
    ),
    ("void f() { T x; x::y; namespace a = n; a; }", "function f 0-0", "T! x::y n a"),
    (
        "void f() { if constexpr (T t = a) { } if (b * c) { } if (U *u = d) u->x; }",
        "function f 0-0",
        "T! a b c U d",
    ),
    ("void f() { try { } catch (E e) { } T t; a: b: U u; }", "function f 0-0", "E! T! U!"),
    ("void f() { throw(a); [[likely]] return b; [[x]] { T t; } }", "function f 0-0", "a b T!"),
    (
        "void f() { CHECK(a + b, c); g(d); ID(e, h); __builtin(i, j); ab(k, l); }",
        "function f 0-0",
        "CHECK(2) a b g(1) d ID(2) e h __builtin(2) i ab(2) k l",
    ),
    ("namespace a = ::b::c; T after;", "alias a ::b::c, variable after", "::b::c T!"),
    (
        "namespace MACRO(x) a { T t; } namespace b MACRO { U u; }",
        "namespace a, variable a::t, namespace b, variable b::u",
        "T!@a U!@b",
    ),
    ("using V<a && b>::f;", "alias f V::f", "a b V::f"),
    (
        '#pragma pop_macro("N") | #define N T | #pragma push_macro("N") | #include <x> | '
        "#undef N | N a;",
        "variable a",
        "N!",
    ),
    ("#if 1 | T a; | #else | struct S { | #endif | U b;", "variable a, variable b", "T! U!"),
    ("#if A | T a; | #else | void f() { | #endif | U b; }", "function f 0-0", "U!"),
    ("#if 1 | void f() { | #else | T a; | #endif | U b; }", "function f 0-0", "U!"),
]

C = [
    ("int f(); int g(void); T h(U);", "function f 0-, function g 0-0, function h 1-1", "U T"),
    ("int f(a, b) T a; U *b; { b->x; g(a, c); }", "function f 0-", "T! U g(2) c"),
    (
        "int class, new; T template; int operator;",
        "variable class, variable new, variable template, variable operator",
        "T!",
    ),
    (
        "void f(void) { a < b > c; g([1]); T t = { .m = d, [E] = 1 }; }",
        "function f 0-0",
        "a b c g(1) T! d E",
    ),
    (
        "struct S { T a; struct I *b; }; struct S s;",
        "type S, variable s, S:{a b}",
        "T! struct I S struct S!",
    ),
    (
        'typedef enum { A } E; _Static_assert(B, "x"); typeof(x) a;',
        "enumerator A, alias E, variable a",
        "B x",
    ),
    (
        "static inline T *restrict f(const U *restrict u) { return u->x; }",
        "function f 1-1 T",
        "U T",
    ),
    (
        "int f(a, b, c) T a, b; U c; { g(a, b, c, d); } V after;",
        "function f 0-, variable after",
        "T! T! U! g(4) d V!",
    ),
    (
        "int f(T a) MACRO; int g(void) { } U after;",
        "function f 1-1, function g 0-0, variable after",
        "T U!",
    ),
    (
        "int f(a); int g(); struct S { T a; };",
        "function f 1-1, function g 0-, type S, S:{a}",
        "a T! S",
    ),
]
CASES = [(True, *case) for case in CPP] + [(False, *case) for case in C]


@pytest.mark.parametrize(("is_cpp", "code", "declarations", "uses"), CASES, ids=range(len(CASES)))
def test_a_construct_declares_and_uses_its_names(is_cpp, code, declarations, uses):
    facts = facts_of(code, is_cpp)
    assert declared(facts) == declarations
    assert uses is None or used(facts) == uses


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_a_scan_for_declarations_alone_finds_the_same(case):
    is_cpp, code, *_ = case
    whole, quick = (facts_of(code, is_cpp, wants_uses) for wants_uses in (True, False))
    assert quick.uses == []
    assert [d for d, _ in quick.declarations if d.kind != "forward"] == [
        d for d, _ in whole.declarations if d.kind != "forward"
    ]


def test_each_name_has_its_line():
    facts = facts_of("namespace n | { | T | a; | void f() { | g(); } }", is_cpp=True)
    assert [place.line for _, place in facts.declarations] == [1, 4, 5]
    assert [use.place.line for use in facts.uses] == [3, 6]
