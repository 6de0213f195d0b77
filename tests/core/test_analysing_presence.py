"""Where each line is active, once the project's own macros are followed."""

import pytest

from differ.analysis.presence import EARLIER, Presence, active_lines, flow, in_configuration
from differ.cpp.diagrams import EVERYWHERE, NOWHERE, Diagrams
from differ.cpp.macros import Macro
from differ.cpp.platform import Platform
from differ.model.graph import Coverage
from tests.support.listed import changed, listed


def platform(*defines):
    return Platform({macro.name: macro for macro in map(Macro, defines)}, "desktop")


def is_earlier(subject):
    return subject.startswith(EARLIER)


ONE, ZERO = "; one.h: #define M 1", "; zero.h: #define M 0"
READ_FIRST = {
    "no condition": ("<x>", "1"),
    "no line": ("<y>", "0"),
    "free macro": ("<x> if A", "A"),
    "operators": ("<x> if A && !(B || C)", "A && !B && !C"),
    "comparison": ("<x> if A + 1 > 2", "A + 1 > 2"),
    "nested": ("#if A, <x> if B, #endif", "A && B"),
    "elif": ("#if A, #elif B, <x>, #endif", "!A && B"),
    "else": ("#if A, #elif B, #else, <x>, #endif", "!A && !B"),
    "two lines": ("<x> if A, <y> if C, <x> if B", "A || B"),
    "defined above": ("#define M 1, <x> if M", "1"),
    "defined as zero": ("#define M 0, <x> if M", "0"),
    "defined below": ("<x> if M, #define M 1", "M"),
    "defined inside its test": ("#if !M, #define M 1, <x>, #endif", "!M"),
    "undefined": ("#undef M, <x> if defined(M)", "0"),
    "redefined": ("#define M 1, #undef M, #define M 0, <x> if M", "0"),
    "defined under a test": ("#if A, #define M 1, #endif, <x> if M", "A || M"),
    "one value twice": (
        "#undef M, #if A, #define M 1, #endif, #if B, #define M 1, #endif, <x> if M",
        "A || B",
    ),
    "a value for each branch": (
        "#if A, #define M 1, #else, #define M 2, #endif, <x> if M == 2",
        "!A",
    ),
    "through another macro": ("#define M N, #define N A, <x> if M", "A"),
    "two macros in one test": (
        "#undef M, #undef N, #if A, #define M 1, #endif, #if B, #define N 1, #endif,"
        "<x> if M + N == 2",
        "A && B",
    ),
    "restored": ("#define M 1, #push M, #undef M, #pop M, <x> if M", "1"),
    "not yet restored": ("#define M 1, #push M, #undef M, <x> if M, #pop M", "0"),
    "only saved": ("#define M 1, #push M, <x> if M", "1"),
    "the last saved is restored": (
        "#define M 1, #if A, #push M, #endif, #define M 2, #push M, #undef M, #pop M,<x> if M == 2",
        "1",
    ),
    "restored under a test": (
        "#define M 1, #if A, #push M, #endif, #undef M, #if A, #pop M, #endif, <x> if M",
        "A",
    ),
    "restored and never saved": ("#define M 1, #pop M, <x> if M", "M"),
    "restored where not saved": ("#define M 1, #if A, #push M, #endif, #pop M, <x> if M", "M"),
    "from a header": ("one.h, <x> if M" + ONE, "1"),
    "from a header below": ("<x> if M, one.h" + ONE, "M"),
    "from a header not included": ("<x> if M" + ONE, "M"),
    "from a deep header": ("b.h, <x> if M; b.h: <y>, c.h; c.h: one.h" + ONE, "1"),
    "from a conditional header": ("b.h if A, <x> if M; b.h: one.h if B" + ONE, "A && B || M"),
    "by two ways": ("one.h if A, b.h, <x> if M; b.h: one.h if B" + ONE, "A || B || M"),
    "a header in its own order": (
        "b.h if A, b.h, <x> if M; b.h: #undef M, #define M 1",
        "1",
    ),
    "the last header wins": ("zero.h, one.h, <x> if M" + ONE + ZERO, "1"),
    "whatever its name": ("one.h, zero.h, <x> if M" + ONE + ZERO, "0"),
    "a guarded header is read once": ("one.h, zero.h, one.h, <x> if M" + ONE + ZERO, "0"),
    "unless it was skipped": ("one.h if A, zero.h, one.h, <x> if M" + ONE + ZERO, "!A"),
    "or skipped twice": (
        "zero.h, one.h if A, one.h if B, one.h if C, <x> if M" + ONE + ZERO,
        "A || B || C",
    ),
    "within a cycle": ("b.h, <x> if M; b.h: a.h, #define M 1", "1"),
    "below a cycle": ("b.h, <x> if M; b.h: a.h, one.h if A" + ONE, "A || M"),
    "a cycle does not read the file again": ("b.h, <x> if M, #define M 1; b.h: a.h", "M"),
    "nor does its own include": ("a.h, <x> if M, one.h" + ONE, "M"),
}


@pytest.mark.parametrize(("text", "condition"), READ_FIRST.values(), ids=READ_FIRST)
def test_a_line_of_the_first_header_read_is_active_where_its_macros_say(text, condition):
    diagrams = Diagrams()
    where = Presence(listed(f"a.h: {text}"), diagrams).line("a.h", "<x>")
    assert diagrams.undefined(where, is_earlier) == diagrams.of(condition)


ON_A_PLATFORM = {
    "given": ("<x> if ON", True),
    "not given": ("<x> if OFF", False),
    "given and then set": ("#undef ON, <x> if ON", False),
    "asked of the compiler": ("<x> if __has_feature(modules)", None),
    "set below": ("<x> if M, #define M 1", False),
    "set by a header that may come first": ("<x> if M" + ONE, None),
    "to the same outcome": ("<x> if M" + ZERO, False),
    "by one of two": ("<x> if M" + ONE + ZERO, None),
    "by the other of two": ("<x> if defined(M) && !M" + ONE + ZERO, None),
    "by a header on another platform": ("<x> if M; b.h: #if OFF, #define M 1, #endif", False),
    "by a source file": ("<x> if M; b.c: #define M 1", False),
    "only saved by a header": ("<x> if M; b.h: #push M", False),
    "set by an included header": ("one.h, <x> if M" + ONE, True),
    "which may have been overridden": ("one.h, <x> if M" + ONE + ZERO, None),
    "but not by a source file": ("one.h, <x> if M; b.c: #define M 0" + ONE, True),
    "a lone header is not overridden": ("b.h, <x> if M; b.h: #undef M, #define M 1", True),
    "set by the file itself": ("#define M 1, <x> if M" + ZERO, True),
    "set within a cycle": ("b.h, <x> if M; b.h: a.h, #define M 1", None),
    "changed from outside": ("#if ON, <y>, <x> if !ON, #endif", None),
    "a limit": ("<limits.h>, <x> if INT_MAX > 32767", True),
    "a limit through its twin": ("<climits>, <x> if INT_MAX < 32768", False),
    "a limit without its header": ("<x> if INT_MAX > 32767", None),
    "a limit that another file includes": ("<x> if INT_MAX > 32767; b.h: <limits.h>", None),
    "a limit that is given": ("<limits.h>, <x> if CHAR_BIT == 9", True),
}


@pytest.mark.parametrize(("text", "is_active"), ON_A_PLATFORM.values(), ids=ON_A_PLATFORM)
def test_on_a_platform_a_line_is_active_inactive_or_open(text, is_active):
    given = platform("ON 1", "__INT_MAX__ 2147483647", "__CHAR_BIT__ 8", "CHAR_BIT 9")
    assert active_lines(listed(f"a.h: {text}"), given)["a.h"]["<x>"] is is_active


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        pytest.param("<x> if M" + ONE, "M", id="no other header comes first"),
        pytest.param("one.h, <x> if M" + ONE + ZERO, "1", id="no rival overrides"),
        pytest.param("b.h, <x> if M; b.h: a.h, #define M 1", "M", id="no cycle is entered"),
    ],
)
def test_without_context_a_file_sees_only_what_it_surely_includes(text, outcomes):
    diagrams = Diagrams()
    presence = Presence(listed(f"a.h: {text}"), diagrams, has_context=False)
    assert presence.line("a.h", "<x>") == diagrams.of(outcomes)


def test_a_header_that_is_included_again_may_lack_a_guard():
    graph = listed("a.h: one.h, zero.h, one.h, <x> if M" + ONE + ZERO)
    where = Presence(graph, Diagrams(), has_context=False).line("a.h", "<x>")
    assert where not in (NOWHERE, EVERYWHERE)


def test_what_an_earlier_header_sets_is_the_same_wherever_it_has_moved():
    diagrams = Diagrams()
    here, moved, other = (
        Presence(listed(f"a.h: <x> if M; {text}"), diagrams).line("a.h", "<x>")
        for text in ("b.h: #define M 1", "c.h: <y>, #define M 1", "b.h: #define M 2")
    )
    assert here == moved != other


def test_a_file_without_directives_has_the_conditions_of_its_lines():
    diagrams = Diagrams()
    graph = listed("a.h: b.h, <x> if M; b.h: <y>, one.h if A" + ONE)
    presence = Presence(changed(graph, "b.h", directives=()), diagrams, has_context=False)
    assert presence.line("b.h", "one.h") == diagrams.of("A")
    assert presence.line("a.h", "<x>") == diagrams.of("A || M")


def test_an_unfollowed_macro_is_free_and_the_others_are_still_followed():
    diagrams = Diagrams()
    graph = listed("a.h: #define M 0, #define N M, #define K 1, <x> if M && K, <y> if N")
    presence = Presence(graph, diagrams, lambda: {"M"})
    assert presence.line("a.h", "<x>") == presence.line("a.h", "<y>") == diagrams.of("M")


def test_a_macro_is_followed_down_a_chain_too_long_for_recursion():
    chain = "".join(f"; {n}.h: {n + 1}.h" for n in range(350))
    graph = listed(f"a.h: 0.h, <x> if M{chain}; 350.h: #define M 1")
    assert active_lines(graph, platform())["a.h"]["<x>"] is True


def test_internal_macros_are_those_that_headers_set_without_asking():
    graph = listed(
        "a.h: #define OWN 1, #if !defined(DEFAULT), #define DEFAULT 1, #elif LATE, #define LATE 2,"
        "#endif, #undef DROPPED, #define FREE 1, <x> if OWN;"
        "b.h: #define DEFAULT 2; c.c: #define LOCAL 1"
    )
    assert Presence(graph, Diagrams(), lambda: {"FREE"}).internal_macros == {"OWN"}


DIAMOND = "a.h: b.h if A, c.h if B; b.h: <x> if C; c.h: <x>, a.h"


def test_reach_joins_the_conditions_of_every_chain():
    diagrams = Diagrams()
    presence = Presence(listed(DIAMOND), diagrams)

    def where(conditions):
        return {node: diagrams.of(condition) for node, condition in conditions.items()}

    assert presence.reached(["a.h"], lambda _: True) == where(
        {"a.h": "1", "b.h": "A", "c.h": "B", "<x>": "A && C || B"}
    )
    assert presence.reached(["a.h"], lambda node: node != "c.h") == where(
        {"a.h": "1", "b.h": "A", "<x>": "A && C"}
    )
    reaching = where({"<x>": "1", "b.h": "C", "c.h": "1", "a.h": "A && C || B"})
    assert presence.reaching_any(["<x>"]) == reaching
    assert {path: presence.reaching(path, "<x>") for path in reaching} == reaching


def test_a_flow_does_not_take_steps_that_contradict_each_other():
    diagrams = Diagrams()
    steps = {"a": [("b", diagrams.of("A"))], "b": [("c", diagrams.of("!A"))]}
    assert flow(diagrams, ["a"], steps.__getitem__) == {"a": EVERYWHERE, "b": diagrams.of("A")}


def test_a_graph_in_a_configuration_has_its_open_lines_as_possible():
    text = "a.h: <on> if ON, +<off> if OFF, <open> if __has_feature(x); b.h: <on> if ON"
    graph = in_configuration(listed(text), platform("ON 1"))
    assert graph.configuration == "desktop"
    assert graph.adjacency() == {"a.h": ["<on>"], "b.h": ["<on>"]}
    assert [line.target for line in graph.files["a.h"].possible] == ["<open>"]
    assert [f.coverage for f in graph.files.values()] == [Coverage.PARTIAL, Coverage.COMPLETE]
