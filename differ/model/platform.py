"""The headers that come with the platform, and what the standard ones bring with them."""

from differ.model.nodes import bare, is_external
from differ.model.standard import is_standard

_FOLDERS = ("sys/", "linux/", "mach/", "bits/", "tr1/", "arpa/", "netinet/", "sanitizer/")
_NAMES = "unistd.h fcntl.h pthread.h dlfcn.h dirent.h windows.h intrin.h immintrin.h cxxabi.h"
_GUARANTEES = {"<iostream>": "<ios> <streambuf> <istream> <ostream> <iosfwd>"}


def is_platform(node: str) -> bool:
    """Tells whether the node is a header of the language, the system or the compiler."""
    if not is_external(node):
        return False
    name = bare(node).lower()
    return is_standard(node) or name.startswith(_FOLDERS) or name in _NAMES.split()


def guaranteed_by(node: str) -> frozenset[str]:
    """Returns the other standard headers that the standard says this one includes."""
    return frozenset(_GUARANTEES.get(node, "").split())


def still_brought_by(node: str) -> frozenset[str]:
    """Returns the other standard headers that both libstdc++ and libc++ open with this one."""
    return guaranteed_by(node)
