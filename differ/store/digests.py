"""The checksum of a snapshot's graph. It rests on the content alone, not on the rows' layout."""

import zlib
from collections.abc import Iterable

import msgspec

from differ.model.graph import File, Graph
from differ.store.records import STORED_OF_INCLUDE, FileFacts, GraphFacts

FORMAT_1_SIZE = 4  # bytes; the size tells the two kinds of digest apart
_SIZE = 8


def sum_of_files(files: Iterable[File]) -> int:
    """Returns the sum of the files' checksums, so that one file can be traded for another."""
    encode = msgspec.msgpack.Encoder().encode
    total = 0
    for file in files:
        includes = list(map(STORED_OF_INCLUDE, file.includes))
        possible = list(map(STORED_OF_INCLUDE, file.possible))
        total += zlib.crc32(encode((file.path, file.page, FileFacts.of(file), includes, possible)))
    return total


def digest(facts: GraphFacts, files_sum: int) -> bytes:
    """Returns the digest of all that is stored of a graph."""
    return (zlib.crc32(facts.encoded()) + files_sum).to_bytes(_SIZE)


def format_1_digest(graph: Graph) -> bytes:
    """Returns the digest that format 1 stored, which leaves out the flags."""
    checksum = zlib.crc32(GraphFacts.of(graph).encoded())
    for path in sorted(graph.files):
        file = graph.files[path]
        facts = path, file.page, file.coverage, file.carrier, file.reaches, file.nameless
        lines = [(include.target, include.spelling) for include in file.includes + file.possible]
        checksum = zlib.crc32(msgspec.msgpack.encode((facts, lines)), checksum)
    return checksum.to_bytes(FORMAT_1_SIZE)
