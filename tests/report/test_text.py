"""The layout of text, on a terminal and in a pipe."""

import re

import pytest

from differ.report.options import ReportOptions
from differ.report.outline.model import Item, Node, Outline, Section, Tally
from differ.report.text import render

SPACED = "My Project/third party/a b.h"
LONG = "very/" * 30 + "long.h"
FILES = Section(
    "Edited",
    [
        Item(
            [Node("src/")],
            children=[
                Item([Node("a.h"), " is now reached through many other files"], "+"),
                Item([Node("b.h")], "-"),
            ],
        )
    ],
)


def shown(outline, **options):
    return render(outline, ReportOptions(**options))


def test_a_terminal_gets_wrapped_trees():
    assert shown(Outline("", "Changed", sections=[FILES]), width=32).splitlines() == [
        "Changed",
        "",
        "EDITED",
        "  src/",
        "  ├── + a.h is now reached",
        "  │       through many other",
        "  │       files",
        "  └── - b.h",
    ]


@pytest.mark.parametrize("color", [False, True])
def test_a_pipe_gets_one_indented_line_a_row(color):
    text = shown(Outline("", "Changed", sections=[FILES]), color=color)
    assert re.sub(r"\x1b\[[\d;]*m", "", text).splitlines()[3:] == [
        "  src/",
        "    + a.h is now reached through many other files",
        "    - b.h",
    ]


@pytest.mark.parametrize(
    "path", [SPACED, LONG, "[bold]:smile:.h"], ids=["spaces", "long", "markup"]
)
def test_a_path_stays_whole_at_every_width(path):
    leaf = Item(["it includes ", Node(path), ", and more"], "+")
    sections = [Section("", [Item([Node(path)], children=[leaf], tally=Tally(1, 2))])]
    outline = Outline(path, f"The file {path} changed", sections=sections)
    assert {shown(outline, width=width).count(path) for width in range(1, 80)} == {4}


def test_tallies_line_up_after_wide_characters():
    items = [Item([Node(name)], tally=Tally(1, 0)) for name in ("ab/", "図/")]
    _, narrow, wide = shown(Outline("", "", sections=[Section("", items)])).splitlines()
    assert wide == narrow.replace("ab", "図")
