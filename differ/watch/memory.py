"""Keeps a daemon's memory at what it holds, and not at the most that it ever held."""

import ctypes
import sys

_M_MMAP_THRESHOLD = -3
_LARGE = 128 << 10  # bytes


def give_large_blocks_back() -> None:
    """Pins the size from which glibc returns a freed block to the system.

    Left alone, it raises that size to the largest block so far, and each thread's heap then keeps
    the room for it. The history page is such a block, and a little larger with every build.
    """
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "mallopt"):
        library.mallopt(_M_MMAP_THRESHOLD, _LARGE)
