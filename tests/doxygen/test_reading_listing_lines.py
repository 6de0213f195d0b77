"""What is read from the lines of one listing, in XML and in HTML."""

import html
import re

import pytest

from differ.cpp.directives import Directive
from differ.cpp.listing import Form, Listing
from differ.cpp.sizes import Size
from differ.doxygen.listing.html_page import HtmlListing, lines_in
from differ.doxygen.listing.page import PlainListing, link_in
from differ.doxygen.listing.parse import ListedInclude, parse_listing
from differ.doxygen.listing.xml_page import XmlListing, last_listing
from differ.model import sketch


def highlighted(source, tag, kind):
    """Yields each line's number and markup. A line of `~` is one that Doxygen leaves out."""
    for number, line in enumerate(source.split("\n"), 1):
        pieces = re.split(r"(/\*.*?(?:\*/|$)|//.*|^ (?=\*).*?(?:\*/|$))", line)
        spans = (
            f'<{tag} class="{"comment" if n % 2 and kind != "normal" else kind}">'
            f"{html.escape(piece).replace(' ', '<sp/>' if tag == 'highlight' else ' ')}</{tag}>"
            for n, piece in enumerate(pieces)
            if piece
        )
        if line != "~":
            yield number, "".join(spans)


def in_xml(source, kind="preprocessor"):
    lines = highlighted(source, "highlight", kind)
    code = "".join(f'<codeline lineno="{n}">{line}</codeline>\n' for n, line in lines)
    return XmlListing.within(f"<doxygen><programlisting>\n{code}</programlisting>".encode())


def in_html(source, kind="preprocessor"):
    code = "".join(
        f'<div class="line"><a id="l{n:05}"></a><span class="lineno"> {n}</span>{line}</div>\n'
        for n, line in highlighted(source, "span", kind)
    )
    return HtmlListing(lines_in(f"<html>{code}<hr/> #include &lt;footer&gt;</html>".encode()))


either_form = pytest.mark.parametrize("page", [in_xml, in_html])


def includes(page, may_be_module=False):
    return [s for s in parse_listing(page, may_be_module).steps if isinstance(s, ListedInclude)]


@either_form
@pytest.mark.parametrize("kind", ["preprocessor", "normal"])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('#include "a.h"\nint x;\n  # include <b.h> // c', "a.h:1 b.h:3"),
        ('// #include "a.h"\n/* x\n * #include "c.h"\n */\n#include <b.h>', "b.h:5"),
        ("#include /* c */ <a.h>\n#include <b.h>", "a.h:1 b.h:2"),
        ("#include /* c\n * d\n */ <a.h>\n#include <b.h>", "a.h:1 b.h:4"),
        ("#inc\\\nlude \\\n<a.h>\n#include <b.h>", "a.h:1 b.h:4"),
        ("#define A \\\n#include <a.h>\n#include <b.h>", "b.h:3"),
        ("#include <a.h>\n#define A \\", "a.h:1"),
        ("#if 0\n#include <a.h>\n#else\n#include <b.h>\n#endif // c", "b.h:4"),
        ("#include <ä&.h>", "ä&.h:1"),
    ],
)
def test_includes_are_found_as_a_compiler_finds_them(page, kind, source, expected):
    assert [f"{i.spelling}:{i.number}" for i in includes(page(source, kind))] == expected.split()


@either_form
@pytest.mark.parametrize(
    ("rest", "spellings"), [("", "a b"), ("\n~\nint x;", "a b"), ("\nint x;", "a")]
)
def test_a_line_that_doxygen_joined_to_the_one_before_is_read_alone(page, rest, spellings):
    found = includes(page(f"int w;\n#include <a> #include <b>{rest}"))
    assert [(i.spelling, i.number) for i in found] == [(s, 2) for s in spellings.split()]


def test_a_line_of_a_raw_string_is_no_directive():
    page = XmlListing(
        b'<codeline lineno="1"><highlight class="stringliteral">#if X</highlight>'
        b'<highlight class="keyword">int</highlight></codeline>'
    )
    assert parse_listing(page, False) == Listing(size=Size(1))


@either_form
def test_a_guard_is_no_condition(page):
    source = "#ifndef A_H\n#define A_H\n#ifndef X\n#include <a>\n#endif\n#pragma once\n#endif"
    listing = parse_listing(page(source), False)
    [line] = includes(page(source))
    assert (listing.guards, line.when) == (("A_H",), "!defined(X)")
    assert listing.steps == (
        Directive("if", "1"),
        Directive("define", "A_H"),
        Directive("if", "!defined(X)"),
        line,
        Directive("endif", ""),
        Directive("endif", ""),
    )


def test_the_rest_of_a_guards_test_is_a_condition():
    page = in_xml("#if !defined(A_H) && X\n#define A_H\n#include <a>\n#endif")
    first, _, line, _ = parse_listing(page, False).steps
    assert (first, line.when) == (Directive("if", "X"), "X")


@either_form
@pytest.mark.parametrize("source", ["#if X", "#endif", "#if X\n#else\n#else\n#endif"])
def test_nothing_is_known_of_a_file_whose_blocks_do_not_pair_up(page, source):
    assert parse_listing(page(source), False) == Listing(is_unbalanced=True)


def test_a_comment_that_doxygen_did_not_mark_unbalances_nothing():
    assert [i.number for i in includes(in_xml("#include <a> /*\n#if X */"))] == [1]
    markup = in_xml("/*\n#if X\n*/\n#include <a>").markup.replace(b"comment", b"normal")
    assert [i.number for i in includes(XmlListing.within(markup))] == [4]


@pytest.mark.parametrize(
    ("line", "spelling", "form", "hidden"),
    [
        ('#include "a.h"', "a.h", Form.QUOTED, False),
        ("#include < a.h >", "a.h", Form.BRACKETED, False),
        ("#include_next <a.h>", "a.h", Form.NEXT, True),
        ("#include HEADER", "HEADER", Form.COMPUTED, True),
        ("import <map>;", "map", Form.BRACKETED, False),
        ("import n.o;", "n.o", Form.MODULE, False),
        ("import :other;", "m:other", Form.MODULE, False),
    ],
)
def test_each_form_of_a_line_is_told_apart(line, spelling, form, hidden):
    page = in_html(f"export module m:part;\n{line}")
    [found] = includes(page, may_be_module=True)
    assert (found.spelling, found.form, found.maybe_hidden) == (spelling, form, hidden)
    assert parse_listing(page, may_be_module=True).module == "m:part"


@pytest.mark.parametrize(("blocks", "found"), [(1, 0), (2, 1)])
def test_a_header_is_searched_for_imports_only_if_it_has_conditions(blocks, found):
    head = "export module n;\n#define A\n"
    page = in_xml(head + "#if X\n" * blocks + "import m;" + "\n#endif" * blocks)
    assert (len(includes(page)), parse_listing(page, False).module) == (found, None)


@pytest.mark.parametrize(
    ("source", "hidden"),
    [
        ("#include <a>\n#include <b>", [False, False]),
        ("#include <a>\n~\n#include <b>", [False, True]),
        ("#include <a>\n// \\cond\n#include <b>", [False, True]),
        ("#include <a>\n// @cond\n#include <b>\n~\nint x;", [False, True]),
        ("\n#include <a>\n#include <b>", [True, True]),
    ],
)
def test_a_line_below_a_cond_or_a_stripped_comment_may_be_hidden(source, hidden):
    assert [line.maybe_hidden for line in includes(in_html(source))] == hidden


@either_form
@pytest.mark.parametrize("kind", ["preprocessor", "normal"])
def test_a_sketch_is_of_the_code_in_the_last_lines(page, kind):
    head = "#ifndef SOME_NAME_H\n#define SOME_NAME_H\n#include <algorithm>\n"
    code = "int &first_one; // remark\nvoid second(int);\n#endif"
    lines = [b"intfirst_one", b"voidsecondint"]
    assert parse_listing(page(head + code, kind), False).sketch == sketch.of_lines(lines)
    long = "int too_early;\n" + code + "\n;" * (sketch.LINES - 3)
    assert parse_listing(page("#if X\n" + long, kind), False).sketch == sketch.of_lines(lines)


@either_form
def test_the_code_of_a_line_has_a_space_for_each_comment(page):
    listing = page("a/* b */c // d")
    assert listing.code_of(listing.line_at(listing.start)[2]).split() == ["a", "c"]


@either_form
def test_a_string_or_a_closed_comment_does_not_join_the_next_line(page):
    listing = page('#define A "@@"\n#include <a> /* b */\n#include <c> // /*\n#include <d>')
    listing.markup = listing.markup.replace(b"@@", b"/*")
    assert [line.number for line in includes(listing)] == [2, 3, 4]


def test_a_header_name_may_be_marked_as_a_string():
    markup = in_xml("#include @").markup.replace(
        b"@", b'</highlight><highlight class="stringliteral">&quot;a.h&quot;'
    )
    assert [line.spelling for line in includes(XmlListing.within(markup))] == ["a.h"]


def test_a_plain_listing_finds_its_lines():
    page = PlainListing("#a\n##\n")
    assert page.positions_of(b"#") == [0, 3, 4]
    assert [page.line_at(position) for position in (2, 3)] == [(0, 3, b"#a"), (3, 6, b"##")]


@pytest.mark.parametrize(
    ("markup", "key"),
    [
        (b'<ref refid="a_8h" kindref="compound">', "a_8h"),
        (b'<a class="code" href="../a_8h.html">', "a_8h"),
        (b"<a href=a_8h.html title='x<y' class=code>", "a_8h"),
        (b'<ref refid="">', ""),
        (b'<a class="line" href="a_8h.html">', None),
    ],
)
def test_the_link_in_a_line_gives_a_key(markup, key):
    assert link_in(markup) == key


def test_the_listing_of_a_file_is_the_last_in_its_xml():
    example = in_xml("#include <example>").markup
    page = XmlListing.within(last_listing(example + in_xml("#include <own>").markup))
    assert [line.spelling for line in includes(page)] == ["own"]
    assert includes(XmlListing.within(last_listing(example + b"<programlisting/>"))) == []
    assert includes(XmlListing.within(b"<programlisting>\n</programlisting>")) == []
    assert XmlListing.within(b"<programlisting>text</programlisting>") is None


def test_an_xml_line_without_a_number_has_none():
    page = XmlListing.within(b"<codeline>#include<sp/>&lt;a&gt;</codeline>")
    assert (page.number_at(0), page.all_text()) == (0, "#include <a>")


def test_an_empty_html_listing_differs_from_an_unrecognised_one():
    assert includes(HtmlListing(lines_in(b'<div class="fragment"></div>'))) == []
    assert lines_in(b"<html>Not found</html>") is None


@pytest.mark.parametrize(
    "page",
    [
        b"<pre>00001 int a;\n00002 int b;\n</pre>footer",
        b'<a name="l00001"></a>00001 int a;\n<a name="l00002"></a>00002 int b;',
        b"<a id=l00001></a> int a;<br><a id=l00002></a> int b;<br>" + b"footer" * 2000,
    ],
    ids=["no anchors", "no end", "long footer"],
)
def test_html_lines_lose_their_numbers_and_the_footer(page):
    assert HtmlListing(lines_in(page)).all_text() == " int a;\n int b;"


def test_a_number_that_is_not_the_lines_own_is_code():
    assert HtmlListing(b"<a id=l00001></a>42,").all_text() == "42,"
