"""Every reader, the best carrier first. A new reader is a module and a line here."""

from differ.doxygen.draft import GraphDraft
from differ.doxygen.merge import merge
from differ.doxygen.readers import drawings, listings, pages, tagfile, xml
from differ.doxygen.readers.base import OpenOutput
from differ.errors import NoIncludeDataError

READERS = (
    xml.READER,
    pages.READER,
    drawings.READER,
    tagfile.READER,
    listings.READER,
)


def run_readers(output: OpenOutput) -> GraphDraft:
    """Lets the first reader that can list the files do so, and merges in what each one adds."""
    readers = [reader for reader in READERS if output.only in (None, *reader.carriers)]
    draft = next(filter(None, (reader.start(output) for reader in readers)), None)
    if draft is None:
        lacking = output.only.words if output.only else "include data"
        raise NoIncludeDataError(
            f"{output.loader.tree.label} has no {lacking}.",
            "Give the whole output, or build it with GENERATE_XML = YES.",
        )
    for reader in readers:
        draft = merge(draft, reader.add(output, draft))
    return draft
