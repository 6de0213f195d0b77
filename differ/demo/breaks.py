"""Predicts what the example library's second release breaks in a small program that uses it."""

from contextlib import chdir
from pathlib import Path

from msgspec.structs import replace

from differ.api.breaks import find_breaks
from differ.breaks.finding import Breaks
from differ.sources.load import read_source


def demo_breaks() -> Breaks:
    releases = sorted(Path(__file__).with_name("names").iterdir())
    old, new = (replace(read_source(file, names=True), name=file.stem) for file in releases)
    with chdir(Path(__file__).with_name("app")):
        return find_breaks(old, new, ["src"])
