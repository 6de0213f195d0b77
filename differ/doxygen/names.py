"""Doxygen's names for its output files. A *key* is a page's name without folder or extension."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from differ.doxygen.charset import readable

_SHORT_CODES = dict(zip(":/<>*&|.!", "123456789", strict=True))
_LONG_CODES = dict(zip(", {}?^%()+=$\\@][#\"~';`", "0123456789abcdefghijkl", strict=True))
_CODES = {"_": "__"} | {c: f"_{code}" for c, code in _SHORT_CODES.items()}
_CODES |= {c: f"_0{code}" for c, code in _LONG_CODES.items()}
_CHARACTERS = {code: character for character, code in _CODES.items()}
_ESCAPE = re.compile(r"(?:_x[89A-F][0-9A-F]){2,}|_0.|_.")
_LONGEST = 128
_HASHED = re.compile(r".{96}[0-9a-f]{32}")
_NUMBERED = re.compile(r"a\d{5,}")

FORWARD = "__incl"  # ends the key of a graph of includes
BACKWARD = "__dep__incl"  # ends the key of a graph of includers


def key_of(link: str) -> str:
    """Returns the key in an `href` or a file name. It may still end in `_source`."""
    name = link.partition("#")[0].rpartition("$")[2].replace("\\", "/").rpartition("/")[2]
    return unquote(name).partition(".")[0]  # a dot in the source's name is always encoded


def without_listing(key: str) -> str:
    """Returns the key of a file's page, given that or the key of its listing."""
    return key[: -len("_source")] if key.endswith(("_source", "-source")) else key


def is_numbered(key: str) -> bool:
    """Tells whether a key is only a number, as with SHORT_NAMES = YES."""
    return _NUMBERED.fullmatch(key) is not None


def is_hashed(key: str) -> bool:
    """Tells whether Doxygen replaced the end of a long key by a hash."""
    return _HASHED.fullmatch(key) is not None


@lru_cache(1 << 16)
def decode_key(key: str) -> str | None:
    """Returns the end of the file's path, or None if the key does not hold it."""
    if not key or is_numbered(key) or is_hashed(key):
        return None
    return readable(_ESCAPE.sub(_unescape, key))


def _unescape(match: re.Match[str]) -> str:
    code = match[0]
    if len(code) > 3:
        return bytes.fromhex(code.replace("_x", "")).decode(errors="replace")
    return _CHARACTERS.get(code) or code[1:].upper()


def possible_keys(path: str) -> Iterator[tuple[str, str, str]]:
    """Yields the keys that a file's page and its two graphs could have, whatever the options."""
    folders = path.split("/")
    for start in reversed(range(len(folders))):
        for keeps_case in (True, False):
            key = "".join(_encode(character, keeps_case) for character in "/".join(folders[start:]))
            yield _shortened(key), _shortened(key + FORWARD), _shortened(key + BACKWARD)


def _encode(character: str, keeps_case: bool) -> str:
    if not character.isascii():
        return "".join(f"_x{byte:02X}" for byte in character.encode(errors="replace"))
    if character.isupper() and not keeps_case:
        return "_" + character.lower()
    return _CODES.get(character, character)


def _shortened(key: str) -> str:
    if len(key) < _LONGEST:
        return key
    from hashlib import md5

    return key[:96] + md5(key.encode(), usedforsecurity=False).hexdigest()
