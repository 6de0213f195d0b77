"""`init` finds the output by a Doxyfile, however that was saved."""

import os
import tomllib

import pytest


@pytest.mark.parametrize(
    ("doxyfile", "folder"),
    [
        ("OUTPUT_DIRECTORY = größe\n".encode("utf-8-sig"), "größe"),
        ("OUTPUT_DIRECTORY = größe\r\n".encode("utf-16"), "größe"),
        (b"QUIET = YES\rOUTPUT_DIRECTORY = docs\r", "docs"),
        (b"PROJECT_NAME = caf\xe9\nOUTPUT_DIRECTORY = docs\n", "docs"),
        (b"OUTPUT_DIRECTORY = docs\0\0\0", "docs"),
        (b"OUTPUT_DIRECTORY = a\x7fb\n", "a\x7fb"),
        (b"\xff\xfeO", "html"),
        (b"", "html"),
    ],
)
def test_the_output_is_where_the_doxyfile_says(differ, tmp_path, doxyfile, folder):
    (tmp_path / "Doxyfile").write_bytes(doxyfile)
    differ("init")
    assert tomllib.loads((tmp_path / "differ.toml").read_text("utf-8"))["source"]["path"] == folder


def test_a_path_that_toml_cannot_hold_is_refused_and_the_old_file_stays(differ, tmp_path):
    (tmp_path / "differ.toml").write_text("differ = 1\n")
    assert "not UTF-8" in differ("init", os.fsdecode(b"caf\xe9"), "--force", code=2).stderr
    assert (tmp_path / "differ.toml").read_text() == "differ = 1\n"
