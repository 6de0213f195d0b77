"""What the caller may choose about a report."""

from msgspec import Struct


class ReportOptions(Struct, frozen=True):
    everything: bool = False  # --all: fold nothing away
    width: int | None = None  # of the terminal; None in a pipe or file, where no line wraps
    color: bool = False
    lines: bool = False  # graph JSON with line numbers and pages
    site_url: str | None = None  # of the Doxygen pages; "{name}" stands for the snapshot's name
