"""How much input differ takes. Each limit is far above the largest real sites."""

from differ.errors import LimitError

MIB = 1 << 20
GIB = 1 << 30

FILE_SIZE = 512 * MIB  # one file, after decompression
SOURCE_SIZE = 32 * MIB  # one file of C or C++
MEMBERS = 2_000_000  # files and folders in one archive
EXPANDED_SIZE = 32 * GIB  # all members of one archive
EXPANSION_RATIO = 500  # expanded size to packed size...
EXPANSION_GRACE = 256 * MIB  # ...for archives that expand beyond this
HELD_SIZE = 1 * GIB  # memory for what is kept of a compressed tar
NESTING = 3  # archives inside archives, the outermost included
FOLDER_DEPTH = 100  # folders in a member's path
LINK_HOPS = 40  # links followed for one path, as in Linux


def readable_size(size: int) -> str:
    for unit, name in ((GIB, "GiB"), (MIB, "MiB"), (1024, "KiB")):
        if size >= unit:
            return f"{size / unit:,.1f}".removesuffix(".0") + f" {name}"
    return f"{size} bytes"


def file_too_large(label: str) -> LimitError:
    return LimitError(
        f"{label} is larger than {readable_size(FILE_SIZE)}, the limit for one file.",
        "Check that it is Doxygen output. XML_PROGRAMLISTING = NO makes XML files much smaller.",
    )
