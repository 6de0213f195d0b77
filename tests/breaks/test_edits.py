"""Where a patch puts an include. `+` marks the new line, and `USE` the line that needs it."""

# ruff: noqa: E501  (a case a line)

import pytest

from differ.breaks.edits import mended
from differ.breaks.finding import Break, Fate, Lack

CASES = {
    "in order": '#include "own.h"||#include <map>|+#include <string>|#include <vector>||USE',
    "out of order": "#include <vector>|#include <map>|+#include <string>||#include <lib/a.h>|USE",
    "as its neighbours": '#include "lib/a.h"|+#include "lib/b.h"|#include <vector>|USE',
    "after the configuration": "#include <config.h>|+#include <array>|USE",
    "indented": "#ifndef A|#define A|#  include <map>|+#  include <set>|USE|#endif",
    "outside another branch": '#include "a.h"|+#include <set>|#ifdef X|#include <map>|#endif|USE',
    "outside its branch": "#include <map>|+#include <set>|#ifdef X|#include <list>|USE|#endif",
    "a system's in its branch": "#include <map>|#if X|#include <poll.h>|+#include <unistd.h>|USE|#endif",
    "above the code": '#include "a.h"|+#include <set>|int i;|#include <map>|USE',
    "outside braces": '#pragma once|+#include <set>|enum E {|#include "e.def"|};|USE',
    "outside extern C": '#pragma once|+#include <set>|extern "C" {|#include <c.h>|}|USE',
    "after the guard": "// Licence||#ifndef A|#define A|+#include <set>||/// Doc|USE|#endif",
    "after the comment": "/* Licence|| */||+#include <set>|/// Doc|USE",
    "at the top": "+#include <set>|USE",
    "above the use": "+#include <set>|USE|#include <map>",
    "after a long comment": "#include <map> /* a|b */|+#include <set>|USE",
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_an_include_goes_where_the_file_keeps_its_others(name):
    lines = CASES[name].split("|")
    before = [line for line in lines if line[:1] != "+"]
    [added] = [line for line in lines if line[:1] == "+"]
    header = f"<{added.split()[-1][1:-1]}>"
    use = before.index("USE") + 1
    finding = Break("a.h", use, "x", "breaks", header, [], [], Lack.NAME, Fate.DROPPED)
    assert mended("\n".join(before), [finding]).split("\n") == [x.lstrip("+") for x in lines]


def test_a_header_that_is_there_already_does_not_displace_the_next():
    text = "#include <map>\n#if X\n#include <poll.h>\n{}USE\n#endif\n"
    findings = [
        Break("a.h", line, "x", "breaks", header, [], [], Lack.NAME, Fate.DROPPED)
        for line, header in ((3, "<map>"), (4, "<unistd.h>"))
    ]
    assert mended(text.format(""), findings) == text.format("#include <unistd.h>\n")
